#include "probe/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "probe/catalog.h"
#include "probe/objects.h"
#include "probe/plan.h"

/* Past this many, channels get no dump. */
#define MOST_CHANNELS 256
#define PROCNAME_SIZE 17
#define LEVEL 13

enum state_class {
	START,
	BIN_INFO,
	BUILD_ID,
	DEBUG_LINK,
	PROCNAME,
	END,
	LOAD,
	LOADED_BUILD_ID,
	LOADED_DEBUG_LINK,
	UNLOAD,
	CLASS_COUNT
};

/* clang-format off */
#define NUMBER(name, size) { name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, size }
#define STRING(name) { name, SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 }
#define BADDR { "baddr", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8, SILLAGE_FIELD_HEX }
#define PLACE BADDR, NUMBER("memsz", 8), STRING("path")
#define HAS NUMBER("has_build_id", 1), NUMBER("has_debug_link", 1)
#define BUILD_ID_FIELDS BADDR, NUMBER("_build_id_length", 8), \
	{ "build_id", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_UNSIGNED, 1, SILLAGE_FIELD_HEX }
#define DEBUG_LINK_FIELDS BADDR, NUMBER("crc", 4), STRING("filename")
#define EVENT(name, ...) \
	&(struct sillage_event){ { name, (const struct sillage_field[]){ __VA_ARGS__, { NULL } }, LEVEL } }

static struct sillage_event *const events[CLASS_COUNT] = {
	[START] = EVENT(CLASS_DUMP_PREFIX "start", { NULL }),
	[BIN_INFO] = EVENT(CLASS_DUMP_PREFIX "bin_info", PLACE, NUMBER("is_pic", 1), HAS),
	[BUILD_ID] = EVENT(CLASS_DUMP_PREFIX "build_id", BUILD_ID_FIELDS),
	[DEBUG_LINK] = EVENT(CLASS_DUMP_PREFIX "debug_link", DEBUG_LINK_FIELDS),
	[PROCNAME] = EVENT(CLASS_DUMP_PREFIX "procname",
			   { "procname", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_TEXT, 1, 0, PROCNAME_SIZE }),
	[END] = EVENT(CLASS_DUMP_PREFIX "end", { NULL }),
	[LOAD] = EVENT(CLASS_LIB_PREFIX "load", PLACE, HAS),
	[LOADED_BUILD_ID] = EVENT(CLASS_LIB_PREFIX "build_id", BUILD_ID_FIELDS),
	[LOADED_DEBUG_LINK] = EVENT(CLASS_LIB_PREFIX "debug_link", DEBUG_LINK_FIELDS),
	[UNLOAD] = EVENT(CLASS_LIB_PREFIX "unload", BADDR),
};
/* clang-format on */

const struct sillage_provider state_provider = { SILLAGE_ABI, events, events + CLASS_COUNT };

union image {
	struct __attribute__((packed)) {
		uint64_t base, size;
		const char *path;
		uint8_t flags[3];
	} object;
	struct __attribute__((packed)) {
		uint64_t base, size;
		const uint8_t *data;
	} build_id;
	struct __attribute__((packed)) {
		uint64_t base;
		uint32_t crc;
		const char *name;
	} debug_link;
	const char *procname;
	char with_slack[48];
};

struct known {
	struct object object;
	uint64_t base;	      /* 0 until the object is in the trace */
	uint64_t fingerprint; /* 0 once its destructors have run */
};

/* The kernel wipes this in the child of a fork(), which so makes a dump of its own. */
struct state {
	bool is_wanted;
	/* Nobody waits for a survey: the thread that is making one makes another. */
	uint32_t is_busy, is_due;
	const void *starter; /* the link map of an object whose constructors run */

	const struct plan *plan;
	struct thread *self;
	size_t dumped_count, known_count;
	uint64_t dumped[MOST_CHANNELS];
	struct object_facts facts;
	struct known known[OBJECTS_MAX];
};

static struct state *the_state;
static bool omits_objects, omits_procname;

void state_read_environment(void)
{
	omits_objects = getenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP");
	omits_procname = getenv("LTTNG_UST_WITHOUT_PROCNAME_STATEDUMP");
}

/* Gives the ids of the plan's channels in turn, from a cursor of 0; then 0. */
static uint64_t next_dump_id(const struct plan *plan, size_t *cursor)
{
	size_t skipped = 0;

	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		const struct reply *reply = plan->replies[kind];
		size_t count = reply ? reply->header.channel_count : 0;

		while (reply && *cursor < skipped + count) {
			uint64_t id = reply->channels[(*cursor)++ - skipped].dump_id;

			if (id)
				return id;
		}
		skipped += count;
	}
	return 0;
}

static uint64_t dump_id_of(const struct plan *plan, const struct target *target)
{
	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		const struct reply *reply = plan->replies[kind];

		for (uint32_t i = 0; reply && i < reply->header.channel_count; i++)
			if (target->writer == &reply->writers[i])
				return reply->channels[i].dump_id;
	}
	return 0;
}

static bool needs_dump(const struct state *state, uint64_t id)
{
	for (size_t i = 0; i < state->dumped_count; i++)
		if (state->dumped[i] == id)
			return false;
	return state->dumped_count < MOST_CHANNELS;
}

static void emit(const struct state *state, enum state_class class, const union image *image)
{
	const struct target *target = state->plan->routes[class];

	for (; target; target = target->is_last ? NULL : target + 1) {
		struct target alone = *target;

		alone.is_last = true;
		if (target->action == PLAN_RECORD &&
		    needs_dump(state, dump_id_of(state->plan, target)) == (class <= END))
			route_follow(&alone, image, __builtin_return_address(0), state->self);
	}
}

/* `class` is BIN_INFO or LOAD, each of which the two other classes follow. */
static void emit_object(const struct state *state, enum state_class class)
{
	const struct object_facts *facts = &state->facts;
	union image image = { .object = {
				      facts->base, facts->size, facts->path, { facts->is_pic } } };
	uint8_t *has = image.object.flags + (class == BIN_INFO);

	has[0] = facts->build_id_size != 0;
	has[1] = facts->debug_link[0] != '\0';
	emit(state, class, &image);
	if (facts->build_id_size)
		emit(state, class + BUILD_ID - BIN_INFO,
		     &(union image){
			     .build_id = { facts->base, facts->build_id_size, facts->build_id } });
	if (facts->debug_link[0])
		emit(state, class + DEBUG_LINK - BIN_INFO,
		     &(union image){ .debug_link = { facts->base, facts->debug_link_crc,
						     facts->debug_link } });
}

static void emit_procname(const struct state *state)
{
	char name[PROCNAME_SIZE + 1] = "";
	int fd = getpid() == gettid() ? -1 : raw_open(AT_FDCWD, "/proc/self/comm", O_RDONLY, 0);
	long size = fd < 0 ? 0 : syscall(SYS_read, fd, name, PROCNAME_SIZE);

	if (size > 0)
		name[size - 1] = '\0';
	else
		prctl(PR_GET_NAME, name);
	if (fd >= 0)
		raw_close(fd);
	emit(state, PROCNAME, &(union image){ .procname = name });
}

static struct known *find(struct state *state, const void *link_map)
{
	for (size_t i = 0; i < load_relaxed(&state->known_count); i++)
		if (load_relaxed(&state->known[i].object.link_map) == link_map)
			return &state->known[i];
	return NULL;
}

static void emit_unload(const struct state *state, struct known *known)
{
	if (known->base)
		emit(state, UNLOAD, &(union image){ .object.base = known->base });
	known->base = 0;
}

/* The same file is usually loaded at the same place again, even if it was rebuilt. */
static void forget_unloaded(struct state *state, const void *starter)
{
	size_t kept = 0;

	for (size_t i = 0; i < state->known_count; i++) {
		struct known *known = &state->known[i];

		if (object_at(known->object.inside) == known->object.link_map &&
		    (known->object.link_map != starter ||
		     (object_describe(&known->object, &state->facts) &&
		      object_fingerprint(&state->facts) == known->fingerprint)))
			state->known[kept++] = *known;
		else
			emit_unload(state, known);
	}
	store_relaxed(&state->known_count, kept);
}

static void meet(const struct object *object, void *context)
{
	struct state *state = context;
	struct known *known = find(state, object->link_map);

	if (known && memcmp(&known->object, object, sizeof(*object)) != 0) {
		emit_unload(state, known);
		known->object = *object;
	} else if (!known && state->known_count < OBJECTS_MAX) {
		state->known[state->known_count] = (struct known){ *object };
		store_release(&state->known_count, state->known_count + 1);
	}
}

static void survey_objects(struct state *state, bool dumps)
{
	forget_unloaded(state, exchange(&state->starter, NULL));
	objects_walk(meet, state);
	for (struct known *known = state->known; known < state->known + state->known_count;
	     known++) {
		if ((known->base && !dumps) || !object_describe(&known->object, &state->facts))
			continue;
		if (dumps)
			emit_object(state, BIN_INFO);
		if (known->base)
			continue;
		emit_object(state, LOAD);
		known->base = state->facts.base;
		known->fingerprint = object_fingerprint(&state->facts);
	}
}

static void survey(struct state *state)
{
	const union image nothing = { 0 };
	bool dumps = false;
	size_t cursor = 0;
	uint64_t id;

	state->plan = load_acquire(&plan_current);
	state->self = thread_self;
	while ((id = next_dump_id(state->plan, &cursor)))
		dumps |= needs_dump(state, id);
	emit(state, START, &nothing);
	if (!omits_objects)
		survey_objects(state, dumps);
	if (dumps && !omits_procname)
		emit_procname(state);
	emit(state, END, &nothing);

	state->dumped_count = cursor = 0;
	while (state->dumped_count < MOST_CHANNELS && (id = next_dump_id(state->plan, &cursor)))
		state->dumped[state->dumped_count++] = id;
	store_relaxed(&state->is_wanted, state->dumped_count != 0);
}

static void survey_soon(struct state *state)
{
	exchange(&state->is_due, 1);
	while (fetch_add(&state->is_due, 0) && !exchange(&state->is_busy, 1)) {
		if (exchange(&state->is_due, 0))
			survey(state);
		exchange(&state->is_busy, 0);
	}
}

static struct state *state_if_wanted(void)
{
	struct state *state = load_acquire(&the_state);

	return state && load_relaxed(&state->is_wanted) ? state : NULL;
}

void state_follow_new_plan(void)
{
	struct state *state;
	size_t cursor = 0;

	if (!state_if_wanted() && !next_dump_id(load_acquire(&plan_current), &cursor))
		return;
	if (!load_acquire(&the_state) && (state = process_allocate_wiped(sizeof(*state))) &&
	    !compare_and_swap(&the_state, NULL, state))
		munmap(state, sizeof(*state));
	if ((state = load_acquire(&the_state)))
		survey_soon(state);
}

static void enter_and_survey(struct state *state)
{
	int saved_errno = errno;
	uint64_t signals = raw_block_signals();
	uintptr_t outer;
	struct thread *self = thread_enter(&outer);

	if (self) {
		survey_soon(state);
		thread_leave_to(self, outer);
	}
	raw_restore_signals(signals);
	errno = saved_errno;
}

void state_note_start(const void *address)
{
	struct state *state = state_if_wanted();

	if (!state)
		return;
	store_relaxed(&state->starter, object_at(address));
	enter_and_survey(state);
}

/* This may be the exit, after which the object's code still runs: so it is not yet unloaded. */
void state_note_end(const void *address)
{
	struct state *state = state_if_wanted();
	struct known *known = state ? find(state, object_at(address)) : NULL;

	if (known)
		store_relaxed(&known->fingerprint, 0);
}

void sillage_private_survey(const void *address)
{
	struct state *state = state_if_wanted();
	const void *link_map = state && address ? object_at(address) : NULL;

	if (state && (!address || (link_map && !find(state, link_map))))
		enter_and_survey(state);
}

__attribute__((destructor)) static void survey_at_exit(void)
{
	sillage_private_survey(NULL);
}
