/* What can be seen of a process that is already running, and has not been changed. */
#pragma once

#include "base/arena.h"
#include "kernel/engine.h"

/*
 * The events pthread:*, with the names and fields that src/pthread gives them, less `stack`.
 * They are breakpoints in the process's C library: set `probed_process`, or every user of that
 * library is slowed. Targets for them must be in this order, which is that of firing at one place.
 */
struct kernel_threads {
	const struct kernel_event *events;
	size_t event_count;
	/* mutex_unlock, with `mutex` and `caller`: before mutex_release, while it is still held. */
	struct kernel_event unlock;
	/* The rest is private. */
	struct arena arena;
	int binary_fd;
};

/* The code is ENOENT if the process has no glibc whose functions can be found. */
struct kernel_threads *kernel_threads_create(pid_t pid, struct error *err);
void kernel_threads_destroy(struct kernel_threads *threads);

/*
 * lttng_ust_statedump:bin_info and build_id, from which readers name addresses. They have a field
 * `vpid`, since their contexts are those of the process that fires them.
 */
#define KERNEL_OBJECT_EVENT_COUNT 2
extern const struct kernel_event kernel_object_events[KERNEL_OBJECT_EVENT_COUNT];

/* As kernel_probes_fire(). */
typedef int kernel_firer(void *context, const struct kernel_site *site, const void *data,
			 struct error *err);

/* Fires those for each program and library that the process has loaded; for none, once it ends. */
int kernel_objects_dump(pid_t pid, kernel_firer *fire, void *context, struct error *err);

/* pthread:blocked: the thread `vtid` of `vpid` sleeps on a `mutex` that the thread `owner` holds.
 */
extern const struct kernel_event kernel_blocked_event;

/* Fires that for each such thread, however long ago it began to wait. `caller` may be 0. */
int kernel_blocked_dump(pid_t pid, kernel_firer *fire, void *context, struct error *err);

struct draft;

/*
 * For the sites of lock_failed and lll_lock_wait: 1 if the thread is in a function whose name has
 * that word, else 0.
 */
const struct kernel_value *kernel_threads_is_in(struct draft *draft, const char *word);
