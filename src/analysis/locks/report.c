#include "analysis/locks/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/glob.h"

static int largest_first(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

static int compare_sides(const void *left, const void *right)
{
	const struct side *a = *(struct side *const *)left, *b = *(struct side *const *)right;
	int order = largest_first(a->wait.total, b->wait.total);

	order = order ? order : largest_first(a->contentions, b->contentions);
	order = order ? order : largest_first(a->hold.total, b->hold.total);
	return order ? order : largest_first(b->lock->first.time, a->lock->first.time);
}

static bool is_chosen(const struct lock_report *report, const struct lock *lock)
{
	struct buffer name = { 0 };
	struct error ignored;
	uint64_t address;
	bool matches;

	if (!report->choice)
		return true;
	if (!parse_count(report->choice, &address, &ignored))
		return address == lock->address;
	lock_append_name(&name, report->ledger->symbols, lock);
	matches = !name.failed && glob_match(report->choice, name.data);
	buffer_release(&name);
	return matches;
}

static int add_side(struct lock_report *report, struct side *side, struct error *err)
{
	if (!side || !(side->acquisitions || side->contentions || side->failed_tries) ||
	    !is_chosen(report, side->lock))
		return 0;
	return list_append(side->lock->kind == LOCK_COND ? &report->conditions : &report->locks,
			   side, err);
}

/* Sorts just the best `top` to the front: there may be millions, of which ten are shown. */
static void rank(struct list *sides, uint64_t top)
{
	void **items = sides->items;
	size_t kept = top && top < sides->count / 2 ? 2 * top : sides->count;

	for (size_t i = kept; i < sides->count; i++) {
		void *item = items[i];

		if (kept == 2 * top) {
			qsort(items, kept, sizeof(*items), compare_sides);
			kept = top;
		}
		if (compare_sides(&item, &items[top - 1]) < 0) {
			items[i] = items[kept];
			items[kept++] = item;
		}
	}
	if (kept)
		qsort(items, kept, sizeof(*items), compare_sides);
}

int lock_report_make(struct lock_report *report, struct error *err)
{
	struct ledger *ledger = report->ledger;
	const struct program *program;
	struct lock *lock;

	if (ledger_finish(ledger, err) || order_find_deadlocks(ledger, &report->deadlocks, err) ||
	    order_find_inversions(ledger, &report->inversions, err))
		return -1;
	list_for_each(lock, &ledger->locks)
		if (add_side(report, &lock->exclusive, err) || add_side(report, lock->shared, err))
			return -1;
	list_for_each(program, &ledger->programs)
		for (struct thread *thread = program->threads; thread; thread = thread->next)
			if (thread->awaited && list_append(&report->waiting, thread, err))
				return -1;
	if (report->choice && !report->locks.count && !report->conditions.count)
		return error_set(err, ENOENT,
				 "no lock is named like `%.200s`, or has that address\n"
				 "Without `--lock`, the report gives both.",
				 report->choice);
	rank(&report->locks, report->top);
	rank(&report->conditions, report->top);
	return 0;
}

void lock_report_release(struct lock_report *report)
{
	list_release(&report->locks, NULL);
	list_release(&report->conditions, NULL);
	list_release(&report->inversions.shown, NULL);
	list_release(&report->deadlocks.shown, NULL);
	list_release(&report->waiting, NULL);
}

static int compare_weights(const void *left, const void *right)
{
	const struct tally_line *a = left, *b = right;
	int order = largest_first(a->blocked_ns, b->blocked_ns);

	return order ? order : largest_first(a->total_ns, b->total_ns);
}

static int compare_spots(const void *left, const void *right)
{
	const struct tally_line *a = left, *b = right;
	int order = spot_compare(&a->spot, &b->spot);

	return order ? order : compare_weights(a, b);
}

size_t lock_report_tally(const struct lock_report *report, const struct side *side,
			 const struct site *site, struct buffer *buffer)
{
	struct tally_line *lines;
	size_t count, kept = 0;

	buffer_truncate(buffer, 0);
	for (; site; site = site->next) {
		const struct tally_line line = {
			spot_of(report->ledger->symbols, side->lock, site->call), site->count,
			site->total_ns, site->blocked_ns, site
		};

		buffer_append(buffer, &line, sizeof(line));
	}
	lines = (struct tally_line *)buffer->data;
	count = buffer->size / sizeof(*lines);
	if (!count)
		return 0;
	qsort(lines, count, sizeof(*lines), compare_spots);
	for (size_t i = 1; i < count; i++) {
		if (spot_compare(&lines[kept].spot, &lines[i].spot)) {
			lines[++kept] = lines[i];
			continue;
		}
		lines[kept].count += lines[i].count;
		lines[kept].total_ns += lines[i].total_ns;
		lines[kept].blocked_ns += lines[i].blocked_ns;
	}
	qsort(lines, kept + 1, sizeof(*lines), compare_weights);
	return kept + 1;
}
