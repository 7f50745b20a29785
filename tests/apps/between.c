/* usage: between COUNT. Fires a tracepoint between two system calls, COUNT times. */
#include <sillage/trace.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((noinline, used)) static long twice(long value)
{
	__asm__ volatile("");
	return 2 * value;
}

int main(int argc, char **argv)
{
	long (*volatile call)(long) = twice;

	for (long i = 0; argc > 1 && i < strtol(argv[1], NULL, 10); i++) {
		getppid();
		sillage_trace(test, between, i);
		getpgrp();
		call(i);
	}
	return 0;
}
