/* What the metadata of a trace describes, whichever version of CTF it is written in. */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "ctf/read/type.h"

struct ctf_clock {
	const char *name;
	uint64_t frequency;
	int64_t offset_seconds;
	uint64_t offset_cycles;
	int64_t offset; /* both of them, in nanoseconds */
};

struct ctf_stream_class {
	uint64_t id;
	const struct ctf_clock *clock; /* NULL if its events have no time */
	struct ctf_type *packet_context, *event_header, *event_context;
	struct table events; /* by id */
	unsigned key_count;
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
	struct ctf_event_code *code;
};

/* An entry of the environment. */
struct ctf_setting {
	const char *name;
	const char *text; /* NULL for an integer */
	int64_t number;
};

struct ctf_metadata {
	const char *uid; /* shared by the pieces of one trace; or NULL */
	struct ctf_type *packet_header;
	struct list environment;
	struct list stream_classes;
	struct list event_classes;
	struct table streams; /* stream classes by id */
	struct table clocks;  /* by name */
	unsigned key_count;
	size_t type_count;
	struct arena *arena;
};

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
