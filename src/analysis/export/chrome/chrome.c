/*
 * Trace Event JSON, for Perfetto and chrome://tracing. Viewers read times as floating-point
 * microseconds, which have room for nanoseconds only near zero: so times count from the first
 * event.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/chrome/locks.h"
#include "analysis/export/chrome/spans.h"
#include "analysis/export/format.h"
#include "analysis/render.h"

#define CONTEXT_KEY "(context)"
#define END_KEY "(end)"

struct chrome {
	struct outlet *outlet;
	struct buffer *out;
	struct json_writer writer;
	struct tracks tracks;
	struct spans spans;
	struct lock_spans locks;
	struct table kinds; /* the first plan of each stem */
	struct buffer arguments;
	int64_t start, now, lost_until;
	uint64_t crossing_count;
};

struct chrome_plan {
	struct buffer name, span_name; /* quoted */
	enum half half;
	const void *kind;
	struct track_source source;
	struct lock_source lock;
	struct json_layout layout;
};

static int chrome_begin(void *state, const struct export_options *options, struct outlet *outlet,
			struct error *err UNUSED)
{
	struct chrome *chrome = state;

	chrome->outlet = outlet;
	chrome->out = &outlet->text;
	chrome->writer.quote_large = true;
	tracks_init(&chrome->tracks, chrome->out, &chrome->writer);
	spans_init(&chrome->spans);
	chrome->locks = (struct lock_spans){ options->symbols, &chrome->writer };
	chrome->lost_until = INT64_MIN;
	buffer_puts(chrome->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	return 0;
}

static int plan_span(struct chrome *chrome, struct chrome_plan *plan, const char *name,
		     struct error *err)
{
	struct buffer stem = { 0 };
	int result;

	/* `mutex_entry` and its like begin nothing. */
	plan->half = strncmp(name, LOCK_EVENT_PREFIX, strlen(LOCK_EVENT_PREFIX))
			     ? half_of(name, &stem)
			     : HALF_NONE;
	result = buffer_check(&stem, err);
	if (!result && plan->half) {
		json_write_string(&chrome->writer, &plan->span_name, text_bytes(stem.data));
		plan->kind = table_find(&chrome->kinds, buffer_bytes(&stem));
		if (!plan->kind) {
			plan->kind = plan;
			result = table_add(&chrome->kinds, buffer_bytes(&stem), plan, err);
		}
	}
	buffer_release(&stem);
	return result ? result : buffer_check(&plan->span_name, err);
}

static int chrome_plan(void *state, const struct export_item *item, struct error *err)
{
	static const char *const reserved[] = { CONTEXT_KEY, END_KEY, NULL };
	const struct ctf_event_class *class = item->event->class;
	struct chrome *chrome = state;
	struct chrome_plan *plan = item->plan;

	json_write_string(&chrome->writer, &plan->name, text_bytes(class->name));
	if (buffer_check(&plan->name, err) || plan_span(chrome, plan, class->name, err) ||
	    tracks_find_source(&chrome->tracks, item->event, &plan->source, err) ||
	    lock_spans_plan(&chrome->locks, item->event, &plan->lock, err))
		return -1;
	return json_layout_init(&plan->layout, class, reserved, err);
}

static void write_interval(struct buffer *out, const char *key, int64_t from, int64_t to)
{
	uint64_t length = (uint64_t)MAX(from, to) - (uint64_t)MIN(from, to);

	buffer_printf(out, ",\"%s\":%s%" PRIu64 ".%03u", key, to < from ? "-" : "",
		      (uint64_t)(length / NS_PER_US), (unsigned)(length % NS_PER_US));
}

static void begin_record(struct chrome *chrome, const char *name, char phase,
			 const struct track *track, int64_t time)
{
	buffer_printf(chrome->out,
		      ",\n{\"name\":%s,\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64, name,
		      phase, track->pid, track->tid);
	write_interval(chrome->out, "ts", chrome->start, time);
}

static void end_record(struct chrome *chrome, struct bytes arguments, struct bytes of_end)
{
	buffer_puts(chrome->out, ",\"args\":{");
	buffer_append(chrome->out, arguments.data, arguments.size);
	if (of_end.size) {
		buffer_puts(chrome->out,
			    arguments.size ? ",\"" END_KEY "\":{" : "\"" END_KEY "\":{");
		buffer_append(chrome->out, of_end.data, of_end.size);
		buffer_puts(chrome->out, "}");
	}
	buffer_puts(chrome->out, "}}");
}

static void write_instant(struct chrome *chrome, const struct chrome_plan *plan,
			  const struct track *track, int64_t time, struct bytes arguments)
{
	/* Perfetto takes either case; Chromium's Performance panel drops an `i`. */
	begin_record(chrome, plan->name.data, 'I', track, time);
	buffer_puts(chrome->out, ",\"s\":\"t\"");
	end_record(chrome, arguments, (struct bytes){ 0 });
}

/* Viewers give asynchronous spans rows of their own, where they may overlap. */
static void begin_asynchronous(struct chrome *chrome, const struct span *span, char phase,
			       int64_t time)
{
	begin_record(chrome, span->name, phase, span->key.track, time);
	buffer_printf(chrome->out, ",\"cat\":\"overlap\",\"id\":\"0x%" PRIx64 "\"",
		      chrome->crossing_count);
}

static void write_span(struct chrome *chrome, const struct span *span)
{
	struct bytes arguments = { span->arguments, span->size }, none = { 0 };
	int64_t end = MAX(span->time, chrome->now);

	if (span->crosses) {
		chrome->crossing_count++;
		begin_asynchronous(chrome, span, 'b', span->time);
		end_record(chrome, arguments, none);
		begin_asynchronous(chrome, span, 'e', end);
		end_record(chrome, none, buffer_bytes(&chrome->arguments));
	} else {
		begin_record(chrome, span->name, 'X', span->key.track, span->time);
		write_interval(chrome->out, "dur", span->time, end);
		end_record(chrome, arguments, buffer_bytes(&chrome->arguments));
	}
}

enum surrender {
	UNTIL_THERE_IS_ROOM,
	THOSE_OF_LOCKS,
	ALL
};

/* Writes beginnings that found no end as instants. */
static int give_up_spans(struct chrome *chrome, enum surrender which, struct error *err)
{
	for (struct span *span = TAILQ_FIRST(&chrome->spans.by_age), *next; span; span = next) {
		const struct chrome_plan *plan = span->opener;

		next = TAILQ_NEXT(span, by_age);
		if (which == UNTIL_THERE_IS_ROOM && !spans_full(&chrome->spans))
			break;
		if (which == THOSE_OF_LOCKS && !plan->lock.probe.action)
			continue;
		write_instant(chrome, plan, span->key.track, span->time,
			      (struct bytes){ span->arguments, span->size });
		free(spans_give_up(&chrome->spans, span));
		if (outlet_drain(chrome->outlet, err))
			return -1;
	}
	return 0;
}

static int gather_arguments(struct chrome *chrome, const struct export_item *item,
			    struct error *err)
{
	const struct chrome_plan *plan = item->plan;
	struct buffer *text = &chrome->arguments;

	buffer_truncate(text, 0);
	buffer_puts(text, "");
	json_write_members(&chrome->writer, text, &plan->layout.payload, item->event);
	if (plan->layout.context.count) {
		buffer_puts(text, text->size ? ",\"" CONTEXT_KEY "\":{" : "\"" CONTEXT_KEY "\":{");
		json_write_members(&chrome->writer, text, &plan->layout.context, item->event);
		buffer_puts(text, "}");
	}
	return buffer_check(text, err);
}

static struct track *advance(struct chrome *chrome, const struct export_item *item,
			     struct error *err)
{
	const struct chrome_plan *plan = item->plan;
	size_t first_comma = chrome->out->size;
	struct track *track = tracks_find(&chrome->tracks, &plan->source, item->event, err);

	if (event_has_time(item->event))
		chrome->now = item->event->time;
	else if (chrome->now < INT64_MAX - (int64_t)NS_PER_US)
		chrome->now += item->number > 1 ? NS_PER_US : 0;
	if (item->number == 1) {
		chrome->start = chrome->now;
		/* The first record, which announces this track's process, follows nothing. */
		if (chrome->out->size > first_comma)
			chrome->out->data[first_comma] = ' ';
	}
	return track;
}

static int chrome_write(void *state, const struct export_item *item, struct error *err)
{
	struct chrome *chrome = state;
	const struct chrome_plan *plan = item->plan;
	struct track *track = advance(chrome, item, err);
	struct span_step step = { plan->half == HALF_END ? plan->kind : NULL,
				  plan->half == HALF_BEGIN ? plan->kind : NULL,
				  plan->span_name.data };
	struct span *span;

	if (!track || gather_arguments(chrome, item, err))
		return -1;
	if (plan->lock.probe.action && chrome->now > chrome->lost_until &&
	    lock_spans_step(&chrome->locks, &plan->lock, item->event, track, &step, err))
		return -1;
	span = step.ends ? spans_close(&chrome->spans, (struct span_key){ track, step.ends })
			 : NULL;
	if (span)
		write_span(chrome, span);
	else if (!step.begins && !step.is_implied)
		write_instant(chrome, plan, track, chrome->now, buffer_bytes(&chrome->arguments));
	free(span);
	if (!step.begins)
		return 0;
	if (spans_open(&chrome->spans, (struct span_key){ track, step.begins }, chrome->now, plan,
		       step.name, buffer_bytes(&chrome->arguments), err))
		return -1;
	return give_up_spans(chrome, UNTIL_THERE_IS_ROOM, err);
}

static int chrome_note_loss(void *state, int64_t until, struct error *err)
{
	struct chrome *chrome = state;

	chrome->lost_until = until;
	return chrome->locks.symbols ? give_up_spans(chrome, THOSE_OF_LOCKS, err) : 0;
}

static int chrome_finish(void *state, struct error *err)
{
	struct chrome *chrome = state;

	if (give_up_spans(chrome, ALL, err))
		return -1;
	buffer_printf(chrome->out, "\n],\"otherData\":{\"start_time_ns\":\"%" PRId64 "\"}}\n",
		      chrome->start);
	return 0;
}

static void chrome_release_plan(void *opaque)
{
	struct chrome_plan *plan = opaque;

	buffer_release(&plan->name);
	buffer_release(&plan->span_name);
	json_layout_release(&plan->layout);
}

static void chrome_release(void *state)
{
	struct chrome *chrome = state;

	spans_release(&chrome->spans);
	lock_spans_release(&chrome->locks);
	tracks_release(&chrome->tracks);
	table_release(&chrome->kinds, NULL);
	json_writer_release(&chrome->writer);
	buffer_release(&chrome->arguments);
}

const struct export_format chrome_format = {
	.name = "chrome",
	.target = EXPORT_TO_TEXT,
	.state_size = sizeof(struct chrome),
	.plan_size = sizeof(struct chrome_plan),
	.begin = chrome_begin,
	.plan = chrome_plan,
	.write = chrome_write,
	.note_loss = chrome_note_loss,
	.finish = chrome_finish,
	.release_plan = chrome_release_plan,
	.release = chrome_release,
};
