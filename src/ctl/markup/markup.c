#include "ctl/markup/markup.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"

static bool can_add(struct markup *out)
{
	if (out->depth >= MARKUP_MAX_DEPTH && !out->failure.code)
		error_format(&out->failure, E2BIG, "elements nest at most %d deep",
			     MARKUP_MAX_DEPTH);
	return !out->failure.code;
}

void markup_open(struct markup *out, const char *name, enum markup_shape shape)
{
	if (can_add(out)) {
		out->syntax->open(out, name, shape);
		out->shapes[out->depth] = shape;
	}
	out->depth++;
}

void markup_close(struct markup *out)
{
	out->depth--;
	if (!out->failure.code)
		out->syntax->close(out, out->shapes[out->depth]);
}

void markup_close_to(struct markup *out, size_t depth)
{
	while (out->depth > depth)
		markup_close(out);
}

void markup_leaf(struct markup *out, const struct markup_leaf *leaf)
{
	if (can_add(out))
		out->syntax->leaf(out, leaf);
}

void markup_text(struct markup *out, const char *name, const char *text)
{
	markup_leaf(out, &(struct markup_leaf){ name, text ? text : "" });
}

void markup_unsigned(struct markup *out, const char *name, uint64_t value)
{
	struct label digits;

	snprintf(digits.text, sizeof(digits.text), "%" PRIu64, value);
	markup_leaf(out, &(struct markup_leaf){ name, digits.text, true });
}

void markup_signed(struct markup *out, const char *name, int64_t value)
{
	struct label digits;

	snprintf(digits.text, sizeof(digits.text), "%" PRId64, value);
	markup_leaf(out, &(struct markup_leaf){ name, digits.text, true });
}

void markup_bool(struct markup *out, const char *name, bool value)
{
	markup_leaf(out, &(struct markup_leaf){ name, value ? "true" : "false", true });
}

int markup_finish(struct markup *out, struct buffer *text, struct error *err)
{
	int result;

	markup_close_to(out, 0);
	out->syntax->end(out);
	*text = out->text;
	if (out->failure.code)
		*err = out->failure;
	result = out->failure.code ? -1 : buffer_check(text, err);
	free(out);
	return result;
}
