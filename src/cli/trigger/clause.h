/*
 * The command line of `add-trigger` is a series of clauses. Each begins at `--condition` or at
 * `--action`, which says what the options and the operand after it mean.
 */
#pragma once

#include "cli/session/options.h"
#include "model/trigger.h"

enum {
	CLAUSE_DOMAIN = 'd',
	CLAUSE_EVENT_NAME = 'E',
	CLAUSE_LOCATION = 'L',
	CLAUSE_FILTER = 'f',
	CLAUSE_KEY = 'k',
	CLAUSE_LOG_LEVEL = 'l',
	CLAUSE_MAX_SIZE = 'm',
	CLAUSE_NAME = 'n',
	CLAUSE_RATIO = 'r',
	CLAUSE_TYPE = 't',
	CLAUSE_EXCLUDE = 'x',
	CLAUSE_CONDITION = OPTION_FIRST_OWN,
	CLAUSE_ACTION,
	CLAUSE_OWNER,
	CLAUSE_CAPTURE,
	CLAUSE_SIZE,
	CLAUSE_RATE,
	CLAUSE_PATH,
	CLAUSE_URL,
};

#define CLAUSE_MAX_OPTIONS 8

/* What one kind of clause has. */
struct clause_syntax {
	int options[CLAUSE_MAX_OPTIONS + 1]; /* up to 0 */
	bool has_operand;
};

struct clause {
	const char *title;	    /* its kind, for messages */
	struct arguments arguments; /* only options that its syntax has */
};

/* These are indexed by the kind of the condition or of the action. */
extern const struct clause_syntax condition_syntaxes[], action_syntaxes[];

/* These fill in what has its kind set, and leave its validation to the caller. */
int condition_read(const struct clause *clause, struct condition *condition, struct error *err);
int action_read(const struct clause *clause, struct action *action, struct error *err);

/* The option, or NULL with an error that shows its `spelling`. */
const struct given_option *clause_require(const struct clause *clause, int id, const char *spelling,
					  struct error *err);
/* Copies the value of the option, if it is there; it must be, unless `spelling` is NULL. */
int clause_copy(const struct clause *clause, int id, const char *spelling, char **text,
		struct error *err);
/* Refuses by name an option that means one of LTTng's logging domains. */
int clause_refuse_agents(const struct given_option *option, struct error *err);
/* Requires an option that names a domain. */
int clause_domain(const struct clause *clause, int id, const char *spelling,
		  enum trace_domain *domain, struct error *err);
/* Reads the option, if it is there. */
int clause_size(const struct clause *clause, int id, uint64_t *size, struct error *err);
