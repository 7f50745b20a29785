/* The log levels of user-space events: syslog's, then LTTng's kinds of debugging. */
#pragma once

#define LEVEL_COUNT 15

/* "TRACE_INFO"; `level` is below LEVEL_COUNT. */
const char *level_name(int level);
/* "info", "debug:line": the level as LTTng spells it in CTF 2. */
const char *level_ctf2_name(int level);
/* Takes a name in any case, bare or with one of LTTng's prefixes; -1 if there is no such level. */
int level_from_name(const char *name);
