#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/saved/commands.h"
#include "cli/session/current.h"
#include "ctl/saving.h"

enum {
	INPUT_PATH = 'i',
	OVERRIDE_NAME = SAVED_FIRST_OWN,
	OVERRIDE_URL,
};

static const struct command_option options[] = {
	{ SAVED_ALL, "all", NULL, "Load every session (the default without SESSION)" },
	{ INPUT_PATH, "input-path", "PATH", "Read the file PATH, or the .lttng files in it" },
	{ SAVED_FORCE, "force", NULL, "Destroy and replace sessions that exist" },
	{ SAVED_NO_TRIGGERS, "no-triggers", NULL, "Leave out the triggers" },
	{ OVERRIDE_NAME, "override-name", "NAME", "Call SESSION NAME, in the triggers too" },
	{ OVERRIDE_URL, "override-url", "URL",
	  "Write the trace or the snapshots to a folder or a relay" },
	{ 0 },
};

static int status_of(const struct error *err)
{
	switch (err->code) {
	case EEXIST:
		return SAVED_SESSION_EXISTS;
	case EBADMSG:
		return SAVED_WRONG_FILE;
	case ENOENT:
		return SAVED_NOT_FOUND;
	default:
		return STATUS_ERROR;
	}
}

static void confirm(const struct load_options *wish, const struct list *names)
{
	const char *name;
	struct error err;

	list_for_each(name, names) {
		report_progress("Loaded session `%s`.", name);
		if (wish->session && current_session_set(name, &err))
			report_warning("%s", err.message);
	}
	if (!names->count)
		report_progress("There is no saved session to load.");
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct load_options wish = {
		.session = arguments->operands[0],
		.path = arguments_value(arguments, INPUT_PATH),
		.new_name = arguments_value(arguments, OVERRIDE_NAME),
		.new_output = arguments_value(arguments, OVERRIDE_URL),
		.overwrites = arguments_find(arguments, SAVED_FORCE),
		.skips_triggers = arguments_find(arguments, SAVED_NO_TRIGGERS),
	};
	struct list names = { 0 }, warnings = { 0 };
	int status = STATUS_OK;

	if (arguments_limit(arguments, arguments_find(arguments, SAVED_ALL) ? 0 : 1, err))
		return -1;
	mi_load(&wish);
	if (ctl_load(&wish, &names, &warnings, err))
		status = report_failure(err, status_of(err));
	else
		confirm(&wish, &names);
	report_warnings(&warnings);
	list_release(&names, free);
	list_release(&warnings, free);
	return status;
}

const struct command load_command = {
	.name = "load",
	.summary = "Make sessions and triggers from saved files",
	.usage = "[OPTIONS] [SESSION | --all]",
	.description =
		"Loads what `sillage save` or `lttng save` wrote, all of it or nothing. A session that\n"
		"was saved while started starts. SESSION becomes the current one. You own the\n"
		"triggers; one that exists already must be the same. By default the files are those\n"
		"of " SAVED_USER_FOLDER " in your home, then those of " SAVED_SYSTEM_FOLDER ".",
	.example = "sillage load web --input-path=deploy --override-url=/srv/traces/web",
	.options = options,
	.run = run,
};
