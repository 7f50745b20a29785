/*
 * usage: lock COUNT THREADS LOCKS
 * Each thread locks and unlocks COUNT times, going round the same locks. Prints the nanoseconds
 * that a pair of calls takes.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MOST_THREADS 16

static pthread_mutex_t *locks;
static long count, lock_count;

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void *work(void *cost)
{
	pthread_mutex_t *lock = locks, *end = locks + lock_count;
	double start;

	/* The first event fetches the configuration. */
	pthread_mutex_lock(lock);
	pthread_mutex_unlock(lock);
	start = now_ns();
	for (long left = count - 1; left; left--) {
		lock = lock + 1 < end ? lock + 1 : locks;
		pthread_mutex_lock(lock);
		pthread_mutex_unlock(lock);
	}
	*(double *)cost = (now_ns() - start) / (double)(count - 1);
	return NULL;
}

/* Even one worker is not the only thread: glibc would leave out its atomic instructions. */
int main(int argc, char **argv)
{
	long thread_count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t threads[MOST_THREADS];
	double costs[MOST_THREADS] = { 0 };

	if (thread_count < 1 || thread_count > MOST_THREADS)
		return 2;
	count = strtol(argv[1], NULL, 10);
	lock_count = strtol(argv[3], NULL, 10);
	locks = calloc(lock_count, sizeof(pthread_mutex_t));
	for (long i = 0; i < thread_count; i++)
		if (!locks || pthread_create(&threads[i], NULL, work, &costs[i]))
			return 1;
	for (long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	printf("%f\n", costs[0]);
	return 0;
}
