#include "cli/metrics/scrape.h"

#include <stdlib.h>

#include "analysis/maps/prometheus.h"
#include "ctl/client.h"
#include "ctl/triggers.h"

/* One request for each channel, so that other commands get their turns in between. */
static int read_maps(struct session_reading *reading, uint64_t *room, struct error *err)
{
	const struct map_channel *map;

	list_for_each(map, &reading->session->map_channels) {
		struct map_contents *contents;

		if (map->stats.key_count > *room)
			continue;
		if (list_reserve(&reading->maps, err))
			return -1;
		contents = ctl_read_map(reading->session->name, map->domain, map->name, &map_whole,
					err);
		/* The session may have been destroyed since it was listed. */
		if (!contents)
			return err->code == ESRCH || err->code == ENOENT ? 0 : -1;
		list_append(&reading->maps, contents, err);
		*room -= map->stats.key_count;
	}
	return 0;
}

static int write_sessions(const struct list *sessions, struct outlet *outlet, struct error *err)
{
	struct session_reading *readings = calloc(sessions->count + 1, sizeof(*readings));
	struct metrics metrics = { readings, sessions->count };
	uint64_t room = SCRAPE_MAX_KEYS;
	int result = 0;

	if (!readings)
		return error_no_memory(err);
	/* The oldest first, so that a new session takes no room from those that are followed. */
	for (size_t i = 0; !result && i < sessions->count; i++) {
		readings[i].session = sessions->items[sessions->count - 1 - i];
		result = read_maps(&readings[i], &room, err);
	}
	if (result || ctl_list_triggers(&metrics.triggers, err) ||
	    prometheus_write(&metrics, outlet, err))
		result = -1;
	for (size_t i = 0; i < sessions->count; i++)
		schema_release_list(&map_contents_schema, &readings[i].maps);
	schema_release_list(&trigger_schema, &metrics.triggers);
	free(readings);
	return result;
}

int scrape(struct buffer *text, struct error *err)
{
	struct outlet outlet = { 0 };
	struct list sessions = { 0 };
	int result =
		ctl_list_sessions(&sessions, err) ? -1 : write_sessions(&sessions, &outlet, err);

	schema_release_list(&session_schema, &sessions);
	*text = outlet.text;
	return result;
}
