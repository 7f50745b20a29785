/* Fields as JSON text. Running out of memory marks the output buffer as failed. */
#pragma once

#include "ctf/read/reader.h"

/* All zeros is ready to use. */
struct json_writer {
	/* Write as strings the integers that JavaScript would round. */
	bool quote_large;
	struct json_object *string;
	struct buffer repaired, labels;
};

void json_write_string(struct json_writer *writer, struct buffer *out, struct bytes text);
void json_write_value(struct json_writer *writer, struct buffer *out,
		      const struct ctf_value *value);
void json_writer_release(struct json_writer *writer);

/* The top-level fields of a class, with keys that are distinct within each list. */
struct json_layout {
	struct list payload, context;
};

/* No field gets one of the `reserved` keys, which end in NULL. */
int json_layout_init(struct json_layout *layout, const struct ctf_event_class *class,
		     const char *const *reserved, struct error *err);
/* Writes one list of a layout as the inside of an object. */
void json_write_members(struct json_writer *writer, struct buffer *out, const struct list *members,
			const struct ctf_event *event);
void json_layout_release(struct json_layout *layout);
