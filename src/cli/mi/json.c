#include "cli/mi/json.h"

#include <stdlib.h>

#include "analysis/export/json.h"
#include "analysis/render.h"

struct json_markup {
	struct markup markup;
	struct json_writer strings;
	bool needs_comma;
};

static struct json_markup *own(struct markup *out)
{
	return container_of(out, struct json_markup, markup);
}

static bool is_in(const struct markup *out, enum markup_shape shape)
{
	return out->depth && out->shapes[out->depth - 1] == shape;
}

/* Names are ours, and need no escape. */
static void begin_part(struct markup *out, const char *name)
{
	if (own(out)->needs_comma)
		buffer_puts(&out->text, ",");
	if (is_in(out, MARKUP_MIXED_LIST))
		buffer_puts(&out->text, "{");
	if (is_in(out, MARKUP_MIXED_LIST) || is_in(out, MARKUP_RECORD))
		buffer_printf(&out->text, "\"%s\":", name);
	own(out)->needs_comma = false;
}

static void end_part(struct markup *out)
{
	if (is_in(out, MARKUP_MIXED_LIST))
		buffer_puts(&out->text, "}");
	own(out)->needs_comma = true;
}

static void open_part(struct markup *out, const char *name, enum markup_shape shape)
{
	begin_part(out, name);
	buffer_puts(&out->text, shape == MARKUP_RECORD ? "{" : "[");
}

static void close_part(struct markup *out, enum markup_shape shape)
{
	buffer_puts(&out->text, shape == MARKUP_RECORD ? "}" : "]");
	end_part(out);
}

static void write_leaf(struct markup *out, const struct markup_leaf *leaf)
{
	begin_part(out, leaf->name);
	if (leaf->is_literal)
		buffer_puts(&out->text, leaf->text);
	else
		json_write_string(&own(out)->strings, &out->text, text_bytes(leaf->text));
	end_part(out);
	if (leaf->flag_name)
		markup_bool(out, leaf->flag_name, leaf->flag);
}

static void end_document(struct markup *out)
{
	buffer_puts(&out->text, "\n");
	json_writer_release(&own(out)->strings);
}

struct markup *json_markup_create(struct error *err)
{
	static const struct markup_syntax syntax = { open_part, close_part, write_leaf,
						     end_document };
	struct json_markup *json = calloc(1, sizeof(*json));

	if (!json) {
		error_no_memory(err);
		return NULL;
	}
	json->markup.syntax = &syntax;
	return &json->markup;
}
