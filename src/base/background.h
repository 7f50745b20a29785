/* Threads of our own, in a process that may be somebody else's. */
#pragma once

#include <pthread.h>

/*
 * Starts a thread that takes no signal but those of its own faults, such as the SIGBUS of a file
 * that shrank under its mapping. Returns 0, or -1 with errno set.
 */
int background_start(pthread_t *thread, void *(*run)(void *), void *argument);
