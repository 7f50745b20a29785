/*
 * A program for the kernel to trace, which does what each line of its input says. An order is a
 * word and up to two numbers, and is answered by one line.
 */
#include <fcntl.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

__attribute__((section(".probes"))) volatile unsigned short caller_step_semaphore;

static long seek(long n)
{
	return syscall(SYS_lseek, -1, n, SEEK_SET);
}

static long get_parent(long n)
{
	(void)n;
	return syscall(SYS_getppid);
}

static long open_missing(long n)
{
	char path[64];

	snprintf(path, sizeof(path), "/nowhere/%ld", n);
	return syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
}

static long seek_and_tick(long n)
{
	seek(n);
	sillage_trace(test, tick, n);
	return 0;
}

__attribute__((noinline)) long probed(long n);

long probed(long n)
{
	__asm__ volatile("" : "+r"(n));
	return n;
}

static long note(long n)
{
	if (caller_step_semaphore)
		DTRACE_PROBE2(caller, step, n, (short)-n);
	return caller_step_semaphore;
}

static long spawn(long n)
{
	pid_t child = fork();

	if (!child)
		_exit(seek(n) >= 0);
	return waitpid(child, NULL, 0);
}

static long nap(long n)
{
	(void)n;
	return usleep(2000);
}

static const struct {
	const char *word;
	long (*obey)(long n);
} orders[] = {
	{ "call", probed }, { "getppid", get_parent },	{ "fork", spawn },
	{ "nap", nap },	    { "note", note },		{ "open", open_missing },
	{ "seek", seek },   { "weave", seek_and_tick },
};

/* "WORD COUNT FIRST" obeys for each of COUNT numbers, and answers with the last result. */
int main(void)
{
	for (char line[128]; fgets(line, sizeof(line), stdin);) {
		char *rest = line + strcspn(line, " ");
		size_t length = (size_t)(rest - line), i = 0;
		long count = strtol(rest, &rest, 10), first = strtol(rest, NULL, 10), result = 0;

		line[length] = '\0';
		while (strcmp(orders[i].word, line) != 0)
			if (++i == sizeof(orders) / sizeof(orders[0]))
				return 99;
		for (long n = first; n < first + count; n++)
			result = orders[i].obey(n);
		printf("%ld\n", result);
		fflush(stdout);
	}
	return 0;
}
