#include "cli/session/targets.h"

#include <stdlib.h>

#include "base/glob.h"
#include "cli/report.h"
#include "cli/session/current.h"
#include "ctl/client.h"

typedef int action(const char *name, struct error *err);

static int act_on(const char *name, action *act, struct error *err)
{
	if (!act(name, err))
		return STATUS_OK;
	if (err->code != EALREADY)
		return report_failure(err, err->code == ECONNREFUSED ? STATUS_FATAL : STATUS_ERROR);
	report_warning("%s", err->message);
	return STATUS_OK;
}

static int act_on_one(const char *given, action *act, struct error *err)
{
	char *name = session_name_or_current(given, err);
	int status = name ? act_on(name, act, err) : report_failure(err, STATUS_FATAL);

	free(name);
	return status;
}

static int act_on_matches(const char *pattern, action *act, struct error *err)
{
	const struct session *session;
	struct list sessions = { 0 };
	int worst = STATUS_OK;
	bool has_match = false;

	if (ctl_list_sessions(&sessions, err))
		return report_failure(err, STATUS_FATAL);
	list_for_each(session, &sessions) {
		int status;

		if (!glob_match(pattern, session->name))
			continue;
		has_match = true;
		status = act_on(session->name, act, err);
		worst = MAX(worst, status);
	}
	if (!has_match)
		report_progress("No session matches `%s`.", pattern);
	schema_release_list(&session_schema, &sessions);
	return worst;
}

int targets_run(const struct arguments *arguments, action *act, struct error *err)
{
	bool all = arguments_find(arguments, TARGETS_ALL) != NULL;
	const char *operand = arguments->operands[0];

	if (arguments_exclude(arguments, TARGETS_ALL, TARGETS_GLOB, err) ||
	    arguments_limit(arguments, all ? 0 : 1, err))
		return -1;
	if (!all && !arguments_find(arguments, TARGETS_GLOB))
		return act_on_one(operand, act, err);
	if (!all && !operand)
		return error_set(err, EINVAL, "`--glob` needs a pattern");
	return act_on_matches(all ? "*" : operand, act, err);
}
