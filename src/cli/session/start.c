#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/targets.h"
#include "ctl/client.h"

static const struct command_option options[] = { TARGETS_OPTIONS, { 0 } };

static int start(const char *name, struct error *err)
{
	struct list warnings = { 0 };

	if (ctl_start_session(name, &warnings, err))
		return -1;
	mi_session_state(name, &(bool){ true });
	report_progress("Started session `%s`.", name);
	report_warnings(&warnings);
	list_release(&warnings, free);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	return targets_run(arguments, start, err);
}

const struct command start_command = {
	.name = "start",
	.summary = "Start recording",
	.usage = TARGETS_USAGE,
	.description =
		"Starts a session, by default the current one. Once this returns, every event that\n"
		"its rules take is recorded, or counted as lost.",
	.example = "sillage start web",
	.options = options,
	.run = run,
};
