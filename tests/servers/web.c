/* usage: web COUNT SEED. Fires requests such as a web server's, then prints what they add up to. */
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	unsigned long count, errors = 0;
	unsigned int seed, slowest_us = 0;

	if (argc != 3)
		return 2;
	count = strtoul(argv[1], NULL, 10);
	seed = (unsigned int)strtoul(argv[2], NULL, 10);
	for (unsigned long id = 0; id < count; id++) {
		const int popular = 1 + rand_r(&seed) % 1000, scale = 100 << rand_r(&seed) % 8;
		const unsigned int latency_us = 200 + (unsigned int)(rand_r(&seed) % scale);
		const int status = rand_r(&seed) % 100 ? 200 : 500;
		char text[64];
		const char *path = text;

		snprintf(text, sizeof(text), "/api/v1/products/%d", rand_r(&seed) % popular);
		if (!id)
			path = "/\"');\t\\\n\x01é\xff";
		sillage_trace(web, request, id, path, status, latency_us);
		errors += status >= 500;
		slowest_us = latency_us > slowest_us ? latency_us : slowest_us;
	}
	printf("%lu\t%lu\t%u\n", count, errors, slowest_us);
	return 0;
}
