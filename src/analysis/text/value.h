/* Values in Babeltrace's notation. */
#pragma once

#include "analysis/text/sink.h"
#include "base/buffer.h"
#include "ctf/read/value.h"

struct palette {
	const char *time, *event, *label, *name, *value, *unknown, *plain;
};

struct style {
	struct sink *sink;
	struct palette colors; /* all empty without colour */
	bool terminal;
	bool shows_roles;
};

/* A field that only serves the reader, such as the size of a packet, is left out. */
static inline bool is_shown(const struct style *style, const struct ctf_type *type)
{
	return !type->roles || type->kind == CTF_SIGNED || style->shows_roles;
}

char *put_value(const struct style *style, char *at, const struct ctf_value *value);
/* The content of a string, with its escapes but not its quotes. */
char *put_escaped(const struct style *style, char *at, const char *text, size_t size);
/* Adds a name from the metadata. It is left as it is, unless that could act on a terminal. */
void append_name(const struct style *style, struct buffer *out, const char *name);
