#include "broker/broker.h"

#include <stdlib.h>

#include "base/raw.h"
#include "broker/tenant.h"
#include "protocol/instance.h"

#define MOST_GUESTS 1024
/* Of one dispatch, so that a flood of apps leaves time for the owner's other work. */
#define DISPATCH_NS (2 * NS_PER_MS)
/* How many connections are accepted in one turn, and how many takers are weighed for the next. */
#define BATCH 64

struct broker {
	struct house house;
	int folder_fd, spare_fd, epoll_fd;
	struct turn_taker listener;
	struct table tenants; /* by uid */
};

/* NULL for a user who is not served. */
static struct tenant *tenant_of(struct broker *broker, uid_t uid)
{
	struct tenant *tenant = table_find(&broker->tenants, table_key(uid));
	struct account account;
	struct error err;

	if (tenant || (uid != geteuid() && (geteuid() || broker->tenants.count > MOST_GUESTS)))
		return tenant;
	account = account_open(uid, uid != geteuid() && broker->house.owner.has_guests);
	tenant = tenant_create(&broker->house, &account);
	if (tenant && (watch_add(broker->epoll_fd, &tenant->taker.watch, EPOLLIN) ||
		       table_add(&broker->tenants, table_key(uid), tenant, &err))) {
		tenant_free(tenant);
		return NULL;
	}
	return tenant;
}

/* Returns whether to go on at once: what a guest sends must not stay in the way of others. */
static bool accept_one(struct broker *broker)
{
	int fd = accept4(broker->listener.watch.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct tenant *tenant;
	struct ucred peer;
	socklen_t size = sizeof(peer);

	/* Out of descriptors, the app is turned away: left waiting, it would keep us spinning. */
	if (fd < 0 && errno == EMFILE) {
		close(broker->spare_fd);
		close(accept4(broker->listener.watch.fd, NULL, NULL, SOCK_CLOEXEC));
		broker->spare_fd = fcntl(broker->folder_fd, F_DUPFD_CLOEXEC, 0);
	}
	if (fd < 0)
		return false;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    !(tenant = tenant_of(broker, peer.uid))) {
		close(fd);
		return true;
	}
	tenant_take(tenant, fd, peer.pid);
	return tenant->account.is_guest;
}

static void on_listener_ready(struct watch *watch)
{
	struct broker *broker = container_of(watch, struct broker, listener.watch);

	for (int i = 0; i < BATCH; i++)
		if (!accept_one(broker))
			break;
}

/* Whoever has had a long turn lets the others go first for as long. */
static struct turn_taker *next_taker(const struct broker *broker)
{
	struct epoll_event events[BATCH];
	int count = epoll_wait(broker->epoll_fd, events, BATCH, 0);
	struct turn_taker *next = NULL;

	for (int i = 0; i < count; i++) {
		struct turn_taker *taker =
			container_of(events[i].data.ptr, struct turn_taker, watch);

		if (!next || taker->rested_at < next->rested_at)
			next = taker;
	}
	return next;
}

bool broker_dispatch(struct broker *broker)
{
	uint64_t now = monotonic_ns(), end = now + DISPATCH_NS;

	while (now < end) {
		struct turn_taker *taker = next_taker(broker);
		uint64_t began = now;

		if (!taker)
			return false;
		taker->watch.on_ready(&taker->watch);
		now = monotonic_ns();
		/* The listener works for everybody: the next in its backlog may be anyone. */
		taker->rested_at = taker == &broker->listener ? now : now + (now - began);
	}
	return true;
}

static const char *socket_name(const struct broker *broker)
{
	const char *name = broker->house.owner.script_socket;

	return name ? name : INSTANCE_APPS_SOCKET;
}

static int listen_in(struct broker *broker, const char *folder)
{
	struct sockaddr_un address;

	broker->folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (broker->folder_fd < 0 ||
	    (broker->spare_fd = fcntl(broker->folder_fd, F_DUPFD_CLOEXEC, 0)) < 0 ||
	    (broker->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
	    (broker->listener.watch.fd =
		     socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) < 0)
		return -1;
	unlinkat(broker->folder_fd, socket_name(broker), 0);
	instance_address(folder, broker->folder_fd, socket_name(broker), &address);
	if (bind(broker->listener.watch.fd, (struct sockaddr *)&address, sizeof(address)) ||
	    fchmodat(broker->folder_fd, socket_name(broker), geteuid() ? 0600 : 0666, 0) ||
	    listen(broker->listener.watch.fd, SOMAXCONN))
		return -1;
	return watch_add(broker->epoll_fd, &broker->listener.watch, EPOLLIN);
}

struct broker *broker_create(const char *folder, const struct broker_owner *owner,
			     struct error *err)
{
	struct broker *broker = malloc(sizeof(*broker));

	if (!broker) {
		error_no_memory(err);
		return NULL;
	}
	*broker = (struct broker){ { *owner }, -1, -1, -1, { { -1, on_listener_ready } } };
	if (listen_in(broker, folder)) {
		error_errno(err, "cannot listen for apps in %s", folder);
		broker_destroy(broker);
		return NULL;
	}
	return broker;
}

void broker_destroy(struct broker *broker)
{
	const int fds[] = { broker->folder_fd, broker->spare_fd, broker->epoll_fd };

	unlinkat(broker->folder_fd, socket_name(broker), 0);
	watch_close(broker->epoll_fd, &broker->listener.watch);
	table_release(&broker->tenants, tenant_free);
	filters_release(&broker->house.filters);
	classes_release(&broker->house.classes);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	free(broker);
}

int broker_fd(const struct broker *broker)
{
	return broker->epoll_fd;
}

uint64_t broker_app_count(const struct broker *broker)
{
	return broker->house.app_count;
}

const struct list *broker_classes(const struct broker *broker)
{
	return &broker->house.classes.all;
}
