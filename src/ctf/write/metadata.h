/*
 * The text that describes a trace. It is only ever appended to: the trace first, then each
 * stream class before its events. Running out of memory is left in the buffer.
 */
#pragma once

#include "base/buffer.h"
#include "ctf/write/packet.h"
#include "event/class.h"

struct environment_entry {
	const char *name;
	const char *text; /* NULL for a number */
	int64_t number;
};

struct trace_description {
	uint8_t uuid[CTF_UUID_SIZE];
	uint8_t clock_uuid[CTF_UUID_SIZE];
	uint64_t clock_offset_ns;		     /* from the Unix epoch to the clock's zero */
	const struct environment_entry *environment; /* up to a NULL name */
};

/* As the level of a class: the kernel's events have none. */
#define METADATA_NO_LEVEL (-1)

struct metadata_format {
	void (*trace)(struct buffer *out, const struct trace_description *trace);
	/* `context` is what every event of the stream carries, up to a NULL name. */
	void (*stream)(struct buffer *out, uint32_t id, bool is_per_cpu,
		       const struct sillage_field *context);
	/* Here it is what this event carries besides. */
	void (*event)(struct buffer *out, uint32_t stream_id, uint32_t id,
		      const struct sillage_class *class, const struct sillage_field *context);
};

extern const struct metadata_format metadata_ctf_1_8, metadata_ctf_2;
