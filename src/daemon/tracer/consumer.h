/*
 * A thread that drains the buffers of one user. A user's apps can write the page that wakes it,
 * so each user has one, and can stall nobody else's. Nor can a disk: the sessions of each member
 * of the tracing group have their own.
 *
 * Whatever touches a ring's reading side or a file runs on this thread.
 */
#pragma once

#include <sys/queue.h>

#include "broker/shared_file.h"

struct consumer;

/* Something that the consumer looks after. */
struct duty {
	/* Does a bounded amount of work. Returns when to come back, unless woken before. */
	uint64_t (*serve)(struct duty *duty, uint64_t now);
	bool needs_clock; /* may be changed from any thread, followed by consumer_wake() */
	struct duty *next;
};

/* Something to do once. Jobs are done in order, with rounds of the duties between them. */
struct job {
	void (*function)(void *argument); /* it may free the job */
	void *argument;
	STAILQ_ENTRY(job) link;
};

/* The buffers of single processes that it looks after. Any thread changes this, atomically. */
struct consumer_load {
	size_t buffers, memory;
	size_t departures; /* of those buffers, the ones that wait to be freed */
};

#define DUTY_IDLE UINT64_MAX

struct consumer *consumer_create(struct error *err);
/* It must have no duty left. */
void consumer_destroy(struct consumer *consumer);

/* Holds a struct ring_hub. */
const struct shared_file *consumer_hub(const struct consumer *consumer);
struct consumer_load *consumer_load(struct consumer *consumer);

/* These three never wait for the thread. */
void consumer_add(struct consumer *consumer, struct duty *duty);
void consumer_post(struct consumer *consumer, struct job *job);
void consumer_wake(struct consumer *consumer);

/* Runs a function on the thread, after the jobs that were posted before, and waits for it. */
void consumer_call(struct consumer *consumer, void (*function)(void *), void *argument);
/* Waits for those jobs. */
void consumer_catch_up(struct consumer *consumer);
void consumer_remove(struct consumer *consumer, struct duty *duty);
/* As consumer_remove(), from a job. */
void consumer_drop(struct consumer *consumer, struct duty *duty);
