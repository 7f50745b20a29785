/* The daemon itself: whether it is there, and well. */
#include "ctl/api/values.h"
#include "ctl/client.h"
#include "ctl/locate.h"

/* One socket serves both; only their addresses tell them apart. */
struct lttng_endpoint {
	char unused;
};

static struct lttng_endpoint endpoints[2];
struct lttng_endpoint *lttng_session_daemon_notification_endpoint = &endpoints[0];
struct lttng_endpoint *lttng_session_daemon_command_endpoint = &endpoints[1];

struct lttng_health_thread {
	int state;
};

struct lttng_health {
	const char *absent; /* what it was made for, unless that is the daemon */
	struct lttng_health_thread commands;
};

int lttng_session_daemon_alive(void)
{
	struct error err;
	enum lttng_error_code code = api_outcome(ctl_ping(&err), &err);

	if (code == LTTNG_OK || code == LTTNG_ERR_NO_SESSIOND)
		return code == LTTNG_OK;
	return api_int(code);
}

int lttng_set_tracing_group(const char *group)
{
	struct error err;

	if (!group)
		return api_int(api_bad_argument());
	return api_int(api_outcome(ctl_set_tracing_group(group, &err), &err,
				   .missing = LTTNG_ERR_GROUP_NOT_FOUND,
				   .invalid = LTTNG_ERR_GROUP_NOT_FOUND));
}

struct lttng_health *lttng_health_create_sessiond(void)
{
	return api_new(lttng_health, NULL, { -1 });
}

struct lttng_health *lttng_health_create_consumerd(enum lttng_health_consumerd consumerd)
{
	if ((unsigned int)consumerd >= NR_LTTNG_HEALTH_CONSUMERD)
		return NULL;
	return api_new(lttng_health, "consumer daemon", { -1 });
}

struct lttng_health *lttng_health_create_relayd(const char *path)
{
	return path ? api_new(lttng_health, "relay daemon", { -1 }) : NULL;
}

void lttng_health_destroy(struct lttng_health *health)
{
	free(health);
}

int lttng_health_query(struct lttng_health *health)
{
	struct error err;
	enum lttng_error_code code;

	if (!health)
		return api_int(api_bad_argument());
	code = health->absent ? api_lacks(health->absent) : api_outcome(ctl_ping(&err), &err);
	health->commands.state = code == LTTNG_OK ? 0 : -1;
	return api_int(code);
}

int lttng_health_state(const struct lttng_health *health)
{
	return health ? health->commands.state : -EINVAL;
}

int lttng_health_get_nr_threads(const struct lttng_health *health)
{
	return health ? !health->absent : -EINVAL;
}

const struct lttng_health_thread *lttng_health_get_thread(const struct lttng_health *health,
							  unsigned int index)
{
	return health && !health->absent && !index ? &health->commands : NULL;
}

int lttng_health_thread_state(const struct lttng_health_thread *thread)
{
	return thread ? thread->state : -EINVAL;
}

const char *lttng_health_thread_name(const struct lttng_health_thread *thread)
{
	return thread ? "Commands" : NULL;
}
