#include "cli/run/summary.h"

#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "cli/report.h"
#include "cli/session/losses.h"

#define MOST_NAMES 8
#define UNSEEN_PROGRAMS \
	"A setuid program, or one that does not inherit the environment, is not seen.\n"

static void print_names(const struct list *names)
{
	for (size_t i = 0; i < MIN(names->count, MOST_NAMES); i++)
		fprintf(stderr, "  %s\n", (const char *)names->items[i]);
	if (names->count > MOST_NAMES)
		fprintf(stderr, "  and %zu more\n", names->count - MOST_NAMES);
}

static void explain_nothing(const struct recorder *recorder)
{
	const char *program = recorder->program;
	const bool is_all_in_apps = !recorder->uses_kernel;

	fprintf(stderr, "No events were %s: ", recorder->triggers.count ? "counted" : "recorded");
	if (is_all_in_apps && recorder->preloads && !recorder->class_names.count) {
		fprintf(stderr,
			recorder->met_tracepoints
				? "`%s` used no thread and no lock.\n"
				: "`%s` ran no program that loaded the thread probes.\n",
			program);
		fputs(UNSEEN_PROGRAMS, stderr);
	} else if (is_all_in_apps && !recorder->met_tracepoints) {
		fprintf(stderr,
			"`%s` ran no program that has tracepoints.\n"
			"Add some with <sillage/trace.h>, and link with `pkg-config --libs sillage`.\n",
			program);
		fputs(UNSEEN_PROGRAMS, stderr);
	} else if (is_all_in_apps && !recorder->class_names.count) {
		fprintf(stderr, "`%s` has tracepoints, but never came to one.\n", program);
	} else if (is_all_in_apps && !recorder->has_match) {
		fputs("no pattern matches any event. There are:\n", stderr);
		print_names(&recorder->class_names);
	} else {
		fprintf(stderr, "the events that were asked for never fired%s.\n",
			recorder_rule(recorder, 0)->filter ? " with values that pass the filter"
							   : "");
	}
}

struct origin {
	char text[64];
};

/* The kernel does not say how many processes it saw. */
static struct origin origin_of(const struct recorder *recorder)
{
	struct origin origin = { "" };

	if (!recorder->uses_kernel)
		snprintf(origin.text, sizeof(origin.text), " from %s process%s",
			 format_count(recorder->app_count).text,
			 recorder->app_count == 1 ? "" : "es");
	return origin;
}

static void print_recorded(const struct recorder *recorder)
{
	const struct session *session = recorder->session;
	const struct channel_stats stats = recorder_stats(recorder);
	const uint64_t kept = stats.recorded - stats.removed_events;
	uint64_t lost = losses_total(&stats.lost) + session->unplanned;

	if (stats.recorded || lost || stats.skipped)
		fprintf(stderr, "Recorded %s event%s%s, %s %s: %s in %s\n", format_count(kept).text,
			plural(kept), origin_of(recorder).text,
			lost ? format_count(lost).text : "none",
			stats.skipped ? "known to be lost" : "lost",
			format_size(stats.bytes_written - stats.removed_bytes).text,
			session->output_path);
	else
		explain_nothing(recorder);
	if (stats.removed_events)
		fprintf(stderr, LOSSES_REMOVED_FORMAT "\n", format_count(stats.removed_events).text,
			stats.removed_events == 1 ? " was" : "s were");
}

static void print_counted(const struct recorder *recorder)
{
	const uint64_t total = recorder->counted;

	if (total)
		fprintf(stderr, "Counted %s event%s%s.\n", format_count(total).text, plural(total),
			origin_of(recorder).text);
	else
		explain_nothing(recorder);
}

void summary_print(const struct recorder *recorder)
{
	if (report_quiet)
		return;
	if (recorder->triggers.count)
		print_counted(recorder);
	else
		print_recorded(recorder);
	summary_warn(recorder);
}

void summary_warn(const struct recorder *recorder)
{
	const char *warning;

	list_for_each(warning, &recorder->warnings)
		report_warning("%s", warning);
	losses_warn_of_recorder(recorder->session);
	if (recorder->child.left_processes)
		report_warning("`%s` left processes running, which are no longer recorded",
			       recorder->program);
}
