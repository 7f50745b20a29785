/* The current session: the one that a command means when it names none. It is in HOME/.sillagerc.
 */
#pragma once

#include "ctl/paths.h"
#include "model/session.h"

/* A copy of `name` or, if that is NULL, the name of the current session. To free; or NULL. */
char *session_name_or_current(const char *name, struct error *err);
/* The same session, from the daemon, for session_free(); or NULL. Errors as in ctl/client.h. */
struct session *session_get_or_current(const char *name, struct error *err);

int current_session_set(const char *name, struct error *err);
/* Leaves no session current, if `name` was. */
void current_session_forget(const char *name);
