#include "daemon/tracer/allowance.h"

#include <uv.h>

#include "base/units.h"

/* Processes may come and go faster than a disk takes their traces. */
#define MOST_DEPARTURES 1024

static uint64_t memory_present(void)
{
	uint64_t present = uv_get_total_memory(), allowed = uv_get_constrained_memory();

	return allowed ? MIN(present, allowed) : present;
}

static uint64_t size_of_channel(const struct channel *channel)
{
	const struct ring_geometry geometry = channel_geometry(channel);

	const uint64_t size = rings_resident_size(&geometry);

	/* The kernel's lanes have their pages from the start. */
	return channel->domain == DOMAIN_KERNEL ? size + size / 2 : size;
}

/* The counters of apps take pages only as they are used. */
static uint64_t size_of_map(const struct map_channel *map)
{
	return map->domain == DOMAIN_KERNEL
		       ? map->max_key_count * rings_cpu_count() * sizeof(uint64_t)
		       : 0;
}

static uint64_t size_of_session(const struct session *session)
{
	const struct map_channel *map;
	const struct channel *channel;
	uint64_t size = 0;

	list_for_each(channel, &session->channels)
		size += size_of_channel(channel);
	list_for_each(map, &session->map_channels)
		size += size_of_map(map);
	return size;
}

static int check_member(uid_t member, const struct list *all, uint64_t present, struct error *err)
{
	const struct recording *other;
	uint64_t needed = 0;

	list_for_each(other, all)
		if (other->session->owner == member)
			needed += size_of_session(other->session);
	if (needed <= present / 4)
		return 0;
	return error_set(err, ENOMEM,
			 "the buffers of user %u would take %s, over a quarter of the %s of memory",
			 member, format_size(needed).text, format_size(present).text);
}

int allowance_check_session(struct recording *recording, const struct list *all, struct error *err)
{
	const struct session *session = recording->session;
	uint64_t present = memory_present(), needed = size_of_session(session);

	store_relaxed(&recording->memory_limit, present / 2);
	if (recording->store->rights)
		return check_member(session->owner, all, present, err);
	if (needed <= present / 2)
		return 0;
	return error_set(err, ENOMEM,
			 "the buffers of session `%s` would take %s, over half of the %s of memory",
			 session->name, format_size(needed).text, format_size(present).text);
}

bool allowance_has_room(const struct recording *recording, const struct user *user,
			const struct app *app, const struct channel *channel)
{
	const struct consumer_load *load = consumer_load(user->consumer);
	const size_t share = app->apps->account->is_guest || recording->store->rights ? 8 : 1;

	if (recording->ended.count + load_relaxed(&load->departures) >= MOST_DEPARTURES)
		return false;
	/* Each buffer holds a descriptor, and two for each stream that it writes. */
	return load_relaxed(&load->buffers) < (size_t)getdtablesize() / 8 / share &&
	       load_relaxed(&load->memory) + size_of_channel(channel) <=
		       load_relaxed(&recording->memory_limit) / share;
}
