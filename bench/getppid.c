/* Prints the nanoseconds that each of COUNT calls to getppid() takes. With no COUNT, says that it
 * has started and waits for the end of its input. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	double start = now_ns();

	if (!count) {
		puts("started");
		fflush(stdout);
		return getchar() != EOF;
	}
	for (long i = 0; i < count; i++)
		getppid();
	printf("ns: %f\n", (now_ns() - start) / (double)count);
	return 0;
}
