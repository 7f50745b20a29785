#include "cli/trace/view.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/text/debug_info.h"
#include "analysis/text/printer.h"
#include "cli/trace/input.h"
#include "cli/trace/pager.h"
#include "cli/trace/viewer.h"

#define FOLLOW_PERIOD_US 100000

enum {
	FOLLOW = 'f',
	VERBOSE = 'v',
	CLOCK_CYCLES = INPUT_OPTION_END,
	CLOCK_SECONDS,
	CLOCK_DATE,
	NO_DELTA,
	DEBUG_INFO,
	NO_DEBUG_INFO,
	COLOR,
	NO_PAGER,
	VIEWER,
};

static const struct command_option options[] = {
	INPUT_OPTIONS,
	{ CLOCK_DATE, "clock-date", NULL, "Show the date with each time" },
	{ CLOCK_SECONDS, "clock-seconds", NULL, "Show times as seconds since the epoch" },
	{ CLOCK_CYCLES, "clock-cycles", NULL, "Show times as the clock's own count" },
	{ NO_DELTA, "no-delta", NULL, "Leave out the time since the previous event" },
	{ DEBUG_INFO, "debug-info", NULL, "Add the function and line of each `ip`, in any trace" },
	{ NO_DEBUG_INFO, "no-debug-info", NULL, "Leave them out, even in Sillage's own traces" },
	{ FOLLOW, "follow", NULL, "Keep printing events as they are written" },
	{ VERBOSE, "verbose", NULL, "Show and label all six scopes of each event" },
	{ COLOR, "color", "WHEN", "Use colours: auto (on a terminal), always or never" },
	{ NO_PAGER, "no-pager", NULL, "Do not use $PAGER on a terminal" },
	{ VIEWER, "viewer", "COMMAND", "Run COMMAND on the folders instead" },
	{ 0 },
};

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number UNUSED)
{
	interrupted = true;
}

static int choose_color(const struct arguments *arguments, struct printer_options *chosen,
			struct error *err)
{
	enum {
		AUTO,
		ALWAYS,
		NEVER
	};
	static const char *const choices[] = { "auto", "always", "never", NULL };
	const struct given_option *option = arguments_find(arguments, COLOR);
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
	int choice = option ? option_choose(option, choices, err) : AUTO;

	chosen->color =
		choice == ALWAYS || (choice == AUTO && chosen->terminal && !(refusal && *refusal) &&
				     !(terminal && !strcmp(terminal, "dumb")));
	return MIN(choice, 0);
}

static struct printer *create_printer(const struct arguments *arguments, struct error *err)
{
	struct printer_options chosen = {
		.moments.seconds = arguments_find(arguments, CLOCK_SECONDS),
		.moments.date = arguments_find(arguments, CLOCK_DATE),
		.moments.gmt = arguments_find(arguments, INPUT_CLOCK_GMT),
		.cycles = arguments_find(arguments, CLOCK_CYCLES),
		.no_delta = arguments_find(arguments, NO_DELTA),
		.verbose = arguments_find(arguments, VERBOSE),
		.terminal = isatty(STDOUT_FILENO),
	};

	return choose_color(arguments, &chosen, err) ? NULL
						     : printer_create(STDOUT_FILENO, &chosen, err);
}

/* The printer remembers a failure, and gives it again with the next event. */
static void flush_before_report(void *printer)
{
	struct error ignored;

	printer_flush(printer, &ignored);
}

static bool is_uninterrupted(void *printer UNUSED)
{
	return !interrupted;
}

/* Unless asked, the traces of other tracers are printed exactly as Babeltrace prints them. */
static bool has_addresses(const struct input *input)
{
	const bool is_asked = arguments_find(input->arguments, DEBUG_INFO);
	const struct list *classes = ctf_reader_classes(input->reader);
	const struct ctf_event_class *class;

	list_for_each(class, classes)
		if (debug_info_address(class).type &&
		    (is_asked ||
		     ctf_environment_find(class->stream_class->metadata, "sillage_version")))
			return symbols_are_in(classes);
	return false;
}

static int update_symbols(struct input *input, struct printer *printer, struct error *err)
{
	if (arguments_find(input->arguments, NO_DEBUG_INFO) || !has_addresses(input))
		return 0;
	if (input_read_symbols(input, err))
		return -1;
	printer_use_symbols(printer, input->symbols);
	return 0;
}

static int print_available(struct input *input, struct printer *printer, struct error *err)
{
	const struct ctf_event *event;
	int result = 0;

	if (update_symbols(input, printer, err))
		return -1;
	while (!interrupted && (result = input_next(input, &event, err)) > 0)
		if (printer_print(printer, event, err))
			return -1;
	return result < 0 ? -1 : printer_flush(printer, err);
}

static int print_events(struct input *input, struct printer *printer, struct error *err)
{
	int result = print_available(input, printer, err);

	while (!result && input->follow && input->remaining && !interrupted) {
		usleep(FOLLOW_PERIOD_US);
		result = ctf_reader_refresh(input->reader, err)
				 ? -1
				 : print_available(input, printer, err);
	}
	/* Whoever reads the output has seen enough. */
	return result && err->code == EPIPE ? 0 : result;
}

static int show(struct input *input, struct printer *printer, struct error *err)
{
	struct pager pager = { 0 };
	int result;

	if (isatty(STDOUT_FILENO) && !input->follow && !arguments_find(input->arguments, NO_PAGER))
		pager_start(&pager);
	/* Ctrl-C is how following ends, and must not leave a pager behind on the terminal. */
	if (pager.pipe || input->follow)
		signal(SIGINT, note_interrupt);
	signal(SIGPIPE, SIG_IGN);
	result = print_events(input, printer, err);
	pager_finish(&pager);
	return result;
}

static int hand_over(const struct arguments *arguments, struct error *err)
{
	arguments_for_each(option, arguments)
		if (option->id != VIEWER && option->id != INPUT_TRACE_PATH)
			return error_set(err, EINVAL, "`--viewer` and `--%s` cannot go together",
					 option->name);
	return viewer_run(arguments_value(arguments, VIEWER), arguments, err);
}

static int run_view(struct arguments *arguments, struct error *err)
{
	struct input input = {
		.follow = arguments_find(arguments, FOLLOW),
		.event_headers = arguments_find(arguments, VERBOSE),
		.before_report = flush_before_report,
		.after_rejection = is_uninterrupted,
	};
	struct printer *printer;
	int result;

	if (arguments_exclude(arguments, DEBUG_INFO, NO_DEBUG_INFO, err))
		return -1;
	if (arguments_find(arguments, VIEWER))
		return hand_over(arguments, err);
	if (input.follow && arguments_find(arguments, INPUT_END))
		return error_set(err, EINVAL, "`--follow` and `--end` cannot go together");
	input.context = printer = create_printer(arguments, err);
	if (!printer)
		return -1;
	result = input_close(&input,
			     input_open(&input, arguments, err) ? -1 : show(&input, printer, err));
	printer_free(printer);
	return result;
}

const struct command view_command = {
	.name = "view",
	.summary = "Print the events of traces",
	.usage = INPUT_USAGE,
	.description =
		"Prints the events of every trace under the PATHs, or of a session, in order of time\n"
		"and as babeltrace2 does. With no operand, reads the current session.",
	.example = "sillage view -e 'myapp:*' --begin=14:02:11 --limit=100 ./trace",
	.options = options,
	.run = run_view,
};
