/* A capture is a text to us, such as `$ctx.vpid` or `payload[2]`, and a tree to LTTng. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/forms/forms.h"

#define EXPRESSION "event_expr"
#define APP_PREFIX "$app."

enum expression_kind {
	PAYLOAD_FIELD,
	CONTEXT_FIELD,
	APP_FIELD,
	ARRAY_ELEMENT
};

struct expression {
	enum expression_kind kind;
	char *name, *provider;
	uint64_t index;
	char *array; /* the text of another capture */
};

static void write_capture(struct form_writer *writer, const char *name, const void *text);
static int read_capture(struct form_reader *reader, struct element *element, void *text);

/* clang-format off */
#define PART(name, member, ...) { MEMBER(name, expression, member), __VA_ARGS__, .is_required = true }
static const struct form *const kind_forms[] = {
	FORM(PART("name", name, FORM_TEXT)),
	FORM(PART("name", name, FORM_TEXT)),
	FORM(PART("provider_name", provider, FORM_TEXT), PART("type_name", name, FORM_TEXT)),
	FORM(PART("index", index, FORM_UNSIGNED),
	     PART(EXPRESSION, array, FORM_CUSTOM, .write = write_capture, .read = read_capture)),
};

static const struct form expression_form = { ROWS(
	{ MEMBER(NULL, expression, kind), FORM_VARIANT, .forms = kind_forms,
	  .words = WORDS("event_expr_payload_field", "event_expr_channel_context_field",
			 "event_expr_app_specific_context_field", "event_expr_array_field_element") }
) };
/* clang-format on */

/* Cuts up a canonical text. */
static struct expression split(char *text)
{
	char *bracket = strrchr(text, '['), *colon = strchr(text, ':');

	if (bracket && strchr(text, '\0')[-1] == ']') {
		*bracket = '\0';
		return (struct expression){ ARRAY_ELEMENT, .index = strtoull(bracket + 1, NULL, 10),
					    .array = text };
	}
	if (!strncmp(text, CONTEXT_PREFIX, strlen(CONTEXT_PREFIX)))
		return (struct expression){ CONTEXT_FIELD, text + strlen(CONTEXT_PREFIX) };
	if (!colon || strncmp(text, APP_PREFIX, strlen(APP_PREFIX)) != 0)
		return (struct expression){ PAYLOAD_FIELD, text };
	*colon = '\0';
	return (struct expression){ APP_FIELD, colon + 1, text + strlen(APP_PREFIX) };
}

static void write_capture(struct form_writer *writer, const char *name, const void *text)
{
	char *copy = writer->out->failure.code ? NULL : strdup(*(char *const *)text);
	struct expression expression;

	writer->out->text.failed |= !copy;
	if (!copy)
		return;
	expression = split(copy);
	form_write(writer, name, &expression_form, &expression);
	free(copy);
}

static int read_capture(struct form_reader *reader, struct element *element, void *text)
{
	struct expression parts = { 0 };
	struct buffer joined = { 0 };
	int result = form_read(reader, element, &expression_form, &parts);

	if (!result && parts.kind == ARRAY_ELEMENT)
		buffer_printf(&joined, "%s[%" PRIu64 "]", parts.array, parts.index);
	else if (!result && parts.kind == APP_FIELD)
		buffer_printf(&joined, APP_PREFIX "%s:%s", parts.provider, parts.name);
	else if (!result)
		buffer_printf(&joined, "%s%s", parts.kind == CONTEXT_FIELD ? CONTEXT_PREFIX : "",
			      parts.name);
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
