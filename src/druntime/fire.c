#include "druntime/fire.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#include <unistd.h>

#include "bpf/interpret.h"
#include "druntime/code.h"
#include "druntime/numbering.h"
#include "druntime/routines.h"
#include "event/class.h"
#include "ring/rseq.h"

/* Each takes the first few of a helper's arguments. */
#define HELPER(number, routine) [number] = (ebpf_helper)(void (*)(void))(routine),
static const ebpf_helper helpers[D_ROUTINE_COUNT] = { D_FOR_EACH_ROUTINE(HELPER) };

bool d_mapping_is_valid(const struct d_mapping *mapping, size_t state_size, size_t code_size)
{
	const struct d_code *code = mapping->code;

	return code_size >= sizeof(*code) && code->version == D_VERSION &&
	       code->size <= code_size && state_size >= D_SLACK &&
	       code->layout.limit <= state_size - D_SLACK;
}

bool d_route_is_valid(const struct d_mapping *mapping, const struct d_route *route, size_t size)
{
	size_t own;

	if (size < sizeof(*route))
		return false;
	own = sizeof(*route) + route->feed_count * sizeof(struct d_feed) +
	      route->clause_count * sizeof(struct d_clause_code);
	if (own > size)
		return false;
	for (uint32_t i = 0; i < route->clause_count; i++)
		if (MAX(d_route_clauses(route)[i].program, d_route_clauses(route)[i].native) >=
		    mapping->code->size)
			return false;
	return !route->has_error_route ||
	       d_route_is_valid(mapping, d_route_next(route), size - own);
}

static NOINLINE uint64_t ask_for_cpu(uint64_t cpu_count)
{
	int saved_errno = errno;
	unsigned cpu = (unsigned)sched_getcpu();

	errno = saved_errno;
	return cpu % cpu_count;
}

static ALWAYS_INLINE struct d_claim *claim_at(d_handle m, uint64_t slot)
{
	return known_at(m, LAYOUT(m, claims) + slot * sizeof(struct d_claim));
}

/* The CPU's own slot is with a thread that was preempted, or with the firing that we interrupt. */
static NOINLINE uint64_t claim_another(d_handle m)
{
	uint64_t *used = &control_of(m)->slots_used, first = LAYOUT(m, cpu_count), seen;
	uint64_t slot = m->thread->slot;

	for (uint64_t i = first; i < LAYOUT(m, slot_count); i++, slot++) {
		if (slot < first || slot >= LAYOUT(m, slot_count))
			slot = first;
		for (uint64_t race = 0; race <= slot && (seen = load_relaxed(used)) <= slot; race++)
			compare_and_swap(used, seen, slot + 1);
		if (!load_relaxed(&claim_at(m, slot)->owner) &&
		    compare_and_swap(&claim_at(m, slot)->owner, 0, m->mapping->token))
			return m->thread->slot = slot;
	}
	count_drops(m, D_DROP_PRINCIPAL, 1);
	return 0;
}

static ALWAYS_INLINE uint64_t read_integer(const char *from, const struct d_feed *feed)
{
	unsigned spare_bits = 64 - 8 * feed->size;
	uint64_t value = feed->size == 8   ? *(const any_64 *)from
			 : feed->size == 4 ? *(const any_32 *)from
			 : feed->size == 2 ? *(const any_16 *)from
					   : *(const uint8_t *)from;

	value = feed->is_swapped ? __builtin_bswap64(value) : value << spare_bits;
	return feed->is_signed ? (uint64_t)((int64_t)value >> spare_bits) : value >> spare_bits;
}

static void copy_text(char *to, const char *from, const struct d_feed *feed, size_t most)
{
	const char *text = ebpf_pointer(*(const any_64 *)from);

	if (feed->kind == D_FEED_SEQUENCE)
		most = MIN(most, read_integer(from - feed->size, feed));
	else if (feed->kind == D_FEED_ARRAY)
		most = MIN(most, feed->length);
	else if (!text)
		text = CLASS_NULL_STRING;
	if (text)
		memcpy(to, text, strnlen(text, most));
}

static ALWAYS_INLINE void take_word(char *frame, const struct d_feed *feed, const char *image)
{
	const char *from = image + feed->from;

	*(any_64 *)(frame + feed->to) = feed->kind == D_FEED_WORD
						? *(const any_64 *)from
						: (uint64_t)(int32_t) * (const any_32 *)from;
}

static void fill_frame(d_handle m, char *frame, const struct d_route *route, const char *image)
{
	const struct d_feed *end = route->feeds + route->feed_count;

	if (route->clears_locals)
		memset(frame + sizeof(struct d_frame), 0, LAYOUT(m, locals_size));
	for (const struct d_feed *feed = route->feeds; feed < end; feed++) {
		if (feed->kind <= D_FEED_INT)
			take_word(frame, feed, image);
		else if (feed->kind == D_FEED_INTEGER)
			*(any_64 *)(frame + feed->to) = read_integer(image + feed->from, feed);
		else
			copy_text(frame + feed->to, image + feed->from, feed,
				  LAYOUT(m, string_size) - 1);
	}
}

static ALWAYS_INLINE uint64_t run_clause(d_handle m, char *frame, struct d_clause_code clause)
{
	const char *code = (const char *)m->mapping->code;

	m->firing.scratch_used = 0;
	if (likely(m->mapping->is_executable && clause.native))
		return ((ebpf_native)(code + clause.native))(m, frame, helpers);
	return ebpf_interpret((const struct ebpf_program *)(code + clause.program), m, frame,
			      helpers);
}

static ALWAYS_INLINE bool is_due(const char *state, const struct d_route *route)
{
	return route->activity == load_relaxed(&((const struct d_control *)state)->activity) ||
	       route->activity == D_ANY_ACTIVITY;
}

/* Once the slot is claimed. Returns its frame. */
static ALWAYS_INLINE char *enter(d_handle m, const struct d_route *route, struct d_claim *claim,
				 uint64_t slot, uint64_t pair)
{
	char *frame;

	choose_table(m, claim, pair);
	m->firing.frame = LAYOUT(m, slots) + slot * LAYOUT(m, slot_size) + D_SLOT_FRAME;
	m->firing.entry = route->entry;
	m->firing.activity = route->activity;
	frame = known_at(m, m->firing.frame);
	((struct d_frame *)frame)->fault = D_FAULT_NONE;
	return frame;
}

static ALWAYS_INLINE void leave(struct d_claim *claim)
{
	store_relaxed(&claim->half, 0);
	store_release(&claim->owner, 0);
}

static void handle_fault(d_handle m, const struct d_route *route, uint64_t place);

static ALWAYS_INLINE void run_route(d_handle m, const struct d_route *route, const void *image)
{
	const struct d_clause_code *clauses = d_route_clauses(route);
	uint64_t slot = m->firing.cpu, pair = slot + LAYOUT(m, cpu_count);
	char *frame;

	m->firing.shares_table = !rseq_claim(slot, &claim_at(m, slot)->owner, m->mapping->token);
	if (unlikely(m->firing.shares_table)) {
		pair = slot;
		slot = claim_another(m);
		if (!slot)
			return;
	}
	frame = enter(m, route, claim_at(m, slot), slot, pair);
	fill_frame(m, frame, route, image);
	for (uint32_t i = 0; i < route->clause_count && is_due(m->state, route); i++) {
		uint64_t place;

		m->firing.clause = i;
		place = run_clause(m, frame, clauses[i]);
		if (unlikely(((const struct d_frame *)frame)->fault))
			handle_fault(m, route, place);
	}
	leave(claim_at(m, slot));
}

/* ERROR has a slot of its own, since the probe's other clauses are still to run. */
static NOINLINE void handle_fault(d_handle m, const struct d_route *route, uint64_t place)
{
	struct d_machine inner;

	if (!do_report(m, place) || !route->has_error_route)
		return;
	inner = *m;
	inner.firing.is_error = true;
	run_route(&inner, d_route_next(route), m->firing.report);
	m->signals = inner.signals;
}

static NOINLINE void send_signals(uint64_t signals)
{
	int saved_errno = errno;

	for (; signals; signals &= signals - 1)
		kill(getpid(), __builtin_ctzll(signals) + 1);
	errno = saved_errno;
}

static ALWAYS_INLINE void start_machine(d_handle m, const struct d_mapping *mapping,
					const void *caller, struct d_thread *thread, uint64_t cpu)
{
	m->state = mapping->state;
	m->layout = &mapping->code->layout;
	m->mapping = mapping;
	m->thread = thread;
	m->caller = caller;
	m->stack = __builtin_frame_address(0);
	m->firing.cpu = cpu;
	m->firing.timestamp = 0;
	m->firing.is_error = m->firing.shares_table = false;
}

static NOINLINE void fire_any(const struct d_mapping *mapping, const struct d_route *route,
			      const void *image, const void *caller, struct d_thread *thread)
{
	const struct d_layout *layout = &mapping->code->layout;
	uint64_t cpu = rseq_cpu();
	struct d_machine machine;

	if (unlikely(!is_due(mapping->state, route)))
		return;
	if (unlikely(cpu >= layout->cpu_count))
		cpu = ask_for_cpu(layout->cpu_count);
	if (unlikely(layout->only_cpu) && layout->only_cpu != cpu + 1 &&
	    route->activity == D_ACTIVE)
		return;
	start_machine(&machine, mapping, caller, thread, cpu);
	machine.signals = 0;
	run_route(&machine, route, image);
	if (unlikely(machine.signals))
		send_signals(machine.signals);
}

/* ERROR may raise a signal, which the clause of a plain route does not. */
static NOINLINE void end_in_fault(d_handle m, const struct d_route *route, uint64_t place)
{
	m->signals = 0;
	handle_fault(m, route, place);
	leave(claim_at(m, m->firing.cpu));
	send_signals(m->signals);
}

void d_fire(const struct d_mapping *mapping, const struct d_route *route, const void *image,
	    const void *caller, struct d_thread *thread)
{
	const struct d_layout *layout = &mapping->code->layout;
	uint64_t cpu = rseq_cpu(), place;
	const struct d_feed *feed = route->feeds;
	struct d_claim *claim = (struct d_claim *)(mapping->state + layout->claims) + cpu;
	struct d_machine machine;
	char *frame;

	if (unlikely(cpu >= route->plain_cpus || !mapping->is_executable ||
		     !rseq_claim(cpu, &claim->owner, mapping->token))) {
		fire_any(mapping, route, image, caller, thread);
		return;
	}
	start_machine(&machine, mapping, caller, thread, cpu);
	frame = enter(&machine, route, claim, cpu, cpu + layout->cpu_count);
	machine.firing.clause = machine.firing.scratch_used = 0;
	if (likely(load_relaxed(&control_of(&machine)->activity) == D_ACTIVE)) {
		for (uint32_t left = route->feed_count; left; left--)
			take_word(frame, feed++, image);
		place = ((ebpf_native)((const char *)mapping->code +
				       ((const struct d_clause_code *)feed)->native))(
			&machine, frame, helpers);
		if (unlikely(((const struct d_frame *)frame)->fault)) {
			end_in_fault(&machine, route, place);
			return;
		}
	}
	leave(claim);
}
