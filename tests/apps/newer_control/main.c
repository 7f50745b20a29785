/*
 * usage: newer_control PART
 *
 * The parts of the control API that Debian's LTTng lacks, or that Sillage does. With no peer to
 * compare with, it checks its own results.
 */
#include <pthread.h>
#include <sillage/trace.h>

#include "checks.h"

static struct lttng_domain user_space = { .type = LTTNG_DOMAIN_UST,
					  .buf_type = LTTNG_BUFFER_PER_UID };

void fire(int count, const char *data, size_t size)
{
	while (count--)
		sillage_trace(api, sent, sillage_blob(image, data, size, "image/png"));
}

struct lttng_trigger *on_events(struct lttng_event_rule *rule, struct lttng_action *action)
{
	struct lttng_condition *condition = lttng_condition_event_rule_matches_create(rule);
	struct lttng_trigger *trigger = lttng_trigger_create(condition, action);

	lttng_event_rule_destroy(rule);
	lttng_condition_destroy(condition);
	lttng_action_destroy(action);
	return trigger;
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
	   strcmp(media_type, "image/png") != 0);
	OK(lttng_event_field_value_blob_get_length(blob, &length) || length != size);
	OK(lttng_event_field_value_blob_get_data(blob, &data) || memcmp(data, expected, size) != 0);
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
	OK(lttng_get_session_shm_path_override(session, &path) || strcmp(path, shm) != 0);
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
	OK(lttng_event_get_exclusion_name(listed, 0, &text) || strcmp(text, "a:one") != 0);
	OK(lttng_event_get_exclusion_name(listed, 1, &text) || strcmp(text, "b:*") != 0);
	assert(lttng_event_get_exclusion_name(listed, 2, &text) == -LTTNG_ERR_INVALID);
	OK(lttng_event_get_filter_expression(listed, &text) || strcmp(text, "x") != 0);
	free(listed);
}

static void try_absent(void)
{
	struct lttng_trigger *trigger =
		on_events(lttng_event_rule_python_logging_create(), lttng_action_notify_create());
	struct lttng_event event = { .type = LTTNG_EVENT_TRACEPOINT }, *events;

	OK(lttng_create_session("s", NULL));
	for (int type = LTTNG_DOMAIN_JUL; type < LTTNG_DOMAIN_NR; type++) {
		struct lttng_handle handle = { .session_name = "s", .domain.type = type };

		LACKS(lttng_enable_event(&handle, &event, NULL));
		LACKS(lttng_list_tracepoints(&handle, &events));
	}
	LACKS(lttng_register_trigger_with_name(trigger, "t"));
	lttng_trigger_destroy(trigger);
	LACKS(lttng_register_consumer(NULL, "/socket"));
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
		      { "threads", try_threads },
		      { "kernel-events", try_kernel_events },
		      { "kernel-functions", try_kernel_functions },
		      { "kernel-maps", try_kernel_maps },
		      { "kernel-unprivileged", try_kernel_unprivileged } };

	for (size_t i = 0; count == 2 && i < sizeof(parts) / sizeof(*parts); i++) {
		if (!strcmp(arguments[1], parts[i].name)) {
			parts[i].run();
			return 0;
		}
	}
	return 2;
}
