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
