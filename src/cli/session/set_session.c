#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/current.h"
#include "ctl/client.h"

static int run(struct arguments *arguments, struct error *err)
{
	struct session *session;
	int result;

	if (!arguments->operand_count)
		return error_set(err, EINVAL, "the name of the session is missing");
	if (arguments_limit(arguments, 1, err))
		return -1;
	session = ctl_get_session(arguments->operands[0], err);
	result = session ? current_session_set(session->name, err) : -1;
	if (!result) {
		mi_session_state(session->name, NULL);
		report_progress("The current session is `%s`.", session->name);
	}
	session_free(session);
	return result;
}

const struct command set_session_command = {
	.name = "set-session",
	.summary = "Choose the current session",
	.usage = "SESSION",
	.description = "Makes SESSION the one that commands act on when they name none.",
	.example = "sillage set-session web",
	.run = run,
};
