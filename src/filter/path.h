/* How an expression names a value, and where that value is when an event of some class fires. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "event/class.h"

struct field_path {
	char *text; /* canonical: `size`, `seq[7]`, `msg.user[1].id`, `$ctx.vpid`, `$app.a:b` */
	char *base; /* if the text ends with an index, what comes before it; else NULL */
	uint64_t index;
	bool may_be_context; /* it can be a member of struct firing_context */
};

/*
 * In the image, a field is as sillage_fire() describes; a sequence has its length just before it,
 * in `field[-1]`. A member of the context is a scalar, or text that is there, not pointed to.
 */
struct field_location {
	const struct sillage_field *field;
	uint32_t member; /* an enum firing_member, or 0 for a field of the image */
	size_t offset;	 /* in struct firing_context, or in the image */
	bool is_element; /* within the bounds of an array; a sequence is checked when it fires */
	uint64_t index;
};

/*
 * A field of the class whose name is the whole text wins; then an element of one whose name is
 * the base; then the context. Fails with ENOENT if there is no such field, and with EINVAL if
 * there is one but the path does not fit it.
 */
int field_locate(const struct field_path *path, const struct sillage_class *class,
		 struct field_location *location, struct error *err);
void field_path_free(struct field_path *path);

static inline bool field_is_text(const struct sillage_field *field)
{
	return field->shape == SILLAGE_SHAPE_STRING || field->type == SILLAGE_TYPE_TEXT;
}
