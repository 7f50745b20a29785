/* The fields that users care about: the payload and the contexts, without CTF's bookkeeping. */
#pragma once

#include "ctf/read/reader.h"

struct field {
	const char *name;
	struct ctf_place place;
};

/* Steps to the next top-level field of a class, from all zeros on. The payload comes first. */
bool field_next(const struct ctf_event_class *class, struct field *field);
/* Appends the labels of an enumeration or the flags of a bit map, between bars; false if none. */
bool render_labels(struct buffer *out, const struct ctf_value *value);
