/* A class, compiled into the steps that turn its image into a CTF payload. */
#pragma once

#include <string.h>

#include "event/class.h"
#include "ring/record.h"

enum step_kind {
	STEP_SCALARS,
	STEP_STRING,
	STEP_ARRAY,
	STEP_SEQUENCE
};

struct step {
	uint8_t kind;
	bool is_text;
	uint8_t element_size;
	uint8_t length_size; /* of a sequence's length, which is just before it in the image */
	uint32_t offset;     /* in the image */
	uint32_t count;	     /* bytes of scalars, or elements of an array */
};

struct sillage_binding {
	uint32_t index; /* in the catalog */
	bool is_plain;	/* the payload is the first `plain_size` bytes of the image */
	uint32_t plain_size;
	uint32_t step_count;
	const struct step *steps;
};

/* `steps` has room for one a field. */
void binding_compile(struct sillage_binding *binding, const struct sillage_class *class,
		     struct step *steps);

/* Larger than any sub-buffer, yet small enough to add up. */
#define PIECE_TOO_LARGE (1ULL << 40)

static ALWAYS_INLINE struct piece step_gather(const struct step *step, const char *image)
{
	uint64_t count = step->count;
	const char *data;
	size_t size, present;

	if (step->kind == STEP_SCALARS)
		return (struct piece){ image + step->offset, count };
	memcpy(&data, image + step->offset, sizeof(data));
	if (step->kind == STEP_STRING) {
		data = data ? data : CLASS_NULL_STRING;
		return (struct piece){ data, strlen(data), 1, PIECE_STRING_PATCH };
	}
	if (step->kind == STEP_SEQUENCE) {
		/* The pointer follows the length, so all eight bytes are in the image. */
		memcpy(&count, image + step->offset - step->length_size, sizeof(count));
		count &= UINT64_MAX >> (64 - 8 * step->length_size);
	}
	size = MIN(count, PIECE_TOO_LARGE) * step->element_size;
	present = !data ? 0 : step->is_text ? strnlen(data, size) : size;
	return (struct piece){ data, present, size - present };
}
