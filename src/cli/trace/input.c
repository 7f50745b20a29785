#include "cli/trace/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analysis/lock_events.h"
#include "analysis/text/moment.h"
#include "base/glob.h"
#include "base/units.h"
#include "cli/report.h"
#include "cli/session/options.h"

#define MOST_DAMAGE_SHOWN 20

static void prepare_report(const struct input *input)
{
	if (input->before_report)
		input->before_report(input->context);
}

static void report_loss(void *context, const struct ctf_loss *loss)
{
	struct input *input = context;
	struct moment_format format = { .gmt = input->gmt };
	const uint64_t count = loss->events + loss->packets;
	const bool is_before = loss->earlier || loss->overwritten;
	/* A file ring's count is rewritten as it grows, and a follower meets each version. */
	const bool is_total = loss->overwritten && input->follow;
	char when[3 * MOMENT_ROOM] = "", *at = when;

	if (!loss->tallied)
		*(loss->earlier ? &input->lost_earlier : &input->lost_events) += loss->events;
	input->lost_packets += loss->packets;
	if (loss->timed)
		input->lost_until = MAX(input->lost_until, loss->span.end);
	if (input->quiet_losses)
		return;
	if (loss->timed) {
		if (!is_before)
			at = put_moment(stpcpy(at, " between ["), &format, loss->span.begin);
		at = put_moment(stpcpy(at, is_before ? " before [" : "] and ["), &format,
				loss->span.end);
		stpcpy(at, "]");
	}
	prepare_report(input);
	report_warning("the tracer %sdiscarded %" PRIu64 " %s%s%s%s in %s%s%s",
		       loss->earlier ? "had " : "", count, loss->events ? "event" : "packet",
		       plural(count), is_total ? " in all" : "", when, loss->stream->path,
		       loss->overwritten ? ": overwritten by newer ones" : "",
		       is_total ? ", perhaps after they were shown" : "");
}

/* Damage is told after the events, where it is seen; but following has no after. */
static void note_damage(void *context, const struct error *damage)
{
	struct input *input = context;
	struct error ignored;
	struct error *copy;

	input->damage_count++;
	if (input->follow) {
		prepare_report(input);
		report_error(damage);
		return;
	}
	copy = input->damage.count < MOST_DAMAGE_SHOWN ? malloc(sizeof(*copy)) : NULL;
	if (copy && list_append(&input->damage, memcpy(copy, damage, sizeof(*copy)), &ignored))
		free(copy);
}

static bool matches_a_pattern(const struct input *input, const struct ctf_event_class *class)
{
	const char *pattern;

	list_for_each(pattern, &input->patterns)
		if (glob_match(pattern, class->name))
			return true;
	return !input->patterns.count;
}

static bool is_wanted(void *context, const struct ctf_event_class *class)
{
	const struct input *input = context;

	return matches_a_pattern(input, class) && (!input->wants || input->wants(class)) &&
	       (!input->sieve || sieve_wants(input->sieve, class));
}

/* A pattern with a slip in it would otherwise look like an event that never happened. */
static void warn_of_unmatched(const struct input *input, const char *pattern)
{
	const struct ctf_event_class *class;

	list_for_each(class, ctf_reader_classes(input->reader))
		if (glob_match(pattern, class->name))
			return;
	prepare_report(input);
	report_warning("no event of the trace is named like `%s`", pattern);
}

static void ignore_loss(void *context UNUSED, const struct ctf_loss *loss UNUSED)
{
}

static void ignore_damage(void *context UNUSED, const struct error *damage UNUSED)
{
}

/* When the packets do not say, the date is that of the first event, or else today's. */
static int find_dates(const struct input *input, struct ctf_span *span, struct error *err)
{
	const struct ctf_source source = { (const char *const *)input->places.paths.items,
					   input->places.paths.count, input->follow, ignore_loss,
					   ignore_damage };
	const struct ctf_event *event;
	struct ctf_reader *reader;
	int result;

	if (ctf_reader_span(input->reader, span))
		return 0;
	reader = ctf_reader_open(&source, err);
	result = reader ? ctf_reader_next(reader, &event, err) : -1;
	span->begin = span->end = result > 0 ? event->time : (int64_t)(time(NULL) * NS_PER_S);
	ctf_reader_close(reader);
	return MIN(result, 0);
}

static bool has_times(const struct input *input)
{
	const struct list *classes = ctf_reader_classes(input->reader);
	const struct ctf_event_class *class;

	list_for_each(class, classes)
		if (class->stream_class->clock)
			return true;
	return !classes->count;
}

static int read_bound(const struct input *input, int id, int64_t *time, struct error *err)
{
	const struct given_option *option = arguments_find(input->arguments, id);
	struct ctf_span dates = { 0 };

	if (!option)
		return 0;
	if (!has_times(input))
		return error_set(err, EINVAL, "`--%s` needs times, and these events have none",
				 option->name);
	if (moment_needs_date(option->value) && find_dates(input, &dates, err))
		return -1;
	if (moment_parse(option->value, input->gmt, dates, time, err))
		return error_prefix(err, "`--%s`", option->name);
	return 0;
}

static int select_events(struct input *input, struct error *err)
{
	struct ctf_selection selection = { CTF_ALL_TIME, is_wanted, input, input->event_headers };
	const char *pattern;

	arguments_for_each(option, input->arguments)
		if (option->id == INPUT_EVENT && names_split(option->value, &input->patterns, err))
			return error_prefix(err, "`--event`");
	if (read_bound(input, INPUT_BEGIN, &selection.span.begin, err) ||
	    read_bound(input, INPUT_END, &selection.span.end, err))
		return -1;
	if (selection.span.begin > selection.span.end)
		return error_set(err, EINVAL, "`--begin` is later than `--end`");
	if (!input->follow)
		list_for_each(pattern, &input->patterns)
			warn_of_unmatched(input, pattern);
	ctf_reader_select(input->reader, &selection);
	return 0;
}

static int read_filter(struct input *input, struct error *err)
{
	arguments_for_each(option, input->arguments) {
		if (option->id != INPUT_FILTER)
			continue;
		if (input->sieve)
			return error_set(
				err, EINVAL,
				"`--filter` is given twice\nJoin the expressions with `&&` or `||`.");
		input->sieve = sieve_create(option->value, err);
		if (!input->sieve)
			return error_prefix(err, "`--filter`");
	}
	return 0;
}

int input_open(struct input *input, const struct arguments *arguments, struct error *err)
{
	struct ctf_source source = { NULL, 0, input->follow, report_loss, note_damage, input };
	const char *limit = arguments_value(arguments, INPUT_LIMIT);

	input->arguments = arguments;
	input->gmt = arguments_find(arguments, INPUT_CLOCK_GMT);
	input->limited = limit;
	input->lost_until = INT64_MIN;
	input->remaining = UINT64_MAX;
	if (limit && parse_count(limit, &input->remaining, err))
		return error_prefix(err, "`--limit`");
	if (read_filter(input, err) || places_find(arguments, &input->places, err))
		return -1;
	if (input->places.active_session && !input->follow)
		report_warning(
			"session `%s` is recording, and its latest events are not written yet\n"
			"Run `sillage stop` first to read them all.",
			input->places.active_session);
	source.paths = (const char *const *)input->places.paths.items;
	source.path_count = input->places.paths.count;
	input->reader = ctf_reader_open(&source, err);
	return input->reader ? select_events(input, err) : -1;
}

static void warn_of_binary(void *context, const struct error *problem)
{
	prepare_report(context);
	report_warning("some addresses have no names: %s", problem->message);
}

int input_read_symbols(struct input *input, struct error *err)
{
	const struct ctf_source source = { (const char *const *)input->places.paths.items,
					   input->places.paths.count, input->follow };

	if (!input->symbols && !(input->symbols = symbols_create(warn_of_binary, input, err)))
		return -1;
	if (!symbols_are_in(ctf_reader_classes(input->reader)))
		return 0;
	return symbols_read(input->symbols, &source, err);
}

bool input_has_locks(const struct input *input)
{
	const struct ctf_event_class *class;

	list_for_each(class, ctf_reader_classes(input->reader))
		if (lock_probe_of(class).action)
			return true;
	return false;
}

static int next_sifted(struct input *input, const struct ctf_event **event, struct error *err)
{
	int result;

	while ((result = ctf_reader_next(input->reader, event, err)) > 0 &&
	       !(result = sieve_test(input->sieve, *event, err))) {
		if (input->after_rejection && !input->after_rejection(input->context))
			break;
	}
	return result;
}

int input_next(struct input *input, const struct ctf_event **event, struct error *err)
{
	int result;

	if (!input->remaining)
		return 0;
	result = input->sieve ? next_sifted(input, event, err)
			      : ctf_reader_next(input->reader, event, err);
	input->remaining -= result > 0;
	return result;
}

ssize_t input_skim(struct input *input, struct ctf_record *records, size_t capacity,
		   struct error *err)
{
	const struct ctf_event *event;
	size_t count = 0;
	int result = 0;

	if (!input->limited && !input->sieve)
		return ctf_reader_skim(input->reader, records, capacity, err);
	while (count < capacity && (result = input_next(input, &event, err)) > 0)
		records[count++] =
			(struct ctf_record){ event->time, event->class->index, event->size };
	return result < 0 ? -1 : (ssize_t)count;
}

static void report_damage(const struct input *input)
{
	const size_t unshown = input->damage_count - input->damage.count;
	struct error *damage, rest;

	prepare_report(input);
	list_for_each(damage, &input->damage)
		report_error(damage);
	error_format(&rest, EINVAL, "the trace is damaged in %zu more place%s", unshown,
		     plural(unshown));
	if (unshown)
		report_error(&rest);
}

int input_close(struct input *input, int result)
{
	struct error cause;

	/* A filter with a slip in it would otherwise look like one that was never true. */
	if (result == STATUS_OK && input->sieve && sieve_check(input->sieve, &cause)) {
		prepare_report(input);
		report_warning("the filter suits no event: %s", cause.message);
	}
	/* A reader that did not open has given the cause as its error. */
	if (input->reader && input->damage_count && !input->follow)
		report_damage(input);
	ctf_reader_close(input->reader);
	list_release(&input->damage, free);
	list_release(&input->patterns, free);
	places_release(&input->places);
	sieve_free(input->sieve);
	symbols_free(input->symbols);
	return result == STATUS_OK && input->damage_count ? STATUS_ERROR : result;
}
