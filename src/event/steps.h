/* A class, compiled into the steps that turn its image into a CTF payload. */
#pragma once

#include "event/class.h"

enum step_kind {
	STEP_SCALARS,
	STEP_CONTEXT, /* scalars too, but of a struct firing_context */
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

/* For a field that is at `offset` in the image. */
struct step step_for(const struct sillage_field *field, uint32_t offset);
/* `steps` has room for one a field. Returns how many it takes. */
uint32_t steps_compile(const struct sillage_class *class, struct step *steps);
