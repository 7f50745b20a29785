#pragma once

#include "base/buffer.h"
#include "filter/path.h"

/*
 * Parses a capture descriptor: `NAME`, `NAME[INDEX]`, `$ctx.NAME` or `$app.PROVIDER:NAME`. Errors
 * are as those of filter_parse(). The text of the result is the canonical form; the value is
 * unavailable in the classes for which field_locate() fails.
 */
struct field_path *capture_parse(const char *text, struct error *err);

enum capture_kind {
	CAPTURE_PAYLOAD_FIELD,
	CAPTURE_CONTEXT_FIELD,
	CAPTURE_APP_FIELD,
	CAPTURE_ARRAY_ELEMENT
};

/* One level of a descriptor, which LTTng's files and API show as a tree. */
struct capture_parts {
	enum capture_kind kind;
	char *name, *provider;
	uint64_t index;
	char *array; /* the text of another descriptor */
};

/* Cuts up a canonical text, which the parts then point into. */
struct capture_parts capture_split(char *text);
void capture_join(const struct capture_parts *parts, struct buffer *out);
