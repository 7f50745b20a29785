#include "ctl/notifications.h"

#include <poll.h>
#include <unistd.h>

#include "ctl/exchange.h"

int ctl_listen(struct ctl_listener *listener, struct error *err)
{
	const struct request request = { REQUEST_LISTEN };
	struct reply reply;

	listener->fd = ctl_exchange_and_stay(&request, &reply, err);
	if (listener->fd < 0)
		return -1;
	listener->id = reply.listener;
	schema_release(&reply_schema, &reply);
	return 0;
}

void ctl_listener_close(struct ctl_listener *listener)
{
	close(listener->fd);
	listener->fd = -1;
}

static int command(enum request_kind kind, const struct ctl_listener *listener,
		   const struct condition *condition, struct error *err)
{
	const struct request request = { kind, .listener = listener->id,
					 .condition = (struct condition *)condition };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	schema_release(&reply_schema, &reply);
	return 0;
}

int ctl_subscribe(const struct ctl_listener *listener, const struct condition *condition,
		  struct error *err)
{
	return command(REQUEST_SUBSCRIBE, listener, condition, err);
}

int ctl_unsubscribe(const struct ctl_listener *listener, const struct condition *condition,
		    struct error *err)
{
	return command(REQUEST_UNSUBSCRIBE, listener, condition, err);
}

int ctl_next_notification(const struct ctl_listener *listener, struct notification *notification,
			  struct error *err)
{
	*notification = (struct notification){ 0 };
	if (poll(&(struct pollfd){ listener->fd, POLLIN }, 1, -1) < 0)
		return error_errno(err, "cannot wait for a notification");
	return ctl_receive(listener->fd, &notification_schema, notification, err);
}
