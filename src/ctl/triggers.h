/*
 * Commands for map channels and triggers, under the rules of client.h. Lists to fill start empty;
 * release those of objects with schema_release_list(), and `warnings`, which are sentences in the
 * form of an error's and may be NULL, with list_release(warnings, free).
 */
#pragma once

#include "model/map.h"
#include "model/trigger.h"

/* Also to a session that runs. A channel without a name is given the one that it got. */
int ctl_add_map_channel(const char *session, struct map_channel *channel, struct error *err);
/*
 * Fills `maps` with the struct map_contents of the channels that are named (ENOENT for an unknown
 * one), or of all if `names` is NULL or empty; in the order in which they were added.
 */
int ctl_read_maps(const char *session, const struct list *names, struct list *maps,
		  struct error *err);
/* A part of one channel's contents, for schema_free(); or NULL. */
struct map_contents *ctl_read_map(const char *session, enum trace_domain domain, const char *name,
				  const struct map_extent *extent, struct error *err);

/*
 * Adds all of the triggers or none (EEXIST if a name is taken), and gives them the names and the
 * owners that they got. Only root may name an owner other than itself (EPERM). Warnings are about
 * sessions and channels that do not exist yet, and fields that no known event has.
 */
int ctl_add_triggers(const struct list *triggers, struct list *warnings, struct error *err);
/* Removes all that are named or none (ENOENT). A NULL `owner` is the caller. */
int ctl_remove_triggers(const struct list *names, const uint32_t *owner, struct error *err);
/* The caller's triggers (for root, everybody's) with their latest counts, the oldest first. */
int ctl_list_triggers(struct list *triggers, struct error *err);
/* One of them (ENOENT), for trigger_free(); or NULL. A NULL `owner` is the caller. */
struct trigger *ctl_get_trigger(const char *name, const uint32_t *owner, struct error *err);
