/* What a ledger comes to, and the formats that it is written in. */
#pragma once

#include <stdio.h>

#include "analysis/locks/naming.h"
#include "analysis/locks/order.h"

/* The caller fills in the members up to the blank line, and leaves the rest zero. */
struct lock_report {
	struct ledger *ledger;
	uint64_t lost_events, lost_packets;
	const char *choice; /* keeps the locks that have this address, or a name like it; or NULL */
	uint64_t top;	    /* how many locks, and how many conditions, to write */

	struct list locks, conditions; /* of struct side, the `top` first, by total wait */
	struct cycles inversions, deadlocks;
	struct list waiting; /* the struct thread that wait for a lock at the end */
};

/* The sites that read the same, added up. */
struct tally_line {
	struct spot spot;
	uint64_t count, total_ns, blocked_ns;
	const struct site *heaviest;
};

/* After the last event. Release the report even after a failure. */
int lock_report_make(struct lock_report *report, struct error *err);
void lock_report_release(struct lock_report *report);
/* Fills `lines` with struct tally_line, the heaviest first, and returns how many. */
size_t lock_report_tally(const struct lock_report *report, const struct side *side,
			 const struct site *sites, struct buffer *lines);

/* These fail only without memory; the caller checks the file. */
int lock_report_write_text(const struct lock_report *report, FILE *file, struct error *err);
int lock_report_write_json(const struct lock_report *report, FILE *file, struct error *err);
int lock_report_write_folded(const struct lock_report *report, FILE *file, struct error *err);

static inline uint32_t lock_pid(const struct lock *lock)
{
	return (uint32_t)lock->program->process;
}
