/* The daemon itself. No function of this library starts one. */
#ifndef SILLAGE_CTL_DAEMON_H
#define SILLAGE_CTL_DAEMON_H

struct lttng_endpoint;
struct lttng_health;
struct lttng_health_thread;

/* For lttng_notification_channel_create() and lttng_error_query_execute(), in that order. */
extern struct lttng_endpoint *lttng_session_daemon_notification_endpoint;
extern struct lttng_endpoint *lttng_session_daemon_command_endpoint;

/* 1 or 0, or a negated code. */
int lttng_session_daemon_alive(void);
/* Members of this group talk to root's daemon. Call it before other threads use the library. */
int lttng_set_tracing_group(const char *group);

enum lttng_health_consumerd {
	LTTNG_HEALTH_CONSUMERD_UST_32,
	LTTNG_HEALTH_CONSUMERD_UST_64,
	LTTNG_HEALTH_CONSUMERD_KERNEL,
	NR_LTTNG_HEALTH_CONSUMERD
};

/* Only the session daemon can be queried: it is the one process. A state is 0 if it answered. */
struct lttng_health *lttng_health_create_sessiond(void);
struct lttng_health *lttng_health_create_consumerd(enum lttng_health_consumerd consumerd);
struct lttng_health *lttng_health_create_relayd(const char *path);
void lttng_health_destroy(struct lttng_health *health);
int lttng_health_query(struct lttng_health *health);
int lttng_health_state(const struct lttng_health *health);
int lttng_health_get_nr_threads(const struct lttng_health *health);
const struct lttng_health_thread *lttng_health_get_thread(const struct lttng_health *health,
							  unsigned int index);
int lttng_health_thread_state(const struct lttng_health_thread *thread);
const char *lttng_health_thread_name(const struct lttng_health_thread *thread);

#endif
