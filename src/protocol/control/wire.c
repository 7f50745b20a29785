#include "protocol/control/wire.h"

#include <stdlib.h>
#include <string.h>

/* One byte can stand for an item of hundreds, so a message's size alone is no bound on memory. */
#define LIST_ROOM (128ULL << 20)
#define LIST_ROOM_PER_BYTE 4
#define ITEM_OVERHEAD 32ULL

static bool is_zero(const struct schema_field *field, const void *member)
{
	const char *bytes = member;

	if (field->is_list)
		return !((const struct list *)member)->count;
	if (field->kind == SCHEMA_BYTES)
		return !((const struct buffer *)member)->size;
	for (size_t i = 0; i < field->size; i++)
		if (bytes[i])
			return false;
	return true;
}

static void put_text(const char *text, struct buffer *out)
{
	buffer_append(out, text, strlen(text) + 1);
}

static void put_bytes(const struct buffer *bytes, struct buffer *out)
{
	uint64_t size = bytes->size;

	buffer_append(out, &size, sizeof(size));
	buffer_append(out, bytes->data, bytes->size);
}

static void put_choice(const char *const *choices, unsigned int value, struct buffer *out)
{
	for (; *choices && value; value--)
		choices++;
	/* A value out of range has no name, so the peer refuses it. */
	put_text(*choices ? *choices : "", out);
}

static void put_value(const struct schema_field *field, const void *slot, struct buffer *out)
{
	switch (field->kind) {
	case SCHEMA_BOOL:
		break;
	case SCHEMA_NUMBER:
		buffer_append(out, slot, field->size);
		break;
	case SCHEMA_CHOICE:
		put_choice(field->choices, *(const unsigned int *)slot, out);
		break;
	case SCHEMA_TEXT:
		put_text(*(char *const *)slot, out);
		break;
	case SCHEMA_BYTES:
		put_bytes(slot, out);
		break;
	case SCHEMA_OBJECT:
		wire_encode(field->schema, *(void *const *)slot, out);
		break;
	case SCHEMA_INLINE:
		wire_encode(field->schema, slot, out);
		break;
	}
}

static void put_list(const struct schema_field *field, const struct list *list, struct buffer *out)
{
	uint32_t count = (uint32_t)list->count;

	buffer_append(out, &count, sizeof(count));
	for (size_t i = 0; i < count; i++)
		put_value(field, &list->items[i], out);
}

void wire_encode(const struct schema *schema, const void *object, struct buffer *out)
{
	schema_for_each(field, schema) {
		const void *member = (const char *)object + field->offset;

		if (is_zero(field, member))
			continue;
		put_text(field->name, out);
		if (field->is_list)
			put_list(field, member, out);
		else
			put_value(field, member, out);
	}
	put_text("", out);
}

struct source {
	struct bytes rest;
	size_t list_room; /* the memory that the items of lists may still take */
};

static const void *take(struct source *input, size_t size, struct error *err)
{
	const void *data = bytes_take(&input->rest, size);

	if (!data)
		error_format(err, EPROTO, "it is cut short");
	return data;
}

static const char *take_text(struct source *input, struct error *err)
{
	return take(input, (input->rest.size ? strnlen(input->rest.data, input->rest.size) : 0) + 1,
		    err);
}

static int take_number(struct source *input, void *number, size_t size, struct error *err)
{
	const void *data = take(input, size, err);

	if (!data)
		return -1;
	memcpy(number, data, size);
	return 0;
}

static int take_bytes(struct source *input, struct buffer *bytes, struct error *err)
{
	const void *data;
	uint64_t size;

	if (take_number(input, &size, sizeof(size), err))
		return -1;
	data = take(input, size, err);
	if (!data)
		return -1;
	buffer_append(bytes, data, size);
	return buffer_check(bytes, err);
}

static int take_choice(const struct schema_field *field, struct source *input, unsigned int *value,
		       struct error *err)
{
	const char *name = take_text(input, err);

	if (!name)
		return -1;
	for (*value = 0; field->choices[*value]; ++*value)
		if (!strcmp(field->choices[*value], name))
			return 0;
	return error_set(err, EPROTO, "`%.64s` is not a known %s", name, field->name);
}

static int take_members(const struct schema *schema, struct source *input, void *object,
			struct error *err);

static int take_value(const struct schema_field *field, struct source *input, void *slot,
		      struct error *err)
{
	void **pointer = slot;
	const char *text;

	switch (field->kind) {
	case SCHEMA_BOOL:
		*(bool *)slot = true;
		return 0;
	case SCHEMA_NUMBER:
		return take_number(input, slot, field->size, err);
	case SCHEMA_CHOICE:
		return take_choice(field, input, slot, err);
	case SCHEMA_TEXT:
		text = take_text(input, err);
		if (!text)
			return -1;
		*pointer = strdup(text);
		return *pointer ? 0 : error_no_memory(err);
	case SCHEMA_BYTES:
		return take_bytes(input, slot, err);
	case SCHEMA_OBJECT:
		*pointer = calloc(1, field->schema->size);
		return *pointer ? take_members(field->schema, input, *pointer, err)
				: error_no_memory(err);
	default:
		return take_members(field->schema, input, slot, err);
	}
}

static int take_list(const struct schema_field *field, struct source *input, struct list *list,
		     struct error *err)
{
	uint32_t count;
	uint64_t size;

	if (take_number(input, &count, sizeof(count), err))
		return -1;
	if (!count || count > input->rest.size)
		return error_set(err, EPROTO, "`%s` has a wrong length", field->name);
	size = count * (ITEM_OVERHEAD + (field->kind == SCHEMA_OBJECT ? field->schema->size : 0));
	if (size > input->list_room)
		return error_set(err, EMSGSIZE, "`%s` has too many items", field->name);
	input->list_room -= size;
	list->items = calloc(count, sizeof(*list->items));
	if (!list->items)
		return error_no_memory(err);
	for (list->capacity = count; list->count < count;)
		if (take_value(field, input, &list->items[list->count++], err))
			return -1;
	return 0;
}

static int take_member(const struct schema *schema, const char *name, struct source *input,
		       void *object, struct error *err)
{
	schema_for_each(field, schema) {
		void *member = (char *)object + field->offset;

		if (strcmp(field->name, name) != 0)
			continue;
		if (!is_zero(field, member))
			return error_set(err, EPROTO, "`%s` is there twice", name);
		return field->is_list ? take_list(field, input, member, err)
				      : take_value(field, input, member, err);
	}
	return error_set(err, EPROTO, "`%.64s` is not a known part of a %s", name, schema->name);
}

static int take_members(const struct schema *schema, struct source *input, void *object,
			struct error *err)
{
	const char *name;

	while ((name = take_text(input, err)) && *name)
		if (take_member(schema, name, input, object, err))
			return -1;
	if (!name)
		return -1;
	schema_for_each(field, schema)
		if (field->is_required && is_zero(field, (char *)object + field->offset))
			return error_set(err, EPROTO, "a %s has no %s", schema->name, field->name);
	return 0;
}

int wire_decode(const struct schema *schema, struct bytes input, void *object, struct error *err)
{
	struct source source = { input, LIST_ROOM + LIST_ROOM_PER_BYTE * input.size };
	int result = take_members(schema, &source, object, err);

	if (!result && source.rest.size)
		result = error_set(err, EPROTO, "bytes follow its end");
	if (!result)
		return 0;
	schema_release(schema, object);
	return error_prefix(err, "cannot read the %s", schema->name);
}
