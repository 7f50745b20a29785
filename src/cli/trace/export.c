#include "cli/trace/export.h"

#include <string.h>
#include <unistd.h>

#include "analysis/export/export.h"
#include "cli/report.h"
#include "cli/trace/progress.h"

enum {
	OPTION_FORMAT = 'f',
	OPTION_OUTPUT = 'o',
	OPTION_FORCE = INPUT_OPTION_END
};

static int copy_events(struct input *input, struct exporter *exporter, struct progress *progress,
		       struct error *err)
{
	int64_t lost_until = INT64_MIN;
	const struct ctf_event *event;
	int result;

	while ((result = input_next(input, &event, err)) > 0) {
		if (input->lost_until != lost_until &&
		    exporter_note_loss(exporter, lost_until = input->lost_until, err))
			return -1;
		if (exporter_write(exporter, event, err))
			return -1;
		progress_advance(progress, 1);
	}
	return result ? result : exporter_finish(exporter, err);
}

static int export_input(struct input *input, struct export_options options,
			struct progress *progress, struct error *err)
{
	const struct list *classes = ctf_reader_classes(input->reader);
	struct exporter *exporter = NULL;
	struct ctf_event_class *class;
	struct list selected = { 0 };
	int result = 0;

	list_for_each(class, classes)
		if (!result && class->wanted)
			result = list_append(&selected, class, err);
	if (!result && options.format && !strcmp(options.format, "chrome") &&
	    input_has_locks(input))
		result = input_read_symbols(input, err);
	options.symbols = input->symbols;
	options.classes = &selected;
	options.class_count = classes->count;
	if (!result)
		exporter = exporter_open(&options, err);
	result = exporter ? copy_events(input, exporter, progress, err) : -1;
	progress_clear(progress);
	exporter_close(exporter);
	list_release(&selected, NULL);
	if (result == EXPORT_NO_BLOB)
		report_warning("none of the events holds a BLOB");
	return result < 0 ? -1 : STATUS_OK;
}

static int run_export(struct arguments *arguments, struct error *err)
{
	struct export_options options = {
		.format = arguments_value(arguments, OPTION_FORMAT),
		.output = arguments_value(arguments, OPTION_OUTPUT),
		.force = arguments_find(arguments, OPTION_FORCE),
	};
	struct input input = { 0 };
	struct progress progress;
	int result;

	if (options.output && !strcmp(options.output, "-"))
		options.output = NULL;
	progress_init(&progress, &input, "Exporting");
	/* Output that scrolls by shows its own progress, and the line would get mixed into it. */
	progress.enabled &= options.output || !isatty(STDOUT_FILENO);
	result = input_open(&input, arguments, err);
	if (!result)
		result = export_input(&input, options, &progress, err);
	return input_close(&input, result);
}

static const struct command_option options[] = {
	{ OPTION_FORMAT, "format", "FORMAT", "jsonl, csv, sqlite, chrome or blobs" },
	{ OPTION_OUTPUT, "output", "PATH", "Write to PATH, not to standard output" },
	{ OPTION_FORCE, "force", NULL, "Replace files that exist" },
	INPUT_OPTIONS,
	{ 0 },
};

const struct command export_command = {
	.name = "export",
	.summary = "Convert a trace for other tools",
	.usage = "--format=FORMAT " INPUT_USAGE,
	.description =
		"Writes the events of a trace, in the order of time, as:\n"
		"  jsonl   one JSON object a line\n"
		"  csv     one table, with a column for each field name\n"
		"  sqlite  a database with a table for each event name (needs --output=FILE)\n"
		"  chrome  Trace Event JSON, for Perfetto and chrome://tracing\n"
		"  blobs   a file for each BLOB field (needs --output=FOLDER)",
	.example = "sillage export --format=chrome --output=trace.json ./trace",
	.options = options,
	.run = run_export,
};
