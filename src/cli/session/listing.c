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

static int check_choice(const struct session *session, struct listing_choice only,
			struct error *err)
{
	if (only.map_channel &&
	    !map_channel_find(&session->map_channels, DOMAIN_USER, only.map_channel))
		return error_set(err, ENOENT, "session `%s` has no map channel `%.255s`",
				 session->name, only.map_channel);
	return !only.channel || session_require_channel(session, DOMAIN_USER, only.channel, err)
		       ? 0
		       : -1;
}

static void report_session(struct session shown, enum listing_depth depth,
			   struct listing_choice only)
{
	void *channel =
		only.channel ? session_find_channel(&shown, DOMAIN_USER, only.channel) : NULL;
	void *map = only.map_channel
			    ? map_channel_find(&shown.map_channels, DOMAIN_USER, only.map_channel)
			    : NULL;

	if (channel || map) {
		shown.channels = (struct list){ &channel, channel != NULL };
		shown.map_channels = (struct list){ &map, map != NULL };
	}
	mi_sessions(&(struct list){ &(void *){ &shown }, 1 },
		    depth == LISTING_CHANNELS ? VIEW_FULL : VIEW_OUTLINE);
}

int listing_show_session(const struct arguments *arguments, const char *name,
			 enum listing_depth depth, struct error *err)
{
	const struct listing_choice only = { arguments_value(arguments, OPTION_CHANNEL),
					     arguments_value(arguments, LISTING_MAP_CHANNEL) };
	struct session *session;
	struct tree tree;
	int result = -1;

	if (listing_begin(arguments, &tree, err))
		return -1;
	session = session_get_or_current(name, err);
	if (session && !check_choice(session, only, err)) {
		if (mi_output)
			report_session(*session, depth, only);
		else
			list_session(&tree, session, depth, only);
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
