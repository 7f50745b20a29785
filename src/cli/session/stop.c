#include "cli/mi/reports.h"
#include "cli/session/commands.h"
#include "cli/session/losses.h"
#include "cli/session/targets.h"
#include "ctl/client.h"

static const struct command_option options[] = { TARGETS_OPTIONS, TARGETS_NO_WAIT_OPTION, { 0 } };

static int stop(const char *name, struct error *err)
{
	struct session *session = ctl_stop_session(name, err);

	if (!session)
		return -1;
	mi_session_state(name, &session->active);
	losses_conclude("Stopped", session);
	session_free(session);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	return targets_run(arguments, stop, err);
}

const struct command stop_command = {
	.name = "stop",
	.summary = "Stop recording",
	.usage = TARGETS_USAGE,
	.description =
		"Stops a session, by default the current one, and warns of any event that was lost.\n"
		"Once this returns, the trace can be read. `sillage start` resumes.",
	.example = "sillage stop web",
	.options = options,
	.run = run,
};
