#include <string.h>

#include "event/encoding.h"

struct encoder {
	char *out; /* NULL to measure */
	size_t size;
};

static void put(struct encoder *encoder, const void *data, size_t size)
{
	if (encoder->out)
		memcpy(encoder->out + encoder->size, data, size);
	encoder->size += size;
}

static void put_u32(struct encoder *encoder, uint32_t value)
{
	put(encoder, &value, sizeof(value));
}

static void put_text(struct encoder *encoder, const char *text)
{
	put(encoder, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void put_entries(struct encoder *encoder, const struct sillage_enum_entry *entries)
{
	uint32_t count = 0;
	uint64_t next = 0;

	while (entries && entries[count].label)
		count++;
	put_u32(encoder, count);
	for (uint32_t i = 0; i < count; i++) {
		const struct sillage_enum_entry *entry = &entries[i];
		uint64_t range[2] = { entry->is_automatic ? next : entry->first,
				      entry->is_automatic ? next : entry->last };

		put_text(encoder, entry->label);
		put(encoder, range, sizeof(range));
		next = range[1] + 1;
	}
}

size_t class_encode(const struct sillage_class *class, void *out)
{
	struct encoder encoder = { out, sizeof(uint32_t) }, front = { out, 0 };
	uint32_t field_count = 0;

	class_for_each_field(field, class)
		field_count++;
	put_u32(&encoder, (uint32_t) class->level);
	put_text(&encoder, class->name);
	put_text(&encoder, class->model_uri);
	put_u32(&encoder, field_count);
	class_for_each_field(field, class) {
		uint8_t kind[] = { field->shape, field->type, field->size, field->flags };

		put_text(&encoder, field->name);
		put(&encoder, kind, sizeof(kind));
		put_u32(&encoder, field->length);
		put_text(&encoder, field->media_type);
		put_entries(&encoder, field->entries);
	}
	put_u32(&front, (uint32_t)(encoder.size - sizeof(uint32_t)));
	return encoder.size;
}
