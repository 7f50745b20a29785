/* A capture is a text to us, such as `$ctx.vpid` or `payload[2]`, and a tree to LTTng. */
#include <stdlib.h>
#include <string.h>

#include "ctl/forms/forms.h"
#include "filter/capture.h"

#define EXPRESSION "event_expr"

static void write_capture(struct form_writer *writer, const char *name, const void *text);
static int read_capture(struct form_reader *reader, struct element *element, void *text);

/* clang-format off */
#define PART(name, member, ...) { MEMBER(name, capture_parts, member), __VA_ARGS__, .is_required = true }
static const struct form *const kind_forms[] = {
	FORM(PART("name", name, FORM_TEXT)),
	FORM(PART("name", name, FORM_TEXT)),
	FORM(PART("provider_name", provider, FORM_TEXT), PART("type_name", name, FORM_TEXT)),
	FORM(PART("index", index, FORM_UNSIGNED),
	     PART(EXPRESSION, array, FORM_CUSTOM, .write = write_capture, .read = read_capture)),
};

static const struct form expression_form = { ROWS(
	{ MEMBER(NULL, capture_parts, kind), FORM_VARIANT, .forms = kind_forms,
	  .words = WORDS("event_expr_payload_field", "event_expr_channel_context_field",
			 "event_expr_app_specific_context_field", "event_expr_array_field_element") }
) };
/* clang-format on */

static void write_capture(struct form_writer *writer, const char *name, const void *text)
{
	char *copy = writer->out->failure.code ? NULL : strdup(*(char *const *)text);
	struct capture_parts expression;

	writer->out->text.failed |= !copy;
	if (!copy)
		return;
	expression = capture_split(copy);
	form_write(writer, name, &expression_form, &expression);
	free(copy);
}

static int read_capture(struct form_reader *reader, struct element *element, void *text)
{
	struct capture_parts parts = { 0 };
	struct buffer joined = { 0 };
	int result = form_read(reader, element, &expression_form, &parts);

	if (!result)
		capture_join(&parts, &joined);
	*(char **)text = joined.data;
	free(parts.name);
	free(parts.provider);
	free(parts.array);
	return result ? -1 : buffer_check(&joined, reader->err);
}

void captures_write(struct form_writer *writer, const char *name, const void *captures)
{
	const char *text;

	markup_open(writer->out, name, MARKUP_LIST);
	list_for_each(text, (const struct list *)captures)
		write_capture(writer, EXPRESSION, &text);
	markup_close(writer->out);
}

int captures_read_form(struct form_reader *reader, struct element *element, void *captures)
{
	element_for_each(child, element)
	{
		char *text = NULL;

		if (strcmp(child->name, EXPRESSION) != 0)
			return form_fail(reader, child, EBADMSG, "expecting an <" EXPRESSION ">");
		if (read_capture(reader, child, &text) ||
		    list_append(captures, text, reader->err)) {
			free(text);
			return -1;
		}
	}
	return 0;
}
