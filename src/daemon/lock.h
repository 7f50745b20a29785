/*
 * One daemon for each instance. The lock file has two locks, which the kernel drops together
 * however the daemon ends: one for its whole life, and one for while it is starting or stopping.
 * A newcomer waits for the second, so it is only ever turned away by a daemon that is serving.
 */
#pragma once

#include "base/error.h"

/* Returns the descriptor that holds the lock, for a daemon that is starting. */
int instance_lock_take(const char *folder, int folder_fd, struct error *err);
void instance_lock_mark_serving(int fd);
void instance_lock_mark_stopping(int fd);
