/* What is compiled for a class, the first time that a stream needs it. */
#pragma once

#include "ctf/read/metadata.h"
#include "ctf/read/number.h"
#include "ctf/read/program.h"

#define MAX_HEADER_FORMS 4

/* A little-endian integer at a fixed place; one with a mask of 0 is absent and reads as 0. */
struct fixed_field {
	uint64_t mask;
	uint32_t byte;
	uint32_t shift;
};

/* One of the layouts that a tag selects among, as LTTng's compact and extended headers. */
struct header_form {
	struct ctf_range tags;
	struct fixed_field id, time;
	uint64_t bits;
};

/* An event header that is read without a program. There are no forms if it is not that simple. */
struct quick_header {
	uint64_t mask; /* its alignment in bits, less one */
	uint64_t most_bits;
	struct fixed_field tag;
	int tag_key;
	size_t form_count;
	struct header_form forms[MAX_HEADER_FORMS];
};

struct ctf_event_code {
	const struct ctf_event_class *class;
	const struct ctf_program *step_over;
	const struct ctf_program *decode; /* NULL until an event is wanted */
};

/* All that skimming needs to know of a class, where one load finds it. */
struct id_entry {
	struct ctf_event_code *code; /* NULL until an event of the class has been met */
	uint16_t size;		     /* of every record with the first form of header, or 0 */
	bool wanted;
	uint32_t class_index;
};

struct ctf_stream_code {
	const struct ctf_program *context;	/* steps over the packet context */
	const struct ctf_program *head;		/* decodes the packet header and context */
	const struct ctf_program *event_header; /* steps over it */
	struct quick_header quick;
	size_t id_count;
	struct id_entry by_id[];
};

const struct ctf_stream_code *code_for_stream(struct ctf_metadata *metadata,
					      struct ctf_stream_class *class, struct error *err);
struct ctf_event_code *code_for_event(struct ctf_metadata *metadata, struct ctf_event_class *class,
				      struct error *err);

static inline uint64_t fixed_field_read(const struct fixed_field *field, const uint8_t *header)
{
	return load_little(header + field->byte) >> field->shift & field->mask;
}
