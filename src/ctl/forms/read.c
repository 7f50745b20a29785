#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/table.h"
#include "base/text.h"
#include "ctl/forms/form.h"
#include "ctl/paths.h"

int form_blame(struct form_reader *reader, const struct element *element)
{
	struct error *err = reader->err;

	if (err->code != ENOTSUP && err->code != ENOMEM)
		err->code = EBADMSG;
	return error_prefix(err, "%s:%u", reader->path, element->line);
}

int form_warn(struct form_reader *reader, const struct element *element, const char *format, ...)
{
	struct error warning;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(warning.message, sizeof(warning.message), format, arguments);
	va_end(arguments);
	error_format_prefix(&warning, "%s:%u", reader->path, element->line);
	return schema_append_text(reader->warnings, warning.message, reader->err);
}

void form_identify_by_name(const void *object, struct buffer *key)
{
	buffer_puts(key, *(char *const *)object);
}

static void store(void *member, size_t size, uint64_t value)
{
	if (size == sizeof(bool))
		*(bool *)member = value;
	else if (size == sizeof(uint32_t))
		*(uint32_t *)member = (uint32_t)value;
	else
		*(uint64_t *)member = value;
}

static int refuse_child(struct form_reader *reader, const struct element *parent,
			const struct element *child)
{
	return form_fail(reader, child, EBADMSG, "<%.64s> does not belong in <%.64s>", child->name,
			 parent->name);
}

static int refuse_text(struct form_reader *reader, struct element *element)
{
	const char *text = text_trim(element->text);

	return *text ? form_fail(reader, element, EBADMSG, "<%s> holds elements, not `%.64s`",
				 element->name, text)
		     : 0;
}

static int read_number(struct form_reader *reader, struct element *element,
		       const struct form_row *row, void *member)
{
	const char *text = text_trim(element->text),
		   *digits = text + (*text == '-' || *text == '+');
	const bool is_signed = row->kind == FORM_SIGNED;
	const uint64_t most = UINT64_MAX >> (64 - 8 * row->size + is_signed);
	uint64_t magnitude;
	char *end;

	errno = 0;
	magnitude = strtoull(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || *end || errno || magnitude > most ||
	    (*text == '-' && !is_signed))
		return form_fail(reader, element, EBADMSG,
				 "<%s> cannot be `%.64s`: expecting a whole number %s %" PRIu64,
				 element->name, text, is_signed ? "up to" : "from 0 to", most);
	store(member, row->size, *text == '-' ? -magnitude : magnitude);
	return 0;
}

/* Fails with the words that were expected after the reader's error. */
static int expect(struct form_reader *reader, const struct element *element,
		  const char *const *words, const char *format)
{
	struct buffer message = { 0 };

	buffer_printf(&message, "%s: expecting ", reader->err->message);
	for (; *words; words++) {
		if (!**words)
			continue;
		buffer_printf(&message, format, *words);
		buffer_puts(&message, !words[1] ? "" : words[2] ? ", " : " or ");
	}
	if (!buffer_check(&message, reader->err))
		error_format(reader->err, EBADMSG, "%s", message.data);
	buffer_release(&message);
	return form_blame(reader, element);
}

/* Returns the place of the element's text among the words, or -1. */
static int read_word(struct form_reader *reader, struct element *element, const char *const *words)
{
	const char *text = text_trim(element->text);

	for (int i = 0; words[i]; i++)
		if (!strcasecmp(words[i], text))
			return i;
	error_format(reader->err, EBADMSG, "<%s> cannot be `%.64s`", element->name, text);
	return expect(reader, element, words, "`%s`");
}

/* So that a file means the same from any folder, a relative path starts from the file's own. */
static int read_path(struct form_reader *reader, struct element *element, char **member)
{
	const char *path = url_path(element->text, reader->err);
	char *joined;

	if (!path)
		return form_blame(reader, element);
	if (!*path)
		return 0;
	if (*path == '/') {
		*member = strdup(path);
		return *member ? 0 : error_no_memory(reader->err);
	}
	joined = text_format("%.*s%s", (int)(basename(reader->path) - reader->path), reader->path,
			     path);
	if (!joined)
		return error_no_memory(reader->err);
	*member = path_resolve(joined, reader->err);
	free(joined);
	return *member ? 0 : form_blame(reader, element);
}

static int read_value(struct form_reader *reader, struct element *element,
		      const struct form_row *row, void *member)
{
	int place;

	if (element->children)
		return refuse_child(reader, element, element->children);
	switch (row->kind) {
	case FORM_BOOL:
	case FORM_CHOICE:
		place = read_word(reader, element,
				  row->words ? row->words : WORDS("false", "true", "0", "1"));
		if (place >= 0)
			store(member, row->size, row->words ? place : place % 2);
		return place < 0 ? -1 : 0;
	case FORM_TEXT:
		free(*(char **)member);
		*(char **)member = strdup(element->text);
		return *(char **)member ? 0 : error_no_memory(reader->err);
	case FORM_PATH:
		free(*(char **)member);
		*(char **)member = NULL;
		return read_path(reader, element, member);
	case FORM_FIXED:
		if (!strcasecmp(text_trim(element->text), row->fixed))
			return 0;
		return form_fail(reader, element, ENOTSUP,
				 "the <%s> `%.64s` is not supported; only `%s` is", element->name,
				 text_trim(element->text), row->fixed);
	default:
		return read_number(reader, element, row, member);
	}
}

static int check_is_first(struct form_reader *reader, struct element *element,
			  const struct form *form, const void *item, struct table *seen)
{
	const struct element *first = NULL;
	struct buffer key = { 0 };
	int result;

	form->identify(item, &key);
	result = buffer_check(&key, reader->err);
	if (!result && !(first = table_find(seen, buffer_bytes(&key))))
		result = table_add(seen, buffer_bytes(&key), element, reader->err);
	buffer_release(&key);
	if (first)
		return form_fail(reader, element, EBADMSG, "this <%s> is already at line %u",
				 element->name, first->line);
	return result;
}

static int read_item(struct form_reader *reader, struct element *element,
		     const struct form_row *row, struct list *list, struct table *seen)
{
	void *item;

	if (!row->form && element->children)
		return refuse_child(reader, element, element->children);
	if (!row->form)
		return schema_append_text(list, element->text, reader->err);
	if (list_reserve(list, reader->err) || !(item = form_read_new(reader, element, row->form)))
		return -1;
	list_append(list, item, reader->err);
	return row->form->identify ? check_is_first(reader, element, row->form, item, seen) : 0;
}

static int read_list(struct form_reader *reader, struct element *element,
		     const struct form_row *row, struct list *list)
{
	struct table seen = { 0 };
	int result = refuse_text(reader, element);

	for (struct element *child = element->children; child && !result; child = child->next)
		result = strcmp(child->name, row->item)
				 ? refuse_child(reader, element, child)
				 : read_item(reader, child, row, list, &seen);
	table_release(&seen, NULL);
	return result;
}

int form_read_row(struct form_reader *reader, struct element *element, const struct form_row *row,
		  void *object)
{
	void *member = (char *)object + row->offset;

	element->is_read = true;
	switch (row->kind) {
	case FORM_GROUP:
		return form_read(reader, element, row->form, member);
	case FORM_OBJECT:
		*(void **)member = form_read_new(reader, element, row->form);
		return *(void **)member ? 0 : -1;
	case FORM_LIST:
		return read_list(reader, element, row, member);
	case FORM_CUSTOM:
		return row->read ? row->read(reader, element, member) : 0;
	case FORM_REFUSED:
		return form_fail(reader, element, ENOTSUP, "<%s> is not supported: %s",
				 element->name, row->fixed);
	default:
		return read_value(reader, element, row, member);
	}
}

static int read_variant(struct form_reader *reader, struct element *parent,
			const struct form_row *row, void *object)
{
	for (size_t i = 0; row->words[i]; i++) {
		struct element *child = element_find(parent, row->words[i]);

		if (!child)
			continue;
		child->is_read = true;
		store((char *)object + row->offset, row->size, i);
		return form_read(reader, child, row->forms[i], object);
	}
	error_format(reader->err, EBADMSG, "<%s> has no known kind", parent->name);
	return expect(reader, parent->children ? parent->children : parent, row->words, "<%s>");
}

/* `missing` gets the first row that is required and has no element. */
static int read_rows(struct form_reader *reader, struct element *parent, const struct form *form,
		     void *object, const struct form_row **missing)
{
	for (const struct form_row *row = form->rows; row->kind; row++) {
		struct element *child;
		int result = 0;

		if (row->views && !(row->views & VIEW_SAVED))
			continue;
		if (row->kind == FORM_VARIANT)
			result = read_variant(reader, parent, row, object);
		else if (!row->name)
			result = read_rows(reader, parent, row->form, (char *)object + row->offset,
					   missing);
		else if ((child = element_find(parent, row->name)))
			result = form_read_row(reader, child, row, object);
		else if (row->is_required && !*missing &&
			 !(row->unless && element_find(parent, row->unless)))
			*missing = row;
		if (result)
			return -1;
	}
	return 0;
}

int form_read(struct form_reader *reader, struct element *element, const struct form *form,
	      void *object)
{
	const struct form_row *missing = NULL;

	if (refuse_text(reader, element) || read_rows(reader, element, form, object, &missing))
		return -1;
	/* A misspelled element comes before the one that it leaves missing. */
	element_for_each(child, element)
	{
		const struct element *first = element_find(element, child->name);

		if (first != child)
			return form_fail(reader, child, EBADMSG, "<%s> is already at line %u",
					 child->name, first->line);
		if (!child->is_read)
			return refuse_child(reader, element, child);
	}
	if (missing)
		return form_fail(reader, element, EBADMSG, "<%s> lacks <%s>", element->name,
				 missing->name);
	return form->finish && form->finish(object, reader->err) ? form_blame(reader, element) : 0;
}

void *form_read_new(struct form_reader *reader, struct element *element, const struct form *form)
{
	void *object = form->create ? form->create() : calloc(1, form->schema->size);

	if (!object)
		error_no_memory(reader->err);
	else if (!form_read(reader, element, form, object))
		return object;
	schema_free(form->schema, object);
	return NULL;
}
