/*
 * Counts events by name and over time, in one pass and in any order. The time that they cover is
 * not known beforehand, so each name counts into a circle of slots whose width doubles whenever
 * the events no longer fit in it.
 */
#pragma once

#include "ctf/read/reader.h"

#define TALLY_SLOTS 256

struct tally_row {
	const char *name;
	uint64_t count, bytes;
	uint64_t slots[TALLY_SLOTS];
};

struct tally {
	struct list rows;	/* of the names that have events */
	struct tally_row total; /* once finished */
	struct ctf_span span;	/* of the events that have a time; begin > end if none has */

	const struct list *classes;
	struct tally_class {
		struct tally_row *row;
		bool timed;
	} * by_class;
	struct table by_name;
	unsigned shift; /* a slot is 2^shift nanoseconds wide */
};

/* Release it even after a failure. */
int tally_init(struct tally *tally, const struct list *classes, struct error *err);
int tally_add(struct tally *tally, const struct ctf_record *records, size_t count,
	      struct error *err);
/* Adds up the total, and puts the most frequent names first. */
void tally_finish(struct tally *tally);
/* The rate of a row's events in `count` equal parts of the span, in no particular unit. */
void tally_profile(const struct tally *tally, const struct tally_row *row, double *rates,
		   size_t count);
void tally_release(struct tally *tally);
