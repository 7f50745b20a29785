/*
 * A speculation is one buffer for all CPUs, under one word:
 *
 *   | phase: 2 | writers: 14 | records: 23 | words used: 25 |
 *
 * Nobody waits: whoever leaves it last, once it has been committed or discarded, does that work.
 * Until then it is busy. In the buffer, a record starts with its size and its EPID.
 */
#include "druntime/routines.h"

enum phase {
	FREE,
	OPEN,
	COMMITTED,
	DISCARDED
};

#define RECORDS_SHIFT 25
#define WRITERS_SHIFT 48
#define PHASE_SHIFT 62
#define WRITER (1ULL << WRITERS_SHIFT)
#define MOST_RACES (1U << 16)

static ALWAYS_INLINE uint64_t bits_of(uint64_t state, int first, int end)
{
	return state >> first & ((1ULL << (end - first)) - 1);
}

static ALWAYS_INLINE uint64_t used_by(uint64_t state)
{
	return 8 * bits_of(state, 0, RECORDS_SHIFT);
}

static ALWAYS_INLINE uint64_t speculation_at(d_handle m UNUSED, uint64_t id)
{
	return LAYOUT(m, speculations) +
	       (id - 1) * (D_LINE + ROUND_UP(LAYOUT(m, speculation_size), D_LINE));
}

struct choice {
	uint64_t id, is_busy;
};

STEP(try_to_open, choice)
{
	uint64_t *word = word_at(m, speculation_at(m, round + 1));

	if (!load_relaxed(word) && compare_and_swap(word, 0, (uint64_t)OPEN << PHASE_SHIFT))
		s->id = round + 1;
	else if (load_relaxed(word) >> PHASE_SHIFT != OPEN)
		s->is_busy = true;
	return !s->id;
}

ROUTINE(do_speculation)
{
	struct choice s = { 0, false };

	REPEAT(m, try_to_open, LAYOUT(m, speculation_count), s);
	if (s.id)
		return s.id;
	count_drops(m, s.is_busy ? D_DROP_SPECULATION_BUSY : D_DROP_SPECULATION_UNAVAILABLE, 1);
	return 0;
}

struct transfer {
	uint64_t from, end, position;
};

OUTER_STEP(transfer_record, transfer)
{
	uint64_t header = load_relaxed(word_at(m, s->from)), size = header >> 32;

	if (size > s->end - s->from)
		return false;
	do_write_record(m, s->position, s->from, size, (uint32_t)header);
	s->position = d_position_after(s->position, size, 0, LAYOUT(m, buffer_size));
	s->from += size;
	return true;
}

static ALWAYS_INLINE void leave(d_handle m, uint64_t speculation)
{
	uint64_t state = fetch_add(word_at(m, speculation), -WRITER) - WRITER;
	uint64_t records = bits_of(state, RECORDS_SHIFT, WRITERS_SHIFT);
	uint64_t size = MIN(used_by(state), LAYOUT(m, speculation_size));
	struct transfer s = { speculation + D_LINE, speculation + D_LINE + size, NO_ROOM };

	if (state >> PHASE_SHIFT == OPEN || bits_of(state, WRITERS_SHIFT, PHASE_SHIFT))
		return;
	if (state >> PHASE_SHIFT == COMMITTED && records)
		s.position = do_reserve(m, size, records);
	if (s.position != NO_ROOM)
		REPEAT(m, transfer_record, records, s);
	store_release(word_at(m, speculation), 0);
}

struct entrance {
	uint64_t speculation, change, size;
	uint64_t state; /* as it was found */
	uint64_t is_inside;
};

STEP(try_to_enter, entrance)
{
	uint64_t *word = word_at(m, s->speculation);

	s->state = load_relaxed(word);
	if (s->state >> PHASE_SHIFT != OPEN ||
	    used_by(s->state) + s->size > LAYOUT(m, speculation_size))
		return false;
	s->is_inside = compare_and_swap(word, s->state, s->state + s->change + WRITER);
	return !s->is_inside;
}

/* As in DTrace, what is written to a speculation that is not open is not a drop. */
ROUTINE(do_submit_speculative, uint64_t record, uint64_t id)
{
	uint64_t size = ROUND_UP(span_size(m, record), 8), to;
	struct entrance s = { speculation_at(m, id), (1ULL << RECORDS_SHIFT) + size / 8, size, 0,
			      false };

	if (id - 1 >= LAYOUT(m, speculation_count))
		return 0;
	REPEAT(m, try_to_enter, MOST_RACES, s);
	if (!s.is_inside) {
		if (s.state >> PHASE_SHIFT == OPEN)
			count_drops(m, D_DROP_SPECULATIVE, 1);
		return 0;
	}
	to = s.speculation + D_LINE + used_by(s.state);
	host_move(m, to, span_start(m, record), size);
	*word_at(m, to) = size << 32 | current_epid(m);
	leave(m, s.speculation);
	return 0;
}

static ALWAYS_INLINE uint64_t conclude(d_handle m, uint64_t id, enum phase phase)
{
	struct entrance s = { speculation_at(m, id), (uint64_t)(phase - OPEN) << PHASE_SHIFT, 0, 0,
			      false };

	if (id > LAYOUT(m, speculation_count))
		return fail(m, D_FAULT_OPERATION, 0);
	if (id)
		REPEAT(m, try_to_enter, MOST_RACES, s);
	if (s.is_inside)
		leave(m, s.speculation);
	return 0;
}

ROUTINE(do_commit, uint64_t id)
{
	return conclude(m, id, COMMITTED);
}

ROUTINE(do_discard, uint64_t id)
{
	return conclude(m, id, DISCARDED);
}
