#include "event/steps.h"

#include "base/macros.h"

struct step step_for(const struct sillage_field *field, uint32_t offset)
{
	static const uint8_t kinds[] = {
		[SILLAGE_SHAPE_SCALAR] = STEP_SCALARS,
		[SILLAGE_SHAPE_STRING] = STEP_STRING,
		[SILLAGE_SHAPE_ARRAY] = STEP_ARRAY,
		[SILLAGE_SHAPE_SEQUENCE] = STEP_SEQUENCE,
	};

	return (struct step){
		.kind = kinds[field->shape % ARRAY_SIZE(kinds)],
		.is_text = field->type == SILLAGE_TYPE_TEXT,
		.element_size = field->size,
		.length_size =
			field->shape == SILLAGE_SHAPE_SEQUENCE && offset ? field[-1].size : 0,
		.offset = offset,
		.count = field->shape == SILLAGE_SHAPE_SCALAR ? field->size : field->length,
	};
}

uint32_t steps_compile(const struct sillage_class *class, struct step *steps)
{
	uint32_t count = 0, offset = 0;

	class_for_each_field(field, class) {
		struct step step = step_for(field, offset),
			    *last = count ? &steps[count - 1] : NULL;

		offset += field_image_size(field);
		if (!field_is_written(field))
			continue;
		if (last && last->kind == STEP_SCALARS && step.kind == STEP_SCALARS &&
		    last->offset + last->count == step.offset)
			last->count += step.count;
		else
			steps[count++] = step;
	}
	return count;
}
