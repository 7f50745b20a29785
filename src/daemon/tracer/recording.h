/* What a session has made so far: a trace, and a buffer a channel, for each owner that has come. */
#pragma once

#include "daemon/tracer/kernel/session.h"
#include "daemon/tracer/maps/maps.h"
#include "daemon/tracer/owner.h"

struct recording {
	struct session *session;
	struct trace_store *store;
	uint64_t plan_flags;

	/* What is in effect. The session may be ahead, by a change that is yet to be accepted. */
	bool is_running;
	size_t channel_count;

	struct table owners;
	struct list buffers; /* of every owner; it only grows while the recording is held */
	unsigned hold_count;

	/* For the buffers of processes. */
	struct list ended;     /* the owners that have exited and are not dismissed, oldest first */
	struct list consumers; /* that any of them has had; it only grows */
	struct list legacies;  /* one for each channel, up to the last that has had any */
	struct recent_names recent_names;
	uint64_t memory_limit;

	struct maps maps;
	struct kernel_session kernel; /* the commands' */
	uint64_t unplanned;
	struct error error; /* the first failure to make buffers; its code is 0 if none */
};

struct user {
	uid_t uid;
	struct consumer *consumer;
};

/* Returns NULL on failure. */
struct recording *recording_create(struct session *session, uint64_t plan_flags, struct error *err);
/* Whether the session can be put into effect now, beside all others. This may wait for a disk. */
int recording_check(struct recording *recording, const struct list *all, struct error *err);

/* With the tracer's lock. */
void recording_accept(struct recording *recording);
/* Makes the buffers that a user lacks, and leaves their pages to the caller. */
int recording_provide(struct recording *recording, const struct user *user, struct error *err);
int recording_draft(struct recording *recording, const struct user *user,
		    const struct plan_question *question, struct draft *draft, struct error *err);
/* Puts rings, which stay the caller's and closed, in the kernel's trace. NULL on failure. */
struct channel_buffer *recording_add_kernel_buffer(struct recording *recording,
						   const struct user *user, uint32_t class_id,
						   struct kernel_rings *rings, struct error *err);
/* Undoes what an app may have died in the middle of, and sees to its own buffers, once. */
void recording_evict(struct recording *recording, const struct app *app);
/* Has consumers free the buffers of the processes that have exited, unless it is held. */
void recording_dismiss_ended(struct recording *recording);

/* Once nothing else can reach it. */
void recording_destroy(struct recording *recording);
