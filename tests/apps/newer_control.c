/*
 * usage: newer_control PART
 *
 * The parts of the control API that Debian's LTTng lacks, or that Sillage does. With no peer to
 * compare with, it checks its own results.
 */
#undef NDEBUG
#include <assert.h>
#include <lttng/lttng.h>
#include <pthread.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OK(call) assert((int)(call) == 0)
#define DONE(call) assert((call) == LTTNG_OK)
#define LACKS(call) assert(abs((int)(call)) == LTTNG_ERR_NOT_SUPPORTED && *sillage_ctl_error())

static struct lttng_domain user_space = { .type = LTTNG_DOMAIN_UST,
					  .buf_type = LTTNG_BUFFER_PER_UID };

static void fire(int count, const char *data, size_t size)
{
	while (count--)
		sillage_trace(api, sent, sillage_blob(image, data, size, "image/png"));
}

/* Takes the action over. */
static struct lttng_trigger *on_events(struct lttng_event_rule *rule, struct lttng_action *action)
{
	struct lttng_condition *condition = lttng_condition_event_rule_matches_create(rule);
	struct lttng_trigger *trigger = lttng_trigger_create(condition, action);

	lttng_event_rule_destroy(rule);
	lttng_condition_destroy(condition);
	lttng_action_destroy(action);
	return trigger;
}

static void count_into(const char *channel, const char *template)
{
	struct lttng_action *action = lttng_action_increment_map_value_create();
	struct lttng_key_template *key = lttng_key_template_create_from_string(template);
	struct lttng_trigger *trigger =
		on_events(lttng_event_rule_user_tracepoint_create(), action);
	const struct lttng_key_template *kept;
	char *text;

	OK(lttng_action_increment_map_value_set_target_session_name(action, "s"));
	OK(lttng_action_increment_map_value_set_target_channel_name(action, channel));
	OK(lttng_action_increment_map_value_set_key_template(action, key));
	lttng_key_template_destroy(key);
	assert(lttng_register_trigger_with_automatic_name(trigger) == LTTNG_ERR_INVALID_TRIGGER);
	OK(lttng_action_increment_map_value_set_target_channel_type(action,
								    LTTNG_MAP_CHANNEL_TYPE_KERNEL));
	LACKS(lttng_register_trigger_with_automatic_name(trigger));
	OK(lttng_action_increment_map_value_set_target_channel_type(action,
								    LTTNG_MAP_CHANNEL_TYPE_USER));
	DONE(lttng_register_trigger_with_automatic_name(trigger));
	OK(lttng_action_increment_map_value_get_key_template(action, &kept));
	OK(lttng_key_template_to_string(kept, &text));
	assert(!strcmp(text, template));
	free(text);
	lttng_trigger_destroy(trigger);
}

static int64_t sum_of(const struct lttng_map_group *group, uint64_t key)
{
	const struct lttng_map_values *values;
	struct lttng_map_values_set *set;
	enum lttng_map_group_type type;
	int64_t sum = 0, value;
	bool has_overflow;
	unsigned int cpu;

	OK(lttng_map_group_get_type(group, &type));
	OK(lttng_map_group_get_values(group, &set));
	for (uint64_t i = 0; !lttng_map_values_set_get_at_index(set, i, &values); i++) {
		assert(lttng_map_values_get_partition_id(values, &cpu)
			       ? type == LTTNG_MAP_GROUP_TYPE_SHARED
			       : cpu == i);
		OK(lttng_map_values_signed_int_get_value_at_index(values, key, &value));
		OK(lttng_map_values_signed_int_has_overflow_at_index(values, key, &has_overflow) ||
		   has_overflow);
		assert(lttng_map_values_signed_int_get_value_at_index(values, 100, &value));
		sum += value;
	}
	lttng_map_values_set_destroy(set);
	return sum;
}

static uint64_t index_of(const struct lttng_map_channel *channel, const char *text)
{
	const struct lttng_map_key *key;
	struct lttng_map_key_set *keys;
	const char *found;
	uint64_t index;

	OK(lttng_map_channel_get_keys(channel, &keys));
	assert(lttng_map_key_set_string_get_key_by_string(keys, "none", &key) ==
	       LTTNG_MAP_KEY_SET_STATUS_NOT_FOUND);
	OK(lttng_map_key_set_string_get_key_by_string(keys, text, &key));
	OK(lttng_map_key_get_index(key, &index));
	OK(lttng_map_key_set_get_at_index(keys, index, &key));
	OK(lttng_map_key_string_get_string(key, &found) || strcmp(found, text));
	lttng_map_key_set_destroy(keys);
	return index;
}

static void add_maps(void)
{
	struct lttng_map_channel_descriptor *users =
		lttng_map_channel_descriptor_user_string_key_scalar_value_create(
			LTTNG_MAP_VALUE_TYPE_SIGNED_INT_MAX,
			LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_UID);
	struct lttng_map_channel_descriptor *processes =
		lttng_map_channel_descriptor_user_string_key_scalar_value_create(
			LTTNG_MAP_VALUE_TYPE_SIGNED_INT_32,
			LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_PID);

	assert(lttng_map_channel_descriptor_user_set_dead_group_policy(
		users, LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_DROP));
	DONE(lttng_session_add_map_channel("s", users));
	OK(lttng_map_channel_descriptor_set_name(processes, "processes"));
	OK(lttng_map_channel_descriptor_set_max_key_count(processes, 50));
	OK(lttng_map_channel_descriptor_set_update_policy(
		processes, LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_RULE_MATCH));
	DONE(lttng_session_add_map_channel("s", processes));
	assert(lttng_session_add_map_channel("s", processes) == LTTNG_ERR_CHAN_EXIST);
	lttng_map_channel_descriptor_destroy(users);
	lttng_map_channel_descriptor_destroy(processes);
}

static void read_users(void)
{
	const struct lttng_map_channel *channel;
	const struct lttng_map_group *group;
	struct lttng_map_channel_set *channels;
	struct lttng_map_group_set *groups;
	uint64_t number, key;
	const char *name;

	DONE(lttng_session_list_map_channels("s", LTTNG_MAP_CHANNEL_TYPE_USER, &channels));
	OK(lttng_map_channel_set_get_count(channels, &number) || number != 2);
	OK(lttng_map_channel_set_get_at_index(channels, 0, &channel));
	OK(lttng_map_channel_get_name(channel, &name) || strcmp(name, "channel0"));
	key = index_of(channel, "{api:sent}");
	assert(lttng_map_channel_user_get_group_by_pid(channel, getpid(), &groups));
	OK(lttng_map_channel_user_get_group_by_uid(channel, geteuid(), &groups));
	lttng_map_channel_set_destroy(channels);
	OK(lttng_map_group_set_get_at_index(groups, 0, &group));
	OK(lttng_map_group_user_get_owner_id(group, &number) || number != geteuid());
	assert(sum_of(group, key) == 5);
	fire(2, "", 0);
	assert(sum_of(group, key) == 7);
	lttng_map_group_set_destroy(groups);
}

static void read_processes(void)
{
	const struct lttng_map_group *group;
	struct lttng_map_group_set *groups;
	struct lttng_map_channel *channel;
	struct lttng_map_group *shared;
	enum lttng_map_value_type type;
	uint64_t number, key;
	const char *name;

	assert(lttng_session_get_map_channel_by_name("s", LTTNG_MAP_CHANNEL_TYPE_USER, "none",
						     &channel) == LTTNG_ERR_CHAN_NOT_FOUND);
	DONE(lttng_session_get_map_channel_by_name("s", LTTNG_MAP_CHANNEL_TYPE_USER, "processes",
						   &channel));
	OK(lttng_map_channel_get_max_key_count(channel, &number) || number != 50);
	key = index_of(channel, "api");
	OK(lttng_map_channel_user_get_group_by_pid(channel, 1, &groups));
	OK(lttng_map_group_set_get_count(groups, &number) || number);
	lttng_map_group_set_destroy(groups);
	OK(lttng_map_channel_get_groups(channel, &groups));
	OK(lttng_map_group_set_get_count(groups, &number) || number != 2);
	OK(lttng_map_group_set_get_at_index(groups, 0, &group));
	OK(lttng_map_group_user_get_owner_name(group, &name) || strcmp(name, "newer_control"));
	OK(lttng_map_group_get_effective_value_type(group, &type) ||
	   type != LTTNG_MAP_VALUE_TYPE_SIGNED_INT_32);
	assert(sum_of(group, key) == 7);
	OK(lttng_map_channel_get_shared_group(channel, &shared));
	assert(sum_of(shared, key) == 0 && lttng_map_group_user_get_owner_id(shared, &number));
	lttng_map_group_destroy(shared);
	lttng_map_group_set_destroy(groups);
	lttng_map_channel_destroy(channel);
}

static void try_maps(void)
{
	assert(!lttng_key_template_create_from_string("{other}"));
	OK(lttng_create_session("s", NULL));
	add_maps();
	count_into("channel0", "{{{event_name}}}");
	count_into("processes", "{provider_name}");
	OK(lttng_start_tracing("s"));
	assert(lttng_data_pending("s") == -LTTNG_ERR_SESSION_STARTED);
	fire(5, "", 0);
	read_users();
	read_processes();
}

static struct lttng_notification_channel *listen_for_blobs(void)
{
	struct lttng_notification_channel *channel =
		lttng_notification_channel_create(lttng_session_daemon_notification_endpoint);
	struct lttng_event_rule *rule = lttng_event_rule_user_tracepoint_create();
	struct lttng_trigger *trigger = on_events(rule, lttng_action_notify_create());
	struct lttng_condition *condition = lttng_trigger_get_condition(trigger);

	OK(lttng_event_rule_user_tracepoint_set_name_pattern(rule, "api:*"));
	OK(lttng_condition_event_rule_matches_append_capture_descriptor(
		condition, lttng_event_expr_event_payload_field_create("image")));
	DONE(lttng_register_trigger_with_name(trigger, "blobs"));
	OK(lttng_notification_channel_subscribe(channel, condition));
	lttng_trigger_destroy(trigger);
	return channel;
}

static void expect_blob(struct lttng_notification_channel *channel, const char *expected,
			size_t size)
{
	const struct lttng_event_field_value *captures, *blob;
	struct lttng_notification *notification;
	const char *media_type;
	const uint8_t *data;
	size_t length;

	OK(lttng_notification_channel_get_next_notification(channel, &notification));
	OK(lttng_evaluation_event_rule_matches_get_captured_values(
		lttng_notification_get_evaluation(notification), &captures));
	OK(lttng_event_field_value_array_get_element_at_index(captures, 0, &blob));
	assert(lttng_event_field_value_get_type(blob) == LTTNG_EVENT_FIELD_VALUE_TYPE_BLOB);
	OK(lttng_event_field_value_blob_get_media_type(blob, &media_type) ||
	   strcmp(media_type, "image/png"));
	OK(lttng_event_field_value_blob_get_length(blob, &length) || length != size);
	OK(lttng_event_field_value_blob_get_data(blob, &data) || memcmp(data, expected, size));
	lttng_notification_destroy(notification);
}

/* It ends when the daemon does. */
static void try_blobs(void)
{
	struct lttng_notification_channel *channel = listen_for_blobs();
	struct lttng_notification *notification;
	bool is_pending = false;

	fire(1, "a\0\xff", 3);
	fire(1, "", 0);
	while (!is_pending)
		OK(lttng_notification_channel_has_pending_notification(channel, &is_pending));
	expect_blob(channel, "a\0\xff", 3);
	expect_blob(channel, "", 0);
	puts("waiting");
	fflush(stdout);
	assert(lttng_notification_channel_get_next_notification(channel, &notification) ==
	       LTTNG_NOTIFICATION_CHANNEL_STATUS_CLOSED);
	assert(lttng_notification_channel_has_pending_notification(channel, &is_pending) ==
	       LTTNG_NOTIFICATION_CHANNEL_STATUS_CLOSED);
	assert(lttng_session_daemon_alive() == 0);
	assert(lttng_start_tracing("s") == -LTTNG_ERR_NO_SESSIOND);
	lttng_notification_channel_destroy(channel);
}

/* A command makes the daemon take what was fired, so the only losses are this reader's. */
static void try_overflow(void)
{
	struct lttng_notification_channel *channel = listen_for_blobs();
	enum lttng_notification_channel_status status;
	struct lttng_notification *notification;
	static char data[512];

	for (int i = 0; i < 600; i++) {
		fire(50, data, sizeof(data));
		assert(lttng_session_daemon_alive() == 1);
	}
	while (!(status = lttng_notification_channel_get_next_notification(channel, &notification)))
		lttng_notification_destroy(notification);
	assert(status == LTTNG_NOTIFICATION_CHANNEL_STATUS_NOTIFICATIONS_DROPPED && !notification);
	lttng_notification_channel_destroy(channel);
}

static void try_settings(void)
{
	struct lttng_session_descriptor *descriptor =
		lttng_session_descriptor_local_create("s", NULL);
	struct lttng_handle *handle = lttng_create_handle("s", &user_space);
	struct lttng_channel *channel = lttng_channel_create(&user_space), *listed;
	enum lttng_channel_preallocation_policy preallocation;
	enum lttng_channel_allocation_policy allocation;
	enum lttng_trace_format format;
	struct lttng_session *session;
	char *shm = realpath("shm", NULL);
	const char *path;
	uint64_t period;

	OK(lttng_session_descriptor_set_trace_format(descriptor, LTTNG_TRACE_FORMAT_CTF_2));
	DONE(lttng_create_session_ext(descriptor));
	DONE(lttng_channel_set_allocation_policy(channel,
						 LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CHANNEL));
	OK(lttng_channel_set_preallocation_policy(channel,
						  LTTNG_CHANNEL_PREALLOCATION_POLICY_ON_DEMAND));
	OK(lttng_channel_set_watchdog_timer_interval(channel, 5000));
	OK(lttng_enable_channel(handle, channel));
	OK(lttng_set_session_shm_path("s", shm));

	assert(lttng_list_sessions(&session) == 1 && strstr(session->path, "/lttng-traces/s-2"));
	OK(lttng_get_session_trace_format(session, &format) || format != LTTNG_TRACE_FORMAT_CTF_2);
	OK(lttng_get_session_shm_path_override(session, &path) || strcmp(path, shm));
	assert(lttng_list_channels(handle, &listed) == 1);
	DONE(lttng_channel_get_allocation_policy(listed, &allocation));
	OK(lttng_channel_get_preallocation_policy(listed, &preallocation));
	OK(lttng_channel_get_watchdog_timer_interval(listed, &period));
	assert(allocation == LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CHANNEL && period == 5000 &&
	       preallocation == LTTNG_CHANNEL_PREALLOCATION_POLICY_ON_DEMAND);

	strcpy(channel->name, "odd");
	channel->attr.num_subbuf = 3;
	assert(lttng_enable_channel(handle, channel) == -LTTNG_ERR_INVALID);
	assert(strstr(sillage_ctl_error(), "a power of two, not 3"));
	channel->attr.num_subbuf = 4;
	OK(lttng_channel_set_automatic_memory_reclamation_policy(channel, 1));
	LACKS(lttng_enable_channel(handle, channel));
	free(shm);
	free(session);
	free(listed);
	lttng_channel_destroy(channel);
	lttng_destroy_handle(handle);
	lttng_session_descriptor_destroy(descriptor);
}

static void try_exclusions(void)
{
	struct lttng_handle handle = { .session_name = "s", .domain = user_space };
	struct lttng_event rule = { .type = LTTNG_EVENT_ALL }, *listed;
	char *exclusions[] = { (char *)"b:*", (char *)"a:one" };
	const char *text;

	OK(lttng_create_session("s", NULL));
	OK(lttng_enable_event_with_exclusions(&handle, &rule, NULL, "x", 2, exclusions));
	assert(lttng_list_events(&handle, "channel0", &listed) == 1 && listed->exclusion);
	assert(!strcmp(listed->name, "*") && lttng_event_get_exclusion_name_count(listed) == 2);
	OK(lttng_event_get_exclusion_name(listed, 0, &text) || strcmp(text, "a:one"));
	OK(lttng_event_get_exclusion_name(listed, 1, &text) || strcmp(text, "b:*"));
	assert(lttng_event_get_exclusion_name(listed, 2, &text) == -LTTNG_ERR_INVALID);
	OK(lttng_event_get_filter_expression(listed, &text) || strcmp(text, "x"));
	free(listed);
}

static void try_absent(void)
{
	struct lttng_userspace_probe_location *location =
		lttng_userspace_probe_location_function_create(
			"/proc/self/exe", "main",
			lttng_userspace_probe_location_lookup_method_function_elf_create());
	struct lttng_event_rule *rules[] = { lttng_event_rule_python_logging_create(),
					     lttng_event_rule_kernel_tracepoint_create(),
					     lttng_event_rule_kernel_uprobe_create(location) };
	struct lttng_event event = { .type = LTTNG_EVENT_TRACEPOINT }, *events;

	OK(lttng_create_session("s", NULL));
	for (int type = LTTNG_DOMAIN_KERNEL; type < LTTNG_DOMAIN_NR; type++) {
		struct lttng_handle handle = { .session_name = "s", .domain.type = type };

		if (type == LTTNG_DOMAIN_UST)
			continue;
		LACKS(lttng_enable_event(&handle, &event, NULL));
		LACKS(lttng_list_tracepoints(&handle, &events));
	}
	for (size_t i = 0; i < sizeof(rules) / sizeof(*rules); i++) {
		struct lttng_trigger *trigger = on_events(rules[i], lttng_action_notify_create());

		LACKS(lttng_register_trigger_with_name(trigger, "t"));
		lttng_trigger_destroy(trigger);
	}
	LACKS(lttng_create_session("remote", "net://localhost"));
	LACKS(lttng_create_session_live("live", NULL, 1000));
	LACKS(lttng_register_consumer(NULL, "/socket"));
	LACKS(lttng_list_syscalls(&events));
	lttng_userspace_probe_location_destroy(location);
	assert(!strcmp(lttng_strerror(-LTTNG_ERR_NOT_SUPPORTED), "Not supported by Sillage"));
	assert(lttng_strerror(INT_MIN) == lttng_strerror(LTTNG_ERR_UNK));
}

static void *cycle(void *name)
{
	for (int i = 0; i < 50; i++) {
		OK(lttng_create_session(name, NULL));
		assert(lttng_start_tracing(name) == -LTTNG_ERR_NO_CHANNEL);
		OK(lttng_destroy_session(name));
		assert(strstr(sillage_ctl_error(), name));
	}
	return NULL;
}

static void try_threads(void)
{
	pthread_t other;

	OK(pthread_create(&other, NULL, cycle, (char *)"first"));
	cycle((char *)"second");
	OK(pthread_join(other, NULL));
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = { { "maps", try_maps },
		      { "blobs", try_blobs },
		      { "overflow", try_overflow },
		      { "settings", try_settings },
		      { "exclusions", try_exclusions },
		      { "absent", try_absent },
		      { "threads", try_threads } };

	for (size_t i = 0; count == 2 && i < sizeof(parts) / sizeof(*parts); i++) {
		if (!strcmp(arguments[1], parts[i].name)) {
			parts[i].run();
			return 0;
		}
	}
	return 2;
}
