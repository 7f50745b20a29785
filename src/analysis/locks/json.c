#include "analysis/export/json.h"

#include <inttypes.h>

#include "analysis/locks/report.h"
#include "analysis/render.h"

struct writer {
	const struct lock_report *report;
	struct symbols *symbols;
	FILE *file;
	struct json_writer json;
	struct buffer out, name, lines;
};

static void put_name(struct writer *writer)
{
	json_write_string(&writer->json, &writer->out, buffer_bytes(&writer->name));
	buffer_truncate(&writer->name, 0);
}

static void put_number(struct writer *writer, const char *key, uint64_t value)
{
	buffer_printf(&writer->out, ",\"%s\":%" PRIu64, key, value);
}

/* These three leave their object open. */

static void open_spot(struct writer *writer, const struct spot *spot)
{
	buffer_puts(&writer->out, "{\"function\":");
	spot_append_function(&writer->name, spot);
	put_name(writer);
	if (!spot->frame.file) {
		buffer_puts(&writer->out, ",\"file\":null,\"line\":null");
		return;
	}
	buffer_puts(&writer->out, ",\"file\":");
	json_write_string(&writer->json, &writer->out, text_bytes(spot->frame.file));
	put_number(writer, "line", (unsigned)spot->frame.line);
}

static void open_side(struct writer *writer, const struct side *side)
{
	buffer_puts(&writer->out, "{\"name\":");
	lock_append_name(&writer->name, writer->symbols, side->lock);
	put_name(writer);
	buffer_printf(&writer->out, ",\"address\":\"0x%" PRIx64 "\",\"kind\":\"%s\"",
		      side->lock->address, side_kind_name(side));
	put_number(writer, "pid", lock_pid(side->lock));
}

static void open_call(struct writer *writer, const char *key, const struct side *side,
		      struct call call)
{
	const struct spot spot = spot_of(writer->symbols, side->lock, call);

	buffer_printf(&writer->out, ",\"%s\":", key);
	open_side(writer, side);
	buffer_puts(&writer->out, ",\"site\":");
	open_spot(writer, &spot);
	buffer_puts(&writer->out, "}");
}

static void put_stack(struct writer *writer, const struct side *side, struct call call)
{
	struct spot_walk walk = { writer->symbols, side->lock, call };
	struct spot spot;

	buffer_puts(&writer->out, ",\"stack\":[");
	for (size_t i = 0; call.stack && spot_next(&walk, &spot); i++) {
		buffer_puts(&writer->out, i ? "," : "");
		open_spot(writer, &spot);
		buffer_puts(&writer->out, "}");
	}
	buffer_puts(&writer->out, "]");
}

static void put_sites(struct writer *writer, const struct side *side, bool holds)
{
	size_t count = lock_report_tally(writer->report, side,
					 holds ? side->holders : side->waiters, &writer->lines);

	buffer_printf(&writer->out, ",\"%s\":[", holds ? "holders" : "waiters");
	for (size_t i = 0; i < count; i++) {
		const struct tally_line *line = (struct tally_line *)writer->lines.data + i;

		buffer_puts(&writer->out, i ? "," : "");
		open_spot(writer, &line->spot);
		put_number(writer, "count", line->count);
		put_number(writer, holds ? "hold_ns" : "wait_ns", line->total_ns);
		if (holds)
			put_number(writer, "blocked_ns", line->blocked_ns);
		put_stack(writer, side, line->heaviest->call);
		buffer_puts(&writer->out, "}");
	}
	buffer_puts(&writer->out, "]");
}

static void put_durations(struct writer *writer, const char *name,
			  const struct durations *durations)
{
	buffer_printf(&writer->out,
		      ",\"%s_ns\":%" PRIu64 ",\"%s_median_ns\":%" PRIu64 ",\"%s_p99_ns\":%" PRIu64
		      ",\"%s_max_ns\":%" PRIu64,
		      name, durations->total, name, durations_percentile(durations, 50), name,
		      durations_percentile(durations, 99), name, durations->longest);
}

static void put_side(struct writer *writer, const void *item)
{
	const struct side *side = item;

	open_side(writer, side);
	if (side->lock->kind == LOCK_COND) {
		put_number(writer, "waits", side->contentions);
		put_number(writer, "signals", side->signals);
	} else {
		put_number(writer, "acquisitions", side->acquisitions);
		put_number(writer, "contentions", side->contentions);
		put_number(writer, "failed_tries", side->failed_tries);
	}
	put_number(writer, "timeouts", side->timeouts);
	put_durations(writer, "wait", &side->wait);
	put_sites(writer, side, false);
	if (side->lock->kind != LOCK_COND) {
		put_durations(writer, "hold", &side->hold);
		put_sites(writer, side, true);
	}
	buffer_puts(&writer->out, "}");
}

static void put_link(struct writer *writer, const struct link *link)
{
	buffer_printf(&writer->out, "{\"thread\":%" PRIu64, link->thread);
	if (link->held) {
		open_call(writer, "holds", link->held, link->held_at);
		buffer_puts(&writer->out, "}");
	}
	open_call(writer, "wants", link->wanted, link->wanted_at);
	put_stack(writer, link->wanted, link->wanted_at);
	buffer_puts(&writer->out, "}}");
}

static void put_cycle(struct writer *writer, const void *item)
{
	const struct cycle *cycle = item;

	for (size_t i = 0; i < cycle->count; i++) {
		buffer_puts(&writer->out, i ? "," : "[");
		put_link(writer, &cycle->links[i]);
	}
	buffer_puts(&writer->out, "]");
}

static void put_waiter(struct writer *writer, const void *item)
{
	const struct thread *thread = item;

	put_link(writer, &(struct link){ .wanted = awaited_side(thread),
					 .wanted_at = thread->wait,
					 .thread = thread->id });
}

static void put_list(struct writer *writer, const char *key, const struct list *items,
		     uint64_t most, void (*put)(struct writer *, const void *))
{
	fprintf(writer->file, "\"%s\":[", key);
	for (size_t i = 0; i < MIN(items->count, most) && !writer->out.failed; i++) {
		buffer_truncate(&writer->out, 0);
		put(writer, items->items[i]);
		fprintf(writer->file, "%s\n%s", i ? "," : "",
			writer->out.failed ? "" : writer->out.data);
	}
	fputs("],\n", writer->file);
}

int lock_report_write_json(const struct lock_report *report, FILE *file, struct error *err)
{
	struct writer writer = { report, report->ledger->symbols, file };
	bool failed;

	fputs("{", file);
	put_list(&writer, "locks", &report->locks, report->top, put_side);
	put_list(&writer, "conditions", &report->conditions, report->top, put_side);
	put_list(&writer, "inversions", &report->inversions.shown, UINT64_MAX, put_cycle);
	put_list(&writer, "deadlocks", &report->deadlocks.shown, UINT64_MAX, put_cycle);
	put_list(&writer, "waiting", &report->waiting, UINT64_MAX, put_waiter);
	fprintf(file,
		"\"inversion_count\":%" PRIu64 ",\"lost_events\":%" PRIu64
		",\"lost_packets\":%" PRIu64 ",\"untimed\":%" PRIu64 "}\n",
		report->inversions.count, report->lost_events, report->lost_packets,
		report->ledger->untimed);
	failed = writer.out.failed || writer.name.failed || writer.lines.failed;
	json_writer_release(&writer.json);
	buffer_release(&writer.out);
	buffer_release(&writer.name);
	buffer_release(&writer.lines);
	return failed ? error_no_memory(err) : 0;
}
