/*
 * The events pthread:*, and the functions of glibc that fire them. src/pthread/events.c gives the
 * preloaded probes the same names and fields, and a test compares the two.
 */
#pragma once

#include "event/lock_how.h"
#include "kernel/sources/draft.h"

/* Of x86-64, whichever processor this is compiled for. */
#define CALL_CLONE 56
#define CALL_FUTEX 202
#define CALL_CLONE3 435

/* What a site knows, from which fields are taken. */
enum fact {
	FACT_ARG0,
	FACT_ARG1,
	FACT_ARG2,
	FACT_ARG3,
	FACT_LOCK, /* the mutex or the rwlock */
	FACT_CALLER,
	FACT_HOW,
	FACT_TIME,
	FACT_RESULT,
	FACT_GRANT,  /* the result, for a lock that was taken: 0 or EOWNERDEAD */
	FACT_JOINED, /* what a joined thread returned */
	FACT_COUNT,
	FACT_FLAGS,
	FACTS
};

/* A condition wait fires before the release of its mutex, and returns before it is taken again. */
enum thread_event {
	NO_EVENT,
	THREAD_CREATE,
	THREAD_START,
	THREAD_JOIN,
	THREAD_JOIN_RET,
	COND_INIT,
	COND_DESTROY,
	COND_WAIT,
	COND_TIMEDWAIT,
	COND_WAIT_RET,
	COND_SIGNAL,
	COND_BROADCAST,
	MUTEX_INIT,
	MUTEX_DESTROY,
	MUTEX_ENTRY,
	MUTEX_ACQUIRED,
	MUTEX_RELEASE,
	MUTEX_TIMEDLOCK_ENTRY,
	MUTEX_TIMEDLOCK_ACQUIRED,
	RWLOCK_INIT,
	RWLOCK_DESTROY,
	WRLOCK_ENTRY,
	WRLOCK_ACQUIRE_WRITE,
	RDLOCK_ENTRY,
	RDLOCK_ACQUIRE_READ,
	RWLOCK_UNLOCK,
	LOCK_FAILED,
	LLL_LOCK_WAIT,
	LLL_LOCK_WAIT_PRIVATE,
	LLL_FUTEX_WAKE,
	THREAD_EVENT_END
};

#define THREAD_MOST_FIELDS 6

extern const struct thread_class {
	const char *name; /* also that of glibc's note */
	struct thread_field {
		const char *name; /* NULL after the last */
		enum fact fact;
	} fields[THREAD_MOST_FIELDS + 1];
} thread_classes[THREAD_EVENT_END];

struct sillage_field thread_field_type(const struct thread_field *field);

enum moment {
	ON_ENTRY, /* where the result is 0 */
	ON_RETURN,
	IF_DONE,
	IF_TAKEN,
	IF_NOT_TAKEN,
	IF_TAKEN_AGAIN /* by a condition wait */
};

#define THREAD_MOST_FIRINGS 4

extern const struct thread_function {
	const char *name; /* NULL after the last */
	struct thread_firing {
		enum thread_event event;
		enum moment moment;
	} firings[THREAD_MOST_FIRINGS];
	enum how how;
	uint8_t time_argument;
	bool has_notes;	   /* those of its events at entry and on success say all that matters */
	bool calls_others; /* of these functions, as through an allocator */
} thread_functions[];
