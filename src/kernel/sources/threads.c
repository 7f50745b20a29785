/*
 * A thread keeps the arguments of the call that it is in. They are read at the function's returns,
 * and by the futex calls made on the way, which so know the lock that they are for.
 *
 *   entry: keep ──> futex(): lll_lock_wait, lll_futex_wake ──> ret: fire, then forget
 */
#include "kernel/threads.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel/sources/conventions.h"
#include "kernel/sources/flow.h"
#include "kernel/sources/glibc.h"
#include "kernel/sources/thread_events.h"
#include "kernel/sources/usdt.h"

/* The futexes of a mutex or an rwlock are within its first bytes. */
#define FUTEXES_SIZE 16
/* Where a recursive mutex has the number of its holds. */
#define MUTEX_DEPTH 4
/* Where a thread's descriptor has its own address, beside its first word. */
#define THREAD_SELF 16
#define BIT(number) (1L << (number))

/* The words for one call are its facts up to FACT_HOW, then this. */
#define WORD_FRAME (FACT_HOW + 1)
#define FRAME_FUNCTION_SHIFT 56
#define CALL_WORDS (WORD_FRAME + 1)
_Static_assert(2 * CALL_WORDS <= KERNEL_KEPT_WORDS, "no room for a call within a call");

struct making {
	struct kernel_threads *threads;
	struct draft draft;
	struct glibc glibc;
	struct code_map code;
	struct kernel_site model;
	struct buffer sites[THREAD_EVENT_END];
	bool release_is_noted;
};

/* A site, before it is known which events it is for. */
struct spot {
	struct kernel_site site;
	const struct kernel_value *facts[FACTS]; /* NULL stands for 0 */
};

static const struct spot futex_call = { { KERNEL_SYSCALL_ENTRY, .first = CALL_FUTEX,
					  .last = CALL_FUTEX } };

#define kept(draft, word) value_of(draft, KERNEL_KEPT, .number = (word))
#define peek(draft, address, offset) value_of(draft, KERNEL_LOAD_USER, 8, false, offset, address)
#define is(draft, value, constant) value_with(draft, KERNEL_EQUAL, value, constant)
#define is_not(draft, value, constant) is(draft, is(draft, value, constant), 0)
#define both(draft, a, b) value_choose(draft, a, b, value_constant(draft, 0))

static const struct kernel_value *is_in_set(struct draft *draft, const struct kernel_value *bit,
					    int64_t set)
{
	return value_with(draft, KERNEL_AND,
			  value_pair(draft, KERNEL_SHIFT_RIGHT, value_constant(draft, set), bit),
			  1);
}

static void add_firing(struct making *making, enum thread_event event, const struct spot *spot,
		       const struct kernel_value *condition)
{
	struct draft *draft = &making->draft;
	struct kernel_fetch *fetches = draft_alloc(draft, THREAD_MOST_FIELDS * sizeof(*fetches));
	const struct thread_field *fields = thread_classes[event].fields;
	struct kernel_site site = spot->site;

	for (size_t i = 0; fetches && fields[i].name; i++)
		fetches[i].value = spot->facts[fields[i].fact] ? spot->facts[fields[i].fact]
							       : value_constant(draft, 0);
	site.fetches = fetches;
	site.condition = condition;
	buffer_append(&making->sites[event], &site, sizeof(site));
}

static bool fires_at_return(const struct thread_function *function, enum thread_event event)
{
	for (size_t i = 0; i < THREAD_MOST_FIRINGS; i++)
		if (function->firings[i].moment != ON_ENTRY &&
		    (!event || function->firings[i].event == event))
			return true;
	return false;
}

/* Each event that reads what is kept has the sites that keep it, as it may be enabled alone. */
static void add_keeping(struct making *making, const struct thread_function *function,
			struct kernel_site site, const struct kernel_keep *keeps, size_t count)
{
	struct kernel_keep *copy = draft_alloc(&making->draft, (count + 1) * sizeof(*copy));

	if (!copy)
		return;
	for (size_t i = 0; i < count; i++)
		copy[i] = (struct kernel_keep){ keeps[i].word + function->calls_others * CALL_WORDS,
						keeps[i].value };
	site.keeps = copy;
	for (enum thread_event event = NO_EVENT + 1; event < THREAD_EVENT_END; event++)
		if (fires_at_return(function, event) ||
		    (!function->calls_others &&
		     (event == LLL_LOCK_WAIT || event == LLL_FUTEX_WAKE)) ||
		    (function->how == HOW_COND && event == MUTEX_RELEASE))
			buffer_append(&making->sites[event], &site, sizeof(site));
}

/* Tells a call from any other that comes to the same `ret`. */
static const struct kernel_value *frame_of(struct draft *draft,
					   const struct thread_function *function)
{
	return value_with(draft, KERNEL_ADD, value_register(draft, PT_SP),
			  (function - thread_functions) << FRAME_FUNCTION_SHIFT);
}

const struct kernel_value *kernel_threads_is_in(struct draft *draft, const char *word)
{
	const struct kernel_value *index = value_with(
		draft, KERNEL_SHIFT_RIGHT, kept(draft, WORD_FRAME), FRAME_FUNCTION_SHIFT);
	int64_t set = 0;

	for (const struct thread_function *function = thread_functions; function->name; function++)
		if (strstr(function->name, word))
			set |= BIT(function - thread_functions);
	return is_in_set(draft, index, set);
}

static void keep_call(struct making *making, const struct thread_function *function,
		      const struct spot *spot)
{
	struct kernel_keep keeps[CALL_WORDS] = { { WORD_FRAME,
						   frame_of(&making->draft, function) } };
	size_t count = 1;

	for (uint32_t fact = 0; fact < WORD_FRAME; fact++)
		if (spot->facts[fact])
			keeps[count++] = (struct kernel_keep){ fact, spot->facts[fact] };
	add_keeping(making, function, spot->site, keeps, count);
}

static void forget_call(struct making *making, const struct thread_function *function,
			struct kernel_site site)
{
	const struct kernel_value *zero = value_constant(&making->draft, 0);
	const struct kernel_keep keeps[] = { { WORD_FRAME, zero },
					     { FACT_LOCK, zero },
					     { FACT_HOW, zero } };

	add_keeping(making, function, site, keeps, ARRAY_SIZE(keeps));
}

static struct spot spot_at(struct making *making, uint64_t address)
{
	struct spot spot = { making->model };

	spot.site.offset = binary_offset(&making->glibc.binary, address, PF_X);
	spot.facts[FACT_CALLER] = peek(&making->draft, value_register(&making->draft, PT_SP), 0);
	return spot;
}

static void add_entry(struct making *making, const struct thread_function *function,
		      uint64_t address)
{
	struct spot spot = spot_at(making, address);

	for (size_t i = 0; i <= FACT_ARG3 - FACT_ARG0; i++)
		spot.facts[FACT_ARG0 + i] = value_call_argument(&making->draft, false, i, false);
	spot.facts[FACT_LOCK] = spot.facts[function->how == HOW_COND ? FACT_ARG1 : FACT_ARG0];
	spot.facts[FACT_TIME] = spot.facts[FACT_ARG0 + function->time_argument];
	spot.facts[FACT_HOW] = value_constant(&making->draft, function->how);
	for (size_t i = 0; i < THREAD_MOST_FIRINGS; i++)
		if (function->firings[i].event && function->firings[i].moment == ON_ENTRY)
			add_firing(making, function->firings[i].event, &spot, NULL);
	if (fires_at_return(function, NO_EVENT))
		keep_call(making, function, &spot);
}

static const struct kernel_value *test_of(struct draft *draft, enum moment moment,
					  const struct kernel_value *result)
{
	const struct kernel_value *is_done = is(draft, result, 0);
	const struct kernel_value *is_taken =
		value_pair(draft, KERNEL_OR, is_done, is(draft, result, EOWNERDEAD));

	switch (moment) {
	case IF_DONE:
		return is_done;
	case IF_TAKEN:
		return is_taken;
	case IF_NOT_TAKEN:
		return is(draft, is_taken, 0);
	case IF_TAKEN_AGAIN:
		return both(draft, is_not(draft, result, EPERM),
			    is_not(draft, result, ENOTRECOVERABLE));
	default:
		return value_constant(draft, 1);
	}
}

/* The note of a release fires only for the outermost hold of a recursive mutex. */
static const struct kernel_value *is_counted(struct making *making, enum thread_event event,
					     const struct spot *spot)
{
	struct draft *draft = &making->draft;

	if (!making->release_is_noted ||
	    (event != MUTEX_ACQUIRED && event != MUTEX_TIMEDLOCK_ACQUIRED))
		return spot->site.condition;
	return both(draft, spot->site.condition,
		    value_with(draft, KERNEL_LESS,
			       value_of(draft, KERNEL_LOAD_USER, 4, false, MUTEX_DEPTH,
					spot->facts[FACT_LOCK]),
			       2));
}

/* A call that began before the probes were there has kept nothing, and fires nothing. */
static void add_return(struct making *making, const struct thread_function *function,
		       uint64_t address)
{
	struct draft *draft = &making->draft;
	const struct kernel_value *result =
		value_cast(draft, 4, false, value_register(draft, PT_AX));
	const int first = function->calls_others * CALL_WORDS;
	struct spot spot = spot_at(making, address);

	spot.site.condition = both(draft,
				   value_pair(draft, KERNEL_EQUAL, kept(draft, first + WORD_FRAME),
					      frame_of(draft, function)),
				   value_pair(draft, KERNEL_EQUAL, kept(draft, first + FACT_CALLER),
					      spot.facts[FACT_CALLER]));
	for (int fact = 0; fact < WORD_FRAME; fact++)
		spot.facts[fact] = kept(draft, first + fact);
	spot.facts[FACT_RESULT] = result;
	spot.facts[FACT_GRANT] = both(draft, is(draft, result, EOWNERDEAD), result);
	spot.facts[FACT_JOINED] =
		both(draft, is(draft, result, 0), peek(draft, spot.facts[FACT_ARG1], 0));
	for (size_t i = 0; i < THREAD_MOST_FIRINGS; i++)
		if (function->firings[i].moment != ON_ENTRY)
			add_firing(making, function->firings[i].event, &spot,
				   both(draft, test_of(draft, function->firings[i].moment, result),
					is_counted(making, function->firings[i].event, &spot)));
	forget_call(making, function, spot.site);
}

/* The sites of an event's note that are in a function's code, with their first two arguments. */
static size_t find_notes(struct making *making, enum thread_event event, const struct flow *flow,
			 struct spot spots[FLOW_MOST_RETURNS])
{
	static const char *const providers[] = { "libc", "libpthread" };
	const uint64_t shift = flow->pieces->start -
			       binary_offset(&making->glibc.binary, flow->pieces->start, PF_X);
	struct kernel_probe notes = { .arena = making->threads->arena };
	struct error absent;
	size_t count = 0;

	for (size_t i = 0; !notes.event_count && i < ARRAY_SIZE(providers); i++)
		usdt_describe(&notes, "",
			      &(struct kernel_location){ KERNEL_LOCATION_USDT, NULL, providers[i],
							 thread_classes[event].name },
			      &making->glibc.binary, making->model, &absent);
	making->threads->arena = notes.arena;
	if (!notes.event_count || notes.warning || !notes.events->class.fields[1].name)
		return 0;
	for (size_t i = 0; i < notes.events->site_count && count < FLOW_MOST_RETURNS; i++) {
		const struct kernel_site *site = &notes.events->sites[i];
		struct spot *spot = &spots[count];

		if (!flow_has(flow, site->offset + shift))
			continue;
		*spot = (struct spot){ *site };
		spot->facts[FACT_LOCK] = spot->facts[FACT_ARG0] = site->fetches[1].value;
		if (notes.events->class.fields[2].name)
			spot->facts[FACT_ARG1] = site->fetches[2].value;
		spot->facts[FACT_CALLER] =
			code_map_caller(&making->code, &making->draft, site->offset + shift);
		spot->facts[FACT_HOW] = value_constant(&making->draft, HOW_LOCK);
		count++;
	}
	return count;
}

static void add_note(struct making *making, const struct thread_function *function,
		     struct thread_firing firing, const struct spot *spot)
{
	struct draft *draft = &making->draft;

	making->release_is_noted |= firing.event == MUTEX_RELEASE;
	/* A condition wait passes the note of the release too, and has fired for itself. */
	add_firing(making, firing.event, spot,
		   firing.event == MUTEX_RELEASE ? is_not(draft, kept(draft, FACT_HOW), HOW_COND)
						 : NULL);
	if (firing.moment == IF_TAKEN)
		forget_call(making, function, spot->site);
	else if (firing.moment == ON_ENTRY && fires_at_return(function, NO_EVENT))
		keep_call(making, function, spot);
}

/* Unless one is missing. */
static bool add_notes(struct making *making, const struct thread_function *function,
		      const struct flow *flow)
{
	struct spot spots[2][FLOW_MOST_RETURNS];
	size_t counts[2] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(spots) && function->firings[i].event; i++)
		if (!(counts[i] = find_notes(making, function->firings[i].event, flow, spots[i])))
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(spots); i++)
		for (size_t at = 0; at < counts[i]; at++)
			add_note(making, function, function->firings[i], &spots[i][at]);
	return true;
}

static int add_function(struct making *making, const struct thread_function *function,
			struct error *err)
{
	uint64_t address = glibc_symbol(&making->glibc, function->name);
	struct flow flow;

	if (!address)
		return 0;
	if (flow_follow(&flow, &making->code, address, err))
		return error_prefix(err, "%s()", function->name);
	if (function->has_notes && add_notes(making, function, &flow))
		return 0;
	add_entry(making, function, address);
	for (size_t i = 0; fires_at_return(function, NO_EVENT) && i < flow.return_count; i++)
		add_return(making, function, flow.returns[i]);
	return 0;
}

static int add_unlock(struct making *making, struct error *err)
{
	uint64_t address = glibc_symbol(&making->glibc, "pthread_mutex_unlock");
	struct draft *draft = &making->draft;
	struct spot spot = spot_at(making, address);

	spot.facts[FACT_LOCK] = value_register(draft, PT_DI);
	spot.site.condition = value_constant(draft, 1);
	spot.site.condition = is_counted(making, MUTEX_ACQUIRED, &spot);
	draft_add(draft, field_address("mutex"), spot.facts[FACT_LOCK]);
	draft_add(draft, field_address("caller"), spot.facts[FACT_CALLER]);
	return draft_finish(draft, "pthread:mutex_unlock", &spot.site, address != 0,
			    &making->threads->unlock, err);
}

static const struct kernel_value *is_operation(struct draft *draft, int64_t set)
{
	return is_in_set(draft, value_with(draft, KERNEL_AND, value_register(draft, PT_SI), 63),
			 set);
}

static void add_futex(struct making *making)
{
	struct draft *draft = &making->draft;
	const struct kernel_value *futex = value_register(draft, PT_DI),
				  *lock = kept(draft, FACT_LOCK);
	const struct kernel_value *is_in_lock = value_with(
		draft, KERNEL_LESS, value_pair(draft, KERNEL_SUBTRACT, futex, lock), FUTEXES_SIZE);
	struct spot spot = futex_call;

	spot.facts[FACT_LOCK] = value_choose(draft, is_in_lock, lock, futex);
	spot.facts[FACT_CALLER] = value_choose(draft, is_in_lock, kept(draft, FACT_CALLER),
					       value_register(draft, PT_IP));
	spot.facts[FACT_COUNT] = value_cast(draft, 4, true, value_register(draft, PT_DX));
	spot.facts[FACT_FLAGS] =
		value_with(draft, KERNEL_AND, value_register(draft, PT_SI), FUTEX_PRIVATE_FLAG);
	add_firing(making, LLL_LOCK_WAIT, &spot,
		   both(draft,
			is_operation(draft, BIT(FUTEX_WAIT) | BIT(FUTEX_WAIT_BITSET) |
						    BIT(FUTEX_LOCK_PI) | BIT(FUTEX_LOCK_PI2)),
			is_in_lock));
	add_firing(making, LLL_FUTEX_WAKE, &spot,
		   is_operation(draft, BIT(FUTEX_WAKE) | BIT(FUTEX_UNLOCK_PI)));
}

/* A new thread returns 0 from the call that made it, with its descriptor in R8. */
static void add_start(struct making *making, uint32_t call)
{
	struct draft *draft = &making->draft;
	const struct kernel_value *thread = value_register(draft, PT_R8);
	struct spot spot = { { KERNEL_SYSCALL_EXIT, .first = call, .last = call }, { thread } };
	uint32_t routine = glibc_routine_offset(&making->glibc);

	if (routine) {
		spot.facts[FACT_CALLER] = spot.facts[FACT_ARG2] = peek(draft, thread, routine);
		spot.facts[FACT_ARG3] = peek(draft, thread, routine + 8);
	}
	add_firing(making, THREAD_START, &spot,
		   both(draft, is(draft, value_of(draft, KERNEL_ARGUMENT, .number = 1), 0),
			both(draft, thread,
			     value_pair(draft, KERNEL_EQUAL, peek(draft, thread, THREAD_SELF),
					thread))));
}

/* A static program has only the functions that it calls. It has all events, as readers expect. */
static void ensure_site(struct making *making, enum thread_event event)
{
	if (!making->sites[event].size)
		add_firing(making, event, &futex_call, value_constant(&making->draft, 0));
}

static int finish(struct making *making, struct error *err)
{
	struct draft *draft = &making->draft;
	struct kernel_event *event = draft_alloc(draft, THREAD_EVENT_END * sizeof(*event));

	making->threads->events = event;
	for (int i = NO_EVENT + 1; event && i < THREAD_EVENT_END; i++, event++) {
		const struct buffer *sites = &making->sites[i];
		struct sillage_field *fields =
			draft_alloc(draft, (THREAD_MOST_FIELDS + 1) * sizeof(*fields));

		for (size_t at = 0; fields && thread_classes[i].fields[at].name; at++)
			fields[at] = thread_field_type(&thread_classes[i].fields[at]);
		ensure_site(making, i);
		if (sites->failed)
			return error_no_memory(err);
		*event = (struct kernel_event){
			{ draft_text(draft, "pthread:%s", thread_classes[i].name), fields },
			arena_copy(draft->arena, sites->data, sites->size),
			sites->size / sizeof(struct kernel_site)
		};
		draft->failed |= !event->sites;
		making->threads->event_count++;
	}
	return draft->failed ? error_no_memory(err) : 0;
}

static int describe(struct making *making, struct error *err)
{
	struct binary *binary = &making->glibc.binary;

	if (code_map_open(&making->code, binary, err))
		return -1;
	making->model =
		(struct kernel_site){ KERNEL_UPROBE,
				      draft_text(&making->draft, "/proc/self/fd/%d", binary->fd),
				      binary->identity };
	for (const struct thread_function *function = thread_functions; function->name; function++)
		if (add_function(making, function, err))
			return -1;
	add_futex(making);
	add_start(making, CALL_CLONE);
	add_start(making, CALL_CLONE3);
	return add_unlock(making, err) ? -1 : finish(making, err);
}

struct kernel_threads *kernel_threads_create(pid_t pid, struct error *err)
{
	struct kernel_threads *threads = calloc(1, sizeof(*threads));
	struct making making = { threads };
	int result;

	if (!threads) {
		error_no_memory(err);
		return NULL;
	}
	making.draft.arena = &threads->arena;
	result = glibc_open(&making.glibc, pid, err) ? -1 : describe(&making, err);
	for (int i = 0; i < THREAD_EVENT_END; i++)
		buffer_release(&making.sites[i]);
	code_map_close(&making.code);
	threads->binary_fd = making.glibc.binary.fd;
	making.glibc.binary.fd = -1;
	binary_close(&making.glibc.binary);
	if (!result)
		return threads;
	kernel_threads_destroy(threads);
	return NULL;
}

void kernel_threads_destroy(struct kernel_threads *threads)
{
	if (!threads)
		return;
	if (threads->binary_fd >= 0)
		close(threads->binary_fd);
	arena_release(&threads->arena);
	free(threads);
}
