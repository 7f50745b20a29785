#include "ring/reader.h"

#include <string.h>

#include "ring/record.h"

#define MOST_LOOKS 10000

/* Where the writers are. */
struct front {
	uint64_t records;
	uint64_t time;
	uint32_t sequence;
	uint32_t offset;
};

uint64_t ring_run_first_time(const struct ring_run *run)
{
	const uint8_t *first = run->records.data, kind = *first;
	size_t at = kind == HEADER_EXTENDED ? 5 : kind == HEADER_MEDIUM ? 3 : 1;
	size_t size = kind == HEADER_EXTENDED ? 8 : kind == HEADER_MEDIUM ? 4 : 3;
	uint64_t low_bits = 0, delay;

	if (run->records.size < at + size)
		return run->begin;
	memcpy(&low_bits, first + at, size);
	delay = (low_bits - run->begin) & (UINT64_MAX >> (64 - 8 * size));
	return run->begin + MIN(delay, run->end - run->begin);
}

void ring_reader_init(struct ring_reader *reader, const struct ring_set *set, uint32_t index,
		      uint64_t time)
{
	*reader = (struct ring_reader){ .set = set, .index = index, .time = time };
	set->rings[index].slots[0].time = time;
}

/* A slot is sound only while `head` stays put: one commit later it is the spare. */
static bool read_front(const struct ring_reader *reader, struct front *front)
{
	const struct ring *ring = ring_reader_ring(reader);

	for (int look = 0; look < MOST_LOOKS; look++) {
		uint64_t head = load_acquire(&ring->head);
		uint64_t time = load_acquire(&ring->slots[head & 1].time);
		uint64_t position = load_acquire(&ring->slots[head & 1].position);

		if (load_relaxed(&ring->head) != head)
			continue;
		*front = (struct front){ head, time, position_sequence(position),
					 position_offset(position) };
		return front->offset < reader->set->ring_size;
	}
	return false;
}

static bool is_overtaken(const struct ring_reader *reader, const struct front *front,
			 uint32_t sequence)
{
	return front->sequence - sequence >= reader->set->geometry.subbuf_count;
}

bool ring_reader_holds(const struct ring_reader *reader, uint32_t sequence)
{
	struct front front;

	fence_acquire();
	return read_front(reader, &front) && !is_overtaken(reader, &front, sequence);
}

static uint64_t total_loss(const struct ring_reader *reader, uint64_t counted)
{
	return MAX(counted, reader->forgotten) - reader->forgotten + reader->overwritten;
}

static size_t place_of(const struct ring_reader *reader, const struct front *front,
		       uint32_t sequence)
{
	const struct ring_geometry *geometry = &reader->set->geometry;
	size_t places = geometry_places(geometry);

	return (front->offset / geometry->subbuf_size + places - (front->sequence - sequence)) %
	       places;
}

static struct ring_mark read_mark(const struct ring_reader *reader, size_t place)
{
	const struct ring_mark *mark = &ring_set_marks(reader->set, reader->index)[place];

	return (struct ring_mark){ load_relaxed(&mark->time), load_relaxed(&mark->records),
				   load_relaxed(&mark->lost), load_relaxed(&mark->previous_size) };
}

/* Where a run would end: at the mark after a closed sub-buffer, else at the front. */
static struct ring_mark read_end(const struct ring_reader *reader, const struct front *front,
				 uint32_t sequence)
{
	if (sequence != front->sequence)
		return read_mark(reader, place_of(reader, front, sequence + 1));
	return (struct ring_mark){
		.time = front->time,
		.records = front->records,
		.previous_size = front->offset % reader->set->geometry.subbuf_size,
	};
}

/* Skips to the start of a later sub-buffer, counting the records in between. */
static void skip_to(struct ring_reader *reader, uint32_t sequence, const struct ring_mark *start)
{
	reader->overwritten += MAX(start->records, reader->records) - reader->records;
	reader->records = MAX(start->records, reader->records);
	reader->time = MAX(start->time, reader->time);
	reader->sequence = sequence;
	reader->offset = 0;
}

enum look {
	NOTHING,
	AGAIN,
	FOUND
};

static enum look look(struct ring_reader *reader, bool flush, void *scratch, struct ring_run *run)
{
	const struct ring_geometry *geometry = &reader->set->geometry;
	uint32_t sequence = reader->sequence, offset = reader->offset;
	struct ring_mark start, end;
	struct front front;
	size_t place;
	bool is_closed;

	if (!read_front(reader, &front))
		return NOTHING;
	if (is_overtaken(reader, &front, sequence)) {
		sequence = front.sequence - (geometry->subbuf_count - 1);
		offset = 0;
	}
	is_closed = sequence != front.sequence;
	if (!is_closed && !flush)
		return NOTHING;

	place = place_of(reader, &front, sequence);
	start = read_mark(reader, place);
	end = read_end(reader, &front, sequence);
	if (end.previous_size < offset || end.previous_size > geometry->subbuf_size - RING_SLACK)
		end.previous_size = offset;
	run->records.data =
		ring_set_data(reader->set, reader->index) + place * geometry->subbuf_size + offset;
	run->records.size = end.previous_size - offset;
	if (geometry->overwrites) {
		if (scratch)
			run->records.data = memcpy(scratch, run->records.data, run->records.size);
		if (!ring_reader_holds(reader, sequence))
			return AGAIN;
	}

	if (sequence != reader->sequence)
		skip_to(reader, sequence, &start);
	run->count = MIN(end.records - reader->records, run->records.size);
	run->begin = reader->time;
	run->end = MAX(end.time, reader->time);
	run->lost = total_loss(reader, start.lost);

	reader->records += run->count;
	reader->time = run->end;
	reader->sequence += is_closed;
	reader->offset = is_closed ? 0 : (uint32_t)end.previous_size;
	return run->records.size ? FOUND : is_closed ? AGAIN : NOTHING;
}

bool ring_reader_take(struct ring_reader *reader, bool flush, void *scratch, struct ring_run *run)
{
	enum look found = AGAIN;

	for (int i = 0; found == AGAIN && i < 16; i++)
		found = look(reader, flush, scratch, run);
	return found == FOUND;
}

void ring_reader_release(struct ring_reader *reader)
{
	struct ring *ring = ring_reader_ring(reader);

	if (load_relaxed(&ring->consumed) == reader->sequence)
		return;
	/* A full barrier: a writer about to wait sees the room, or we see the writer. */
	exchange(&ring->consumed, reader->sequence);
	if (load_relaxed(&ring->has_waiters) && exchange(&ring->has_waiters, false))
		futex_wake_all(&ring->consumed);
}

uint64_t ring_reader_lost(const struct ring_reader *reader)
{
	const struct ring *ring = ring_reader_ring(reader);

	return total_loss(reader,
			  load_relaxed(&ring->lost_full) + load_relaxed(&ring->lost_too_large));
}

void ring_reader_skip(struct ring_reader *reader)
{
	uint64_t goal = load_acquire(&ring_reader_ring(reader)->head);
	struct ring_run run;

	for (size_t runs = 0; reader->records < goal && runs <= reader->set->geometry.subbuf_count;
	     runs++)
		ring_reader_take(reader, true, NULL, &run);
	reader->overwritten = 0;
	reader->forgotten += ring_reader_lost(reader);
}
