#include "ctl/api/field_value.h"

#include "ctl/api/values.h"

#define TYPE(name) LTTNG_EVENT_FIELD_VALUE_TYPE_##name
#define IS(value, name) ((value) && (value)->type == TYPE(name))

static bool make_array(struct lttng_event_field_value *array, size_t length)
{
	array->type = TYPE(ARRAY);
	array->elements = calloc(length + 1, sizeof(*array));
	array->length = array->elements ? length : 0;
	return array->elements;
}

static bool export_integers(const struct buffer *data, enum lttng_event_field_value_type type,
			    struct lttng_event_field_value *array)
{
	if (!make_array(array, data->size / sizeof(uint64_t)))
		return false;
	for (size_t i = 0; i < array->length; i++) {
		array->elements[i].type = type;
		memcpy(&array->elements[i].integer, data->data + i * sizeof(uint64_t),
		       sizeof(uint64_t));
	}
	return true;
}

static bool export_value(const struct captured_value *captured, struct lttng_event_field_value *out)
{
	bool is_enum = captured->is_enumeration;

	switch (captured->kind) {
	case CAPTURED_UNAVAILABLE:
		out->type = TYPE(INVALID);
		break;
	case CAPTURED_UNSIGNED:
		out->type = is_enum ? TYPE(UNSIGNED_ENUM) : TYPE(UNSIGNED_INT);
		out->integer = captured->integer;
		break;
	case CAPTURED_SIGNED:
		out->type = is_enum ? TYPE(SIGNED_ENUM) : TYPE(SIGNED_INT);
		out->integer = captured->integer;
		break;
	case CAPTURED_REAL:
		out->type = TYPE(REAL);
		out->real = captured->real;
		break;
	case CAPTURED_TEXT:
	case CAPTURED_BLOB:
		out->type = captured->kind == CAPTURED_TEXT ? TYPE(STRING) : TYPE(BLOB);
		out->source = captured;
		out->length = captured->data.size;
		break;
	case CAPTURED_UNSIGNED_ARRAY:
		return export_integers(&captured->data, TYPE(UNSIGNED_INT), out);
	case CAPTURED_SIGNED_ARRAY:
		return export_integers(&captured->data, TYPE(SIGNED_INT), out);
	}
	return true;
}

bool api_export_captures(const struct list *captures, struct lttng_event_field_value *array)
{
	bool is_whole = make_array(array, captures->count);

	for (size_t i = 0; is_whole && i < array->length; i++)
		is_whole = export_value(captures->items[i], &array->elements[i]);
	return is_whole;
}

void api_release_value(struct lttng_event_field_value *value)
{
	if (value->type != TYPE(ARRAY))
		return;
	for (size_t i = 0; i < value->length; i++)
		api_release_value(&value->elements[i]);
	free(value->elements);
}

static enum lttng_event_field_value_status status(bool is_valid)
{
	return is_valid ? LTTNG_EVENT_FIELD_VALUE_STATUS_OK
			: LTTNG_EVENT_FIELD_VALUE_STATUS_INVALID;
}

enum lttng_event_field_value_type
lttng_event_field_value_get_type(const struct lttng_event_field_value *value)
{
	return value ? value->type : TYPE(INVALID);
}

enum lttng_event_field_value_status
lttng_event_field_value_unsigned_int_get_value(const struct lttng_event_field_value *value,
					       uint64_t *integer)
{
	return status(
		give(IS(value, UNSIGNED_INT) || IS(value, UNSIGNED_ENUM), integer, value->integer));
}

enum lttng_event_field_value_status
lttng_event_field_value_signed_int_get_value(const struct lttng_event_field_value *value,
					     int64_t *integer)
{
	return status(
		give(IS(value, SIGNED_INT) || IS(value, SIGNED_ENUM), integer, value->integer));
}

enum lttng_event_field_value_status
lttng_event_field_value_real_get_value(const struct lttng_event_field_value *value, double *real)
{
	return status(give(IS(value, REAL), real, value->real));
}

enum lttng_event_field_value_status
lttng_event_field_value_string_get_value(const struct lttng_event_field_value *value,
					 const char **text)
{
	return status(give(IS(value, STRING), text, value->source->text ?: ""));
}

enum lttng_event_field_value_status
lttng_event_field_value_array_get_length(const struct lttng_event_field_value *value,
					 unsigned int *length)
{
	return status(give(IS(value, ARRAY), length, value->length));
}

enum lttng_event_field_value_status
lttng_event_field_value_array_get_element_at_index(const struct lttng_event_field_value *value,
						   unsigned int index,
						   const struct lttng_event_field_value **element)
{
	if (!give(IS(value, ARRAY) && index < value->length, element, &value->elements[index]))
		return LTTNG_EVENT_FIELD_VALUE_STATUS_INVALID;
	if ((*element)->type != TYPE(INVALID))
		return LTTNG_EVENT_FIELD_VALUE_STATUS_OK;
	*element = NULL;
	return LTTNG_EVENT_FIELD_VALUE_STATUS_UNAVAILABLE;
}

enum lttng_event_field_value_status
lttng_event_field_value_blob_get_media_type(const struct lttng_event_field_value *value,
					    const char **media_type)
{
	return status(give(IS(value, BLOB), media_type,
			   value->source->text ?: "application/octet-stream"));
}

enum lttng_event_field_value_status
lttng_event_field_value_blob_get_length(const struct lttng_event_field_value *value, size_t *length)
{
	return status(give(IS(value, BLOB), length, value->length));
}

enum lttng_event_field_value_status
lttng_event_field_value_blob_get_data(const struct lttng_event_field_value *value,
				      const uint8_t **data)
{
	return status(
		give(IS(value, BLOB), data, (const uint8_t *)(value->source->data.data ?: "")));
}
