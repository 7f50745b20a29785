#include <stdlib.h>
#include <string.h>

#include "event/encoding.h"
#include "event/level.h"

#define SMALLEST_FIELD 14
#define SMALLEST_ENTRY 17

/* Once the input runs out, everything reads as zeros and `is_short` says so. */
struct decoder {
	struct bytes input;
	bool is_short;
	struct sillage_enum_entry *free_entries;
};

static void take(struct decoder *decoder, void *out, size_t size)
{
	const void *data = bytes_take(&decoder->input, size);

	if (data)
		memcpy(out, data, size);
	else
		memset(out, 0, size);
	decoder->is_short |= !data;
}

static uint32_t take_u32(struct decoder *decoder)
{
	uint32_t value;

	take(decoder, &value, sizeof(value));
	return value;
}

static const char *take_text(struct decoder *decoder)
{
	size_t length = strnlen(decoder->input.data, decoder->input.size);
	const char *text = bytes_take(&decoder->input, length + 1);

	decoder->is_short |= !text;
	return text ? text : "";
}

static const char *take_optional_text(struct decoder *decoder)
{
	const char *text = take_text(decoder);

	return *text ? text : NULL;
}

static const struct sillage_enum_entry *take_entries(struct decoder *decoder)
{
	struct sillage_enum_entry *entries = decoder->free_entries;
	uint32_t count = take_u32(decoder);

	for (uint32_t i = 0; i < count && !decoder->is_short; i++) {
		entries[i].label = take_text(decoder);
		take(decoder, &entries[i].first, sizeof(uint64_t));
		take(decoder, &entries[i].last, sizeof(uint64_t));
	}
	if (!count || decoder->is_short)
		return NULL;
	decoder->free_entries += count + 1;
	return entries;
}

static void take_field(struct decoder *decoder, struct sillage_field *field)
{
	field->name = take_text(decoder);
	take(decoder, &field->shape, 1);
	take(decoder, &field->type, 1);
	take(decoder, &field->size, 1);
	take(decoder, &field->flags, 1);
	field->length = take_u32(decoder);
	field->media_type = take_optional_text(decoder);
	field->entries = take_entries(decoder);
}

static bool is_valid_name(const char *name)
{
	size_t length = 0;

	while ((unsigned char)name[length] >= ' ')
		length++;
	return length && length <= CLASS_MAX_NAME && !name[length];
}

static bool has_valid_type(const struct sillage_field *field)
{
	bool is_integer = field->type <= SILLAGE_TYPE_SIGNED;

	if (field->shape > SILLAGE_SHAPE_SEQUENCE || field->type > SILLAGE_TYPE_BLOB)
		return false;
	if (field->entries && (!is_integer || field->shape != SILLAGE_SHAPE_SCALAR))
		return false;
	if (field->shape == SILLAGE_SHAPE_STRING)
		return true;
	if (field->type == SILLAGE_TYPE_FLOAT)
		return field->size == 4 || field->size == 8;
	if (is_integer)
		return field->size <= 8 && __builtin_popcount(field->size) == 1;
	return field->size == 1 && field->shape != SILLAGE_SHAPE_SCALAR;
}

static bool can_be_length_of(const struct sillage_field *length, const struct sillage_field *field)
{
	return length->shape == SILLAGE_SHAPE_SCALAR && length->type == SILLAGE_TYPE_UNSIGNED &&
	       !(length->flags & SILLAGE_FIELD_BIG_ENDIAN) &&
	       (field_is_written(length) || !field_is_written(field));
}

/* What is wrong with a field, or NULL. */
static const char *field_fault(const struct sillage_class *class, const struct sillage_field *field)
{
	if (!is_valid_name(field->name))
		return "has an invalid name";
	if (!has_valid_type(field))
		return "has an unknown type";
	if (field->shape == SILLAGE_SHAPE_SEQUENCE &&
	    (field == class->fields || !can_be_length_of(field - 1, field)))
		return "has no length before it";
	for (const struct sillage_field *earlier = class->fields; earlier < field; earlier++)
		if (!strcmp(earlier->name, field->name))
			return "is there twice";
	return NULL;
}

static int check(const struct sillage_class *class, struct error *err)
{
	if (!is_valid_name(class->name))
		return error_set(err, EINVAL, "an event has an invalid name");
	if (class->level < 0 || class->level >= LEVEL_COUNT)
		return error_set(err, EINVAL, "`%s` has the unknown log level %d", class->name,
				 class->level);
	class_for_each_field(field, class) {
		const char *fault = field_fault(class, field);

		if (fault)
			return error_set(err, EINVAL, "field %td of `%s` %s",
					 field - class->fields + 1, class->name, fault);
	}
	return 0;
}

int class_split(struct bytes *input, struct bytes *encoded, struct error *err)
{
	struct decoder decoder = { *input };

	encoded->size = sizeof(uint32_t) + take_u32(&decoder);
	encoded->data = bytes_take(input, encoded->size);
	return encoded->data ? 0 : error_set(err, EINVAL, "an event class is cut short");
}

/*
 * Decodes into `fields` and `decoder->free_entries`, which have room for as many as the bytes
 * could hold. Text points into the input.
 */
static int take_class(struct decoder *decoder, struct sillage_class *class,
		      struct sillage_field *fields, struct error *err)
{
	uint32_t field_count;

	take_u32(decoder);
	class->level = (int32_t)take_u32(decoder);
	class->name = take_text(decoder);
	class->model_uri = take_optional_text(decoder);
	class->fields = fields;
	field_count = take_u32(decoder);
	if (field_count > CLASS_MAX_FIELDS)
		return error_set(err, E2BIG, "an event has more than %d fields", CLASS_MAX_FIELDS);
	for (uint32_t i = 0; i < field_count && !decoder->is_short; i++)
		take_field(decoder, &fields[i]);
	if (decoder->is_short || decoder->input.size)
		return error_set(err, EINVAL, "an event class has the wrong size");
	return check(class, err);
}

struct sillage_class *class_decode(struct bytes encoded, struct error *err)
{
	size_t most_fields = MIN(encoded.size / SMALLEST_FIELD, CLASS_MAX_FIELDS) + 2;
	size_t most_entries = encoded.size / SMALLEST_ENTRY + most_fields;
	struct sillage_class *class =
		calloc(1, sizeof(*class) + most_fields * sizeof(struct sillage_field) +
				  most_entries * sizeof(struct sillage_enum_entry) + encoded.size);
	struct sillage_field *fields;
	struct decoder decoder = { 0 };

	if (!class) {
		error_no_memory(err);
		return NULL;
	}
	fields = (struct sillage_field *)(class + 1);
	decoder.free_entries = (struct sillage_enum_entry *)(fields + most_fields);
	decoder.input.data =
		memcpy(decoder.free_entries + most_entries, encoded.data, encoded.size);
	decoder.input.size = encoded.size;
	if (take_class(&decoder, class, fields, err)) {
		free(class);
		return NULL;
	}
	return class;
}
