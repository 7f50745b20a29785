/* The map channels of one session. */
#pragma once

#include "daemon/tracer.h"
#include "daemon/tracer/roster.h"

/* All zeros but for the session is a set with none. */
struct maps {
	const struct session *session;
	size_t channel_count; /* that are in effect: the session may be ahead */
	struct list live;     /* of struct map, for the first so many channels */
};

/* With the tracer's lock. */
int maps_draft(struct maps *maps, const struct roster *roster, const struct plan_question *question,
	       struct draft *draft, struct error *err);
void maps_end_app(const struct maps *maps, const struct app *app);

/* Without it. */
void maps_read_stats(struct tracer *tracer, struct maps *maps);
/* Makes the session's kernel maps ahead of the change that brings them, which may be taken back. */
int maps_provide_kernel(struct tracer *tracer, struct maps *maps, struct error *err);
void maps_drop_taken_back(struct tracer *tracer, struct maps *maps);
/* Once nothing else can reach them. */
void maps_release(struct maps *maps);

static inline bool maps_are_ahead(const struct maps *maps)
{
	return maps->live.count > maps->session->map_channels.count;
}
