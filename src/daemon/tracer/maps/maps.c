#include "daemon/tracer/maps/maps.h"

#include "daemon/tracer/maps/counting.h"
#include "daemon/tracer/maps/reading.h"
#include "daemon/tracer/state.h"
#include "daemon/tracer/triggers.h"

/* With the lock. After this, `live` changes only with the session, so commands read it freely. */
static int provide(struct maps *maps, size_t count, struct error *err)
{
	while (maps->live.count < count) {
		struct map_channel *channel = maps->session->map_channels.items[maps->live.count];
		struct map *map;

		if (list_reserve(&maps->live, err) ||
		    !(map = map_create(maps->session, channel, err)))
			return -1;
		list_append(&maps->live, map, err);
	}
	return 0;
}

int maps_draft(struct maps *maps, const struct roster *roster, const struct plan_question *question,
	       struct draft *draft, struct error *err)
{
	struct map *map;

	if (provide(maps, maps->channel_count, err))
		return -1;
	list_for_each(map, &maps->live)
		if (map->channel->domain == DOMAIN_USER &&
		    counting_draft(map, roster, question, draft, err))
			return -1;
	return 0;
}

void maps_end_app(const struct maps *maps, const struct app *app)
{
	struct map *map;

	list_for_each(map, &maps->live)
		map_end_app(map, app);
}

void maps_release(struct maps *maps)
{
	struct map *map;

	list_for_each(map, &maps->live)
		map_free(map);
	list_release(&maps->live, NULL);
}

int maps_provide_kernel(struct tracer *tracer, struct maps *maps, struct error *err)
{
	const struct map_channel *channel;
	size_t count = 0;
	int result;

	list_for_each(channel, &maps->session->map_channels)
		if (channel->domain == DOMAIN_KERNEL)
			count = channel_at + 1;
	tracer_lock(tracer);
	result = provide(maps, count, err);
	tracer_unlock(tracer);
	return result;
}

void maps_drop_taken_back(struct tracer *tracer, struct maps *maps)
{
	tracer_lock(tracer);
	while (maps_are_ahead(maps))
		map_free(maps->live.items[--maps->live.count]);
	tracer_unlock(tracer);
}

static const struct list *all_of(struct tracer *tracer, struct maps *maps, struct error *err)
{
	int result;

	kernel_session_collect_misses(&container_of(maps, struct recording, maps)->kernel);
	tracer_lock(tracer);
	result = provide(maps, maps->channel_count, err);
	tracer_unlock(tracer);
	return result ? NULL : &maps->live;
}

void maps_read_stats(struct tracer *tracer, struct maps *maps)
{
	struct error ignored;
	struct map *map;

	if (all_of(tracer, maps, &ignored))
		list_for_each(map, &maps->live)
			map_read_stats(tracer, map);
}

static struct map *map_of(struct tracer *tracer, const struct session *session,
			  const struct map_channel *channel, struct error *err)
{
	const struct list *live = all_of(tracer, &tracer_recording(tracer, session)->maps, err);
	struct map *map;

	if (!live)
		return NULL;
	list_for_each(map, live)
		if (map->channel == channel)
			return map;
	error_format(err, ENOENT, "map channel `%s` is not in effect", channel->name);
	return NULL;
}

int tracer_read_map(struct tracer *tracer, struct session *session, struct map_channel *channel,
		    const struct map_extent *extent, struct map_contents *contents,
		    struct error *err)
{
	struct map *map = map_of(tracer, session, channel, err);

	return map ? map_read(tracer, map, extent, contents, err) : -1;
}

int tracer_increment(struct tracer *tracer, struct session *session, struct map_channel *channel,
		     const struct buffer *key, struct error *err)
{
	struct map *map = map_of(tracer, session, channel, err);
	int result;

	if (!map)
		return -1;
	tracer_lock(tracer);
	result = map_increment(map, key, err);
	tracer_unlock(tracer);
	return result;
}

int tracer_clear_maps(struct tracer *tracer, struct session *session, struct error *err)
{
	const struct list *live = all_of(tracer, &tracer_recording(tracer, session)->maps, err);
	struct map *map;

	if (!live)
		return -1;
	list_for_each(map, live)
		if (map_clear(tracer, map, err))
			return -1;
	return 0;
}
