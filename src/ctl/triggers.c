#include "ctl/triggers.h"

#include <stdlib.h>

#include "ctl/exchange.h"

/* Gives `*name` the text that the daemon has for it. */
static void take_name(char **name, char **given)
{
	free(*name);
	*name = *given;
	*given = NULL;
}

static int finish(struct reply *reply, int result)
{
	schema_release(&reply_schema, reply);
	return result;
}

int ctl_add_map_channel(const char *session, struct map_channel *channel, struct error *err)
{
	const struct request request = { REQUEST_ADD_MAP_CHANNEL, (char *)session,
					 .map_channel = channel };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	if (!channel->name && reply.names.count)
		take_name(&channel->name, (char **)&reply.names.items[0]);
	return finish(&reply, 0);
}

int ctl_read_maps(const char *session, const struct list *names, struct list *maps,
		  struct error *err)
{
	const struct request request = { REQUEST_READ_MAPS, (char *)session,
					 .names = names ? *names : (struct list){ 0 } };
	const struct map_contents *contents;
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	list_for_each(contents, &reply.maps)
		if (map_contents_validate(contents, err))
			return finish(&reply, -1);
	ctl_take_list(maps, &reply.maps);
	return finish(&reply, 0);
}

/* Takes the one item out of a list of the reply, and releases the reply. */
static void *take_only(struct reply *reply, struct list *list, struct error *err)
{
	void *item = list->count == 1 ? list->items[--list->count] : NULL;

	if (!item)
		error_format(err, EPROTO, "the daemon's reply is not what was asked for");
	schema_release(&reply_schema, reply);
	return item;
}

/* A name gives the channels of both domains. */
static struct map_contents *take_map(struct reply *reply, enum trace_domain domain,
				     struct error *err)
{
	struct map_contents *contents, *found = NULL;

	list_for_each(contents, &reply->maps)
		if (contents->channel.domain == domain)
			found = contents;
	if (found)
		list_remove(&reply->maps, found);
	else
		error_format(err, ENOENT, "the session has no %smap channel of that name",
			     domain_adjective(domain));
	schema_release(&reply_schema, reply);
	return found;
}

struct map_contents *ctl_read_map(const char *session, enum trace_domain domain, const char *name,
				  const struct map_extent *extent, struct error *err)
{
	const struct request request = { REQUEST_READ_MAPS, (char *)session,
					 .names = { (void **)&name, 1 },
					 .map_extent = (struct map_extent *)extent };
	struct map_contents *contents;
	struct reply reply;

	if (ctl_exchange(&request, &reply, err) || !(contents = take_map(&reply, domain, err)))
		return NULL;
	if (!extent->with_keys || !map_contents_validate(contents, err))
		return contents;
	schema_free(&map_contents_schema, contents);
	return NULL;
}

int ctl_add_triggers(const struct list *triggers, struct list *warnings, struct error *err)
{
	const struct request request = { REQUEST_ADD_TRIGGERS, .triggers = *triggers };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	for (size_t i = 0; i < MIN(triggers->count, reply.names.count); i++) {
		struct trigger *trigger = triggers->items[i];

		if (!trigger->name)
			take_name(&trigger->name, (char **)&reply.names.items[i]);
		if (!trigger->has_owner)
			trigger->owner = reply.client;
		trigger->has_owner = true;
	}
	ctl_take_list(warnings, &reply.warnings);
	return finish(&reply, 0);
}

int ctl_remove_triggers(const struct list *names, const uint32_t *owner, struct error *err)
{
	const struct request request = { REQUEST_REMOVE_TRIGGERS, .names = *names,
					 .has_owner = owner, .owner = owner ? *owner : 0 };
	struct reply reply;

	return ctl_exchange(&request, &reply, err) ? -1 : finish(&reply, 0);
}

int ctl_list_triggers(struct list *triggers, struct error *err)
{
	const struct request request = { REQUEST_LIST_TRIGGERS };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	ctl_take_list(triggers, &reply.triggers);
	return finish(&reply, 0);
}

struct trigger *ctl_get_trigger(const char *name, const uint32_t *owner, struct error *err)
{
	const struct request request = { REQUEST_LIST_TRIGGERS, .names = { (void **)&name, 1 },
					 .has_owner = owner, .owner = owner ? *owner : 0 };
	struct reply reply;

	return ctl_exchange(&request, &reply, err) ? NULL : take_only(&reply, &reply.triggers, err);
}
