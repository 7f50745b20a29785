/* Threads of our own, in a process that may be somebody else's. */
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <stdint.h>

/*
 * Starts a thread that takes no signal but those of its own faults, such as the SIGBUS of a file
 * that shrank under its mapping. Returns 0, or -1 with errno set.
 */
int background_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Must last as long as the thread that makes it. */
struct pledge {
	struct robust_list_head head;
	struct robust_list entry;
};

/* Puts the calling thread's id in `word`, which the kernel clears when it ends, however it does. */
void background_pledge(struct pledge *pledge, uint32_t *word);
