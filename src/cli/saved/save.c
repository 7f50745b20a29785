#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/saved/commands.h"
#include "ctl/saving.h"

enum {
	OUTPUT_PATH = 'o'
};

static const struct command_option options[] = {
	{ SAVED_ALL, "all", NULL, "Save every session (the default without SESSION)" },
	{ OUTPUT_PATH, "output-path", "DIR", "Write the files to DIR" },
	{ SAVED_FORCE, "force", NULL, "Overwrite files that exist" },
	{ SAVED_NO_TRIGGERS, "no-triggers", NULL, "Leave out the triggers" },
	{ 0 },
};

static int status_of(const struct error *err)
{
	switch (err->code) {
	case ECONNREFUSED:
		return STATUS_ERROR;
	case ESRCH:
		return SAVED_NO_SESSION;
	case EEXIST:
		return SAVED_FILE_EXISTS;
	default:
		return SAVED_CANNOT_WRITE;
	}
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct save_options wish = {
		.session = arguments->operands[0],
		.folder = arguments_value(arguments, OUTPUT_PATH),
		.overwrites = arguments_find(arguments, SAVED_FORCE),
		.skips_triggers = arguments_find(arguments, SAVED_NO_TRIGGERS),
	};
	struct list paths = { 0 }, warnings = { 0 };
	const char *path;

	if (arguments_limit(arguments, arguments_find(arguments, SAVED_ALL) ? 0 : 1, err))
		return -1;
	mi_save(&wish);
	if (ctl_save(&wish, &paths, &warnings, err))
		return report_failure(err, status_of(err));
	list_for_each(path, &paths)
		report_progress("Saved %s", path);
	if (!paths.count)
		report_progress("There is no session to save.");
	report_warnings(&warnings);
	list_release(&paths, free);
	list_release(&warnings, free);
	return STATUS_OK;
}

const struct command save_command = {
	.name = "save",
	.summary = "Write the settings of sessions to files",
	.usage = "[OPTIONS] [SESSION | --all]",
	.description =
		"Writes SESSION.lttng for each session, with its channels, rules and outputs, and\n"
		"with all of your triggers. What it has recorded or counted is not saved. By default\n"
		"the files go to " SAVED_USER_FOLDER " in $SILLAGE_HOME, or else in $HOME.",
	.example = "sillage save web --output-path=deploy",
	.options = options,
	.run = run,
};
