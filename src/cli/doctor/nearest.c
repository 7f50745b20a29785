#include "cli/doctor/nearest.h"

#include <ctype.h>
#include <string.h>

#define MOST_COMPARED 255

/* The fewest edits after which the pattern matches, whatever the case. A star takes any text. */
static unsigned int edits(const char *pattern, const char *name)
{
	const size_t length = strnlen(name, MOST_COMPARED);
	unsigned int row[MOST_COMPARED + 1];

	for (unsigned int i = 0; i <= length; i++)
		row[i] = i;
	for (; *pattern; pattern++) {
		const unsigned int cost = *pattern != '*';
		unsigned int diagonal = row[0];

		row[0] += cost;
		for (size_t i = 1; i <= length; i++) {
			bool differs = tolower((uint8_t)*pattern) != tolower((uint8_t)name[i - 1]);
			unsigned int replaced = diagonal + (cost && differs);

			diagonal = row[i];
			row[i] = MIN(row[i], row[i - 1]) + cost;
			row[i] = MIN(row[i], replaced);
		}
	}
	return row[length];
}

/* People leave out the provider, or give nothing but the provider: that counts as one edit. */
static unsigned int distance(const char *pattern, const char *name)
{
	const char *colon = strchr(name, ':');
	unsigned int whole = edits(pattern, name), part;

	if (!strncasecmp(pattern, name, strlen(pattern)))
		return MIN(whole, 1U);
	if (!colon || strchr(pattern, ':'))
		return whole;
	part = edits(pattern, colon + 1) + 1;
	return MIN(whole, part);
}

static bool is_nearer(const struct candidate *one, const struct candidate *other)
{
	return one->distance != other->distance ? one->distance < other->distance
						: strcmp(one->name, other->name) < 0;
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	struct candidate moving = { name, distance(nearest->pattern, name) };

	for (size_t i = 0; i < nearest->count; i++)
		if (!strcmp(nearest->best[i].name, name))
			return;
	for (size_t i = 0; i < nearest->count; i++) {
		const struct candidate held = nearest->best[i];

		if (is_nearer(&moving, &held)) {
			nearest->best[i] = moving;
			moving = held;
		}
	}
	if (nearest->count < NEAREST_COUNT)
		nearest->best[nearest->count++] = moving;
}

void nearest_list(const struct nearest *nearest, struct buffer *out)
{
	for (size_t i = 0; i < nearest->count; i++)
		buffer_printf(out, "%s`%s`", i ? ", " : "", nearest->best[i].name);
}
