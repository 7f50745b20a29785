#include "cli/map/selection.h"

#include <string.h>

#include "analysis/maps/order.h"
#include "cli/session/current.h"
#include "cli/session/losses.h"
#include "ctl/triggers.h"

static int read_level(const struct arguments *arguments, struct map_query *query, struct error *err)
{
	static const char *const levels[] = { "channel", "owner", "cpu", "part", NULL };
	int choice = arguments_choose(arguments, SELECT_PER, levels, err);

	query->level = MIN(choice, MAP_LEVEL_CPU);
	return choice < 0 ? -1 : 0;
}

static int read_types(const struct arguments *arguments, struct selection *selection,
		      struct error *err)
{
	selection->skips[DOMAIN_USER] = selection->skips[DOMAIN_KERNEL] =
		arguments_find(arguments, SELECT_TYPE) != NULL;
	arguments_for_each(option, arguments) {
		int choice;

		if (option->id != SELECT_TYPE)
			continue;
		if ((choice = option_choose(option, domain_names, err)) < 0)
			return -1;
		selection->skips[choice] = false;
	}
	return 0;
}

static int add_number(struct id_set *set, const struct given_option *option, struct error *err)
{
	uint64_t id;

	return option_number(option, 0, &id, err) ? -1 : id_set_add(set, id, err);
}

static int add_user(struct id_set *set, const struct given_option *option, struct error *err)
{
	uint32_t user;

	return option_user(option, &user, err) ? -1 : id_set_add(set, user, err);
}

static int add_channel(struct list *names, const char *name, struct error *err)
{
	const char *known;

	list_for_each(known, names)
		if (!strcmp(known, name))
			return 0;
	return list_append(names, (char *)name, err);
}

static int read_option(const struct given_option *option, struct selection *selection,
		       struct error *err)
{
	struct map_query *query = &selection->query;

	query->limits_owners |= option->id >= SELECT_UID && option->id <= SELECT_SYSTEM;
	query->owners[MAP_GROUP_USER].has_all |= option->id == SELECT_ALL_UIDS;
	query->owners[MAP_GROUP_PROCESS].has_all |= option->id == SELECT_ALL_PIDS;
	query->owners[MAP_GROUP_SHARED].has_all |= option->id == SELECT_SHARED;
	query->owners[MAP_GROUP_KERNEL].has_all |= option->id == SELECT_SYSTEM;
	query->skips_zeros |= option->id == SELECT_NON_ZERO;
	switch (option->id) {
	case OPTION_CHANNEL:
		return add_channel(&selection->channels, option->value, err);
	case SELECT_UID:
		return add_user(&query->owners[MAP_GROUP_USER], option, err);
	case SELECT_PID:
		return add_number(&query->owners[MAP_GROUP_PROCESS], option, err);
	case SELECT_CPU:
	case SELECT_PART:
		query->limits_cpus = true;
		return add_number(&query->cpus, option, err);
	case SELECT_KEY:
		return list_append(&query->keys, (char *)option->value, err);
	case SELECT_KEY_GLOB:
		return list_append(&query->key_patterns, (char *)option->value, err);
	default:
		return 0;
	}
}

int selection_read(const struct arguments *arguments, struct selection *selection,
		   struct error *err)
{
	selection->session = arguments_value(arguments, OPTION_SESSION);
	if (arguments_limit(arguments, 0, err) ||
	    arguments_exclude(arguments, SELECT_UID, SELECT_ALL_UIDS, err) ||
	    arguments_exclude(arguments, SELECT_PID, SELECT_ALL_PIDS, err) ||
	    read_level(arguments, &selection->query, err) || read_types(arguments, selection, err))
		return -1;
	arguments_for_each(option, arguments)
		if (read_option(option, selection, err))
			return -1;
	return 0;
}

struct session *selection_fetch(const struct selection *selection, struct list *maps,
				struct error *err)
{
	struct session *session = session_get_or_current(selection->session, err);

	if (!session || ctl_read_maps(session->name, &selection->channels, maps, err)) {
		session_free(session);
		return NULL;
	}
	for (size_t i = maps->count; i-- > 0;) {
		struct map_contents *contents = maps->items[i];

		if (!selection->skips[contents->channel.domain])
			continue;
		list_remove(maps, contents);
		schema_free(&map_contents_schema, contents);
	}
	maps_sort(maps);
	return session;
}

void selection_release(struct selection *selection)
{
	list_release(&selection->channels, NULL);
	map_query_release(&selection->query);
}

void maps_warn(const struct session *session, const struct list *maps)
{
	const struct map_contents *contents;

	list_for_each(contents, maps)
		losses_warn_of_map(session, &contents->channel);
	losses_warn_of_unplanned(session);
}
