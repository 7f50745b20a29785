/*
 * usage: fire [WORKLOAD COUNT [THREADS [PACE_NS]]]
 *
 * Each thread, on a CPU of its own, fires one event that is not timed and then COUNT that are.
 * Prints the result of the slowest thread, in nanoseconds. With no argument, fires one event.
 * With `-`, fires one and prints a newline, at the start and for each byte of its input.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef UNTRACED
#define lttng_ust_tracepoint(...) ((void)0)
#else
#include "events.h"
#endif

#define MOST_THREADS 64
#define BATCH 1000

static long count;
static double pace_ns;
static pthread_barrier_t start_line;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static __attribute__((noinline)) void fire_numbers(long how_many)
{
	for (long i = 0; i < how_many; i++) {
		lttng_ust_tracepoint(bench, numbers, i, (int)i & 255);
		__asm__ volatile("" ::: "memory");
	}
}

static double numbers(void)
{
	double start = now();

	fire_numbers(count);
	return (now() - start) / (double)count;
}

static double string(void)
{
	static char text[65];
	double start = now();

	memset(text, 'x', sizeof(text) - 1);
	for (long i = 0; i < count; i++)
		lttng_ust_tracepoint(bench, string, text);
	return (now() - start) / (double)count;
}

static double blob(void)
{
	static unsigned char data[4096];
	double start = now();

	memset(data, 'x', sizeof(data));
	for (long i = 0; i < count; i++)
		lttng_ust_tracepoint(bench, blob, data, sizeof(data));
	return (now() - start) / (double)count;
}

/* One event every `pace_ns`, in batches. */
static double paced(void)
{
	double start = now();

	for (long done = 0; done < count; done += BATCH) {
		while (now() < start + (double)done * pace_ns)
			;
		fire_numbers(BATCH);
	}
	return (now() - start) / (double)count;
}

/* The 99.9th percentile of single events, less the usual cost of timing nothing. */
static double tail(void)
{
	double *costs = calloc((size_t)count, sizeof(*costs)), results[2];

	for (long events = 0; events <= 1; events++) {
		for (long i = 0; i < count; i++) {
			double start = now();

			fire_numbers(events);
			costs[i] = now() - start;
		}
		qsort(costs, (size_t)count, sizeof(*costs), compare);
		results[events] = costs[events ? count - count / 1000 - 1 : count / 2];
	}
	free(costs);
	return results[1] - results[0];
}

/* Times one event for each line of input, which follows a change of configuration. */
static double stall(void)
{
	for (long i = 0; i < count; i++) {
		double start;

		while (getchar() != '\n' && !feof(stdin))
			;
		start = now();
		fire_numbers(1);
		printf("%f\n", now() - start);
		fflush(stdout);
	}
	return 0;
}

static const struct workload {
	const char *name;
	double (*run)(void);
} workloads[] = {
	{ "numbers", numbers }, { "string", string }, { "blob", blob }, { "paced", paced },
	{ "tail", tail },	{ "stall", stall },   { NULL, NULL },
}, *workload = workloads;

static void *work(void *result)
{
	/* The first event of a thread connects it to the tracer; it is timed apart. */
	fire_numbers(1);
	pthread_barrier_wait(&start_line);
	*(double *)result = workload->run();
	return NULL;
}

static void start_on_next_cpu(pthread_t *thread, int *cpu, double *result)
{
	pthread_attr_t attributes;
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	do
		*cpu = (*cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(*cpu, &cpus));
	CPU_ZERO(&cpus);
	CPU_SET(*cpu, &cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	if (pthread_create(thread, &attributes, work, result))
		abort();
	pthread_attr_destroy(&attributes);
}

int main(int argc, char **argv)
{
	long thread_count = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
	pthread_t threads[MOST_THREADS];
	double results[MOST_THREADS];
	int cpu = -1;

	if (argc == 2 && !strcmp(argv[1], "-")) {
		do
			fire_numbers(1);
		while (puts("") >= 0 && !fflush(stdout) && getchar() != EOF);
		return 0;
	}
	if (argc < 3) {
		fire_numbers(1);
		return 0;
	}
	while (workload->name && strcmp(workload->name, argv[1]) != 0)
		workload++;
	count = strtol(argv[2], NULL, 10);
	pace_ns = argc > 4 ? strtod(argv[4], NULL) : 0;
	if (!workload->name || count < 1 || thread_count < 1 || thread_count > MOST_THREADS)
		return 2;

	pthread_barrier_init(&start_line, NULL, (unsigned)thread_count);
	for (long i = 0; i < thread_count; i++)
		start_on_next_cpu(&threads[i], &cpu, &results[i]);
	for (long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	qsort(results, (size_t)thread_count, sizeof(*results), compare);
	printf("%f\n", results[thread_count - 1]);
	return 0;
}
