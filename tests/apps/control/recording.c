#include <time.h>

#include "client.h"

static void show_sessions(void)
{
	struct lttng_session *sessions;
	int count = lttng_list_sessions(&sessions);
	uint64_t created;

	SHOW(count);
	for (int i = 0; i < count; i++) {
		printf("session %s at `%s`: enabled %u, snapshot %u, live %u\n", sessions[i].name,
		       sessions[i].path, sessions[i].enabled, sessions[i].snapshot_mode,
		       sessions[i].live_timer_interval);
		SHOW(lttng_session_get_creation_time(&sessions[i], &created));
		SHOW(time(NULL) - created < 600);
	}
	free(sessions);
}

static void try_descriptors(void)
{
	struct lttng_session_descriptor *descriptor = lttng_session_descriptor_create(NULL);
	const char *name;

	SHOW(lttng_session_descriptor_get_session_name(descriptor, &name));
	SHOW(lttng_create_session_ext(descriptor));
	SHOW(lttng_session_descriptor_get_session_name(descriptor, &name));
	SHOW(strncmp(name, "auto-2", 6));
	SHOW(lttng_destroy_session(name));
	lttng_session_descriptor_destroy(descriptor);

	descriptor = lttng_session_descriptor_local_create("local", path_of("local"));
	SHOW(lttng_create_session_ext(descriptor));
	SHOW(lttng_create_session_ext(descriptor));
	lttng_session_descriptor_destroy(descriptor);
	descriptor = lttng_session_descriptor_snapshot_local_create("flight", path_of("flight"));
	SHOW(lttng_create_session_ext(descriptor));
	lttng_session_descriptor_destroy(descriptor);
	SHOW(lttng_session_descriptor_local_create("s", "relative") == NULL);
	show_sessions();
	SHOW(lttng_destroy_session("local"));
	SHOW(lttng_destroy_session("flight"));
}

void try_sessions(void)
{
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID };
	struct lttng_handle *handle = lttng_create_handle("moved", &domain);

	show_sessions();
	SHOW(lttng_create_session(NULL, NULL));
	SHOW(lttng_create_session("a/b", NULL));
	SHOW(lttng_start_tracing("moved"));
	SHOW(lttng_destroy_session("moved"));
	SHOW(lttng_create_session("moved", NULL));
	SHOW(lttng_create_session("moved", NULL));
	SHOW(lttng_start_tracing("moved"));
	SHOW(lttng_set_consumer_url(handle, path_of("moved"), NULL));
	SHOW(enable_event(handle, "client:*", NULL));
	SHOW(lttng_start_tracing("moved"));
	SHOW(lttng_start_tracing("moved"));
	SHOW(lttng_set_session_shm_path("moved", path_of("shm")));
	SHOW(lttng_regenerate_statedump("moved"));
	SHOW(lttng_regenerate_metadata("moved"));
	fire_steps(1, 3);
	show_sessions();
	SHOW(lttng_stop_tracing("moved"));
	SHOW(lttng_stop_tracing("moved"));
	SHOW(lttng_data_pending("moved"));
	SHOW(lttng_destroy_session("moved"));
	lttng_destroy_handle(handle);
	try_descriptors();
}

static void show_channel(struct lttng_channel *channel)
{
	const struct lttng_channel_attr *attr = &channel->attr;

	printf("channel `%s`: enabled %u, overwrite %d, %" PRIu64 " of %" PRIu64
	       ", timers %u %u, output %d, %" PRIu64 " files of %" PRIu64 "\n",
	       channel->name, channel->enabled, attr->overwrite, attr->num_subbuf,
	       attr->subbuf_size, attr->switch_timer_interval, attr->read_timer_interval,
	       attr->output, attr->tracefile_count, attr->tracefile_size);
	SHOW_NUMBER(uint64_t, lttng_channel_get_monitor_timer_interval(channel, &value));
	SHOW_NUMBER(int64_t, lttng_channel_get_blocking_timeout(channel, &value));
	SHOW_NUMBER(uint64_t, lttng_channel_get_discarded_event_count(channel, &value));
	SHOW_NUMBER(uint64_t, lttng_channel_get_lost_packet_count(channel, &value));
}

static void show_channels(struct lttng_handle *handle)
{
	struct lttng_channel *channels = NULL;
	struct lttng_domain *domains = NULL;
	int count = lttng_list_domains(handle->session_name, &domains);

	for (int i = 0; i < count; i++)
		printf("domain %d with buffers %d\n", domains[i].type, domains[i].buf_type);
	count = lttng_list_channels(handle, &channels);
	SHOW(count);
	qsort(channels, count, sizeof(*channels), compare_names);
	for (int i = 0; i < count; i++)
		show_channel(&channels[i]);
	free(channels);
	free(domains);
}

void try_channels(void)
{
	struct lttng_handle *handle = create_session("channels", false);
	struct lttng_channel *channel = lttng_channel_create(&handle->domain),
			     own = { .name = "own" };

	show_channel(channel);
	strcpy(channel->name, "tuned");
	channel->attr.subbuf_size = 5000;
	SHOW(lttng_enable_channel(handle, channel));
	channel->attr.subbuf_size = 8192;
	channel->attr.num_subbuf = 8;
	channel->attr.switch_timer_interval = 1000;
	channel->attr.read_timer_interval = 2000;
	channel->attr.tracefile_size = 65536;
	channel->attr.tracefile_count = 3;
	SHOW(lttng_channel_set_monitor_timer_interval(channel, 3000));
	SHOW(lttng_channel_set_blocking_timeout(channel, -2));
	SHOW(lttng_channel_set_blocking_timeout(channel, 4000));
	SHOW(lttng_enable_channel(handle, channel));
	SHOW(lttng_enable_channel(handle, channel));
	lttng_channel_set_default_attr(&handle->domain, &own.attr);
	show_channel(&own);
	own.attr.overwrite = 1;
	SHOW(lttng_enable_channel(handle, &own));
	SHOW(lttng_disable_channel(handle, "own"));
	SHOW(lttng_disable_channel(handle, "missing"));
	SHOW(enable_event(handle, "*", NULL));
	show_channels(handle);
	SHOW(lttng_destroy_session("channels"));
	SHOW(lttng_disable_channel(handle, "own"));
	lttng_channel_destroy(channel);
	lttng_destroy_handle(handle);

	handle = create_session("processes", true);
	handle->domain.buf_type = LTTNG_BUFFER_PER_PID;
	SHOW(enable_event(handle, "*", NULL));
	show_channels(handle);
	SHOW(lttng_destroy_session("processes"));
	lttng_destroy_handle(handle);
}

static int compare_events(const void *left, const void *right)
{
	return strcmp(((const struct lttng_event *)left)->name,
		      ((const struct lttng_event *)right)->name);
}

static void show_rules(struct lttng_handle *handle, const char *channel)
{
	struct lttng_event *rules;
	int count = lttng_list_events(handle, channel, &rules);

	SHOW(count);
	qsort(rules, count, sizeof(*rules), compare_events);
	for (struct lttng_event *rule = rules; rule < rules + count; rule++) {
		printf("rule `%s`: type %d, enabled %d, level %d %d, filter %d, exclusion %d\n",
		       rule->name, rule->type, rule->enabled, rule->loglevel_type, rule->loglevel,
		       rule->filter, rule->exclusion);
		SHOW_TEXT(lttng_event_get_filter_expression(rule, &value));
		SHOW(lttng_event_get_exclusion_name_count(rule));
	}
	free(rules);
}

static int compare_fields(const void *left, const void *right)
{
	return compare_events(&((const struct lttng_event_field *)left)->event,
			      &((const struct lttng_event_field *)right)->event)
		       ?: compare_names(left, right);
}

static void show_tracepoints(struct lttng_handle *handle)
{
	struct lttng_event_field *fields;
	struct lttng_event *events;
	int count = lttng_list_tracepoints(handle, &events);

	qsort(events, count, sizeof(*events), compare_events);
	for (struct lttng_event *event = events; event < events + count; event++)
		if (!strncmp(event->name, "client:", 7))
			printf("tracepoint %s: type %d, level %d, enabled %d, ours %d\n",
			       event->name, event->type, event->loglevel, event->enabled,
			       event->pid == getpid());
	free(events);
	count = lttng_list_tracepoint_fields(handle, &fields);
	qsort(fields, count, sizeof(*fields), compare_fields);
	for (struct lttng_event_field *field = fields; field < fields + count; field++)
		if (!strncmp(field->event.name, "client:", 7))
			printf("field `%s` of %s: type %d, nowrite %d\n", field->field_name,
			       field->event.name, field->type, field->nowrite);
	free(fields);
}

static int add_context(struct lttng_handle *handle, enum lttng_event_context_type type,
		       const char *channel)
{
	return lttng_add_context(handle, &(struct lttng_event_context){ .ctx = type }, NULL,
				 channel);
}

void try_events(void)
{
	struct lttng_handle *handle = create_session("events", false);
	struct lttng_event *event = lttng_event_create();
	char *exclusions[] = { (char *)"client:r*", (char *)"client:step" };

	strcpy(event->name, "client:*");
	event->loglevel_type = LTTNG_EVENT_LOGLEVEL_RANGE;
	event->loglevel = LTTNG_LOGLEVEL_DEBUG;
	SHOW(lttng_enable_event_with_filter(handle, event, "c", ""));
	SHOW(lttng_enable_event_with_filter(handle, event, "c", "number >"));
	SHOW(lttng_enable_event_with_filter(handle, event, "c", "number > 2"));
	/* This channel is not listed: LTTng 2.13.9's daemon dies of listing exclusions. */
	SHOW(lttng_enable_event_with_exclusions(handle, event, "quiet", NULL, 2, exclusions));
	SHOW(enable_event(handle, "client:rest", "c"));
	SHOW(enable_event(handle, "client:rest", "c"));
	SHOW(lttng_disable_event(handle, "client:rest", "c"));
	SHOW(lttng_disable_event(handle, "client:missing", "c"));
	SHOW(lttng_disable_event(handle, "client:rest", "missing"));
	SHOW(add_context(handle, LTTNG_EVENT_CONTEXT_PROCNAME, "c"));
	SHOW(add_context(handle, LTTNG_EVENT_CONTEXT_PROCNAME, "c"));
	SHOW(add_context(handle, LTTNG_EVENT_CONTEXT_VTID, NULL));
	SHOW(add_context(handle, LTTNG_EVENT_CONTEXT_NICE, "c"));
	SHOW(add_context(handle, LTTNG_EVENT_CONTEXT_VPID, "missing"));
	show_rules(handle, "c");
	SHOW(lttng_start_tracing("events"));
	fire_steps(1, 5);
	lttng_ust_tracepoint(client, rest);
	show_tracepoints(handle);
	SHOW(lttng_disable_event(handle, NULL, "c"));
	fire_steps(6, 7);
	show_rules(handle, "c");
	SHOW(lttng_destroy_session("events"));
	lttng_event_destroy(event);
	lttng_destroy_handle(handle);
}

static void show_tracker(struct lttng_process_attr_tracker_handle *tracker)
{
	const struct lttng_process_attr_values *values;
	int status = lttng_process_attr_tracker_handle_get_inclusion_set(tracker, &values);
	unsigned int count = 0;

	printf("inclusion set = %d\n", status);
	SHOW_NUMBER(enum lttng_tracking_policy,
		    lttng_process_attr_tracker_handle_get_tracking_policy(tracker, &value));
	if (!status)
		lttng_process_attr_values_get_count(values, &count);
	for (unsigned int i = 0; i < count; i++) {
		SHOW(lttng_process_attr_values_get_type_at_index(values, i));
		SHOW_NUMBER(pid_t, lttng_process_attr_values_get_pid_at_index(values, i, &value));
		SHOW_TEXT(lttng_process_attr_values_get_user_name_at_index(values, i, &value));
	}
}

static int set_policy(struct lttng_process_attr_tracker_handle *tracker,
		      enum lttng_tracking_policy policy)
{
	return lttng_process_attr_tracker_handle_set_tracking_policy(tracker, policy);
}

void try_trackers(void)
{
	struct lttng_handle *handle = create_session("trackers", false);
	struct lttng_process_attr_tracker_handle *pids, *users;

	SHOW(enable_event(handle, "client:*", NULL));
	SHOW(lttng_session_get_tracker_handle("missing", LTTNG_DOMAIN_UST,
					      LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &pids));
	SHOW(lttng_session_get_tracker_handle("trackers", LTTNG_DOMAIN_JUL,
					      LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &pids));
	SHOW(lttng_session_get_tracker_handle("trackers", LTTNG_DOMAIN_UST,
					      LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &pids));
	SHOW(lttng_session_get_tracker_handle("trackers", LTTNG_DOMAIN_UST,
					      LTTNG_PROCESS_ATTR_VIRTUAL_USER_ID, &users));
	show_tracker(pids);
	SHOW(lttng_process_attr_virtual_process_id_tracker_handle_add_pid(pids, 1));
	SHOW(set_policy(pids, LTTNG_TRACKING_POLICY_EXCLUDE_ALL));
	show_tracker(pids);
	SHOW(set_policy(pids, LTTNG_TRACKING_POLICY_INCLUDE_SET));
	SHOW(lttng_process_attr_virtual_process_id_tracker_handle_add_pid(pids, 1));
	SHOW(lttng_process_attr_virtual_process_id_tracker_handle_add_pid(pids, 1));
	SHOW(lttng_process_attr_virtual_process_id_tracker_handle_remove_pid(pids, 2));
	SHOW(set_policy(pids, LTTNG_TRACKING_POLICY_INCLUDE_SET));
	show_tracker(pids);
	SHOW(set_policy(users, LTTNG_TRACKING_POLICY_INCLUDE_SET));
	SHOW(lttng_process_attr_virtual_user_id_tracker_handle_add_user_name(users, "root"));
	SHOW(lttng_process_attr_virtual_user_id_tracker_handle_add_user_name(users,
									     "no such user"));
	show_tracker(users);
	SHOW(set_policy(users, LTTNG_TRACKING_POLICY_INCLUDE_ALL));

	SHOW(lttng_start_tracing("trackers"));
	fire_steps(1, 2);
	SHOW(lttng_process_attr_virtual_process_id_tracker_handle_add_pid(pids, getpid()));
	fire_steps(3, 4);
	SHOW(lttng_destroy_session("trackers"));
	lttng_process_attr_tracker_handle_destroy(pids);
	lttng_process_attr_tracker_handle_destroy(users);
	lttng_destroy_handle(handle);
}
