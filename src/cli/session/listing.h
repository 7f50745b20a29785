/* What `list` and `status` show, in LTTng's layout. */
#pragma once

#include "cli/session/options.h"
#include "cli/session/tree.h"
#include "model/application.h"
#include "model/session.h"

enum {
	LISTING_STYLE = OPTION_FIRST_OWN,
	LISTING_NO_TRUNCATE,
	LISTING_MEM_USAGE,
	LISTING_MAP_CHANNEL,
};

/* Rows for a command's table of options. */
/* clang-format off */
#define LISTING_OPTIONS \
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Of the session's channels, show only CHANNEL" }, \
	{ LISTING_MAP_CHANNEL, "map-channel", "CHANNEL", "Likewise, only this map channel" }, \
	{ LISTING_STYLE, "style", "STYLE", "`breathe` (default), or `compact` for no empty line" }, \
	{ LISTING_NO_TRUNCATE, "no-truncate", NULL, "Do not cut lines at the terminal's width" }, \
	{ LISTING_MEM_USAGE, "mem-usage", "total", "Show each channel's memory as a whole (always)" }, \
	AGENT_OPTIONS
/* clang-format on */

enum listing_depth {
	LISTING_SESSION,
	LISTING_DOMAIN_TITLES,
	LISTING_DOMAINS,
	LISTING_CHANNELS,
};

/* Readies a tree as the LISTING_OPTIONS say. On success, end with tree_finish(). */
int listing_begin(const struct arguments *arguments, struct tree *tree, struct error *err);
/* Shows the named or the current session as the LISTING_OPTIONS say, and warns of its losses. */
int listing_show_session(const struct arguments *arguments, const char *name,
			 enum listing_depth depth, struct error *err);

/* With a name in either, no other channel of any kind is shown. */
struct listing_choice {
	const char *channel, *map_channel;
	bool skips[DOMAIN_KERNEL + 1];
};

/* With `--userspace` or `--kernel`, a domain that is not named is skipped. */
struct listing_choice listing_choose(const struct arguments *arguments);
bool listing_takes_channel(const struct listing_choice *only, const struct channel *channel);
bool listing_takes_map(const struct listing_choice *only, const struct map_channel *map);

/* Sorts the session's lists. */
void list_session(struct tree *tree, struct session *session, enum listing_depth depth,
		  struct listing_choice only);
void list_map_channel(struct tree *tree, const struct map_channel *channel);
/* Sorts the inventory's lists. */
int list_events(struct tree *tree, struct inventory *inventory, struct error *err);
/* The same for `--mi`. */
int list_events_for_programs(struct inventory *inventory, struct error *err);

/* Sorts the list, of struct event_info. */
void list_kernel_events(struct tree *tree, struct list *events, bool are_calls);

/* Sorts structures whose first member is their name. */
void listing_sort(struct list *list);
/* The one that has `name` in a list so sorted, or NULL. */
void *listing_search(const struct list *sorted, const char *name);

void list_trackers(struct tree *tree, enum trace_domain domain, const struct list *trackers);
void list_contexts(struct tree *tree, const struct list *contexts);
