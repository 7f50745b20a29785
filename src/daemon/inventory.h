/*
 * Finds the instrumented processes without disturbing them: each keeps mapped, for each of its
 * providers, a file of the instance's folder that describes the events. `folder` is spelled as
 * the kernel shows it, with no symbolic link. Root finds the processes of every user. All of this
 * is done with the daemon's own rights.
 */
#pragma once

#include "model/application.h"

/* Fills an empty inventory. Release it even after a failure. */
int inventory_take(const char *folder, bool with_fields, struct inventory *inventory,
		   struct error *err);
/* Appends, for free(), each struct sillage_class that is described, if only by a past process. */
int inventory_read_classes(const char *folder, struct list *classes, struct error *err);
/* The same for one description. What cannot be read is left out. */
int inventory_read_description(const char *path, struct list *classes, struct error *err);
/* Removes the descriptions that no process maps and that are more than a day old. */
void inventory_prune(const char *folder);
