#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "cli/completion.h"
#include "cli/groups.h"
#include "cli/manual.h"
#include "cli/mi/mi.h"
#include "cli/report.h"
#include "cli/script/commands.h"
#include "cli/session/autostart.h"
#include "cli/session/commands.h"
#include "cli/storage/commands.h"
#include "ctl/locate.h"
#include "protocol/instance.h"

/* `argv[0]` is the command's name. `mi` is the value of `--mi`, or NULL. */
static int run_command(const struct command *command, const char *mi, int argc, char **argv,
		       struct error *err)
{
	struct arguments arguments;
	int status = arguments_parse(command, argc, argv, &arguments, err);

	if (status && command->wrong_option_status && err->code == EINVAL)
		status = report_failure(err, command->wrong_option_status);
	else if (!status && arguments.wants_help)
		command_print_help(command);
	else if (!status && arguments.wants_manual && command != &help_command)
		status = manual_show(command, err);
	else if (!status && arguments.wants_option_list)
		command_list_options(command);
	else if (!status)
		status = mi_begin(mi, command, err) ? -1
						    : mi_finish(command->run(&arguments, err), err);
	arguments_release(&arguments);
	return status;
}

static int apply_general_options(const struct arguments *general, struct error *err)
{
	const char *group = arguments_value(general, GENERAL_GROUP);

	if (arguments_exclude(general, GENERAL_QUIET, GENERAL_VERBOSE, err) ||
	    arguments_exclude(general, GENERAL_NO_SESSIOND, GENERAL_SESSIOND_PATH, err))
		return -1;
	report_quiet = report_silent = arguments_find(general, GENERAL_QUIET) != NULL;
	report_verbose = arguments_find(general, GENERAL_VERBOSE) != NULL;
	autostart_policy.is_forbidden = arguments_find(general, GENERAL_NO_SESSIOND) != NULL;
	autostart_policy.program = arguments_value(general, GENERAL_SESSIOND_PATH);
	if (group && ctl_set_tracing_group(group, err))
		return -1;
	report_detail("the instance is under %s", instance_root());
	return 0;
}

static int run_named_command(const struct arguments *general, struct error *err)
{
	const struct command *command;

	if (!general->operand_count) {
		commands_print_overview();
		return STATUS_ERROR;
	}
	command = command_find(general->operands[0], err);
	if (!command)
		return err->code == ENOENT ? report_failure(err, STATUS_UNKNOWN_COMMAND) : -1;
	return run_command(command, arguments_value(general, GENERAL_MI),
			   (int)general->operand_count, general->operands, err);
}

static int run_program(int argc, char **argv, struct error *err)
{
	struct arguments general;
	int status = STATUS_OK;

	if (arguments_parse(&general_command, argc, argv, &general, err) ||
	    apply_general_options(&general, err))
		status = -1;
	else if (general.wants_help || general.wants_manual)
		status = help_show(general.operands[0], !general.wants_help, err);
	else if (general.wants_option_list)
		command_list_options(&general_command);
	else if (arguments_find(&general, GENERAL_LIST_COMMANDS))
		commands_list_names();
	else if (arguments_find(&general, GENERAL_COMPLETE))
		completion_print(general.operands, general.operand_count);
	else if (arguments_find(&general, GENERAL_WRITE_MANUAL))
		status = manual_write_all(arguments_value(&general, GENERAL_WRITE_MANUAL), err);
	else if (arguments_find(&general, GENERAL_VERSION))
		version_print();
	else
		status = run_named_command(&general, err);
	arguments_release(&general);
	return status;
}

/* Output that did not arrive is a failure, even if the command itself went well. */
static int flush_output(struct error *err)
{
	if (fflush(stdout))
		return error_errno(err, "cannot write to standard output");
	return ferror(stdout) ? error_set(err, EIO, "cannot write to standard output") : 0;
}

int main(int argc, char **argv)
{
	struct error err;
	int status;

	setlocale(LC_CTYPE, "");
	if (interpreter_split_line(&argc, &argv, &err))
		status = -1;
	else if (!strcmp(program_invocation_short_name, SCRIPT_PROGRAM_NAME))
		status = run_command(&dtrace_command, NULL, argc, argv, &err);
	else if (!strcmp(program_invocation_short_name, DAEMON_PROGRAM_NAME))
		status = run_command(&daemon_command, NULL, argc, argv, &err);
	else if (!strcmp(program_invocation_short_name, CRASH_PROGRAM_NAME))
		status = run_command(&crash_command, NULL, argc, argv, &err);
	else
		status = run_program(argc, argv, &err);
	if (status < 0 || flush_output(&err))
		return report_failure(&err, status > 0 ? status : STATUS_ERROR);
	return status;
}
