#include "model/notification.h"

static const char *const captured_names[] = {
	"unavailable", "unsigned",	 "signed",	 "real", "text",
	"blob",	       "unsigned-array", "signed-array", NULL,
};

static const struct schema_field captured_value_fields[] = {
	SCHEMA_FIELD(captured_value, kind, SCHEMA_CHOICE, .choices = captured_names),
	SCHEMA_FIELD(captured_value, integer, SCHEMA_NUMBER),
	SCHEMA_FIELD(captured_value, real, SCHEMA_NUMBER),
	SCHEMA_FIELD(captured_value, text, SCHEMA_TEXT),
	SCHEMA_FIELD(captured_value, data, SCHEMA_BYTES),
	SCHEMA_FIELD(captured_value, is_enumeration, SCHEMA_BOOL),
	SCHEMA_FIELD(captured_value, labels, SCHEMA_TEXT, .is_list = true),
};
const struct schema captured_value_schema = SCHEMA(captured_value);

static const struct schema_field evaluation_fields[] = {
	SCHEMA_FIELD(evaluation, event_name, SCHEMA_TEXT),
	SCHEMA_FIELD(evaluation, captures, SCHEMA_OBJECT, &captured_value_schema, .is_list = true),
	SCHEMA_FIELD(evaluation, buffer_use, SCHEMA_NUMBER),
	SCHEMA_FIELD(evaluation, buffer_size, SCHEMA_NUMBER),
	SCHEMA_FIELD(evaluation, consumed_size, SCHEMA_NUMBER),
	SCHEMA_FIELD(evaluation, rotation_id, SCHEMA_NUMBER),
	SCHEMA_FIELD(evaluation, archive_path, SCHEMA_TEXT),
};
const struct schema evaluation_schema = SCHEMA(evaluation);

static const struct schema_field notification_fields[] = {
	SCHEMA_FIELD(notification, trigger, SCHEMA_OBJECT, &trigger_schema),
	SCHEMA_FIELD(notification, evaluation, SCHEMA_INLINE, &evaluation_schema),
	SCHEMA_FIELD(notification, dropped, SCHEMA_NUMBER),
};
const struct schema notification_schema = SCHEMA(notification);
