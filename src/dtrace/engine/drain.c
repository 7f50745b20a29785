/*
 * Reading the principal buffers. Each CPU's records are copied to a queue, where they are checked
 * and nobody can change them; the queues are then merged by time.
 */
#include <stdlib.h>

#include "base/raw.h"
#include "dtrace/engine/state.h"

/* How long an unfinished record holds up those after it. */
#define PATIENCE_NS (500 * NS_PER_MS)
/* How many times its size is copied in vain before a buffer is taken to be full of garbage. */
#define MOST_WASTE 64
#define COUNT_MASK ((1ULL << (64 - D_COUNT_SHIFT)) - 1)

struct item {
	const struct d_enabling *enabling;
	uint64_t timestamp;
	uint32_t size; /* of `words` */
	uint32_t is_fault;
	uint64_t words[];
};

struct reader {
	uint64_t cursor;
	uint64_t accounted; /* how many records, read or lost, the cursor is known to be past */
	uint64_t stuck_at;  /* the time at which the cursor stopped at a hole; or 0 */
	uint64_t stuck_head;
	struct buffer queue;
	size_t taken; /* of the queue */
	size_t ripe;  /* what was there before this round is not held back again */
};

struct drain {
	uint64_t horizon;
	struct reader readers[];
};

static uint64_t distance(const struct d_engine *engine, uint64_t from, uint64_t to)
{
	return d_position_distance(from, to, engine->layout.buffer_size);
}

static void advance(const struct d_engine *engine, struct reader *reader, uint64_t size)
{
	reader->cursor = d_position_after(reader->cursor, size, 0, engine->layout.buffer_size);
}

/* Queues the record at the cursor, if one is whole there. `*waste` grows if that takes a copy. */
static bool take_record(const struct d_engine *engine, struct reader *reader, const char *buffer,
			uint64_t room, uint64_t *waste)
{
	const uint64_t *words = (const uint64_t *)(buffer + d_position_offset(reader->cursor));
	uint64_t stamp = load_acquire(words), sum = 0, size;
	struct item found = { engine_find_enabling(engine, (uint32_t)stamp & ~D_FAULTED), words[1],
			      0, !!(stamp & D_FAULTED) };
	struct item *item;

	if (!found.enabling)
		return false;
	size = found.is_fault ? sizeof(struct d_fault_record)
			      : ROUND_UP(found.enabling->clause->record_size, 8);
	if (size < D_RECORD_HEADER_SIZE || size > room)
		return false;
	item = (struct item *)buffer_reserve(&reader->queue, sizeof(*item) + size);
	if (!item)
		return false;
	*item = found;
	item->size = size;
	memcpy(item->words, words, size);
	for (size_t i = D_RECORD_HEADER_SIZE / 8; !engine->kernel && i < size / 8; i++)
		sum = d_sum(sum, item->words[i]);
	if (stamp != d_record_stamp(reader->cursor, (uint32_t)stamp, item->timestamp, sum)) {
		*waste += size;
		return false;
	}
	reader->queue.size += sizeof(*item) + size;
	reader->accounted++;
	advance(engine, reader, size);
	return true;
}

/* Returns whether it got to `head`. */
static bool read_up_to(struct d_engine *engine, uint32_t cpu, uint64_t head, bool passes_holes)
{
	const struct d_layout *layout = &engine->layout;
	const char *buffer = engine->state + layout->buffers + cpu * layout->buffer_stride;
	struct reader *reader = &engine->drain->readers[cpu];
	uint64_t room, waste = 0;

	if (distance(engine, reader->cursor, head) > layout->buffer_size)
		reader->cursor = (head - (1ULL << D_WORD_BITS)) & D_PLACE_MASK;
	while ((room = distance(engine, reader->cursor, head)) &&
	       waste <= MOST_WASTE * layout->buffer_size) {
		if (take_record(engine, reader, buffer, room, &waste))
			continue;
		if (!passes_holes || reader->queue.failed)
			return false;
		advance(engine, reader, 8);
	}
	if (!layout->overwrites)
		fetch_add(&engine->own_drops[cpu],
			  ((head >> D_COUNT_SHIFT) - reader->accounted) & COUNT_MASK);
	reader->accounted = head >> D_COUNT_SHIFT;
	reader->cursor = head & D_PLACE_MASK;
	return true;
}

static void collect(struct d_engine *engine, uint32_t cpu, uint64_t now)
{
	struct reader *reader = &engine->drain->readers[cpu];
	uint64_t head = load_acquire(&engine_cpu(engine, cpu)->head), before = reader->cursor;

	if (d_position_offset(head) >= engine->layout.buffer_size)
		return;
	if (reader->stuck_at && now - reader->stuck_at > PATIENCE_NS)
		read_up_to(engine, cpu, reader->stuck_head, true);
	if (read_up_to(engine, cpu, head, engine->is_stopped)) {
		reader->stuck_at = 0;
	} else if (!reader->stuck_at || reader->cursor != before) {
		reader->stuck_at = now;
		reader->stuck_head = head;
	}
	store_release(&engine_cpu(engine, cpu)->tail, reader->cursor);
}

static int refill(struct d_engine *engine, struct error *err)
{
	uint64_t now = monotonic_ns();
	int result = 0;

	/* A later record may follow one that is being written to a buffer that we have read. */
	engine->drain->horizon = engine->is_stopped ? UINT64_MAX : now;
	pthread_mutex_lock(&engine->lock);
	for (uint32_t cpu = 0; cpu < engine->layout.cpu_count; cpu++) {
		struct reader *reader = &engine->drain->readers[cpu];

		reader->ripe = reader->queue.size - reader->taken;
		if (reader->taken) {
			memmove(reader->queue.data, reader->queue.data + reader->taken,
				reader->ripe);
			buffer_truncate(&reader->queue, reader->ripe);
			reader->taken = 0;
		}
		collect(engine, cpu, now);
		result |= buffer_check(&reader->queue, err);
	}
	pthread_mutex_unlock(&engine->lock);
	return result;
}

static struct item *next_of(const struct drain *drain, const struct reader *reader)
{
	struct item *item;

	if (reader->taken == reader->queue.size)
		return NULL;
	item = (struct item *)(reader->queue.data + reader->taken);
	return reader->taken < reader->ripe || item->timestamp <= drain->horizon ? item : NULL;
}

static int hand_over(struct item *item, uint32_t cpu, int (*visit)(const struct d_record *, void *),
		     void *context)
{
	const uint32_t header[] = { item->enabling->epid, item->timestamp >> 32, item->timestamp,
				    0 };
	struct d_record record = { item->enabling, cpu, item->timestamp };
	struct d_fault_report report;

	if (item->is_fault) {
		const struct d_fault_record *fault = (const struct d_fault_record *)item->words;

		report = (struct d_fault_report){ fault->place >> 32, fault->place, fault->fault,
						  fault->value };
		record.fault = &report;
	} else {
		record.data = memcpy(item->words, header, sizeof(header));
	}
	return visit(&record, context);
}

/* The CPU whose record is the earliest, or -1; and when the next of any other is. */
static int find_earliest(const struct d_engine *engine, uint64_t *rival)
{
	uint64_t earliest = UINT64_MAX;
	int best = -1;

	*rival = UINT64_MAX;
	for (uint32_t cpu = 0; cpu < engine->layout.cpu_count; cpu++) {
		const struct item *item = next_of(engine->drain, &engine->drain->readers[cpu]);

		if (item && (best < 0 || item->timestamp < earliest)) {
			*rival = earliest;
			earliest = item->timestamp;
			best = (int)cpu;
		} else if (item) {
			*rival = MIN(*rival, item->timestamp);
		}
	}
	return best;
}

int d_engine_drain(struct d_engine *engine, int (*visit)(const struct d_record *, void *),
		   void *context, struct error *err)
{
	uint64_t rival;
	int cpu, result;

	if (!engine->is_started ||
	    (engine->options.policy != D_POLICY_SWITCH && !engine->is_stopped))
		return 0;
	if (!engine->drain)
		engine->drain = calloc(1, sizeof(struct drain) +
						  engine->layout.cpu_count * sizeof(struct reader));
	if (!engine->drain)
		return error_no_memory(err);
	if (refill(engine, err))
		return -1;
	while ((cpu = find_earliest(engine, &rival)) >= 0) {
		struct reader *reader = &engine->drain->readers[cpu];
		struct item *item;

		while ((item = next_of(engine->drain, reader)) && item->timestamp <= rival) {
			reader->taken += sizeof(*item) + item->size;
			result = hand_over(item, cpu, visit, context);
			if (result)
				return result;
		}
	}
	return 0;
}

void engine_release_drain(struct d_engine *engine)
{
	for (uint32_t cpu = 0; engine->drain && cpu < engine->layout.cpu_count; cpu++)
		buffer_release(&engine->drain->readers[cpu].queue);
	free(engine->drain);
}
