/*
 * The user and groups with which one thread of a privileged process acts. The kernel then checks
 * every path as it would for that user, so no link or rename can lead the thread where the user
 * could not go. NULL stands for the process's own rights.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct rights {
	unsigned int users;
	uid_t uid;
	gid_t gid;
	size_t group_count;
	gid_t groups[];
};

/* Those that the other end of a Unix socket had when it connected; NULL on failure. */
struct rights *rights_of_peer(int socket_fd, struct error *err);
bool rights_have_group(const struct rights *rights, gid_t group);
struct rights *rights_share(struct rights *rights);
void rights_drop(struct rights *rights);

/* Whether this process is able to assume them. Only rights that have passed may be assumed. */
int rights_check(struct rights *rights, struct error *err);
/* Gives them to the calling thread, and returns those that it had, to be assumed afterwards. */
struct rights *rights_assume(struct rights *rights);
/* A thread must be started with the process's own. */
struct rights *rights_of_thread(void);
