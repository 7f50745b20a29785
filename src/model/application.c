#include "model/application.h"

static const struct schema_field field_info_fields[] = {
	SCHEMA_FIELD(field_info, name, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(field_info, shape, SCHEMA_NUMBER),
	SCHEMA_FIELD(field_info, type, SCHEMA_NUMBER),
	SCHEMA_FIELD(field_info, flags, SCHEMA_NUMBER),
	SCHEMA_FIELD(field_info, is_enumeration, SCHEMA_BOOL),
};
const struct schema field_info_schema = SCHEMA(field_info);

static const struct schema_field event_info_fields[] = {
	SCHEMA_FIELD(event_info, name, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(event_info, level, SCHEMA_NUMBER),
	SCHEMA_FIELD(event_info, fields, SCHEMA_OBJECT, &field_info_schema, .is_list = true),
	SCHEMA_FIELD(event_info, is_64_bit, SCHEMA_BOOL),
	SCHEMA_FIELD(event_info, is_32_bit, SCHEMA_BOOL),
};
const struct schema event_info_schema = SCHEMA(event_info);

static const struct schema_field provider_info_fields[] = {
	SCHEMA_FIELD(provider_info, id, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(provider_info, events, SCHEMA_OBJECT, &event_info_schema, .is_list = true),
	SCHEMA_FIELD(provider_info, fault, SCHEMA_TEXT),
};
const struct schema provider_info_schema = SCHEMA(provider_info);

static const struct schema_field application_fields[] = {
	SCHEMA_FIELD(application, pid, SCHEMA_NUMBER),
	SCHEMA_FIELD(application, command, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(application, provider_ids, SCHEMA_TEXT, .is_list = true),
};
const struct schema application_schema = SCHEMA(application);

static const struct schema_field inventory_fields[] = {
	SCHEMA_FIELD(inventory, applications, SCHEMA_OBJECT, &application_schema, .is_list = true),
	SCHEMA_FIELD(inventory, providers, SCHEMA_OBJECT, &provider_info_schema, .is_list = true),
};
const struct schema inventory_schema = SCHEMA(inventory);
