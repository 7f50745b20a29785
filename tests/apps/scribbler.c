/*
 * usage: scribbler SEED [misdirect]
 * A traced program with a wild pointer. It fires once, says how many shared mappings that gave
 * it, and writes over them until its input ends. With `misdirect` it only moves whoever sleeps
 * on one of their words to another, where no wake-up comes.
 */
#include <linux/futex.h>
#include <poll.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The words that the daemon acts on come first in each file; records follow. */
#define CONTROL_WORDS 1024
#define PAGE_WORDS 1024

static struct mapping {
	volatile uint32_t *words;
	size_t count;
} mappings[64];
static size_t mapping_count;

static void find_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096], *rest;

	while (maps && mapping_count < 64 && fgets(line, sizeof(line), maps)) {
		uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);

		if (!strncmp(rest, " rw-s", 5))
			mappings[mapping_count++] =
				(struct mapping){ (uint32_t *)start, (end - start) / 4 };
	}
	if (maps)
		fclose(maps);
}

/* Small numbers pass checks that random ones fail. */
static uint32_t any_value(void)
{
	uint32_t value = (uint32_t)mrand48();
	const uint32_t choices[] = {
		0, 0, 1, UINT32_MAX, value, value % 8, value % 4096, value % 65536
	};

	return choices[lrand48() % 8];
}

static void scribble(const struct mapping *mapping)
{
	size_t control = mapping->count < CONTROL_WORDS ? mapping->count : CONTROL_WORDS;

	for (int i = 0; i < 200; i++)
		mapping->words[(size_t)lrand48() % (i % 4 ? control : mapping->count)] =
			any_value();
}

static void misdirect(const struct mapping *mapping)
{
	for (size_t i = 0; mapping->count == PAGE_WORDS && i < 64; i++)
		syscall(SYS_futex, mapping->words + i, FUTEX_REQUEUE, 0, 1,
			mapping->words + PAGE_WORDS - 1);
}

int main(int argc, char **argv)
{
	void (*harm)(const struct mapping *) = argc > 2 ? misdirect : scribble;

	srand48(strtol(argv[1], NULL, 10));
	sillage_trace(test, tick, (n, -1L));
	find_mappings();
	for (int round = 0; round < 50 || !poll(&(struct pollfd){ 0, POLLIN, 0 }, 1, 1); round++) {
		for (size_t i = 0; i < mapping_count; i++)
			harm(&mappings[i]);
		if (round == 49) {
			printf("%zu\n", mapping_count);
			fflush(stdout);
		}
	}
	return 0;
}
