/* The kernel domain. Only this process is traced. */
#include "checks.h"

static struct lttng_handle handle = { .session_name = "s",
				      .domain = { LTTNG_DOMAIN_KERNEL, LTTNG_BUFFER_GLOBAL } };

static int probed(int number)
{
	return number + 1;
}

static int (*volatile const call_probed)(int) = probed;

static struct lttng_userspace_probe_location *place_of(const char *function)
{
	return lttng_userspace_probe_location_function_create(
		"/proc/self/exe", function,
		lttng_userspace_probe_location_lookup_method_function_elf_create());
}

static void create_session(void)
{
	struct lttng_process_attr_tracker_handle *tracker;
	const struct lttng_process_attr_values *values;
	char path[PATH_MAX];
	pid_t pid;

	snprintf(path, sizeof(path), "%s/trace", getenv("SILLAGE_HOME"));
	OK(lttng_create_session("s", path));
	DONE(lttng_session_get_tracker_handle("s", LTTNG_DOMAIN_KERNEL,
					      LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &tracker));
	OK(lttng_process_attr_tracker_handle_set_tracking_policy(
		tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET));
	OK(lttng_process_attr_virtual_process_id_tracker_handle_add_pid(tracker, getpid()));
	OK(lttng_process_attr_tracker_handle_get_inclusion_set(tracker, &values));
	OK(lttng_process_attr_values_get_pid_at_index(values, 0, &pid) || pid != getpid());
	lttng_process_attr_tracker_handle_destroy(tracker);
}

static void check_listings(void)
{
	enum lttng_kernel_tracer_status status;
	struct lttng_event_field *fields;
	struct lttng_event *events;
	int count, found = 0;

	DONE(lttng_get_kernel_tracer_status(&status));
	assert(status == LTTNG_KERNEL_TRACER_STATUS_INITIALIZED);
	for (count = lttng_list_syscalls(&events); count-- > 0;)
		found += !strcmp(events[count].name, "read") &&
			 events[count].type == LTTNG_EVENT_SYSCALL &&
			 events[count].flags & LTTNG_EVENT_FLAG_SYSCALL_64;
	free(events);
	for (count = lttng_list_tracepoints(&handle, &events); count-- > 0;)
		found += !strcmp(events[count].name, "sched_switch");
	free(events);
	for (count = lttng_list_tracepoint_fields(&handle, &fields); count-- > 0;)
		found += !strcmp(fields[count].event.name, "sched_switch") &&
			 !strcmp(fields[count].field_name, "prev_comm") &&
			 fields[count].type == LTTNG_EVENT_FIELD_STRING;
	free(fields);
	assert(found == 3);
}

static void add_channel(void)
{
	struct lttng_handle user = { .session_name = "s", .domain.type = LTTNG_DOMAIN_UST };
	struct lttng_channel *channel = lttng_channel_create(&handle.domain), *listed;
	struct lttng_event_context context = { .ctx = LTTNG_EVENT_CONTEXT_VPPID };
	struct lttng_domain *domains;

	assert(channel->attr.subbuf_size == 1 << 20);
	strcpy(channel->name, "k");
	channel->attr.subbuf_size = 1 << 16;
	channel->attr.output = LTTNG_EVENT_SPLICE;
	OK(lttng_enable_channel(&handle, channel));
	assert(lttng_enable_channel(&handle, channel) == -LTTNG_ERR_KERN_CHAN_EXIST);
	assert(lttng_disable_channel(&handle, "x") == -LTTNG_ERR_KERN_CHAN_NOT_FOUND);
	assert(lttng_list_channels(&user, &listed) == 0);
	assert(lttng_list_channels(&handle, &listed) == 1 && listed->attr.subbuf_size == 1 << 16);
	assert(lttng_list_domains("s", &domains) == 1 && domains->type == LTTNG_DOMAIN_KERNEL);
	OK(lttng_add_context(&handle, &context, NULL, "k"));
	assert(lttng_add_context(&user, &context, NULL, NULL) == -LTTNG_ERR_UST_CONTEXT_INVAL);
	context.ctx = LTTNG_EVENT_CONTEXT_PREEMPTIBLE;
	assert(lttng_add_context(&handle, &context, NULL, "k") ==
	       -LTTNG_ERR_KERN_CONTEXT_UNAVAILABLE);
	free(domains);
	free(listed);
	lttng_channel_destroy(channel);
}

static int enable_probe(const char *function)
{
	struct lttng_event *event = lttng_event_create();
	int result;

	event->type = LTTNG_EVENT_USERSPACE_PROBE;
	strcpy(event->name, "call");
	OK(lttng_event_set_userspace_probe_location(event, place_of(function)));
	result = lttng_enable_event(&handle, event, "k");
	lttng_event_destroy(event);
	return result;
}

void try_kernel_events(void)
{
	struct lttng_event event = { .type = LTTNG_EVENT_ALL, .name = "getp*id" }, *listed;
	const struct lttng_userspace_probe_location *location;

	check_listings();
	create_session();
	add_channel();
	assert(lttng_enable_event(&handle, &event, NULL) == -LTTNG_ERR_NEED_CHANNEL_NAME);
	OK(lttng_enable_event_with_filter(&handle, &event, "k", "ret > 0"));
	event.type = LTTNG_EVENT_SYSCALL;
	assert(lttng_enable_event_with_filter(&handle, &event, "k", "ret > 0") ==
	       -LTTNG_ERR_KERN_EVENT_EXIST);
	event.type = LTTNG_EVENT_TRACEPOINT;
	OK(lttng_disable_event_ext(&handle, &event, "k", NULL));
	assert(lttng_disable_event(&handle, "x", "k") == -LTTNG_ERR_NO_EVENT);
	assert(enable_probe("missing") == -LTTNG_ERR_PROBE_LOCATION_INVAL);
	OK(enable_probe("probed"));

	assert(lttng_list_events(&handle, "k", &listed) == 3);
	assert(listed[0].type == LTTNG_EVENT_TRACEPOINT && !listed[0].enabled);
	assert(listed[1].type == LTTNG_EVENT_SYSCALL && listed[1].enabled && listed[1].filter);
	location = lttng_event_get_userspace_probe_location(&listed[2]);
	OK(strcmp(lttng_userspace_probe_location_function_get_function_name(location), "probed"));
	free(listed);

	OK(lttng_start_tracing("s"));
	call_probed(getppid());
	OK(lttng_destroy_session("s"));
}

void try_kernel_functions(void)
{
	struct lttng_event event = { .type = LTTNG_EVENT_FUNCTION,
				     .name = "call",
				     .attr.probe.symbol_name = "__x64_sys_getppid" },
			   *listed;

	create_session();
	OK(lttng_enable_event(&handle, &event, NULL));
	assert(lttng_list_events(&handle, "channel0", &listed) == 1 && listed->type == event.type);
	OK(strcmp(listed->attr.probe.symbol_name, event.attr.probe.symbol_name));
	free(listed);
	OK(lttng_start_tracing("s"));
	getppid();
	OK(lttng_destroy_session("s"));
}

static void count(const char *name, struct lttng_event_rule *rule)
{
	struct lttng_action *action = lttng_action_increment_map_value_create();
	struct lttng_key_template *key = lttng_key_template_create_from_string(name);
	struct lttng_trigger *trigger = on_events(rule, action);

	OK(lttng_action_increment_map_value_set_target_session_name(action, "s"));
	OK(lttng_action_increment_map_value_set_target_channel_name(action, "m"));
	OK(lttng_action_increment_map_value_set_target_channel_type(action,
								    LTTNG_MAP_CHANNEL_TYPE_KERNEL));
	OK(lttng_action_increment_map_value_set_key_template(action, key));
	DONE(lttng_register_trigger_with_name(trigger, name));
	lttng_key_template_destroy(key);
	lttng_trigger_destroy(trigger);
}

static void add_map(struct lttng_map_channel_descriptor *descriptor)
{
	OK(lttng_map_channel_descriptor_set_name(descriptor, "m"));
	DONE(lttng_session_add_map_channel("s", descriptor));
	lttng_map_channel_descriptor_destroy(descriptor);
}

static const struct lttng_event_rule *rule_at(const struct lttng_triggers *triggers, int index)
{
	const struct lttng_trigger *trigger = lttng_triggers_get_at_index(triggers, index);
	const struct lttng_event_rule *rule;

	OK(lttng_condition_event_rule_matches_get_rule(lttng_trigger_get_const_condition(trigger),
						       &rule));
	return rule;
}

static void check_triggers(void)
{
	const struct lttng_userspace_probe_location *location;
	struct lttng_triggers *triggers;

	DONE(lttng_list_triggers(&triggers));
	assert(lttng_event_rule_kernel_syscall_get_emission_site(rule_at(triggers, 0)) ==
	       LTTNG_EVENT_RULE_KERNEL_SYSCALL_EMISSION_SITE_EXIT);
	OK(lttng_event_rule_kernel_uprobe_get_location(rule_at(triggers, 1), &location));
	OK(strcmp(lttng_userspace_probe_location_function_get_function_name(location), "probed"));
	OK(lttng_unregister_trigger(lttng_triggers_get_at_index(triggers, 1)));
	lttng_triggers_destroy(triggers);
}

void try_kernel_maps(void)
{
	struct lttng_event_rule *rule = lttng_event_rule_kernel_syscall_create(
		LTTNG_EVENT_RULE_KERNEL_SYSCALL_EMISSION_SITE_EXIT);
	struct lttng_userspace_probe_location *location = place_of("probed");
	const struct lttng_map_group *group;
	struct lttng_map_group_set *groups;
	struct lttng_map_channel *channel;
	enum lttng_map_group_type type;

	create_session();
	add_map(lttng_map_channel_descriptor_user_string_key_scalar_value_create(
		LTTNG_MAP_VALUE_TYPE_SIGNED_INT_64, LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_UID));
	add_map(lttng_map_channel_descriptor_kernel_string_key_scalar_value_create(
		LTTNG_MAP_VALUE_TYPE_SIGNED_INT_64));
	OK(lttng_event_rule_kernel_syscall_set_name_pattern(rule, "getppid"));
	count("asked", rule);
	rule = lttng_event_rule_kernel_uprobe_create(location);
	OK(lttng_event_rule_kernel_uprobe_set_event_name(rule, "call"));
	count("called", rule);
	lttng_userspace_probe_location_destroy(location);

	OK(lttng_start_tracing("s"));
	for (int i = 0; i < 3; i++)
		call_probed(call_probed(getppid()));
	DONE(lttng_session_get_map_channel_by_name("s", LTTNG_MAP_CHANNEL_TYPE_KERNEL, "m",
						   &channel));
	OK(lttng_map_channel_get_groups(channel, &groups));
	OK(lttng_map_group_set_get_at_index(groups, 0, &group));
	OK(lttng_map_group_get_type(group, &type) || type != LTTNG_MAP_GROUP_TYPE_KERNEL_GLOBAL);
	assert(sum_of(group, index_of(channel, "asked")) == 3);
	assert(sum_of(group, index_of(channel, "called")) == 6);
	lttng_map_group_set_destroy(groups);
	lttng_map_channel_destroy(channel);
	check_triggers();
}

void try_kernel_unprivileged(void)
{
	struct lttng_event event = { .type = LTTNG_EVENT_SYSCALL, .name = "getppid" }, *events;
	enum lttng_kernel_tracer_status status;

	OK(lttng_create_session("s", NULL));
	DONE(lttng_get_kernel_tracer_status(&status));
	assert(status == LTTNG_KERNEL_TRACER_STATUS_ERR_NEED_ROOT);
	assert(lttng_list_syscalls(&events) == -LTTNG_ERR_NEED_ROOT_SESSIOND);
	assert(lttng_enable_event(&handle, &event, NULL) == -LTTNG_ERR_NEED_ROOT_SESSIOND);
	assert(strstr(sillage_ctl_error(), "CAP_BPF"));
}
