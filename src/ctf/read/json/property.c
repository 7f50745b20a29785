#include "ctf/read/json/property.h"

#include <string.h>

int property_get(struct ctf_builder *builder, json_object *object, const char *name, json_type type,
		 enum presence presence, json_object **out)
{
	json_object *value = json_object_object_get(object, name);

	if (!value)
		return presence == REQUIRED ? build_fail(builder, "`%s` is missing", name) : 0;
	if (!json_object_is_type(value, type))
		return build_fail(builder, "`%s` must be a JSON %s", name,
				  type == json_type_int ? "integer" : json_type_to_name(type));
	*out = value;
	return 0;
}

int property_text(struct ctf_builder *builder, json_object *object, const char *name,
		  enum presence presence, const char **out)
{
	json_object *value = NULL;

	if (property_get(builder, object, name, json_type_string, presence, &value))
		return -1;
	if (value)
		*out = json_object_get_string(value);
	return 0;
}

int property_unsigned(struct ctf_builder *builder, json_object *object, const char *name,
		      enum presence presence, uint64_t *out)
{
	json_object *value = NULL;

	if (property_get(builder, object, name, json_type_int, presence, &value))
		return -1;
	if (json_object_get_int64(value) < 0)
		return build_fail(builder, "`%s` cannot be negative", name);
	if (value)
		*out = json_object_get_uint64(value);
	return 0;
}

int property_find_choice(struct ctf_builder *builder, const char *name, const char *text,
			 const char *const *choices)
{
	for (int i = 0; choices[i]; i++)
		if (!strcmp(choices[i], text))
			return i;
	return build_fail(builder, "`%s` cannot be `%.80s`", name, text);
}

int property_choice(struct ctf_builder *builder, json_object *object, const char *name,
		    enum presence presence, const char *const *choices, int *out)
{
	const char *text = NULL;

	if (property_text(builder, object, name, presence, &text))
		return -1;
	if (text)
		*out = property_find_choice(builder, name, text, choices);
	return text && *out < 0 ? -1 : 0;
}

static bool read_range(json_object *pair, struct ctf_range *range)
{
	uint64_t bounds[2];
	bool negative[2];

	if (!json_object_is_type(pair, json_type_array) || json_object_array_length(pair) != 2)
		return false;
	for (size_t i = 0; i < 2; i++) {
		json_object *bound = json_object_array_get_idx(pair, i);

		if (!json_object_is_type(bound, json_type_int))
			return false;
		negative[i] = json_object_get_int64(bound) < 0;
		bounds[i] = negative[i] ? (uint64_t)json_object_get_int64(bound)
					: json_object_get_uint64(bound);
	}
	*range = (struct ctf_range){ bounds[0], bounds[1] };
	return negative[0] == negative[1] ? bounds[0] <= bounds[1] : negative[0];
}

int property_ranges(struct ctf_builder *builder, json_object *object, const char *name,
		    enum presence presence, struct ctf_ranges *out)
{
	json_object *pairs = NULL;

	if (property_get(builder, object, name, json_type_array, presence, &pairs))
		return -1;
	if (!pairs)
		return 0;
	out->count = json_object_array_length(pairs);
	out->items = build_alloc(builder, out->count * sizeof(*out->items));
	if (!out->items)
		return -1;
	for (size_t i = 0; i < out->count; i++)
		if (!read_range(json_object_array_get_idx(pairs, i), &out->items[i]))
			return build_fail(
				builder, "`%s` must hold pairs of integers, the lower first", name);
	return 0;
}
