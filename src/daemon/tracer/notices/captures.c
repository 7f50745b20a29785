#include "daemon/tracer/notices/captures.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/plan.h"

struct capture {
	struct field_location location; /* its field is NULL if the class has no such thing */
	size_t part;
};

static size_t add_part(struct capture_layout *layout, const struct field_location *location)
{
	for (size_t i = 0; i < layout->part_count; i++)
		if (layout->parts[i].field == location->field)
			return i;
	/* A sequence is always sent just after its length. */
	if (location->field->shape == SILLAGE_SHAPE_SEQUENCE)
		layout->parts[layout->part_count++] = (struct field_location){
			location->field - 1, .offset = location->offset - location->field[-1].size
		};
	layout->parts[layout->part_count] = *location;
	return layout->part_count++;
}

static struct step step_of(const struct field_location *part)
{
	const struct sillage_field *field = part->field;

	if (!part->member)
		return step_for(field, (uint32_t)part->offset);
	return (struct step){ STEP_CONTEXT, .offset = (uint32_t)part->offset,
			      .count = field->size * MAX(field->length, 1) };
}

int capture_layout_init(struct capture_layout *layout, const struct list *paths,
			const struct sillage_class *class, uint32_t loss_slot, struct error *err)
{
	struct plan_captures head = { .loss_slot = loss_slot };

	*layout = (struct capture_layout){
		.class = class,
		.capture_count = paths->count,
		.captures = calloc(paths->count + 1, sizeof(*layout->captures)),
		.parts = calloc(2 * paths->count + 1, sizeof(*layout->parts)),
	};
	if (!layout->captures || !layout->parts)
		return error_no_memory(err);
	for (size_t i = 0; i < paths->count; i++) {
		struct field_location location;
		struct error absent;

		if (field_locate(paths->items[i], class, &location, &absent))
			continue;
		layout->captures[i] = (struct capture){ location, add_part(layout, &location) };
		head.members |= location.member;
	}
	head.step_count = (uint32_t)layout->part_count;
	buffer_append(&layout->code, &head, sizeof(head));
	for (size_t i = 0; i < layout->part_count; i++) {
		struct step step = step_of(&layout->parts[i]);

		buffer_append(&layout->code, &step, sizeof(step));
	}
	return buffer_check(&layout->code, err);
}

void capture_layout_release(struct capture_layout *layout)
{
	free(layout->captures);
	free(layout->parts);
	buffer_release(&layout->code);
}

/* Of a scalar or an element, in our byte order, with its sign extended. */
static uint64_t bits_at(const struct sillage_field *field, const char *data)
{
	unsigned int unused = 64 - 8 * field->size;
	uint64_t bits = 0;

	memcpy(&bits, data, field->size);
	bits = field->flags & SILLAGE_FIELD_BIG_ENDIAN ? __builtin_bswap64(bits) : bits << unused;
	return field->type == SILLAGE_TYPE_SIGNED ? (uint64_t)((int64_t)bits >> unused)
						  : bits >> unused;
}

/* Cuts what was sent into its parts. From the first that is cut short, they are left NULL. */
static void split(const struct capture_layout *layout, struct bytes sent, struct bytes *parts)
{
	for (size_t i = 0; i < layout->part_count; i++) {
		const struct sillage_field *field = layout->parts[i].field;
		uint64_t count = field->shape == SILLAGE_SHAPE_SCALAR ? 1 : field->length;

		if (field->shape == SILLAGE_SHAPE_SEQUENCE && i)
			count = bits_at(field - 1, parts[i - 1].data);
		if (field->shape == SILLAGE_SHAPE_STRING)
			parts[i].size = strnlen(sent.data, sent.size) + 1;
		else
			parts[i].size = MIN(count, sent.size + 1) * field->size;
		parts[i].data = bytes_take(&sent, parts[i].size);
		if (!parts[i].data)
			return;
	}
}

static bool entry_has(const struct sillage_enum_entry *entry, uint64_t bits, bool is_signed)
{
	uint64_t bias = is_signed ? 1ULL << 63 : 0;

	return bits + bias >= entry->first + bias && bits + bias <= entry->last + bias;
}

static int read_labels(const struct sillage_field *field, struct captured_value *value,
		       struct error *err)
{
	value->is_enumeration = true;
	for (const struct sillage_enum_entry *entry = field->entries; entry->label; entry++)
		if (entry_has(entry, value->integer, field->type == SILLAGE_TYPE_SIGNED) &&
		    schema_append_text(&value->labels, entry->label, err))
			return -1;
	return 0;
}

static int read_number(const struct sillage_field *field, const char *data,
		       struct captured_value *value, struct error *err)
{
	union {
		uint64_t bits;
		float narrow;
		double wide;
	} number = { bits_at(field, data) };

	if (field->type == SILLAGE_TYPE_FLOAT) {
		value->kind = CAPTURED_REAL;
		value->real = field->size == sizeof(float) ? number.narrow : number.wide;
		return 0;
	}
	value->kind = field->type == SILLAGE_TYPE_SIGNED ? CAPTURED_SIGNED : CAPTURED_UNSIGNED;
	value->integer = number.bits;
	return field->entries ? read_labels(field, value, err) : 0;
}

static int read_blob(const struct sillage_field *field, struct bytes part,
		     struct captured_value *value, struct error *err)
{
	value->kind = CAPTURED_BLOB;
	buffer_append(&value->data, part.data, part.size);
	if (field->media_type && !(value->text = strdup(field->media_type)))
		return error_no_memory(err);
	return buffer_check(&value->data, err);
}

static int read_integers(const struct sillage_field *field, struct bytes part,
			 struct captured_value *value, struct error *err)
{
	value->kind = field->type == SILLAGE_TYPE_SIGNED ? CAPTURED_SIGNED_ARRAY
							 : CAPTURED_UNSIGNED_ARRAY;
	for (const char *element; (element = bytes_take(&part, field->size));)
		buffer_append(&value->data, &(uint64_t){ bits_at(field, element) },
			      sizeof(uint64_t));
	return buffer_check(&value->data, err);
}

static int read_value(const struct field_location *location, struct bytes part,
		      struct captured_value *value, struct error *err)
{
	const struct sillage_field *field = location->field;

	if (field_is_text(field)) {
		value->kind = CAPTURED_TEXT;
		value->text = strndup(part.data, part.size);
		return value->text ? 0 : error_no_memory(err);
	}
	if (location->is_element && location->index >= part.size / field->size)
		return 0;
	if (location->is_element || field->shape == SILLAGE_SHAPE_SCALAR)
		return read_number(field, (const char *)part.data + location->index * field->size,
				   value, err);
	if (field->type == SILLAGE_TYPE_BLOB)
		return read_blob(field, part, value, err);
	return field->type == SILLAGE_TYPE_FLOAT ? 0 : read_integers(field, part, value, err);
}

int captures_read(const struct capture_layout *layout, struct bytes sent, struct list *values,
		  struct error *err)
{
	struct bytes parts[layout->part_count + 1];

	memset(parts, 0, sizeof(parts));
	split(layout, sent, parts);
	for (size_t i = 0; i < layout->capture_count; i++) {
		const struct capture *capture = &layout->captures[i];
		struct captured_value *value = schema_append(&captured_value_schema, values,
							     &(struct captured_value){ 0 }, err);

		if (!value || (capture->location.field && parts[capture->part].data &&
			       read_value(&capture->location, parts[capture->part], value, err)))
			return -1;
	}
	return 0;
}
