#pragma once

#include <lttng/lttng.h>

#include "model/session.h"

struct lttng_log_level_rule {
	enum lttng_log_level_rule_type type; /* unknown in an event rule that has none */
	int level;
};

/* One of any type can be built and read. Those of agents cannot reach the daemon. */
struct lttng_event_rule {
	unsigned int extra_holders;
	enum lttng_event_rule_type type;
	char *name; /* a pattern, or the name of a probe's event */
	char *filter;
	struct list exclusions; /* in the order in which they were given */
	struct lttng_log_level_rule level;
	enum lttng_event_rule_kernel_syscall_emission_site emission_site;
	struct lttng_kernel_probe_location *kernel_location;
	struct lttng_userspace_probe_location *user_location;
	bool has_return; /* a probe that was listed, and is also on its function's return */
};

/* Gives a rule for schema_free(), even on failure. */
enum lttng_error_code api_import_rule(const struct lttng_event_rule *rule, struct event_rule **out);
struct lttng_event_rule *api_export_rule(const struct event_rule *rule);
