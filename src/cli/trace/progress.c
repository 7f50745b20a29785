#include "cli/trace/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/raw.h"
#include "base/units.h"
#include "cli/report.h"

#define EVENTS_PER_LOOK 8192
#define REDRAW_PERIOD (100 * NS_PER_MS)

static void clear_for_report(void *progress)
{
	progress_clear(progress);
}

static bool count_rejection(void *progress)
{
	progress_advance(progress, 1);
	return true;
}

void progress_init(struct progress *progress, struct input *input, const char *verb)
{
	*progress = (struct progress){
		.input = input,
		.verb = verb,
		.enabled = !report_quiet && isatty(STDERR_FILENO),
		.next_look = EVENTS_PER_LOOK,
	};
	input->before_report = clear_for_report;
	input->after_rejection = count_rejection;
	input->context = progress;
}

static void draw(struct progress *progress)
{
	struct ctf_progress bytes = ctf_reader_progress(progress->input->reader);
	double share = (double)MIN(bytes.done, bytes.total) / (double)MAX(bytes.total, 1);

	progress->width =
		fprintf(stderr, "\r%s: %3d%% of %s, %s events", progress->verb, (int)(100 * share),
			format_size(bytes.total).text, format_count(progress->events).text);
}

void progress_advance(struct progress *progress, uint64_t events)
{
	uint64_t now;

	progress->events += events;
	if (!progress->enabled || progress->events < progress->next_look)
		return;
	progress->next_look = progress->events + EVENTS_PER_LOOK;
	now = monotonic_ns();
	if (progress->drawn_at && now - progress->drawn_at < REDRAW_PERIOD)
		return;
	progress->drawn_at = now;
	draw(progress);
}

void progress_clear(struct progress *progress)
{
	if (progress->width > 0)
		fprintf(stderr, "\r%*s\r", progress->width, "");
	progress->width = 0;
}
