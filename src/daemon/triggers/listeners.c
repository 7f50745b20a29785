#include "daemon/triggers/listeners.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/raw.h"
#include "daemon/triggers/watchers.h"
#include "filter/rule.h"
#include "protocol/control/wire.h"

/* A client that takes nothing is tried less and less often. */
#define SHORTEST_PAUSE_NS NS_PER_MS
#define LONGEST_PAUSE_NS (100 * NS_PER_MS)
/* A backlog is sent as it grows by this much, without waiting for the end of the turn. */
#define BATCH_SIZE (64U << 10)

struct listener {
	uint64_t id;
	uid_t client;
	int fd;
	struct table conditions; /* as they are encoded; the empty key stands for all */

	struct buffer backlog;
	size_t sent, size_when_tried;
	uint64_t dropped; /* since the end of the backlog */
	uint64_t pause_ns;
};

static void free_listener(void *item)
{
	struct listener *listener = item;

	if (listener->fd >= 0)
		close(listener->fd);
	table_release(&listener->conditions, NULL);
	buffer_release(&listener->backlog);
	free(listener);
}

static void drop_those_that_left(struct list *listeners)
{
	for (size_t i = listeners->count; i-- > 0;) {
		struct listener *listener = listeners->items[i];

		if (!listener->backlog.failed && poll(&(struct pollfd){ listener->fd }, 1, 0) <= 0)
			continue;
		list_remove(listeners, listener);
		free_listener(listener);
	}
}

static size_t count_of(const struct list *listeners, uid_t client)
{
	const struct listener *listener;
	size_t count = 0;

	list_for_each(listener, listeners)
		count += listener->client == client;
	return count;
}

int listeners_open(struct call *call, struct error *err)
{
	struct triggers *triggers = &call->state->triggers;
	size_t most = call_is_members(call) ? MEMBER_MAX_LISTENERS : MAX_LISTENERS;
	struct listener *listener;

	drop_those_that_left(&triggers->listeners);
	if (count_of(&triggers->listeners, call->client) == most)
		return error_set(err, E2BIG,
				 "at most %zu clients of one user can listen for notifications",
				 most);
	listener = malloc(sizeof(*listener));
	if (!listener)
		return error_no_memory(err);
	*listener = (struct listener){ ++triggers->next_listener, call->client,
				       fcntl(call->connection, F_DUPFD_CLOEXEC, 0) };
	if (listener->fd < 0 || list_append(&triggers->listeners, listener, err)) {
		error_errno(err, "cannot keep the connection");
		free_listener(listener);
		return -1;
	}
	call->reply.listener = listener->id;
	return 0;
}

static void append(struct listener *listener, struct notification notification)
{
	struct error ignored;

	notification.dropped = listener->dropped;
	listener->dropped = 0;
	/* The stream could not be trusted after a failure, so that ends the connection. */
	if (message_encode(&notification_schema, &notification, &listener->backlog, &ignored))
		listener->backlog.failed = true;
}

/* Returns whether the client took anything. */
static bool send_backlog(struct listener *listener)
{
	struct buffer *backlog = &listener->backlog;
	ssize_t sent = 0;

	if (!backlog->failed && listener->sent < backlog->size)
		sent = send(listener->fd, backlog->data + listener->sent,
			    backlog->size - listener->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
	listener->sent += MAX(sent, 0);
	if (sent > 0 && listener->sent >= backlog->size / 2) {
		memmove(backlog->data, backlog->data + listener->sent,
			backlog->size - listener->sent);
		buffer_truncate(backlog, backlog->size - listener->sent);
		listener->sent = 0;
	}
	listener->size_when_tried = backlog->size;
	return sent > 0;
}

static void deliver(struct listener *listener, const struct trigger *trigger,
		    const struct evaluation *evaluation)
{
	if (listener->client != 0 && listener->client != trigger->owner)
		return;
	if (listener->backlog.size - listener->sent >= LISTENER_MAX_BACKLOG) {
		listener->dropped++;
		return;
	}
	append(listener, (struct notification){ (struct trigger *)trigger, *evaluation });
	if (listener->backlog.size >= listener->size_when_tried + BATCH_SIZE)
		send_backlog(listener);
}

int listeners_notify(struct triggers *triggers, const struct trigger *trigger,
		     const struct evaluation *evaluation, struct error *err)
{
	struct listener *listener;
	struct buffer key = { 0 };
	int result;

	wire_encode(&condition_schema, &trigger->condition, &key);
	result = buffer_check(&key, err);
	list_for_each(listener, &triggers->listeners)
		if (!result && (table_find(&listener->conditions, buffer_bytes(&key)) ||
				table_find(&listener->conditions, (struct bytes){ 0 })))
			deliver(listener, trigger, evaluation);
	buffer_release(&key);
	return result;
}

uint64_t listeners_flush(struct triggers *triggers)
{
	uint64_t now = monotonic_ns(), due = UINT64_MAX;
	struct listener *listener;

	drop_those_that_left(&triggers->listeners);
	list_for_each(listener, &triggers->listeners) {
		bool has_taken = send_backlog(listener);

		if (listener->dropped && !listener->backlog.size)
			append(listener, (struct notification){ 0 });
		listener->pause_ns = has_taken ? 0 : MIN(2 * listener->pause_ns, LONGEST_PAUSE_NS);
		listener->pause_ns = MAX(listener->pause_ns, SHORTEST_PAUSE_NS);
		if (listener->backlog.size)
			due = MIN(due, now + listener->pause_ns);
	}
	return due;
}

void listeners_release(struct triggers *triggers)
{
	listeners_flush(triggers);
	list_release(&triggers->listeners, free_listener);
}

static int make_key(struct condition *condition, struct buffer *key, struct error *err)
{
	if (condition_validate(condition, err) || condition_check_expressions(condition, err))
		return -1;
	if (condition->rule)
		condition->rule->enabled = true;
	wire_encode(&condition_schema, condition, key);
	return buffer_check(key, err);
}

/* The listener that a request names, with the request's condition as a key. */
static struct listener *find(struct call *call, struct buffer *key, struct error *err)
{
	struct listener *listener;

	if (call->request.condition && make_key(call->request.condition, key, err))
		return NULL;
	list_for_each(listener, &call->state->triggers.listeners)
		if (listener->id == call->request.listener && listener->client == call->client)
			return listener;
	error_format(err, ENOTCONN, "the notification channel is closed");
	return NULL;
}

static bool notifies(const struct trigger *trigger)
{
	const struct action *action;

	list_for_each(action, &trigger->actions)
		if (action->kind == ACTION_NOTIFY)
			return true;
	return false;
}

/* A condition that holds already would otherwise say nothing until it had ceased and come back. */
static void catch_up(const struct call *call, struct listener *listener)
{
	const struct watcher *watcher;

	list_for_each(watcher, &call->state->triggers.watchers)
		if (watcher->is_met && notifies(watcher->trigger) &&
		    (!call->request.condition ||
		     schema_equal(&condition_schema, &watcher->trigger->condition,
				  call->request.condition)))
			deliver(listener, watcher->trigger, &watcher->evaluation);
}

int listeners_subscribe(struct call *call, struct error *err)
{
	struct buffer key = { 0 };
	struct listener *listener = find(call, &key, err);
	int result = -1;

	if (listener && table_find(&listener->conditions, buffer_bytes(&key)))
		error_format(err, EEXIST, "the channel has already subscribed to this condition");
	else if (listener && listener->conditions.count == MAX_TRIGGERS)
		error_format(err, E2BIG, "a channel has at most %d subscriptions", MAX_TRIGGERS);
	else if (listener)
		result = table_add(&listener->conditions, buffer_bytes(&key), listener, err);
	if (!result)
		catch_up(call, listener);
	buffer_release(&key);
	return result;
}

int listeners_unsubscribe(struct call *call, struct error *err)
{
	struct buffer key = { 0 };
	struct listener *listener = find(call, &key, err);
	int result = listener ? 0 : -1;

	if (listener && !table_find(&listener->conditions, buffer_bytes(&key)))
		result = error_set(err, ENOENT, "the channel has not subscribed to this condition");
	if (!result)
		table_remove(&listener->conditions, buffer_bytes(&key));
	buffer_release(&key);
	return result;
}
