/*
 * A notification channel receives what the `notify` action sends for the caller's triggers (for
 * root, everybody's) whose conditions it has subscribed to. One thread may wait on a channel while
 * others subscribe. The rules of client.h hold.
 */
#pragma once

#include "model/notification.h"

struct ctl_listener {
	int fd; /* readable when a notification is coming */
	uint64_t id;
};

int ctl_listen(struct ctl_listener *listener, struct error *err);
void ctl_listener_close(struct ctl_listener *listener);

/*
 * A condition that is equal to the trigger's will do, and the trigger may come later. One on a
 * size that holds already is notified at once. EEXIST if it was subscribed to before. NULL stands
 * for every condition.
 */
int ctl_subscribe(const struct ctl_listener *listener, const struct condition *condition,
		  struct error *err);
/* ENOENT if it was not subscribed to. */
int ctl_unsubscribe(const struct ctl_listener *listener, const struct condition *condition,
		    struct error *err);

/*
 * Waits for the next one; release it with schema_release(). Fails with EINTR if a signal comes
 * first, and with ECONNRESET once the daemon has ended.
 */
int ctl_next_notification(const struct ctl_listener *listener, struct notification *notification,
			  struct error *err);
