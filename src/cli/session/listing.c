#include "cli/session/listing.h"
#include "cli/mi/reports.h"

#include <stdlib.h>
#include <string.h>

#include "cli/session/current.h"
#include "cli/session/losses.h"

int listing_begin(const struct arguments *arguments, struct tree *tree, struct error *err)
{
	static const char *const styles[] = { "breathe", "compact", NULL };
	static const char *const finer_usages[] = { "compact", "full", NULL };
	const struct given_option *style = arguments_find(arguments, LISTING_STYLE);
	const struct given_option *usage = arguments_find(arguments, LISTING_MEM_USAGE);
	int choice = style ? option_choose(style, styles, err) : 0;

	if (choice < 0 || (usage && option_require(usage, "total", finer_usages, err)))
		return -1;
	tree_init(tree, choice == 1, !arguments_find(arguments, LISTING_NO_TRUNCATE));
	return 0;
}

struct listing_choice listing_choose(const struct arguments *arguments)
{
	const bool of_apps = arguments_find(arguments, OPTION_USERSPACE),
		   of_kernel = arguments_find(arguments, OPTION_KERNEL);

	return (struct listing_choice){
		arguments_value(arguments, OPTION_CHANNEL),
		arguments_value(arguments, LISTING_MAP_CHANNEL),
		{ [DOMAIN_USER] = of_kernel && !of_apps, [DOMAIN_KERNEL] = of_apps && !of_kernel }
	};
}

static bool is_chosen(const char *name, const char *chosen, const char *of_other_kind)
{
	return chosen ? !strcmp(name, chosen) : !of_other_kind;
}

bool listing_takes_channel(const struct listing_choice *only, const struct channel *channel)
{
	return !only->skips[channel->domain] &&
	       is_chosen(channel->name, only->channel, only->map_channel);
}

bool listing_takes_map(const struct listing_choice *only, const struct map_channel *map)
{
	return !only->skips[map->domain] && is_chosen(map->name, only->map_channel, only->channel);
}

/* Lends two empty lists the channels and map channels that are chosen. */
static int choose_channels(const struct session *session, struct listing_choice only,
			   struct list *channels, struct list *maps, struct error *err)
{
	struct map_channel *map;
	struct channel *channel;

	list_for_each(channel, &session->channels)
		if (listing_takes_channel(&only, channel) && list_append(channels, channel, err))
			return -1;
	list_for_each(map, &session->map_channels)
		if (listing_takes_map(&only, map) && list_append(maps, map, err))
			return -1;
	if (only.map_channel && !maps->count)
		return error_set(err, ENOENT, "session `%s` has no map channel `%.255s`",
				 session->name, only.map_channel);
	if (only.channel && !channels->count)
		return session_require_channel(
			       session, only.skips[DOMAIN_USER] ? DOMAIN_KERNEL : DOMAIN_USER,
			       only.channel, err)
			       ? 0
			       : -1;
	return 0;
}

static int show(struct tree *tree, struct session *session, enum listing_depth depth,
		struct listing_choice only, struct error *err)
{
	struct session shown = *session;
	int result;

	shown.channels = shown.map_channels = (struct list){ 0 };
	if (only.skips[DOMAIN_USER])
		shown.trackers = (struct list){ 0 };
	if (only.skips[DOMAIN_KERNEL])
		shown.kernel_trackers = (struct list){ 0 };
	result = choose_channels(session, only, &shown.channels, &shown.map_channels, err);
	if (!result && mi_output)
		mi_sessions(&(struct list){ &(void *){ &shown }, 1 },
			    depth == LISTING_CHANNELS ? VIEW_FULL : VIEW_OUTLINE);
	else if (!result)
		list_session(tree, session, depth, only);
	list_release(&shown.channels, NULL);
	list_release(&shown.map_channels, NULL);
	return result;
}

int listing_show_session(const struct arguments *arguments, const char *name,
			 enum listing_depth depth, struct error *err)
{
	struct session *session;
	struct tree tree;
	int result = -1;

	if (listing_begin(arguments, &tree, err))
		return -1;
	session = session_get_or_current(name, err);
	if (session && !show(&tree, session, depth, listing_choose(arguments), err)) {
		losses_warn(session);
		result = STATUS_OK;
	}
	session_free(session);
	return tree_finish(&tree, err) ? -1 : result;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(**(char **const *)left, **(char **const *)right);
}

void listing_sort(struct list *list)
{
	_Static_assert(
		!offsetof(struct channel, name) && !offsetof(struct event_rule, pattern) &&
			!offsetof(struct map_channel, name) && !offsetof(struct event_info, name) &&
			!offsetof(struct field_info, name) && !offsetof(struct provider_info, id),
		"what is sorted begins with its name");

	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_names);
}

void *listing_search(const struct list *sorted, const char *name)
{
	const char **key = &name;
	void **found = sorted->count ? bsearch(&key, sorted->items, sorted->count,
					       sizeof(*sorted->items), compare_names)
				     : NULL;

	return found ? *found : NULL;
}
