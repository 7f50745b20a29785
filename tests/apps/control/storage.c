#include "client.h"

static void show_outputs(const char *session)
{
	struct lttng_snapshot_output_list *list = NULL;
	struct lttng_snapshot_output *output;

	SHOW(lttng_snapshot_list_output(session, &list));
	while ((output = lttng_snapshot_output_list_get_next(list)))
		printf("output %u `%s` at `%s` `%s`, at most %" PRIu64 "\n",
		       lttng_snapshot_output_get_id(output), lttng_snapshot_output_get_name(output),
		       lttng_snapshot_output_get_ctrl_url(output),
		       lttng_snapshot_output_get_data_url(output),
		       lttng_snapshot_output_get_maxsize(output));
	lttng_snapshot_output_list_destroy(list);
}

void try_snapshots(void)
{
	struct lttng_handle *handle = create_session("snapshots", true);
	struct lttng_snapshot_output *output = lttng_snapshot_output_create();
	struct lttng_rotation_handle *rotation;

	SHOW(lttng_snapshot_output_get_maxsize(output));
	SHOW(lttng_snapshot_output_set_local_path("net://localhost", output));
	SHOW(lttng_snapshot_output_set_local_path(path_of("snapshots"), output));
	SHOW(lttng_snapshot_output_set_name("shot", output));
	SHOW(lttng_create_session("plain", path_of("plain")));
	SHOW(lttng_snapshot_add_output("plain", output));
	SHOW(lttng_snapshot_record("plain", output, 0));
	show_outputs("plain");
	SHOW(lttng_destroy_session("plain"));

	SHOW(enable_event(handle, "client:*", NULL));
	SHOW(lttng_snapshot_add_output("snapshots", output));
	SHOW(lttng_snapshot_add_output("snapshots", output));
	SHOW(lttng_snapshot_output_get_id(output));
	show_outputs("snapshots");
	SHOW(lttng_snapshot_record("snapshots", NULL, 0));
	SHOW(lttng_start_tracing("snapshots"));
	fire_steps(1, 4);
	SHOW(lttng_snapshot_record("snapshots", NULL, 0));
	SHOW(lttng_rotate_session("snapshots", NULL, &rotation));
	SHOW(lttng_snapshot_del_output("snapshots", output));
	SHOW(lttng_snapshot_del_output("snapshots", output));
	show_outputs("snapshots");
	SHOW(lttng_destroy_session("snapshots"));
	lttng_snapshot_output_destroy(output);
	lttng_destroy_handle(handle);
}

static void try_schedules(const char *session)
{
	struct lttng_rotation_schedule *period = lttng_rotation_schedule_periodic_create();
	struct lttng_rotation_schedule *size = lttng_rotation_schedule_size_threshold_create();
	struct lttng_rotation_schedules *schedules;

	SHOW_NUMBER(uint64_t, lttng_rotation_schedule_periodic_get_period(period, &value));
	SHOW(lttng_session_add_rotation_schedule(session, period));
	SHOW(lttng_rotation_schedule_periodic_set_period(period, 0));
	SHOW(lttng_rotation_schedule_periodic_set_period(size, 1));
	SHOW(lttng_rotation_schedule_periodic_set_period(period, 3600000000));
	SHOW(lttng_rotation_schedule_size_threshold_set_threshold(size, 1 << 30));
	SHOW(lttng_session_add_rotation_schedule(session, period));
	SHOW(lttng_session_add_rotation_schedule(session, period));
	SHOW(lttng_session_add_rotation_schedule(session, size));
	SHOW(lttng_session_list_rotation_schedules(session, &schedules));
	SHOW_NUMBER(unsigned int, lttng_rotation_schedules_get_count(schedules, &value));
	for (unsigned int i = 0; i < 2; i++) {
		const struct lttng_rotation_schedule *one =
			lttng_rotation_schedules_get_at_index(schedules, i);

		SHOW(lttng_rotation_schedule_get_type(one));
		SHOW_NUMBER(uint64_t, lttng_rotation_schedule_periodic_get_period(one, &value));
		SHOW_NUMBER(uint64_t,
			    lttng_rotation_schedule_size_threshold_get_threshold(one, &value));
	}
	SHOW(lttng_rotation_schedule_size_threshold_set_threshold(size, 1 << 29));
	SHOW(lttng_session_remove_rotation_schedule(session, size) < 0);
	SHOW(lttng_rotation_schedule_size_threshold_set_threshold(size, 1 << 30));
	SHOW(lttng_session_remove_rotation_schedule(session, size));
	SHOW(lttng_session_remove_rotation_schedule(session, size) < 0);
	SHOW(lttng_session_remove_rotation_schedule(session, period));
	lttng_rotation_schedules_destroy(schedules);
	lttng_rotation_schedule_destroy(period);
	lttng_rotation_schedule_destroy(size);
}

void rotate(const char *session)
{
	const struct lttng_trace_archive_location *location;
	enum lttng_rotation_state state = LTTNG_ROTATION_STATE_ONGOING;
	struct lttng_rotation_handle *rotation;

	SHOW(lttng_rotate_session(session, NULL, &rotation));
	while (!lttng_rotation_handle_get_state(rotation, &state) &&
	       state == LTTNG_ROTATION_STATE_ONGOING)
		usleep(1000);
	SHOW(state);
	SHOW(lttng_rotation_handle_get_archive_location(rotation, &location));
	show_location(location);
	lttng_rotation_handle_destroy(rotation);
}

void try_rotation(void)
{
	struct lttng_handle *handle = create_session("rotation", false);
	const struct lttng_trace_archive_location *location;
	struct lttng_destruction_handle *destruction;
	struct lttng_clear_handle *clearing;
	struct lttng_rotation_handle *rotation;

	SHOW(enable_event(handle, "client:*", NULL));
	SHOW(lttng_rotate_session("rotation", NULL, &rotation));
	try_schedules("rotation");
	SHOW(lttng_start_tracing("rotation"));
	fire_steps(1, 2);
	SHOW(lttng_clear_session("rotation", &clearing));
	SHOW(lttng_clear_handle_wait_for_completion(clearing, -1));
	SHOW_NUMBER(enum lttng_error_code, lttng_clear_handle_get_result(clearing, &value));
	lttng_clear_handle_destroy(clearing);
	fire_steps(3, 4);
	rotate("rotation");
	fire_steps(5, 6);
	SHOW(lttng_destroy_session_ext("rotation", &destruction));
	SHOW(lttng_destruction_handle_wait_for_completion(destruction, -1));
	SHOW_NUMBER(enum lttng_error_code,
		    lttng_destruction_handle_get_result(destruction, &value));
	SHOW_NUMBER(enum lttng_rotation_state,
		    lttng_destruction_handle_get_rotation_state(destruction, &value));
	SHOW(lttng_destruction_handle_get_archive_location(destruction, &location));
	show_location(location);
	lttng_destruction_handle_destroy(destruction);
	lttng_destroy_handle(handle);
}

void try_saving(void)
{
	struct lttng_handle *handle = create_session("saved", false);
	struct lttng_save_session_attr *save = lttng_save_session_attr_create();
	struct lttng_load_session_attr *load = lttng_load_session_attr_create();

	SHOW(enable_event(handle, "client:step", NULL));
	SHOW(lttng_save_session_attr_get_output_url(save) == NULL);
	SHOW(lttng_save_session_attr_set_output_url(save, "relative"));
	SHOW(lttng_save_session_attr_set_output_url(save, path_of("files")));
	puts(lttng_save_session_attr_get_output_url(save));
	SHOW(lttng_save_session_attr_set_session_name(save, "missing"));
	SHOW(lttng_save_session(save));
	SHOW(lttng_save_session_attr_set_session_name(save, "saved"));
	SHOW(lttng_save_session(save));
	SHOW(lttng_save_session(save));
	SHOW(lttng_save_session_attr_set_overwrite(save, 1));
	SHOW(lttng_save_session(save));

	SHOW(lttng_load_session_attr_set_input_url(load, path_of("files/saved.lttng")));
	SHOW(lttng_load_session_attr_set_session_name(load, "missing"));
	SHOW(lttng_load_session(load));
	SHOW(lttng_load_session_attr_set_session_name(load, "saved"));
	SHOW(lttng_load_session(load));
	SHOW(lttng_load_session_attr_set_override_session_name(load, "loaded"));
	SHOW(lttng_destroy_session("saved"));
	SHOW(lttng_load_session(load));
	SHOW(lttng_start_tracing("loaded"));
	fire_steps(1, 2);
	SHOW(lttng_destroy_session("loaded"));
	lttng_save_session_attr_destroy(save);
	lttng_load_session_attr_destroy(load);
	lttng_destroy_handle(handle);
}
