#include "filter/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/context.h"

static bool find(const struct field_path *path, const char *name, const struct sillage_class *class,
		 struct field_location *location)
{
	size_t offset = 0;

	class_for_each_field(field, class) {
		if (!strcmp(field->name, name)) {
			*location = (struct field_location){ field, 0, offset };
			return true;
		}
		offset += field_image_size(field);
	}
	for (size_t i = 0; path->may_be_context && i < ARRAY_SIZE(context_members); i++) {
		const struct context_member *member = &context_members[i];

		if (!strcmp(member->field.name, name)) {
			*location =
				(struct field_location){ &member->field, 1U << i, member->offset };
			return true;
		}
	}
	return false;
}

/* Code is generated from this description, so it is checked whoever made the class. */
static bool is_readable(const struct sillage_field *field, const struct sillage_class *class)
{
	bool is_word = field->size == 4 || field->size == 8;

	if (field->shape == SILLAGE_SHAPE_STRING)
		return true;
	if (field->shape == SILLAGE_SHAPE_SEQUENCE &&
	    (field == class->fields || field[-1].shape != SILLAGE_SHAPE_SCALAR ||
	     field[-1].type != SILLAGE_TYPE_UNSIGNED || !is_readable(&field[-1], class)))
		return false;
	if (field->type == SILLAGE_TYPE_TEXT || field->type == SILLAGE_TYPE_BLOB)
		return field->shape != SILLAGE_SHAPE_SCALAR && field->size == 1;
	return is_word ||
	       (field->type != SILLAGE_TYPE_FLOAT && (field->size == 1 || field->size == 2));
}

static int select_element(const struct field_path *path, struct field_location *location,
			  struct error *err)
{
	const struct sillage_field *field = location->field;

	if (field_is_text(field))
		return error_set(err, EINVAL, "`%s` is a string, which has no elements",
				 path->base);
	if (field->shape == SILLAGE_SHAPE_SCALAR)
		return error_set(err, EINVAL, "`%s` is a number, which has no elements",
				 path->base);
	if (field->shape == SILLAGE_SHAPE_ARRAY && path->index >= field->length)
		return error_set(err, EINVAL, "`%s` is past the end of an array of %" PRIu32,
				 path->text, field->length);
	location->is_element = true;
	location->index = path->index;
	return 0;
}

int field_locate(const struct field_path *path, const struct sillage_class *class,
		 struct field_location *location, struct error *err)
{
	bool is_whole = find(path, path->text, class, location);

	if (!is_whole && !(path->base && find(path, path->base, class, location)))
		return error_set(err, ENOENT, "there is no field `%s`",
				 path->base ? path->base : path->text);
	if (!is_readable(location->field, class))
		return error_set(err, EINVAL, "`%s` has a type that cannot be read", path->text);
	return is_whole ? 0 : select_element(path, location, err);
}

void field_path_free(struct field_path *path)
{
	if (!path)
		return;
	free(path->text);
	free(path->base);
	free(path);
}
