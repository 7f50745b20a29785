/* All that the broker holds for one user, within the user's account. */
#pragma once

#include "broker/broker.h"

/* What tenants have in common. */
struct house {
	struct broker_owner owner;
	struct classes classes;
	struct filters filters;
	uint64_t app_count; /* ever */
};

/* Something that takes turns on the broker's thread. */
struct turn_taker {
	struct watch watch;
	uint64_t rested_at; /* the end of its last turn, plus as long as that took */
};

struct tenant {
	struct turn_taker taker; /* of an epoll set: its connections, and its apps' exits */
	struct house *house;
	struct account account;
	struct apps apps;
	struct list connections;    /* the oldest first */
	size_t descriptors, memory; /* that they hold */
};

/* NULL without memory or a descriptor. */
struct tenant *tenant_create(struct house *house, const struct account *account);
void tenant_free(void *item);
/* Takes a socket that has just been accepted. */
void tenant_take(struct tenant *tenant, int fd, pid_t pid);
