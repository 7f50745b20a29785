/*
 * usage: scripted WORKLOAD COUNT
 *
 * Does something COUNT times untimed, then as many times again, and prints the nanoseconds of CPU
 * time that each of those took.
 */
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <time.h>
#include <unistd.h>

/* Of a table as large as an aggregation of COUNT keys. */
#define LINE_WORDS 8

static long count;

static void tracepoint(void)
{
	for (long n = 0; n < count; n++)
		sillage_trace(scripted, event, n);
}

static void note(void)
{
	for (long n = 0; n < count; n++)
		DTRACE_PROBE1(scripted, note, n);
}

static void call(void)
{
	for (long n = 0; n < count; n++)
		getppid();
}

/* Each load waits for the last, and is of a line far from it. */
static void miss(void)
{
	static volatile long *next;
	long at = 0;

	if (!next) {
		next = calloc((size_t)count * LINE_WORDS, sizeof(long));
		for (long n = 0; n < count; n++)
			next[n * LINE_WORDS] = n;
		for (long n = count - 1; n > 0; n--) {
			long other = random() % n, kept = next[n * LINE_WORDS];

			next[n * LINE_WORDS] = next[other * LINE_WORDS];
			next[other * LINE_WORDS] = kept;
		}
	}
	for (long n = 0; n < count; n++)
		at = next[at * LINE_WORDS];
}

static const struct workload {
	const char *name;
	void (*run)(void);
} workloads[] = {
	{ "tracepoint", tracepoint },
	{ "note", note },
	{ "call", call },
	{ "miss", miss },
	{ NULL, NULL },
};

int main(int argc, char **argv)
{
	const struct workload *workload = workloads;
	struct timespec start, end;

	while (argc == 3 && workload->name && strcmp(workload->name, argv[1]) != 0)
		workload++;
	if (argc != 3 || !workload->name || (count = strtol(argv[2], NULL, 10)) < 1)
		return 2;
	workload->run();
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	workload->run();
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	printf("cost %f\n",
	       ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
		       (double)count);
	return 0;
}
