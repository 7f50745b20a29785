#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "client.h"

const char *path_of(const char *name)
{
	static char path[PATH_MAX];

	if (!getcwd(path, sizeof(path) / 2))
		abort();
	snprintf(strchr(path, '\0'), sizeof(path) / 2, "/%s", name);
	return path;
}

struct lttng_handle *create_session(const char *name, bool is_snapshot)
{
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID };

	SHOW(is_snapshot ? lttng_create_session_snapshot(name, NULL)
			 : lttng_create_session(name, path_of(name)));
	return lttng_create_handle(name, &domain);
}

int enable_event(struct lttng_handle *handle, const char *pattern, const char *channel)
{
	struct lttng_event event = { .type = LTTNG_EVENT_TRACEPOINT, .loglevel = -1 };

	snprintf(event.name, sizeof(event.name), "%s", pattern);
	return lttng_enable_event(handle, &event, channel);
}

void fire_steps(int first, int last)
{
	for (int number = first; number <= last; number++)
		lttng_ust_tracepoint(client, step, number);
}

/* The name of an archive has dates in it, so only its folder is shown. */
void show_location(const struct lttng_trace_archive_location *location)
{
	const char *path;

	SHOW(lttng_trace_archive_location_get_type(location));
	SHOW_TEXT(lttng_trace_archive_location_relay_get_host(location, &value));
	if (!lttng_trace_archive_location_local_get_absolute_path(location, &path))
		printf("in %.*s, access %d\n", (int)(strrchr(path, '/') - path), path,
		       access(path, R_OK));
}

int compare_names(const void *left, const void *right)
{
	return strcmp(left, right);
}

int main(void)
{
	setlinebuf(stdout);
	SHOW(lttng_session_daemon_alive());
	SHOW(sizeof(struct lttng_session));
	SHOW(sizeof(struct lttng_handle));
	SHOW(sizeof(struct lttng_channel));
	SHOW(sizeof(struct lttng_event_field));
	SHOW(sizeof(struct lttng_event_context));
	try_sessions();
	try_channels();
	try_events();
	try_trackers();
	try_snapshots();
	try_rotation();
	try_saving();
	try_triggers();
	try_notifications();
	puts("done");
	return 0;
}
