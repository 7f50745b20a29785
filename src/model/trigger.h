/*
 * A trigger is a condition, and what to do each time it is met. Triggers belong to a user, not to
 * a session: they name sessions and channels, which need not exist yet. Members that the kind of
 * a condition or of an action does not use are zero.
 */
#pragma once

#include "model/session.h"

enum condition_kind {
	CONDITION_EVENT_RULE,	     /* rule, captures */
	CONDITION_BUFFER_USAGE_HIGH, /* session, channel, one threshold */
	CONDITION_BUFFER_USAGE_LOW,  /* the same */
	CONDITION_CONSUMED_SIZE,     /* session, threshold_bytes */
	CONDITION_ROTATION_STARTS,   /* session */
	CONDITION_ROTATION_FINISHES  /* session */
};

struct condition {
	enum condition_kind kind;
	struct event_rule *rule;
	struct list captures; /* texts, in the canonical form of filter/capture.h */
	char *session, *channel;
	bool has_ratio; /* the threshold is that one */
	double threshold_ratio;
	uint64_t threshold_bytes;
	enum trace_domain domain; /* of the channel */
};

enum rate_kind {
	RATE_EVERY,
	RATE_ONCE_AFTER
};

/* Which of the requests to run an action do run it. */
struct rate_policy {
	enum rate_kind kind;
	uint64_t count; /* at least 1 */
};

enum action_kind {
	ACTION_NOTIFY,
	ACTION_INCREMENT,	/* session, channel, key; its rate is always every 1 */
	ACTION_START_SESSION,	/* session */
	ACTION_STOP_SESSION,	/* session */
	ACTION_ROTATE_SESSION,	/* session */
	ACTION_SNAPSHOT_SESSION /* session, and any of snapshot_* */
};

/* Increments that apps make on their own are not in here. */
struct action_stats {
	uint64_t requests, executions;
	uint64_t failures;  /* among the executions */
	char *last_failure; /* its cause, or NULL */
};

struct action {
	enum action_kind kind;
	struct rate_policy rate;
	char *session, *channel;
	char *key; /* as in key_template.h */
	/* With none of these, a snapshot goes to the session's own output. */
	char *snapshot_name;
	char *snapshot_path; /* absolute, or a relay's URL */
	uint64_t snapshot_max_size;
	struct action_stats stats;
	enum trace_domain domain; /* of the map channel */
};

struct trigger {
	char *name;	/* unique for its owner; NULL asks the daemon for one */
	bool has_owner; /* if not, the daemon makes it the client's */
	uint32_t owner;
	struct condition condition;
	struct list actions;  /* of struct action, run in this order */
	bool has_bare_action; /* its one action was not given as a list, which the C API shows */
	uint64_t discarded;   /* matches that never reached the daemon, for lack of room */
	uint64_t skipped;     /* events, as in struct channel_stats */
};

#define TRIGGER_MAX_NAME 255
#define TRIGGER_MAX_ACTIONS 4096
#define TRIGGER_MAX_CAPTURES 256
#define MAX_TRIGGERS (1 << 17)

extern const struct schema condition_schema, action_schema, trigger_schema;
/* As the command line spells them, in the order of their enumerations, up to NULL. */
extern const char *const condition_names[], *const action_names[], *const rate_names[];

/* Appends an action that runs every time. Returns it, or NULL. */
struct action *trigger_add_action(struct trigger *trigger, enum action_kind kind,
				  struct error *err);
/* For one from calloc() or schema_copy(), or NULL. */
void trigger_free(struct trigger *trigger);

bool trigger_only_counts(const struct trigger *trigger);

/* These leave the syntax of filters and captures to filter/rule.h. */
int condition_validate(const struct condition *condition, struct error *err);
int trigger_validate(const struct trigger *trigger, struct error *err);

/* Whether an action runs at its `request`th request, counting from 1. */
static inline bool rate_allows(const struct rate_policy *rate, uint64_t request)
{
	return rate->kind == RATE_EVERY ? request % rate->count == 0 : request == rate->count;
}
