#include "protocol/control/message.h"

#include <string.h>

#include "base/units.h"
#include "protocol/control/wire.h"

const char *const request_names[REQUEST_KIND_COUNT + 1] = {
	[REQUEST_PING] = "ping",
	[REQUEST_CREATE_SESSION] = "create-session",
	[REQUEST_DESTROY_SESSION] = "destroy-session",
	[REQUEST_START_SESSION] = "start-session",
	[REQUEST_STOP_SESSION] = "stop-session",
	[REQUEST_GET_SESSION] = "get-session",
	[REQUEST_LIST_SESSIONS] = "list-sessions",
	[REQUEST_ENABLE_CHANNELS] = "enable-channels",
	[REQUEST_DISABLE_CHANNELS] = "disable-channels",
	[REQUEST_ENABLE_RULES] = "enable-rules",
	[REQUEST_DISABLE_RULES] = "disable-rules",
	[REQUEST_GET_INVENTORY] = "get-inventory",
	[REQUEST_ADD_MAP_CHANNEL] = "add-map-channel",
	[REQUEST_READ_MAPS] = "read-maps",
	[REQUEST_ADD_TRIGGERS] = "add-triggers",
	[REQUEST_REMOVE_TRIGGERS] = "remove-triggers",
	[REQUEST_LIST_TRIGGERS] = "list-triggers",
	[REQUEST_LISTEN] = "listen",
	[REQUEST_SUBSCRIBE] = "subscribe",
	[REQUEST_UNSUBSCRIBE] = "unsubscribe",
	[REQUEST_RECORD_SNAPSHOT] = "record-snapshot",
	[REQUEST_ADD_SNAPSHOT_OUTPUT] = "add-snapshot-output",
	[REQUEST_REMOVE_SNAPSHOT_OUTPUT] = "remove-snapshot-output",
	[REQUEST_ROTATE_SESSION] = "rotate-session",
	[REQUEST_ADD_ROTATION_SCHEDULES] = "add-rotation-schedules",
	[REQUEST_REMOVE_ROTATION_SCHEDULES] = "remove-rotation-schedules",
	[REQUEST_CLEAR_SESSION] = "clear-session",
	[REQUEST_REGENERATE_METADATA] = "regenerate-metadata",
	[REQUEST_REGENERATE_STATEDUMP] = "regenerate-statedump",
	[REQUEST_LOAD] = "load",
	[REQUEST_ADD_CONTEXTS] = "add-contexts",
	[REQUEST_TRACK] = "track",
	[REQUEST_UNTRACK] = "untrack",
	[REQUEST_LIST_KERNEL_EVENTS] = "list-kernel-events",
};

static const struct schema_field request_fields[] = {
	SCHEMA_FIELD(request, command, SCHEMA_CHOICE, .choices = request_names),
	SCHEMA_FIELD(request, session_name, SCHEMA_TEXT),
	SCHEMA_FIELD(request, channel_name, SCHEMA_TEXT),
	SCHEMA_FIELD(request, session, SCHEMA_OBJECT, &session_schema),
	SCHEMA_FIELD(request, channels, SCHEMA_OBJECT, &channel_schema, .is_list = true),
	SCHEMA_FIELD(request, rules, SCHEMA_OBJECT, &event_rule_schema, .is_list = true),
	SCHEMA_FIELD(request, names, SCHEMA_TEXT, .is_list = true),
	SCHEMA_FIELD(request, with_settings, SCHEMA_BOOL),
	SCHEMA_FIELD(request, with_fields, SCHEMA_BOOL),
	SCHEMA_FIELD(request, map_channel, SCHEMA_OBJECT, &map_channel_schema),
	SCHEMA_FIELD(request, triggers, SCHEMA_OBJECT, &trigger_schema, .is_list = true),
	SCHEMA_FIELD(request, has_owner, SCHEMA_BOOL),
	SCHEMA_FIELD(request, owner, SCHEMA_NUMBER),
	SCHEMA_FIELD(request, listener, SCHEMA_NUMBER),
	SCHEMA_FIELD(request, condition, SCHEMA_OBJECT, &condition_schema),
	SCHEMA_FIELD(request, snapshot_output, SCHEMA_INLINE, &snapshot_output_schema),
	SCHEMA_FIELD(request, rotation_schedules, SCHEMA_INLINE, &rotation_schedules_schema),
	SCHEMA_FIELD(request, sessions, SCHEMA_OBJECT, &session_schema, .is_list = true),
	SCHEMA_FIELD(request, overwrites, SCHEMA_BOOL),
	SCHEMA_FIELD(request, contexts, SCHEMA_OBJECT, &channel_context_schema, .is_list = true),
	SCHEMA_FIELD(request, trackers, SCHEMA_OBJECT, &process_tracker_schema, .is_list = true),
	SCHEMA_FIELD(request, map_extent, SCHEMA_OBJECT, &map_extent_schema),
	SCHEMA_FIELD(request, domain, SCHEMA_CHOICE, .choices = domain_names),
	SCHEMA_FIELD(request, rule_kinds, SCHEMA_NUMBER),
};
const struct schema request_schema = SCHEMA(request);

static const struct schema_field reply_fields[] = {
	SCHEMA_FIELD(reply, error_code, SCHEMA_NUMBER),
	SCHEMA_FIELD(reply, error_message, SCHEMA_TEXT),
	SCHEMA_FIELD(reply, sessions, SCHEMA_OBJECT, &session_schema, .is_list = true),
	SCHEMA_FIELD(reply, inventory, SCHEMA_INLINE, &inventory_schema),
	SCHEMA_FIELD(reply, snapshot, SCHEMA_INLINE, &snapshot_schema),
	SCHEMA_FIELD(reply, warnings, SCHEMA_TEXT, .is_list = true),
	SCHEMA_FIELD(reply, names, SCHEMA_TEXT, .is_list = true),
	SCHEMA_FIELD(reply, client, SCHEMA_NUMBER),
	SCHEMA_FIELD(reply, listener, SCHEMA_NUMBER),
	SCHEMA_FIELD(reply, maps, SCHEMA_OBJECT, &map_contents_schema, .is_list = true),
	SCHEMA_FIELD(reply, triggers, SCHEMA_OBJECT, &trigger_schema, .is_list = true),
	SCHEMA_FIELD(reply, events, SCHEMA_OBJECT, &event_info_schema, .is_list = true),
};
const struct schema reply_schema = SCHEMA(reply);

static int check_size(const struct schema *schema, size_t size, struct error *err)
{
	size_t limit = schema == &request_schema ? REQUEST_MAX_SIZE : REPLY_MAX_SIZE;

	if (size <= limit)
		return 0;
	return error_set(err, EMSGSIZE, "a %s of %s is larger than the limit of %s", schema->name,
			 format_size(size).text, format_size(limit).text);
}

int message_encode(const struct schema *schema, const void *message, struct buffer *out,
		   struct error *err)
{
	struct message_header header = { .version = CONTROL_VERSION };
	size_t start = out->size, body_size;

	buffer_append(out, &header, sizeof(header));
	wire_encode(schema, message, out);
	body_size = out->size - start - sizeof(header);
	if (buffer_check(out, err) || check_size(schema, body_size, err))
		return -1;
	memcpy(header.magic, CONTROL_MAGIC, sizeof(header.magic));
	header.body_size = (uint32_t)body_size;
	memcpy(out->data + start, &header, sizeof(header));
	return 0;
}

int message_check_header(const struct schema *schema, const struct message_header *header,
			 struct error *err)
{
	if (memcmp(header->magic, CONTROL_MAGIC, sizeof(header->magic)) != 0)
		return error_set(err, EPROTO, "the %s is not in Sillage's control protocol",
				 schema->name);
	if (header->version != CONTROL_VERSION)
		return error_set(err, EPROTONOSUPPORT,
				 "the %s is in version %u of the control protocol, not version %d\n"
				 "Restart the daemon from the same installation as its client.",
				 schema->name, header->version, CONTROL_VERSION);
	return check_size(schema, header->body_size, err);
}
