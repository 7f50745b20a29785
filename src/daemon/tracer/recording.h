/* What a session has made so far: a trace, and a buffer a channel, for each user that has come. */
#pragma once

#include "daemon/tracer/channel_buffer.h"
#include "daemon/tracer/maps/maps.h"

struct recording {
	struct session *session;
	struct trace_store *store;
	uint64_t plan_flags;

	/* What is in effect. The session may be ahead, by a change that is yet to be accepted. */
	bool is_running;
	size_t channel_count;

	struct table traces; /* by user */
	struct list buffers; /* of every user; it only grows */
	struct maps maps;
	uint64_t unplanned;
	struct error error; /* the first failure to make buffers; its code is 0 if none */
};

struct user {
	uid_t uid;
	struct consumer *consumer;
};

/* Returns NULL on failure. */
struct recording *recording_create(struct session *session, uint64_t plan_flags, struct error *err);
/* Whether the session can be put into effect as it is now. This may wait for a disk. */
int recording_check(const struct recording *recording, struct error *err);

/* With the tracer's lock. */
void recording_accept(struct recording *recording);
/* Makes the buffers that a user lacks. */
int recording_provide(struct recording *recording, const struct user *user, struct error *err);
int recording_draft(struct recording *recording, const struct user *user,
		    const struct plan_question *question, struct draft *draft, struct error *err);
/* Undoes what an app may have died in the middle of. */
void recording_evict(const struct recording *recording, const struct app *app);

/* Once nothing else can reach it. */
void recording_destroy(struct recording *recording);
