#include <pthread.h>
#include <sys/socket.h>

#include "ctl/api/condition.h"
#include "ctl/api/notification.h"
#include "ctl/api/values.h"
#include "ctl/notifications.h"

#define STATUS(name) LTTNG_NOTIFICATION_CHANNEL_STATUS_##name

struct lttng_notification_channel {
	struct ctl_listener listener;
	pthread_mutex_t reading;
	struct notification held; /* came with the news of a loss, which was given first */
};

static enum lttng_notification_channel_status failure(const struct error *err)
{
	api_set_cause("%s", err->message);
	switch (err->code) {
	case EINTR:
		return STATUS(INTERRUPTED);
	case ECONNRESET:
	case ECONNREFUSED:
	case ENOTCONN:
		return STATUS(CLOSED);
	case EEXIST:
		return STATUS(ALREADY_SUBSCRIBED);
	case ENOENT:
		return STATUS(UNKNOWN_CONDITION);
	case EINVAL:
		return STATUS(INVALID);
	default:
		return STATUS(ERROR);
	}
}

struct lttng_notification_channel *
lttng_notification_channel_create(struct lttng_endpoint *endpoint)
{
	struct lttng_notification_channel *channel;
	struct error err;

	if (endpoint != lttng_session_daemon_notification_endpoint)
		return NULL;
	channel = api_new(lttng_notification_channel, .reading = PTHREAD_MUTEX_INITIALIZER);
	if (!channel || api_outcome(ctl_listen(&channel->listener, &err), &err) == LTTNG_OK)
		return channel;
	free(channel);
	return NULL;
}

void lttng_notification_channel_destroy(struct lttng_notification_channel *channel)
{
	if (!channel)
		return;
	ctl_listener_close(&channel->listener);
	schema_release(&notification_schema, &channel->held);
	pthread_mutex_destroy(&channel->reading);
	free(channel);
}

static enum lttng_notification_channel_status take_next(struct lttng_notification_channel *channel,
							struct lttng_notification **notification)
{
	struct notification *held = &channel->held;
	struct error err;

	if (!held->trigger && ctl_next_notification(&channel->listener, held, &err))
		return failure(&err);
	if (held->dropped || !held->trigger) {
		held->dropped = 0;
		return STATUS(NOTIFICATIONS_DROPPED);
	}
	*notification = api_export_notification(held);
	return *notification ? STATUS(OK) : STATUS(ERROR);
}

enum lttng_notification_channel_status
lttng_notification_channel_get_next_notification(struct lttng_notification_channel *channel,
						 struct lttng_notification **notification)
{
	enum lttng_notification_channel_status status;

	if (!give(channel, notification, NULL))
		return STATUS(INVALID);
	pthread_mutex_lock(&channel->reading);
	status = take_next(channel, notification);
	pthread_mutex_unlock(&channel->reading);
	return status;
}

enum lttng_notification_channel_status
lttng_notification_channel_has_pending_notification(struct lttng_notification_channel *channel,
						    bool *is_pending)
{
	ssize_t size = -1;
	char byte;

	if (!give(channel, is_pending, false))
		return STATUS(INVALID);
	/* If another thread is reading, whatever comes is that thread's. */
	if (pthread_mutex_trylock(&channel->reading))
		return STATUS(OK);
	if (!channel->held.trigger)
		size = recv(channel->listener.fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
	*is_pending = channel->held.trigger || size > 0;
	pthread_mutex_unlock(&channel->reading);
	return size ? STATUS(OK) : STATUS(CLOSED);
}

static enum lttng_notification_channel_status
change_subscription(struct lttng_notification_channel *channel,
		    const struct lttng_condition *condition, __typeof__(ctl_subscribe) *command)
{
	enum lttng_notification_channel_status status = STATUS(OK);
	struct condition plain = { 0 };
	enum lttng_error_code code;
	struct error err;

	if (!channel || !condition)
		return STATUS(INVALID);
	code = api_import_condition(condition, &plain);
	if (code != LTTNG_OK)
		status = code == LTTNG_ERR_INVALID_TRIGGER ? STATUS(INVALID) : STATUS(ERROR);
	else if (command(&channel->listener, &plain, &err))
		status = failure(&err);
	schema_release(&condition_schema, &plain);
	return status;
}

enum lttng_notification_channel_status
lttng_notification_channel_subscribe(struct lttng_notification_channel *channel,
				     const struct lttng_condition *condition)
{
	return change_subscription(channel, condition, ctl_subscribe);
}

enum lttng_notification_channel_status
lttng_notification_channel_unsubscribe(struct lttng_notification_channel *channel,
				       const struct lttng_condition *condition)
{
	return change_subscription(channel, condition, ctl_unsubscribe);
}
