/* What a trigger captured from an event. */
#pragma once

#include <lttng/lttng.h>

#include "model/notification.h"

/* It borrows its text and bytes from a struct captured_value. */
struct lttng_event_field_value {
	enum lttng_event_field_value_type type; /* invalid if the event had no such field */
	size_t length;				/* of an array or a BLOB */
	union {
		uint64_t integer;
		double real;
		const struct captured_value *source;	  /* of a string or a BLOB */
		struct lttng_event_field_value *elements; /* owned */
	};
};

/* Makes an array of the captures. It is to release even when that fails, for lack of memory. */
bool api_export_captures(const struct list *captures, struct lttng_event_field_value *array);
void api_release_value(struct lttng_event_field_value *value);
