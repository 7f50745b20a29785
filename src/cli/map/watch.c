#include "base/raw.h"
#include "base/units.h"
#include "cli/map/commands.h"
#include "cli/map/screen.h"
#include "cli/map/selection.h"
#include "cli/terminal.h"

#define MIN_INTERVAL_US 10000
#define MAX_INTERVAL_US (24 * 3600 * 1000000ULL)

enum {
	INTERVAL = 'i',
	ITERATIONS = 'n',
	SORT_BY = SELECTION_FIRST_OWN,
	SORT_ORDER,
	LIMIT,
};

static const struct command_option options[] = {
	{ INTERVAL, "interval", "TIME", "Read every TIME, such as 500ms or 5s (default 1s)" },
	{ ITERATIONS, "iterations", "COUNT", "Print COUNT tables one after another, then end" },
	SELECTION_OPTIONS,
	{ SORT_BY, "sort-by", "COLUMN", "Sort by `rate` (default), `value` or `key`" },
	{ SORT_ORDER, "sort-order", "ORDER", "`asc` (the default for keys) or `desc`" },
	{ LIMIT, "limit", "COUNT", "Show only COUNT rows" },
	{ 0 },
};

struct watch {
	struct selection selection;
	uint64_t interval_ns;
	uint64_t iterations; /* 0 for no end */
	uint64_t limit;
	struct frame frame;
};

static int read_interval(const char *text, uint64_t *interval_ns, struct error *err)
{
	uint64_t us;

	if (parse_duration(text, &us, err) || us < MIN_INTERVAL_US || us > MAX_INTERVAL_US)
		return error_set(err, EINVAL,
				 "`--interval` cannot be `%.64s`: "
				 "expecting a whole number and its unit, from 10ms to 24h",
				 text);
	*interval_ns = us * NS_PER_US;
	return 0;
}

static int read_options(const struct arguments *arguments, struct watch *watch, struct error *err)
{
	static const char *const directions[] = { "asc", "desc", NULL };
	const struct given_option *iterations = arguments_find(arguments, ITERATIONS);
	const struct given_option *limit = arguments_find(arguments, LIMIT);
	const char *interval = arguments_value(arguments, INTERVAL);
	int order, direction;

	if (selection_read(arguments, &watch->selection, err) ||
	    (interval && read_interval(interval, &watch->interval_ns, err)) ||
	    (iterations && option_number(iterations, 1, &watch->iterations, err)) ||
	    (limit && option_number(limit, 1, &watch->limit, err)) ||
	    (order = arguments_choose(arguments, SORT_BY, rated_order_names, err)) < 0 ||
	    (direction = arguments_choose(arguments, SORT_ORDER, directions, err)) < 0)
		return -1;
	watch->frame.level = watch->selection.query.level;
	watch->frame.order = order;
	watch->frame.is_descending =
		arguments_find(arguments, SORT_ORDER) ? direction : order != BY_KEY;
	return 0;
}

static int take_reading(struct watch *watch, struct error *err)
{
	struct frame *frame = &watch->frame;
	struct map_reading reading = { .time_ns = monotonic_ns() };
	struct session *session = selection_fetch(&watch->selection, &reading.maps, err);

	if (!session || map_reading_rate(&reading, &frame->reading, &watch->selection.query, err)) {
		session_free(session);
		map_reading_release(&reading);
		return -1;
	}
	session_free(frame->session);
	map_reading_release(&frame->reading);
	frame->session = session;
	frame->reading = reading;
	/* Another shell may make another session current. */
	watch->selection.session = session->name;
	return frame_sort(frame, err);
}

static uint64_t next_time(const struct watch *watch)
{
	return watch->frame.reading.time_ns + watch->interval_ns;
}

static int run_on_screen(struct watch *watch, struct live_screen *screen, struct error *err)
{
	int result;

	do
		result = screen_show(screen, &watch->frame, next_time(watch), err);
	while (!result && !screen->wants_end && !(result = take_reading(watch, err)));
	screen_close(screen);
	return result;
}

static int run_in_sequence(struct watch *watch, struct error *err)
{
	for (uint64_t done = 0; !watch->iterations || done < watch->iterations; done++) {
		const struct timespec then = timespec_from_ns(next_time(watch));
		const struct viewport viewport = { 0, watch->limit, terminal_columns(stdout) };

		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL) == EINTR)
			;
		if (take_reading(watch, err))
			return -1;
		if (done)
			putchar('\n');
		if (frame_print(&watch->frame, &viewport, stdout, err))
			return -1;
		if (fflush(stdout) || ferror(stdout))
			return error_errno(err, "cannot write to standard output");
	}
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct watch watch = { .interval_ns = NS_PER_S, .limit = SIZE_MAX };
	struct live_screen screen;
	int result;

	if (read_options(arguments, &watch, err) || take_reading(&watch, err))
		result = -1;
	else if (!watch.iterations && screen_open(&screen, watch.limit))
		result = run_on_screen(&watch, &screen, err);
	else
		result = run_in_sequence(&watch, err);
	frame_release(&watch.frame);
	selection_release(&watch.selection);
	return result;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "Show counters and their rates, live",
	.usage = "[OPTIONS]",
	.description =
		"Fills the terminal with the counters of a session, the fastest first. The keys r, v\n"
		"and k sort by rate, value and key, and reverse that order when pressed again; the\n"
		"arrows and page keys scroll; q ends. With --iterations, or when the output is not\n"
		"a terminal, a table is printed after each interval. Options select as those of\n"
		"`show-maps` do.",
	.example = "sillage watch --per=owner --key-glob='myapp:*' --interval=500ms",
	.options = options,
	.run = run,
};
