/*
 * What a client and the daemon say on the control socket: one request, one reply, and the daemon
 * closes the connection. Each is a header, which never changes, then a body as in wire.h.
 */
#pragma once

#include "base/buffer.h"
#include "model/application.h"
#include "model/trigger.h"

#define CONTROL_MAGIC "SLGC"
/* Changes when the encoding or the meaning of something does, not when something is added. */
#define CONTROL_VERSION 1

#define REQUEST_MAX_SIZE (32U << 20)
#define REPLY_MAX_SIZE (1U << 30)

struct message_header {
	char magic[4];
	uint32_t version;
	uint32_t body_size;
};

/* Each with the members of the request that it reads, and those of the reply that it fills. */
enum request_kind {
	REQUEST_PING,
	REQUEST_CREATE_SESSION,	  /* session */
	REQUEST_DESTROY_SESSION,  /* session_name -> sessions */
	REQUEST_START_SESSION,	  /* session_name */
	REQUEST_STOP_SESSION,	  /* session_name -> sessions */
	REQUEST_GET_SESSION,	  /* session_name -> sessions */
	REQUEST_LIST_SESSIONS,	  /* -> sessions */
	REQUEST_ENABLE_CHANNELS,  /* session_name, channels, with_settings */
	REQUEST_DISABLE_CHANNELS, /* session_name, names */
	REQUEST_ENABLE_RULES,	  /* session_name, channel_name, rules -> warnings */
	REQUEST_DISABLE_RULES,	  /* session_name, channel_name, names (none for all), rule_kinds */
	REQUEST_GET_INVENTORY,	  /* with_fields -> inventory */
	REQUEST_ADD_MAP_CHANNEL,  /* session_name, map_channel -> names */
	REQUEST_READ_MAPS,	  /* session_name, names (none for all), map_extent -> maps */
	REQUEST_ADD_TRIGGERS,	  /* triggers -> names, client, warnings */
	REQUEST_REMOVE_TRIGGERS,  /* names, has_owner, owner */
	REQUEST_LIST_TRIGGERS,	  /* names (none for all), has_owner, owner -> triggers */
	REQUEST_LISTEN,		  /* -> listener; then notifications, on the same connection */
	REQUEST_SUBSCRIBE,	  /* listener, condition */
	REQUEST_UNSUBSCRIBE,	  /* listener, condition */
	REQUEST_ADD_CONTEXTS,	  /* session_name, channel_name, contexts -> warnings */
	REQUEST_TRACK,		  /* session_name, trackers -> warnings */
	REQUEST_UNTRACK,	  /* session_name, trackers -> warnings */
	REQUEST_RECORD_SNAPSHOT,  /* session_name, snapshot_output -> snapshot */
	REQUEST_ADD_SNAPSHOT_OUTPUT,	   /* session_name, snapshot_output -> sessions */
	REQUEST_REMOVE_SNAPSHOT_OUTPUT,	   /* session_name, snapshot_output */
	REQUEST_ROTATE_SESSION,		   /* session_name -> sessions */
	REQUEST_ADD_ROTATION_SCHEDULES,	   /* session_name, rotation_schedules */
	REQUEST_REMOVE_ROTATION_SCHEDULES, /* session_name, rotation_schedules */
	REQUEST_CLEAR_SESSION,		   /* session_name */
	REQUEST_REGENERATE_METADATA,	   /* session_name */
	REQUEST_REGENERATE_STATEDUMP,	   /* session_name */
	REQUEST_LOAD,			   /* sessions, triggers, overwrites -> warnings */
	REQUEST_LIST_KERNEL_EVENTS,	   /* rule_kinds, with_fields -> events */
	REQUEST_KIND_COUNT
};

struct request {
	enum request_kind command;
	char *session_name;
	char *channel_name; /* NULL for the default one */
	struct session *session;
	struct list channels; /* of struct channel */
	struct list rules;    /* of struct event_rule */
	struct list names;
	bool with_settings; /* a channel that exists must have the same settings */
	bool with_fields;
	struct map_channel *map_channel;
	struct map_extent *map_extent; /* NULL for everything */
	struct list triggers;	       /* of struct trigger */
	bool has_owner;
	uint32_t owner;
	uint64_t listener;
	struct condition *condition;
	struct snapshot_output snapshot_output;
	struct rotation_schedules rotation_schedules;
	struct list sessions; /* of struct session, with all their parts */
	bool overwrites;
	struct list contexts; /* of struct channel_context */
	struct list trackers; /* of struct process_tracker; one with no value means all of them */
	enum trace_domain
		domain;	     /* of the channels that are named, the rules, contexts or trackers */
	uint32_t rule_kinds; /* each a RULE_KIND_BIT(); 0 for all */
};

struct reply {
	int32_t error_code;
	char *error_message;  /* NULL on success */
	struct list sessions; /* of struct session */
	struct inventory inventory;
	struct snapshot snapshot;
	struct list warnings; /* texts */
	struct list names;    /* of what was added */
	uint32_t client;      /* its user, as the daemon sees it */
	uint64_t listener;
	struct list maps;     /* of struct map_contents */
	struct list triggers; /* of struct trigger */
	struct list events;   /* of struct event_info */
};

extern const struct schema request_schema, reply_schema;
extern const char *const request_names[REQUEST_KIND_COUNT + 1];

/* Appends the header and the body of a request or a reply. */
int message_encode(const struct schema *schema, const void *message, struct buffer *out,
		   struct error *err);
/* Checks the header that the peer sent for a request or a reply. */
int message_check_header(const struct schema *schema, const struct message_header *header,
			 struct error *err);
