#include "cli/trace/stats.h"

#include <stdlib.h>
#include <unistd.h>

#include "analysis/stats/summary.h"
#include "base/file.h"
#include "cli/trace/progress.h"

#define MAX_FIELDS 16
/* Values that are kept as they are, shared among the fields. */
#define EXACT_VALUES 1000000
#define RECORDS_PER_SKIM 1024

enum {
	OPTION_FIELD = INPUT_OPTION_END
};

struct stats {
	struct input input;
	struct progress progress;
	struct tally tally;
	struct measure measures[MAX_FIELDS];
	size_t measure_count;
};

static int prepare(struct stats *stats, const struct arguments *arguments, struct error *err)
{
	const struct list *classes = ctf_reader_classes(stats->input.reader);
	const char *fields[MAX_FIELDS];
	size_t count = 0;

	arguments_for_each(option, arguments) {
		if (option->id != OPTION_FIELD)
			continue;
		if (count == MAX_FIELDS)
			return error_set(err, E2BIG, "`--field` can be given %d times at most",
					 MAX_FIELDS);
		fields[count++] = option->value;
	}
	for (size_t i = 0; i < count; i++)
		if (measure_init(&stats->measures[stats->measure_count++], fields[i], classes,
				 EXACT_VALUES / count, err))
			return -1;
	return tally_init(&stats->tally, classes, err);
}

static int skim(struct stats *stats, struct error *err)
{
	struct ctf_record records[RECORDS_PER_SKIM];
	ssize_t count;

	while ((count = input_skim(&stats->input, records, RECORDS_PER_SKIM, err)) > 0) {
		if (tally_add(&stats->tally, records, (size_t)count, err))
			return -1;
		progress_advance(&stats->progress, (uint64_t)count);
	}
	return (int)count;
}

static int decode(struct stats *stats, struct error *err)
{
	const struct ctf_event *event;
	int result;

	while ((result = input_next(&stats->input, &event, err)) > 0) {
		struct ctf_record record = { event->time, (uint32_t)event->class->index,
					     (uint32_t)MIN(event->size, UINT32_MAX) };

		if (tally_add(&stats->tally, &record, 1, err))
			return -1;
		for (size_t i = 0; i < stats->measure_count; i++)
			if (measure_add(&stats->measures[i], event, err))
				return -1;
		progress_advance(&stats->progress, 1);
	}
	return result;
}

static int print(struct stats *stats, struct error *err)
{
	const struct input *input = &stats->input;
	struct losses losses = { input->lost_events, input->lost_packets, input->lost_earlier };
	struct buffer text = { 0 };
	int result;

	tally_finish(&stats->tally);
	summarize_tally(&text, &stats->tally, losses, input->gmt);
	for (size_t i = 0; i < stats->measure_count; i++) {
		distribution_sort(&stats->measures[i].distribution);
		summarize_measure(&text, &stats->measures[i]);
	}
	result = buffer_check(&text, err);
	if (!result && fd_write_all(STDOUT_FILENO, buffer_bytes(&text)))
		result = error_errno(err, "cannot write standard output");
	buffer_release(&text);
	return result;
}

static int run_stats(struct arguments *arguments, struct error *err)
{
	struct stats stats = { .input.quiet_losses = true };
	bool failed;

	progress_init(&stats.progress, &stats.input, "Counting");
	failed = input_open(&stats.input, arguments, err) || prepare(&stats, arguments, err) ||
		 (stats.measure_count ? decode : skim)(&stats, err);
	progress_clear(&stats.progress);
	failed = failed || print(&stats, err);

	for (size_t i = 0; i < stats.measure_count; i++)
		measure_release(&stats.measures[i]);
	tally_release(&stats.tally);
	return input_close(&stats.input, failed ? -1 : STATUS_OK);
}

static const struct command_option options[] = {
	{ OPTION_FIELD, "field", "EVENT.FIELD",
	  "Add percentiles and a histogram; may be repeated" },
	INPUT_OPTIONS,
	{ 0 },
};

const struct command stats_command = {
	.name = "stats",
	.summary = "Count the events of a trace, or measure a field",
	.usage = INPUT_USAGE,
	.description =
		"Shows, for each event name, its count, rate and size, and a chart of its rate over\n"
		"time; then what the tracer lost.",
	.example = "sillage stats --field=myapp:request.latency ./trace",
	.options = options,
	.run = run_stats,
};
