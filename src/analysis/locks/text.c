#include <inttypes.h>

#include "analysis/locks/report.h"
#include "analysis/render.h"

/* Unless a lock was chosen. */
#define SHOWN_SITES 3
#define BAR_WIDTH 40

struct page {
	const struct lock_report *report;
	struct symbols *symbols;
	struct buffer out, name, lines;
};

#define say(page, ...) buffer_printf(&(page)->out, __VA_ARGS__)

static void end_name(struct page *page, const char *after)
{
	render_printable(&page->out, buffer_bytes(&page->name), "");
	buffer_truncate(&page->name, 0);
	buffer_puts(&page->out, after);
}

static void say_side(struct page *page, const struct side *side, const char *after)
{
	lock_append_name(&page->name, page->symbols, side->lock);
	if (side->lock->kind == LOCK_RWLOCK)
		buffer_printf(&page->name, " [%s]", side_kind_name(side));
	end_name(page, after);
}

static void say_spot(struct page *page, struct spot spot)
{
	spot_append(&page->name, &spot);
	end_name(page, "\n");
}

/* The call's own function, then those that led to it. */
static void say_stack(struct page *page, const struct side *side, struct call call, int indent)
{
	const struct spot first = spot_of(page->symbols, side->lock, call);
	struct spot_walk walk = { page->symbols, side->lock, call };
	bool is_past = false;
	struct spot spot;

	say_spot(page, first);
	while (spot_next(&walk, &spot)) {
		if (is_past) {
			say(page, "%*s  from ", indent, "");
			say_spot(page, spot);
		}
		is_past |= spot.address == first.address && !spot_compare(&spot, &first);
	}
}

static struct label duration_if(uint64_t count, uint64_t ns)
{
	return count ? format_duration(ns) : (struct label){ "-" };
}

static void say_durations(struct page *page, const struct durations *durations)
{
	const uint64_t figures[] = { durations->total, durations_percentile(durations, 50),
				     durations_percentile(durations, 99), durations->longest };

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		say(page, " %8s", duration_if(durations->count, figures[i]).text);
}

static void say_rest(struct page *page, uint64_t count, uint64_t shown, const char *hint)
{
	if (count > shown)
		say(page, "  and %s more%s\n", format_count(count - shown).text, hint);
}

static void say_ranking(struct page *page, const struct list *sides, bool are_conditions)
{
	if (!sides->count)
		return;
	if (are_conditions)
		say(page,
		    "\nConditions (waiting on one is not contention)\n%4s %8s %8s %8s %8s %11s "
		    "%11s  Condition\n",
		    "#", "Wait", "median", "99th", "longest", "Waits", "Signals");
	else
		say(page, "\nLocks, by total wait\n%4s %8s %8s %11s %11s  Lock\n", "#", "Wait",
		    "Hold", "Contended", "Acquired");
	for (size_t i = 0; i < MIN(sides->count, page->report->top); i++) {
		const struct side *side = sides->items[i];

		say(page, "%4zu", i + 1);
		if (are_conditions)
			say_durations(page, &side->wait);
		else
			say(page, " %8s %8s", duration_if(side->wait.count, side->wait.total).text,
			    duration_if(side->hold.count, side->hold.total).text);
		say(page, " %11s %11s  ", format_count(side->contentions).text,
		    format_count(are_conditions ? side->signals : side->acquisitions).text);
		say_side(page, side, "");
		if (page->report->ledger->programs.count > 1)
			say(page, ", in process %u", lock_pid(side->lock));
		say(page, "\n");
	}
	say_rest(page, sides->count, page->report->top, "; see --top");
}

static const char *sites_title(const struct side *side, bool holds)
{
	if (!holds)
		return "Waited for";
	if (side->lock->kind != LOCK_RWLOCK)
		return "Held";
	return side_is_shared(side) ? "Held for reading" : "Held for writing";
}

static void say_sites(struct page *page, const struct side *side, bool holds)
{
	size_t count = lock_report_tally(page->report, side, holds ? side->holders : side->waiters,
					 &page->lines);
	size_t shown = page->report->choice ? count : MIN(count, SHOWN_SITES);

	if (count)
		say(page, "  %8s %8s %11s  %s in\n", holds ? "blocking" : "", "total", "times",
		    sites_title(side, holds));
	for (size_t i = 0; i < shown; i++) {
		const struct tally_line *line = (struct tally_line *)page->lines.data + i;
		size_t start = page->out.size;

		say(page, "  %8s %8s %11s  ",
		    holds ? duration_if(line->blocked_ns, line->blocked_ns).text : "",
		    format_duration(line->total_ns).text, format_count(line->count).text);
		if (holds)
			say_spot(page, line->spot);
		else
			say_stack(page, side, line->heaviest->call, (int)(page->out.size - start));
	}
	say_rest(page, count, shown, "; see --lock");
}

static void say_histogram(struct page *page, const char *title, const struct durations *durations)
{
	const char *block = locale_is_utf8() ? "\u2588" : "#";
	uint64_t counts[65], highest = 0, left = durations->count;

	if (!left)
		return;
	durations_by_magnitude(durations, counts);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		highest = MAX(highest, counts[i]);
	say(page, "  Histogram of %s\n", title);
	for (size_t i = 0; i < ARRAY_SIZE(counts) && left; i++) {
		if (!counts[i] && left == durations->count)
			continue;
		say(page, "  %8s or more %12s%s", format_duration(i ? 1ULL << (i - 1) : 0).text,
		    format_count(counts[i]).text, counts[i] ? "  " : "");
		for (uint64_t bar = 0; bar * highest < counts[i] * BAR_WIDTH; bar++)
			buffer_puts(&page->out, block);
		say(page, "\n");
		left -= counts[i];
	}
}

static void say_count(struct page *page, const char *before, uint64_t count, const char *one,
		      const char *several)
{
	say(page, "%s%s %s", before, format_count(count).text, count == 1 ? one : several);
}

static void say_details(struct page *page, const struct side *side, size_t rank)
{
	bool is_lock = side->lock->kind != LOCK_COND;

	say(page, "\n%zu. ", rank);
	say_side(page, side, "");
	say(page, ", at 0x%" PRIx64 " in process %u\n", side->lock->address, lock_pid(side->lock));
	if (is_lock) {
		say_count(page, "  ", side->acquisitions, "acquisition", "acquisitions");
		say_count(page, ", ", side->contentions, "contention", "contentions");
	} else {
		say_count(page, "  ", side->contentions, "wait", "waits");
	}
	if (side->failed_tries)
		say_count(page, ", ", side->failed_tries, "failed try", "failed tries");
	if (side->timeouts)
		say_count(page, ", ", side->timeouts, "timeout", "timeouts");
	say(page, "\n  %8s %8s %8s %8s %8s\n  %8s", "", "total", "median", "99th", "longest",
	    "Wait");
	say_durations(page, &side->wait);
	if (is_lock) {
		say(page, "\n  %8s", "Hold");
		say_durations(page, &side->hold);
	}
	say(page, "\n");
	/* Whichever side waits, it may be for the other. */
	say_sites(page, &side->lock->exclusive, true);
	if (side->lock->shared)
		say_sites(page, side->lock->shared, true);
	say_sites(page, side, false);
	if (page->report->choice) {
		say_histogram(page, "waits", &side->wait);
		say_histogram(page, "holds", &side->hold);
	}
}

static void say_all_details(struct page *page, const struct list *sides)
{
	for (size_t i = 0; i < MIN(sides->count, page->report->top); i++) {
		const struct side *side = sides->items[i];

		if (side->wait.count || page->report->choice)
			say_details(page, side, i + 1);
	}
}

static void say_call(struct page *page, const char *verb, const struct side *side, struct call call,
		     bool with_stack)
{
	say(page, "    %s ", verb);
	say_side(page, side, "");
	say(page, " at 0x%" PRIx64 "\n      in ", side->lock->address);
	if (with_stack)
		say_stack(page, side, call, 4);
	else
		say_spot(page, spot_of(page->symbols, side->lock, call));
}

static void say_cycles(struct page *page, const struct cycles *cycles, bool are_deadlocks)
{
	size_t shown = MIN(cycles->shown.count, page->report->top);

	for (size_t i = 0; i < shown; i++) {
		const struct cycle *cycle = cycles->shown.items[i];

		say(page, "\n%s in process %u\n",
		    are_deadlocks ? "Deadlock" : "Lock-order inversion, which can deadlock,",
		    lock_pid(cycle->links->held->lock));
		for (size_t j = 0; j < cycle->count; j++) {
			const struct link *link = &cycle->links[j];

			say(page, "  Thread %" PRIu64, link->thread);
			if (are_deadlocks)
				say(page, " waits for thread %" PRIu64,
				    cycle->links[(j + 1) % cycle->count].thread);
			say(page, "\n");
			say_call(page, are_deadlocks ? "It holds" : "held", link->held,
				 link->held_at, false);
			say_call(page, are_deadlocks ? "and wants" : "and asked for", link->wanted,
				 link->wanted_at, are_deadlocks);
		}
	}
	say_rest(page, cycles->count, shown, are_deadlocks ? " deadlocks" : " inversions");
}

static bool is_deadlocked(const struct lock_report *report, const struct thread *thread)
{
	const struct cycle *cycle;

	list_for_each(cycle, &report->deadlocks.shown)
		for (size_t i = 0; i < cycle->count; i++)
			if (cycle->links[i].thread == thread->id &&
			    cycle->links[i].wanted->lock == thread->awaited)
				return true;
	return false;
}

static void say_waiting(struct page *page)
{
	const struct thread *thread;
	uint64_t count = 0;

	list_for_each(thread, &page->report->waiting) {
		const struct thread *owner = thread->awaited->owner;
		const struct hold *hold = owner ? thread_hold_on(owner, thread->awaited) : NULL;

		if (is_deadlocked(page->report, thread) || count++ >= page->report->top)
			continue;
		say(page, "%s  Thread %" PRIu64 "\n",
		    count == 1 ? "\nStill waiting at the end\n" : "", thread->id);
		say_call(page, "wants", awaited_side(thread), thread->wait, true);
		if (!hold)
			continue;
		say(page, "    which thread %" PRIu64 " took\n      in ", owner->id);
		say_spot(page, spot_of(page->symbols, thread->awaited, hold->call));
	}
	say_rest(page, count, page->report->top, "; see --top");
}

static void say_summary(struct page *page)
{
	const struct lock_report *report = page->report;
	uint64_t acquisitions = 0, contentions = 0, waited = 0;
	const struct side *side;

	list_for_each(side, &report->locks) {
		acquisitions += side->acquisitions;
		contentions += side->contentions;
		waited += side->wait.total;
	}
	say_count(page, "", acquisitions, "acquisition", "acquisitions");
	say_count(page, ", ", contentions, "contention", "contentions");
	say(page, ", %s of waiting for locks\n", format_duration(waited).text);
	if (report->lost_events)
		say_count(page, "The tracer lost ", report->lost_events, "event", "events");
	if (report->lost_packets)
		say_count(page, report->lost_events ? " and " : "The tracer lost ",
			  report->lost_packets, "packet", "packets");
	if (report->lost_events || report->lost_packets)
		say(page, ": counts are too low, and nothing is paired across a loss.\n");
	if (report->ledger->untimed) {
		say_count(page, "", report->ledger->untimed, "wait or hold has",
			  "waits or holds have");
		say(page, " no known end, and no part in the times.\n");
	}
	if (report->ledger->has_too_many_links)
		say(page, "Only the first %s pairs of locks were checked for inversions.\n",
		    format_count(report->ledger->link_count).text);
}

int lock_report_write_text(const struct lock_report *report, FILE *file, struct error *err)
{
	struct page page = { report, report->ledger->symbols };
	bool failed;

	say_summary(&page);
	if (report->choice) {
		say_all_details(&page, &report->locks);
		say_all_details(&page, &report->conditions);
	} else {
		say_cycles(&page, &report->deadlocks, true);
		say_waiting(&page);
		say_ranking(&page, &report->locks, false);
		say_all_details(&page, &report->locks);
		say_ranking(&page, &report->conditions, true);
		say_cycles(&page, &report->inversions, false);
	}
	failed = page.out.failed || page.name.failed || page.lines.failed;
	if (!failed)
		fputs(page.out.data, file);
	buffer_release(&page.out);
	buffer_release(&page.name);
	buffer_release(&page.lines);
	return failed ? error_no_memory(err) : 0;
}
