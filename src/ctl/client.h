/*
 * Commands for the daemon of the caller's instance. Nothing here prints, exits or keeps state,
 * and a command that fails has changed nothing. These codes of errors are worth branching on:
 *
 *   ECONNREFUSED   no daemon is running
 *   ESRCH          there is no such session
 *   ENOENT         there is no such channel or rule
 *   EEXIST         the session, channel or rule is already there
 *   EPERM          the kernel domain takes privileges that are missing
 *   EALREADY       the session is already started, or stopped
 */
#pragma once

#include "model/application.h"
#include "model/session.h"

/* Succeeds if a daemon answers. */
int ctl_ping(struct error *err);

/* The session has no channels yet; the daemon sets its owner and its time of creation. */
int ctl_create_session(const struct session *session, struct error *err);
/* `warnings`, for texts, may be NULL. */
int ctl_start_session(const char *name, struct list *warnings, struct error *err);
/* These return the session with its latest statistics, for session_free(); or NULL. */
struct session *ctl_get_session(const char *name, struct error *err);
struct session *ctl_stop_session(const char *name, struct error *err);
struct session *ctl_destroy_session(const char *name, struct error *err);
/* Fills an empty list with every session, the newest first. */
int ctl_list_sessions(struct list *sessions, struct error *err);

/*
 * Adds the channels that are new, and enables those that are disabled. With `with_settings`,
 * a channel that exists with other settings is an error.
 */
int ctl_enable_channels(const char *session, const struct list *channels, bool with_settings,
			struct error *err);
int ctl_disable_channels(const char *session, enum trace_domain domain, const struct list *names,
			 struct error *err);

/*
 * A NULL `channel` is the default one. Enabling adds the channel if it is missing, and fills
 * `warnings`, unless that is NULL, with texts about filters that no known event can pass.
 */
int ctl_enable_rules(const char *session, enum trace_domain domain, const char *channel,
		     const struct list *rules, struct list *warnings, struct error *err);
/*
 * Disables every rule that has one of the patterns, or all of them if the list is empty. Unless
 * `kinds` is 0, only rules whose RULE_KIND_BIT() it has are meant.
 */
int ctl_disable_rules(const char *session, enum trace_domain domain, const char *channel,
		      const struct list *patterns, uint32_t kinds, struct error *err);

/* A NULL `channel` is all of them. Each context that was there already gives a warning. */
int ctl_add_contexts(const char *session, enum trace_domain domain, const char *channel,
		     const struct list *contexts, struct list *warnings, struct error *err);
/*
 * Adds values to the session's trackers, or removes them; a tracker with no value means all of
 * its attribute's. Each value that changes nothing gives a warning.
 */
int ctl_track(const char *session, enum trace_domain domain, const struct list *trackers,
	      bool tracks, struct list *warnings, struct error *err);

/* On success, release the inventory with schema_release(). */
int ctl_get_inventory(bool with_fields, struct inventory *inventory, struct error *err);
/* Fills an empty list of struct event_info, for RULE_KERNEL_TRACEPOINT or RULE_SYSCALL. */
int ctl_list_kernel_events(enum rule_kind kind, bool with_fields, struct list *events,
			   struct error *err);
