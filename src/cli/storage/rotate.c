#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/current.h"
#include "cli/session/losses.h"
#include "cli/session/targets.h"
#include "cli/storage/commands.h"
#include "ctl/storage.h"

static const struct command_option options[] = { TARGETS_NO_WAIT_OPTION, { 0 } };

static int run(struct arguments *arguments, struct error *err)
{
	struct session *session = NULL;
	char *name;

	if (arguments_limit(arguments, 1, err))
		return -1;
	name = session_name_or_current(arguments->operands[0], err);
	if (name)
		session = ctl_rotate_session(name, err);
	free(name);
	if (!session)
		return -1;
	mi_rotation(session);
	report_progress("Rotated session `%s`: the archive is now readable at %s", session->name,
			session->last_archive.path);
	losses_warn(session);
	session_free(session);
	return STATUS_OK;
}

const struct command rotate_command = {
	.name = "rotate",
	.summary = "Archive the trace so far, and go on recording",
	.usage = "[OPTIONS] [SESSION]",
	.description =
		"Moves what a session, by default the current one, has recorded since its last\n"
		"rotation to archives/BEGIN-END-ID in its output. The archive is a whole trace, and\n"
		"is yours to read, move or remove. Every event is in exactly one archive.",
	.example = "sillage rotate web",
	.options = options,
	.run = run,
};
