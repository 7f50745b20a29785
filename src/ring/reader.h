/* The consumer's side of one ring. It trusts nothing that it reads there. */
#pragma once

#include "base/buffer.h"
#include "ring/layout.h"

struct ring_reader {
	const struct ring_set *set;
	uint32_t index;

	uint32_t sequence; /* of the sub-buffer being read */
	uint32_t offset;   /* in it, past what a flush has taken */
	uint64_t time;	   /* of the last record taken */
	uint64_t records;  /* taken or overwritten */
	uint64_t overwritten;
	uint64_t
		forgotten; /* of the losses that the ring counts, those before ring_reader_skip() */
};

/* Consecutive records. The first one's time is relative to `begin`. */
struct ring_run {
	struct bytes records;
	uint64_t count;
	uint64_t begin, end;
	uint64_t lost; /* all that the ring had lost, overwritten records too, before the run */
};

/* The time of the first record, of which there must be one; never outside the run. */
uint64_t ring_run_first_time(const struct ring_run *run);

/* Sets up a new ring, whose records will all be later than `time`. */
void ring_reader_init(struct ring_reader *reader, const struct ring_set *set, uint32_t index,
		      uint64_t time);

static inline struct ring *ring_reader_ring(const struct ring_reader *reader)
{
	return &reader->set->rings[reader->index];
}

/*
 * Takes the rest of the oldest closed sub-buffer or, when there is none and `flush` is set,
 * what has been committed to the open one. The run is valid until ring_reader_release().
 * A ring that overwrites is copied to `scratch`, which holds a sub-buffer. If that is NULL the
 * run stays in the ring, and is sound only while ring_reader_holds() its sub-buffer.
 */
bool ring_reader_take(struct ring_reader *reader, bool flush, void *scratch, struct ring_run *run);
/* Whether what has been read of a sub-buffer until now was not being overwritten. */
bool ring_reader_holds(const struct ring_reader *reader, uint32_t sequence);
/* Takes all that has been committed, and forgets it and all that has been lost. */
void ring_reader_skip(struct ring_reader *reader);
/* Gives back to writers all that was taken. */
void ring_reader_release(struct ring_reader *reader);
/* All that the ring has lost until now. */
uint64_t ring_reader_lost(const struct ring_reader *reader);
