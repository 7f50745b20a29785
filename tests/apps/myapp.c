/*
 * Fires the same ten events for each round, as many as its argument says. With none, it reads
 * numbers of rounds from its input and answers each with a line.
 */
#include <sillage/trace.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void fire_round(void)
{
	static const char *const paths[] = { "/index.html", "/api/users", "/index.html" };
	static const uint8_t picture[] = { 0xff, 0xd8, 0xff, 0xe0, 0, 0x10, 'J', 'F' };
	static const int16_t steps[] = { -1, 2 };

	for (int id = 0; id < 3; id++) {
		sillage_log(SILLAGE_INFO, myapp, request, id, (path, paths[id]),
			    (status, id == 2 ? 500 : 200));
		sillage_trace(myapp, cache_hit, (key, 0x1000 + id));
		sillage_trace(myapp, upload,
			      sillage_blob(payload, picture, (size_t)id * 4, "image/jpeg"),
			      sillage_array(steps, steps, 2), (share, id / 4.0));
	}
	sillage_log(SILLAGE_ERR, myapp, error, (code, 500), (msg, "\"é\"\n\033[2J"));
}

static void fire_rounds(const char *count)
{
	for (long left = strtol(count, NULL, 10); left > 0; left--)
		fire_round();
}

int main(int argc, char **argv)
{
	char line[32];

	if (argc > 1)
		fire_rounds(argv[1]);
	while (argc == 1 && fgets(line, sizeof(line), stdin)) {
		fire_rounds(line);
		puts("0");
		fflush(stdout);
	}
	return 0;
}
