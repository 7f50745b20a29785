/*
 * The line of an event class, compiled: all the text that its events share is joined into a few
 * pieces, each followed by one field.
 */
#pragma once

#include "analysis/text/value.h"
#include "ctf/read/metadata.h"

/* Short pieces are copied this many bytes at a time, so that many must be readable at each. */
#define PIECE_STRIDE 64

enum step_kind {
	STEP_END,
	STEP_UNSIGNED,
	STEP_SIGNED,
	STEP_REAL,
	STEP_STRING,
	STEP_VALUE,	 /* any field */
	STEP_PACKET,	 /* a scope of the packet, which many events repeat */
	STEP_DEBUG_INFO, /* what the field, an address, comes to in the source */
};

struct step {
	const char *text;
	size_t size;
	enum step_kind kind;
	enum ctf_scope scope;
	size_t index;
};

/*
 * Returns the steps, to free(), or NULL when memory runs out. If `address` has a type, its scope
 * ends in `debug_info`.
 */
struct step *line_compile(const struct style *style, const struct ctf_metadata *metadata,
			  const struct ctf_event_class *class, struct ctf_place address);
