#pragma once

#include <lttng/lttng.h>

#include "model/session.h"

struct lttng_process_attr_values {
	struct process_tracker plain;
};

struct lttng_process_attr_tracker_handle {
	char *session;
	enum trace_domain domain;
	enum lttng_process_attr attribute;
	/* To the daemon, excluding all is an empty list; only the handle that asked knows better.
	 */
	bool excludes_all;
	struct lttng_process_attr_values values; /* as they were last asked for */
};

static inline struct list *trackers_in(struct session *session, enum trace_domain domain)
{
	return domain == DOMAIN_KERNEL ? &session->kernel_trackers : &session->trackers;
}

/* TRACKED_VPID for TRACKED_PID too, and so on. */
static inline enum tracked_attribute virtual_kin(enum tracked_attribute attribute)
{
	return attribute % TRACKED_USER_SPACE_COUNT;
}
