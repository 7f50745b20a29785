#include "daemon/maps.h"

#include <stdio.h>
#include <string.h>

struct map_channel *maps_require_channel(const struct session *session, enum trace_domain domain,
					 const char *name, struct error *err)
{
	struct map_channel *channel = map_channel_find(&session->map_channels, domain, name);

	if (!channel)
		error_format(err, ENOENT, "session `%s` has no %smap channel named `%.255s`",
			     session->name, domain_adjective(domain), name);
	return channel;
}

int maps_add_channel(struct call *call, struct error *err)
{
	struct list *channels = &call->session->map_channels;
	struct map_channel fresh;
	char name[32];

	if (!call->request.map_channel)
		return error_set(err, EINVAL, "the request holds no map channel");
	fresh = *call->request.map_channel;
	fresh.stats = (struct map_stats){ 0 };
	if (map_channel_validate(&fresh, err))
		return -1;
	if (channels->count == SESSION_MAX_MAP_CHANNELS)
		return error_set(err, E2BIG, "a session has at most %d map channels",
				 SESSION_MAX_MAP_CHANNELS);
	for (unsigned int number = 0; !fresh.name; number++) {
		snprintf(name, sizeof(name), "channel%u", number);
		fresh.name = map_channel_find(channels, fresh.domain, name) ? NULL : name;
	}
	if (map_channel_find(channels, fresh.domain, fresh.name))
		return error_set(err, EEXIST, "session `%s` already has a map channel named `%s`",
				 call->session->name, fresh.name);
	if (!change_append(&call->change, channels, &map_channel_schema, &fresh, err))
		return -1;
	return schema_append_text(&call->reply.names, fresh.name, err);
}

static bool is_asked_for(const struct list *names, const struct map_channel *channel)
{
	const char *name;

	list_for_each(name, names)
		if (!strcmp(name, channel->name))
			return true;
	return !names->count;
}

int maps_read(struct call *call, struct error *err)
{
	const struct map_extent *extent = call->request.map_extent ?: &map_whole;
	struct map_channel *channel;
	const char *name;

	list_for_each(name, &call->request.names)
		if (!map_channel_find(&call->session->map_channels, DOMAIN_KERNEL, name) &&
		    !maps_require_channel(call->session, DOMAIN_USER, name, err))
			return -1;
	list_for_each(channel, &call->session->map_channels) {
		struct map_contents *contents;

		if (!is_asked_for(&call->request.names, channel))
			continue;
		contents = schema_append(&map_contents_schema, &call->reply.maps,
					 &(struct map_contents){ 0 }, err);
		if (!contents || tracer_read_map(call->state->tracer, call->session, channel,
						 extent, contents, err))
			return -1;
	}
	return 0;
}
