/*
 * usage: spoiler SEED
 * A traced program with a wild pointer. It fires, changes some of the words that this has left in
 * D's shared memory, and prints how many.
 */
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096
#define MARK 0x5a5a5a00

/* Only the pages with records or keys are touched, so that those are what the consumer meets. */
static long spoil_page(uint32_t *words)
{
	long count = 0;

	if (!memmem(words, PAGE, "\x5a\x5a\x5a", 3))
		return 0;
	for (size_t i = 0; i < PAGE / sizeof(*words); i++)
		if (words[i] && lrand48() % 200 == 0) {
			words[i] = (uint32_t)mrand48() >> lrand48() % 32;
			count++;
		}
	return count;
}

int main(int argc, char **argv)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096], *rest;
	long count = 0;

	if (argc != 2 || !maps)
		return 2;
	srand48(strtol(argv[1], NULL, 10));
	for (long n = MARK; n < MARK + 200; n++)
		sillage_trace(test, tick, n);
	while (fgets(line, sizeof(line), maps)) {
		uintptr_t page = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);

		for (unsigned char is_there; strstr(line, "sillage-d-state") && page < end;
		     page += PAGE)
			if (!mincore((void *)page, PAGE, &is_there) && is_there & 1)
				count += spoil_page((uint32_t *)page);
	}
	fclose(maps);
	fprintf(stderr, "spoiled %ld\n", count);
	return 0;
}
