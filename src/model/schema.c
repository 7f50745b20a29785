#include "model/schema.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

/* A "slot" is where one value lives: a member of a structure, or an item of a list. */

static void release_slot(const struct schema_field *field, void *slot)
{
	if (field->kind == SCHEMA_TEXT)
		free(*(char **)slot);
	else if (field->kind == SCHEMA_BYTES)
		buffer_release(slot);
	else if (field->kind == SCHEMA_OBJECT)
		schema_free(field->schema, *(void **)slot);
	else if (field->kind == SCHEMA_INLINE)
		schema_release(field->schema, slot);
}

static void release_list(const struct schema_field *field, struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		release_slot(field, &list->items[i]);
	list_release(list, NULL);
}

void schema_release(const struct schema *schema, void *object)
{
	schema_for_each(field, schema) {
		void *member = (char *)object + field->offset;

		if (field->is_list)
			release_list(field, member);
		else
			release_slot(field, member);
	}
	memset(object, 0, schema->size);
}

void schema_free(const struct schema *schema, void *object)
{
	if (object)
		schema_release(schema, object);
	free(object);
}

static int copy_members(const struct schema *schema, void *to, const void *from, struct error *err);

static int copy_bytes(struct buffer *to, const struct buffer *from, struct error *err)
{
	if (from->size)
		buffer_append(to, from->data, from->size);
	return buffer_check(to, err);
}

static int copy_slot(const struct schema_field *field, void *to, const void *from,
		     struct error *err)
{
	const void *original;
	void *copy;

	if (field->kind == SCHEMA_INLINE)
		return copy_members(field->schema, to, from, err);
	if (field->kind == SCHEMA_BYTES)
		return copy_bytes(to, from, err);
	if (field->kind != SCHEMA_TEXT && field->kind != SCHEMA_OBJECT) {
		memcpy(to, from, field->size);
		return 0;
	}
	original = *(void *const *)from;
	if (!original)
		return 0;
	copy = field->kind == SCHEMA_TEXT ? strdup(original)
					  : schema_copy(field->schema, original, err);
	*(void **)to = copy;
	return copy ? 0 : error_no_memory(err);
}

static int copy_list(const struct schema_field *field, struct list *to, const struct list *from,
		     struct error *err)
{
	if (!from->count)
		return 0;
	to->items = calloc(from->count, sizeof(*to->items));
	if (!to->items)
		return error_no_memory(err);
	for (to->capacity = from->count; to->count < from->count; to->count++)
		if (copy_slot(field, &to->items[to->count], &from->items[to->count], err))
			return -1;
	return 0;
}

static int copy_members(const struct schema *schema, void *to, const void *from, struct error *err)
{
	schema_for_each(field, schema) {
		const void *original = (const char *)from + field->offset;
		void *copy = (char *)to + field->offset;

		if (field->is_list ? copy_list(field, copy, original, err)
				   : copy_slot(field, copy, original, err))
			return -1;
	}
	return 0;
}

void *schema_copy(const struct schema *schema, const void *object, struct error *err)
{
	void *copy = calloc(1, schema->size);

	if (copy && !copy_members(schema, copy, object, err))
		return copy;
	schema_free(schema, copy);
	error_no_memory(err);
	return NULL;
}

static bool bytes_equal(const struct buffer *left, const struct buffer *right)
{
	return left->size == right->size &&
	       (!left->size || !memcmp(left->data, right->data, left->size));
}

static bool slots_equal(const struct schema_field *field, const void *left, const void *right)
{
	if (field->kind == SCHEMA_INLINE)
		return schema_equal(field->schema, left, right);
	if (field->kind == SCHEMA_BYTES)
		return bytes_equal(left, right);
	if (field->kind != SCHEMA_TEXT && field->kind != SCHEMA_OBJECT)
		return !memcmp(left, right, field->size);
	left = *(void *const *)left;
	right = *(void *const *)right;
	if (!left || !right)
		return left == right;
	return field->kind == SCHEMA_TEXT ? !strcmp(left, right)
					  : schema_equal(field->schema, left, right);
}

static bool lists_equal(const struct schema_field *field, const struct list *left,
			const struct list *right)
{
	if (left->count != right->count)
		return false;
	for (size_t i = 0; i < left->count; i++)
		if (!slots_equal(field, &left->items[i], &right->items[i]))
			return false;
	return true;
}

bool schema_equal(const struct schema *schema, const void *left, const void *right)
{
	schema_for_each(field, schema) {
		const void *one = (const char *)left + field->offset;
		const void *other = (const char *)right + field->offset;

		if (field->is_state)
			continue;
		if (field->is_list ? !lists_equal(field, one, other)
				   : !slots_equal(field, one, other))
			return false;
	}
	return true;
}

void *schema_append(const struct schema *schema, struct list *list, const void *object,
		    struct error *err)
{
	void *copy = schema_copy(schema, object, err);

	if (copy && !list_append(list, copy, err))
		return copy;
	schema_free(schema, copy);
	return NULL;
}

int schema_append_text(struct list *list, const char *text, struct error *err)
{
	char *copy = strdup(text);

	if (copy && !list_append(list, copy, err))
		return 0;
	free(copy);
	return error_no_memory(err);
}

void schema_release_list(const struct schema *schema, struct list *list)
{
	const struct schema_field objects = { .kind = SCHEMA_OBJECT, .schema = schema };

	release_list(&objects, list);
}
