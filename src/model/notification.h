/* What the `notify` action sends: the trigger, and what met its condition. */
#pragma once

#include "base/buffer.h"
#include "model/trigger.h"

enum captured_kind {
	CAPTURED_UNAVAILABLE, /* the event has no such field or element */
	CAPTURED_UNSIGNED,    /* integer */
	CAPTURED_SIGNED,      /* integer, in two's complement */
	CAPTURED_REAL,	      /* real */
	CAPTURED_TEXT,	      /* text */
	CAPTURED_BLOB,	      /* data, and its media type as text or NULL */
	/* As data, an array of uint64_t or int64_t. */
	CAPTURED_UNSIGNED_ARRAY,
	CAPTURED_SIGNED_ARRAY
};

struct captured_value {
	enum captured_kind kind;
	uint64_t integer;
	double real;
	char *text;
	struct buffer data;
	bool is_enumeration;
	struct list labels; /* those of an enumeration that have the integer */
};

/* Each kind of condition fills its own members. */
struct evaluation {
	char *event_name;
	struct list captures;		  /* of struct captured_value, one for each descriptor */
	uint64_t buffer_use, buffer_size; /* of the fullest ring of the channel */
	uint64_t consumed_size;
	uint64_t rotation_id;
	char *archive_path; /* of a rotation that has finished */
};

struct notification {
	struct trigger *trigger; /* NULL if this only says that some were dropped */
	struct evaluation evaluation;
	uint64_t dropped; /* just before this point, because the client did not read them in time */
};

extern const struct schema captured_value_schema, evaluation_schema, notification_schema;
