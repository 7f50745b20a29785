/* The handlers of the commands on whole sessions. */
#pragma once

#include "daemon/commands.h"

int sessions_create(struct call *call, struct error *err);
int sessions_destroy(struct call *call, struct error *err);
int sessions_start(struct call *call, struct error *err);
int sessions_stop(struct call *call, struct error *err);
/* Puts the session of the call in the reply, with fresh statistics. */
/* The same, once a relay has confirmed what it was sent. */
int sessions_describe_settled(struct call *call, struct error *err);
int sessions_describe(struct call *call, struct error *err);
int sessions_list(struct call *call, struct error *err);

struct session *sessions_find(const struct daemon_state *state, const char *name);
/* A session is for its owner and root. */
int sessions_check_access(const struct session *session, uid_t user, struct error *err);
/* Ends every trace, for the daemon to exit. */
void sessions_destroy_all(struct daemon_state *state);
