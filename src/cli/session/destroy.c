#include "cli/mi/reports.h"
#include "cli/session/commands.h"
#include "cli/session/current.h"
#include "cli/session/losses.h"
#include "cli/session/targets.h"
#include "ctl/client.h"

static const struct command_option options[] = { TARGETS_OPTIONS, TARGETS_NO_WAIT_OPTION, { 0 } };

static int destroy(const char *name, struct error *err)
{
	struct session *session = ctl_destroy_session(name, err);

	if (!session)
		return -1;
	current_session_forget(name);
	mi_session(session, VIEW_BRIEF);
	losses_conclude("Destroyed", session);
	session_free(session);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	return targets_run(arguments, destroy, err);
}

const struct command destroy_command = {
	.name = "destroy",
	.summary = "End a session, keeping its trace",
	.usage = TARGETS_USAGE,
	.description =
		"Stops a session, by default the current one, completes its trace and frees its\n"
		"buffers. It warns of any event that was lost. The trace stays on disk.",
	.example = "sillage destroy --all",
	.options = options,
	.run = run,
};
