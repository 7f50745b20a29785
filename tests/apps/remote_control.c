/* Streams through the C API to the relay on loopback whose two ports are the arguments. */
#include <assert.h>
#include <lttng/lttng.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert(!(call))

static void record(const char *name, int number)
{
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID };
	struct lttng_handle *handle = lttng_create_handle(name, &domain);
	struct lttng_event event = { .name = "remote:*", .loglevel = -1 };

	OK(lttng_enable_event(handle, &event, NULL));
	lttng_destroy_handle(handle);
	OK(lttng_start_tracing(name));
	sillage_trace(remote, step, (n, number));
	OK(lttng_stop_tracing(name));
	OK(lttng_data_pending(name));
}

static void show_archive(const char *name)
{
	const struct lttng_trace_archive_location *location;
	struct lttng_rotation_handle *rotation;
	const char *host, *path;
	uint16_t control, data;

	OK(lttng_rotate_session(name, NULL, &rotation));
	OK(lttng_rotation_handle_get_archive_location(rotation, &location));
	assert(lttng_trace_archive_location_get_type(location) ==
	       LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_RELAY);
	assert(lttng_trace_archive_location_local_get_absolute_path(location, &path));
	OK(lttng_trace_archive_location_relay_get_host(location, &host));
	OK(lttng_trace_archive_location_relay_get_control_port(location, &control));
	OK(lttng_trace_archive_location_relay_get_data_port(location, &data));
	OK(lttng_trace_archive_location_relay_get_relative_path(location, &path));
	printf("%s %u %u %s\n", host, control, data, path);
	lttng_rotation_handle_destroy(rotation);
}

static void create(struct lttng_session_descriptor *descriptor)
{
	assert(lttng_create_session_ext(descriptor) == LTTNG_OK);
	lttng_session_descriptor_destroy(descriptor);
}

int main(int argc, char **argv)
{
	char url[64], control[64], data[64];
	struct lttng_snapshot_output_list *outputs;
	struct lttng_session *sessions;

	assert(argc == 3);
	snprintf(url, sizeof(url), "net://127.0.0.1:%s:%s", argv[1], argv[2]);
	snprintf(control, sizeof(control), "tcp4://127.0.0.1:%s/", argv[1]);
	snprintf(data, sizeof(data), "tcp4://127.0.0.1:%s/", argv[2]);
	assert(!lttng_session_descriptor_network_create("wrong", control, NULL));

	OK(lttng_create_session_live("live", url, 5000));
	assert(lttng_list_sessions(&sessions) == 1 && sessions->live_timer_interval == 5000);
	free(sessions);
	record("live", 1);

	create(lttng_session_descriptor_network_create("rotated", control, data));
	record("rotated", 2);
	show_archive("rotated");

	create(lttng_session_descriptor_snapshot_network_create("snapshots", url, NULL));
	record("snapshots", 3);
	OK(lttng_snapshot_record("snapshots", NULL, 0));
	OK(lttng_snapshot_list_output("snapshots", &outputs));
	OK(strcmp(lttng_snapshot_output_get_data_url(lttng_snapshot_output_list_get_next(outputs)),
		  data));
	lttng_snapshot_output_list_destroy(outputs);

	OK(lttng_create_session("moved", NULL));
	OK(lttng_set_consumer_url(&(struct lttng_handle){ .session_name = "moved" }, control,
				  data));
	record("moved", 4);
	return 0;
}
