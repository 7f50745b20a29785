#include "daemon/tracer/consumer.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/background.h"
#include "base/rights.h"
#include "ring/calibrator.h"

/* An app that scribbles on the hub can make the thread miss a wake-up, but not for longer. */
#define LONGEST_SLEEP_NS NS_PER_S

/* How long jobs may follow one another before the buffers have their turn. */
#define JOBS_TURN_NS NS_PER_MS
/* Jobs free the buffers of processes, and the heap keeps what a crowd of them has needed. */
#define JOBS_BETWEEN_TRIMS 64

struct call {
	struct consumer *consumer;
	struct job job;
	bool is_done;
};

struct consumer {
	struct shared_file hub_file;
	struct ring_hub *hub;
	pthread_t thread;
	struct consumer_load load;
	uint32_t inner_bell; /* for jobs, which no app may keep the thread from hearing */

	pthread_mutex_t lock; /* over the next three; never held during work */
	pthread_cond_t call_done;
	STAILQ_HEAD(, job) jobs;
	struct duty *arrivals;

	/* The thread's own. */
	struct duty *duties;
	bool is_ending;
	size_t untrimmed_jobs;
	struct calibrator calibrator;
	struct pledge pledge;
};

/* The duties that a job may mean came before it. */
static struct job *take_job(struct consumer *consumer)
{
	struct job *job;

	pthread_mutex_lock(&consumer->lock);
	while (consumer->arrivals) {
		struct duty *duty = consumer->arrivals;

		consumer->arrivals = duty->next;
		duty->next = consumer->duties;
		consumer->duties = duty;
	}
	job = STAILQ_FIRST(&consumer->jobs);
	if (job)
		STAILQ_REMOVE_HEAD(&consumer->jobs, link);
	pthread_mutex_unlock(&consumer->lock);
	return job;
}

/* Returns whether any may be left. */
static bool do_jobs(struct consumer *consumer)
{
	const uint64_t end = monotonic_ns() + JOBS_TURN_NS;

	for (const struct job *job; (job = take_job(consumer));) {
		job->function(job->argument);
		consumer->untrimmed_jobs++;
		if (monotonic_ns() >= end)
			return true;
	}
	if (consumer->untrimmed_jobs >= JOBS_BETWEEN_TRIMS) {
		consumer->untrimmed_jobs = 0;
		malloc_trim(0);
	}
	return false;
}

/* Returns when the next round is due. */
static uint64_t do_round(struct consumer *consumer)
{
	uint64_t now = monotonic_ns(), due = now + LONGEST_SLEEP_NS;
	bool needs_clock = false;

	for (struct duty *duty = consumer->duties; duty; duty = duty->next) {
		uint64_t next = duty->serve(duty, now);

		due = MIN(due, next);
		needs_clock |= load_relaxed(&duty->needs_clock);
	}
	if (needs_clock) {
		uint64_t next =
			calibrator_run(&consumer->calibrator, hub_guarded_clock(consumer->hub));

		if (load_relaxed(&consumer->hub->clock.version) !=
		    consumer->calibrator.published.version)
			calibrator_publish(&consumer->calibrator, &consumer->hub->clock);
		due = MIN(due, next);
	}
	return due;
}

static void sleep_until(struct consumer *consumer, uint32_t bell, uint32_t inner_bell, uint64_t due)
{
	const struct futex_waitv bells[] = {
		{ bell, (uintptr_t)&consumer->hub->bell, FUTEX_32 },
		{ inner_bell, (uintptr_t)&consumer->inner_bell, FUTEX_32 },
	};
	const struct timespec end = timespec_from_ns(due);

	/* Linux has it since 5.16. */
	if (syscall(SYS_futex_waitv, bells, ARRAY_SIZE(bells), 0, &end, CLOCK_MONOTONIC) < 0 &&
	    (errno == ENOSYS || errno == EPERM)) {
		uint64_t now = monotonic_ns();

		futex_wait(&consumer->hub->bell, bell, MAX(due, now) - now);
	}
}

static void *run(void *argument)
{
	struct consumer *consumer = argument;
	struct ring_hub *hub = consumer->hub;

	background_pledge(&consumer->pledge, &hub->consumer_tid);
	futex_wake_all(&hub->consumer_tid);
	for (;;) {
		uint32_t bell = load_acquire(&hub->bell);
		uint32_t inner_bell = load_acquire(&consumer->inner_bell);
		uint64_t due;
		bool has_jobs = do_jobs(consumer);

		if (consumer->is_ending)
			return NULL;
		due = do_round(consumer);
		if (has_jobs || due <= monotonic_ns())
			continue;
		exchange(&hub->consumer_sleeps, true);
		sleep_until(consumer, bell, inner_bell, due);
		store_relaxed(&hub->consumer_sleeps, false);
	}
}

static int start_thread(struct consumer *consumer, struct error *err)
{
	struct rights *before = rights_assume(NULL);
	int result;

	result = background_start(&consumer->thread, run, consumer)
			 ? error_errno(err, "cannot start a consumer")
			 : 0;
	rights_assume(before);
	if (result)
		return -1;
	pthread_setname_np(consumer->thread, "consumer");
	/* No writer may have the hub before the kernel knows to mark this thread's death in it. */
	while (!load_acquire(&consumer->hub->consumer_tid))
		futex_wait(&consumer->hub->consumer_tid, 0, NS_PER_S);
	return 0;
}

struct consumer *consumer_create(struct error *err)
{
	struct consumer *consumer = malloc(sizeof(*consumer));

	if (!consumer) {
		error_no_memory(err);
		return NULL;
	}
	*consumer = (struct consumer){ .lock = PTHREAD_MUTEX_INITIALIZER,
				       .call_done = PTHREAD_COND_INITIALIZER };
	STAILQ_INIT(&consumer->jobs);
	if (!shared_file_create(&consumer->hub_file, "sillage-hub", HUB_FILE_SIZE, err)) {
		consumer->hub = consumer->hub_file.address;
		if (!start_thread(consumer, err))
			return consumer;
	}
	shared_file_release(&consumer->hub_file);
	free(consumer);
	return NULL;
}

static void end(void *argument)
{
	((struct consumer *)argument)->is_ending = true;
}

void consumer_destroy(struct consumer *consumer)
{
	consumer_call(consumer, end, consumer);
	pthread_join(consumer->thread, NULL);
	shared_file_release(&consumer->hub_file);
	free(consumer);
}

const struct shared_file *consumer_hub(const struct consumer *consumer)
{
	return &consumer->hub_file;
}

struct consumer_load *consumer_load(struct consumer *consumer)
{
	return &consumer->load;
}

void consumer_wake(struct consumer *consumer)
{
	fetch_add(&consumer->hub->bell, 1);
	futex_wake_all(&consumer->hub->bell);
}

void consumer_add(struct consumer *consumer, struct duty *duty)
{
	pthread_mutex_lock(&consumer->lock);
	duty->next = consumer->arrivals;
	consumer->arrivals = duty;
	pthread_mutex_unlock(&consumer->lock);
	consumer_wake(consumer);
}

void consumer_post(struct consumer *consumer, struct job *job)
{
	pthread_mutex_lock(&consumer->lock);
	STAILQ_INSERT_TAIL(&consumer->jobs, job, link);
	pthread_mutex_unlock(&consumer->lock);
	fetch_add(&consumer->inner_bell, 1);
	futex_wake_all(&consumer->inner_bell);
	consumer_wake(consumer);
}

static void answer(void *argument)
{
	struct call *call = argument;
	struct consumer *consumer = call->consumer;

	call->job.function(call->job.argument);
	pthread_mutex_lock(&consumer->lock);
	call->is_done = true;
	pthread_cond_broadcast(&consumer->call_done);
	pthread_mutex_unlock(&consumer->lock);
}

void consumer_call(struct consumer *consumer, void (*function)(void *), void *argument)
{
	struct call call = { consumer, { function, argument } };
	struct job job = { answer, &call };

	consumer_post(consumer, &job);
	pthread_mutex_lock(&consumer->lock);
	while (!call.is_done)
		pthread_cond_wait(&consumer->call_done, &consumer->lock);
	pthread_mutex_unlock(&consumer->lock);
}

static void do_nothing(void *argument UNUSED)
{
}

void consumer_catch_up(struct consumer *consumer)
{
	consumer_call(consumer, do_nothing, NULL);
}

void consumer_drop(struct consumer *consumer, struct duty *duty)
{
	struct duty **link = &consumer->duties;

	while (*link != duty)
		link = &(*link)->next;
	*link = duty->next;
}

struct removal {
	struct consumer *consumer;
	struct duty *duty;
};

static void unlink_duty(void *argument)
{
	const struct removal *removal = argument;

	consumer_drop(removal->consumer, removal->duty);
}

void consumer_remove(struct consumer *consumer, struct duty *duty)
{
	consumer_call(consumer, unlink_duty, &(struct removal){ consumer, duty });
}
