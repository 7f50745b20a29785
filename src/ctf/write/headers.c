#include "ctf/write/headers.h"

#include "ctf/write/packet.h"
#include "ring/record.h"

_Static_assert(sizeof(struct packet_header) <= RING_SLACK, "a packet fits in a sub-buffer's size");

#define ID_ROLE "event-record-class-id"
#define TIME_ROLE "default-clock-timestamp"

const struct header_field packet_header_fields[] = {
	{ { "magic", .size = 4, .flags = SILLAGE_FIELD_HEX }, "packet-magic-number" },
	{ { "uuid", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_BLOB, 1, .length = CTF_UUID_SIZE },
	  "metadata-stream-uuid" },
	{ { "stream_id", .size = 4 }, "data-stream-class-id" },
	{ { "stream_instance_id", .size = 8 }, "data-stream-id" },
	{ { NULL } },
};

/* clang-format off */
#define COMMON_PACKET_CONTEXT \
	{ { "timestamp_begin", .size = 8 }, TIME_ROLE, true }, \
	{ { "timestamp_end", .size = 8 }, "packet-end-default-clock-timestamp", true }, \
	{ { "content_size", .size = 8 }, "packet-content-length" }, \
	{ { "packet_size", .size = 8 }, "packet-total-length" }, \
	{ { "packet_seq_num", .size = 8 }, "packet-sequence-number" }, \
	{ { "events_discarded", .size = 8 }, "discarded-event-record-counter-snapshot" }
/* clang-format on */

const struct header_field packet_context_fields[] = {
	COMMON_PACKET_CONTEXT,
	{ { "cpu_id", .size = 4 } },
	{ { NULL } },
};

const struct header_field shared_packet_context_fields[] = {
	COMMON_PACKET_CONTEXT,
	{ { NULL } },
};

static const struct header_field compact[] = {
	{ { "timestamp", .size = 3 }, TIME_ROLE, true },
	{ { NULL } },
};

static const struct header_field medium[] = {
	{ { "id", .size = 2 }, ID_ROLE },
	{ { "timestamp", .size = 4 }, TIME_ROLE, true },
	{ { NULL } },
};

static const struct header_field extended[] = {
	{ { "id", .size = 4 }, ID_ROLE },
	{ { "timestamp", .size = 8 }, TIME_ROLE, true },
	{ { NULL } },
};

static const struct sillage_enum_entry forms[HEADER_FORM_COUNT + 1] = {
	{ "compact", 0, HEADER_MEDIUM - 1 },
	{ "medium", HEADER_MEDIUM, HEADER_MEDIUM },
	{ "extended", HEADER_EXTENDED, HEADER_EXTENDED },
};

const struct header_field event_header_selector = { { "id", .size = 1, .entries = forms },
						    ID_ROLE };
const struct header_field *const event_header_forms[HEADER_FORM_COUNT] = { compact, medium,
									   extended };
