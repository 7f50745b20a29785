#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/targets.h"
#include "cli/storage/commands.h"
#include "ctl/storage.h"

static const struct command_option options[] = { TARGETS_OPTIONS, { 0 } };

static int clear(const char *name, struct error *err)
{
	if (ctl_clear_session(name, err))
		return -1;
	mi_session_named(name);
	report_progress("Cleared session `%s`.", name);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	return targets_run(arguments, clear, err);
}

const struct command clear_command = {
	.name = "clear",
	.summary = "Throw away what a session has recorded",
	.usage = TARGETS_USAGE,
	.description =
		"Empties the buffers of a session, by default the current one, removes its trace and\n"
		"sets its counters to zero. Archives and snapshots stay. A started session goes on.",
	.example = "sillage clear web",
	.options = options,
	.run = run,
};
