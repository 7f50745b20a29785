/* Options and operands that several commands on sessions have. */
#pragma once

#include "base/list.h"
#include "cli/command.h"
#include "ctl/paths.h"
#include "model/domain.h"

enum {
	OPTION_CTRL_URL = 'C',
	OPTION_DATA_URL = 'D',
	OPTION_CHANNEL = 'c',
	OPTION_KERNEL = 'k',
	OPTION_SESSION = 's',
	OPTION_USERSPACE = 'u',
	OPTION_LOG4J2 = OPTION_LONG_ONLY,
	OPTION_FIRST_OWN, /* a command numbers its own long options from here */
};

/* Rows for a command's table of options. */
/* clang-format off */
#define SESSION_OPTION \
	{ OPTION_SESSION, "session", "SESSION", "Act on SESSION, not on the current session" }

#define DOMAIN_OPTIONS \
	{ OPTION_USERSPACE, "userspace", NULL, "Act on user-space tracing" }, \
	{ OPTION_KERNEL, "kernel", NULL, "Act on kernel tracing" }, \
	SESSION_OPTION

#define RELAY_OPTIONS \
	{ OPTION_CTRL_URL, "ctrl-url", "tcp://HOST[:PORT]", "A relay's control port, for its URL" }, \
	{ OPTION_DATA_URL, "data-url", "tcp://HOST[:PORT]", "Its data port" }

#define AGENT_OPTIONS \
	{ 'j', "jul" }, { 'l', "log4j" }, { OPTION_LOG4J2, "log4j2" }, { 'p', "python" }
/* clang-format on */

/* For a command with DOMAIN_OPTIONS: the name of the session that is meant, to free; or NULL. */
char *options_session_name(const struct arguments *arguments, struct error *err);
enum trace_domain options_domain(const struct arguments *arguments);

/*
 * For a command with RELAY_OPTIONS: the output that they name, or else that `url` does, to free.
 * Leaves it NULL if there is neither.
 */
int options_output(const struct arguments *arguments, const char *url, char **output,
		   struct error *err);

/* Appends a copy of each of the names in "a,b, c". */
int names_split(const char *text, struct list *names, struct error *err);
/* The same for the only operand, which is required. `what` is as in "a channel name". */
int options_names(const struct arguments *arguments, const char *what, struct list *names,
		  struct error *err);

/* Refuses a value other than `ours`; `others` are patterns for the rest of LTTng's, up to NULL. */
int option_require(const struct given_option *option, const char *ours, const char *const *others,
		   struct error *err);

/* Reads an option's value as the id or the name of a user. */
int option_user(const struct given_option *option, uint32_t *user, struct error *err);

#define LEVEL_NAMES                                                                      \
	"EMERG, ALERT, CRIT, ERR, WARNING, NOTICE, INFO, DEBUG_SYSTEM, DEBUG_PROGRAM,\n" \
	"DEBUG_PROCESS, DEBUG_MODULE, DEBUG_UNIT, DEBUG_FUNCTION, DEBUG_LINE and DEBUG."

int parse_level(const char *name, int32_t *level, struct error *err);
