/* Lets a test's threads meet at a lock in a known order, with no lock of their own. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
/* After a function's last call, keeps its frame on the stack. */
#define NO_TAIL_CALL() __asm__ volatile("")

struct helper {
	void (*routine)(void *);
	void *argument;
	pthread_t thread;
	int id;
};

static inline void *helper_main(void *argument)
{
	struct helper *helper = (struct helper *)argument;

	__atomic_store_n(&helper->id, gettid(), __ATOMIC_RELEASE);
	helper->routine(helper->argument);
	return NULL;
}

static inline int sleeps_on(int id, const void *object, size_t size)
{
	char path[64], text[64] = "", *rest;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", id);
	file = fopen(path, "r");
	if (!file || !fgets(text, sizeof(text), file))
		abort();
	fclose(file);
	return strtol(text, &rest, 10) == SYS_futex &&
	       strtoul(rest, NULL, 16) - (unsigned long)object < size;
}

/* Runs a routine in a new thread, and returns once the kernel has it asleep on the object. */
static inline void helper_start(struct helper *helper, void (*routine)(void *), void *object,
				size_t size)
{
	int id;

	helper->routine = routine;
	helper->argument = object;
	helper->id = 0;
	if (pthread_create(&helper->thread, NULL, helper_main, helper))
		abort();
	while (!(id = __atomic_load_n(&helper->id, __ATOMIC_ACQUIRE)) ||
	       !sleeps_on(id, object, size))
		usleep(100);
}

static inline void *helper_join(const struct helper *helper)
{
	void *value;

	if (pthread_join(helper->thread, &value))
		abort();
	return value;
}
