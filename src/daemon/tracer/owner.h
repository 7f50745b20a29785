/* Whom buffers belong to, a user, a process or the kernel. Each owner has a trace of its own. */
#pragma once

#include "daemon/tracer/channel_buffer.h"

/* No user has this id. */
#define OWNER_KERNEL UINT32_MAX

struct owner_key {
	uint32_t uid;
	uint32_t app; /* the number of a process; 0 for the user */
};

struct owner {
	struct owner_key key;
	struct consumer *consumer;
	struct trace_folder *folder; /* NULL if records are thrown away */
	struct list buffers;	     /* at most one for each channel */
	bool has_ended;
	struct job departure;
};

/* The folders that processes got in the latest second. All zeros is none. */
struct recent_names {
	time_t date;
	struct table names;
};

/* These two are called with the tracer's lock. */
struct trace_folder *owner_name_process(struct recent_names *recent, struct trace_store *store,
					const struct plan_question *question, struct error *err);
/* Has the consumer write what the buffers hold, and free them and the owner. It does not wait. */
void owner_dismiss(struct owner *owner);

struct channel_buffer *owner_find_buffer(const struct owner *owner, const struct channel *channel);
/* Frees the owner and its buffers. It waits for the consumer, if there are any. */
void owner_destroy(struct owner *owner);
