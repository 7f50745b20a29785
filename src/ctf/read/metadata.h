/* What the metadata of a trace describes, whichever version of CTF it is written in. */
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "base/table.h"
#include "ctf/read/type.h"

struct ctf_clock {
	uint64_t frequency;
	int64_t offset; /* from its origin, in nanoseconds */
};

struct ctf_stream_class {
	const struct ctf_metadata *metadata;
	uint64_t id;
	const struct ctf_clock *clock; /* NULL if its events have no time */
	/* Those that all its events share. */
	struct ctf_type *scopes[CTF_SCOPE_COUNT];
	struct table events; /* by id */
	struct list event_classes;
	struct ctf_stream_code *code;
};

struct ctf_event_class {
	const char *name; /* never NULL */
	uint64_t id;
	int level; /* LTTng's number, or -1 */
	/* Each is a structure, or NULL. */
	struct ctf_type *scopes[CTF_SCOPE_COUNT];
	struct ctf_stream_class *stream_class;
	/* Its place in ctf_reader_classes(). Classes of different streams may share a name. */
	size_t index;
	bool wanted;
	struct ctf_event_code *code;
};

/* An entry of the environment. */
struct ctf_setting {
	const char *name;
	const char *text; /* NULL for an integer */
	int64_t number;
};

#define CTF_UUID_SIZE 16

struct ctf_metadata {
	const char *uid;     /* shared by the pieces of one trace; or NULL */
	const uint8_t *uuid; /* that packet headers repeat; or NULL */
	struct ctf_type *packet_header;
	struct list environment;
	struct list stream_classes;
	struct list event_classes;
	struct table streams; /* stream classes by id */
	/* Keys go from -event_keys, which each event class reuses, to shared_keys. */
	int event_keys, shared_keys;
	const struct ctf_program *header_code;
	struct arena arena;
};

/* Takes the content of a metadata file; `path` is only for messages. */
struct ctf_metadata *ctf_metadata_parse(struct bytes content, const char *path, struct error *err);
void ctf_metadata_free(struct ctf_metadata *metadata);

/* Rounds as Babeltrace does, so that both show the same times. */
static inline uint64_t ctf_cycles_to_ns(uint64_t cycles, uint64_t frequency)
{
	double ns;

	if (likely(frequency == NS_PER_S))
		return cycles;
	ns = 1e9 * (double)cycles / (double)frequency;
	return ns < 0x1p64 ? (uint64_t)ns : UINT64_MAX;
}

/* Nanoseconds since the origin of a clock; 0 if that is NULL. */
static inline int64_t ctf_clock_time(const struct ctf_clock *clock, uint64_t cycles)
{
	return clock ? (int64_t)(clock->offset + ctf_cycles_to_ns(cycles, clock->frequency)) : 0;
}

/* The entry of that name, or NULL. */
const struct ctf_setting *ctf_environment_find(const struct ctf_metadata *metadata,
					       const char *name);

/* Where a top-level field is in every event of a class. */
struct ctf_place {
	const struct ctf_type *type; /* NULL if the class has no such field */
	enum ctf_scope scope;
	size_t index;
};

struct ctf_place ctf_place_in(const struct ctf_event_class *class, enum ctf_scope scope,
			      const char *name);
/* Looks in the event context, then the stream event context, then the packet context. */
struct ctf_place ctf_place_in_contexts(const struct ctf_event_class *class, const char *name);
