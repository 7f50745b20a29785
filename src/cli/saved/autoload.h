#pragma once

#include "daemon/commands.h"

/*
 * Loads sessions into a daemon that takes no command yet: all those of `path`, or if that is NULL
 * those of the `auto` folders. A file in there that does not load is only a warning, since LTTng's
 * daemon reads the same folders.
 */
int autoload(struct daemon_state *state, const char *path, struct error *err);
