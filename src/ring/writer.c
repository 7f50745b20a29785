#include "ring/writer.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

/* A debugger that single-steps aborts every section, and so may signals during a huge copy. */
#define MOST_RESTARTS 16
/* Lanes stay taken when their holders are preempted; yielding lets them finish. */
#define MOST_YIELDS 256
#define LIVENESS_PERIOD_NS (50 * NS_PER_MS)
/* The kernel maps this much around a read fault, but only one page for a write fault. */
#define FAULT_AROUND 65536

enum outcome {
	DONE,
	READY,
	RETRY,
	FULL
};

/* What one record has been through so far. */
struct attempt {
	const struct ring_writer *writer;
	const struct record *record;
	size_t index; /* of the ring last tried */
	uint32_t consumed;
	bool is_lost;
	uint64_t header[2];
	struct ring_commit commit;
};

static NOINLINE void wake_consumer(struct ring_hub *hub)
{
	int saved_errno = errno;

	/* A full barrier: the consumer sees the record, or we see that it sleeps. */
	fetch_add(&hub->bell, 1);
	if (load_relaxed(&hub->consumer_sleeps))
		futex_wake_all(&hub->bell);
	errno = saved_errno;
}

/* Aims the commit at the next sub-buffer, if the consumer is done with it. */
static NOINLINE bool open_next(struct attempt *attempt, const struct ring_slot *last)
{
	const struct ring_set *set = &attempt->writer->set;
	struct ring *ring = &set->rings[attempt->index];
	uint32_t size = set->geometry.subbuf_size, offset = position_offset(last->position);
	uint32_t sequence = position_sequence(last->position) + 1;
	uint32_t place = (offset / size + 1) % geometry_places(&set->geometry);

	attempt->consumed = load_acquire(&ring->consumed);
	if (!set->geometry.overwrites && sequence - attempt->consumed >= set->geometry.subbuf_count)
		return false;
	attempt->commit.slot.position = position_make(sequence, place * size);
	attempt->commit.mark_place = &ring_set_marks(set, attempt->index)[place];
	attempt->commit.mark = (struct ring_mark){
		.time = last->time,
		.records = attempt->commit.head,
		.lost = load_relaxed(&ring->lost_full) + load_relaxed(&ring->lost_too_large),
		.previous_size = offset % size,
	};
	return true;
}

/* Works out the commit from the ring as it is now. */
static ALWAYS_INLINE enum outcome prepare(struct attempt *attempt)
{
	const struct ring_set *set = &attempt->writer->set;
	const struct record *record = attempt->record;
	struct ring *ring = &set->rings[attempt->index];
	struct ring_commit *commit = &attempt->commit;
	size_t capacity = set->geometry.subbuf_size - RING_SLACK, size;
	struct ring_slot last;
	uint64_t now;

	if (unlikely(!load_relaxed(&ring->is_open)))
		return DONE;
	if (unlikely(record->size > capacity - HEADER_MAX_SIZE)) {
		fetch_add(&ring->lost_too_large, 1);
		attempt->is_lost = true;
		return DONE;
	}
	commit->head = load_acquire(&ring->head);
	now = clock_read(attempt->writer->clock);
	last.time = load_relaxed(&ring->slots[commit->head & 1].time);
	last.position = load_relaxed(&ring->slots[commit->head & 1].position);
	if (unlikely(position_offset(last.position) >= set->ring_size))
		last.position = position_make(position_sequence(last.position), 0); /* scribbled */

	/* Readers refuse a step backward, which two writers' clocks can make. */
	commit->slot = (struct ring_slot){ MAX(now, last.time), last.position };
	commit->mark_place = NULL;
	size = header_write(record->id, commit->slot.time, last.time, attempt->header);
	record->pieces[0] = (struct piece){ attempt->header, size };
	size += record->size;
	if (unlikely((last.position & (set->geometry.subbuf_size - 1)) + size > capacity) &&
	    !open_next(attempt, &last))
		return load_acquire(&ring->head) == commit->head ? FULL : RETRY;
	commit->destination =
		ring_set_data(set, attempt->index) + position_offset(commit->slot.position);
	commit->slot.position += size;
	return READY;
}

/* Takes the faults of a sub-buffer that this process has never touched in a few large ones. */
static NOINLINE void map_ahead(const char *subbuf, size_t size)
{
	for (size_t offset = 0; offset < size; offset += FAULT_AROUND)
		(void)*(const volatile char *)(subbuf + offset);
}

static ALWAYS_INLINE enum outcome try_cpu_ring(struct attempt *attempt, uint32_t cpu)
{
	const struct ring_writer *writer = attempt->writer;
	enum outcome outcome;

	attempt->index = cpu;
	outcome = prepare(attempt);
	if (unlikely(outcome != READY))
		return outcome;
	if (unlikely(!rseq_append(&writer->set.rings[cpu], cpu, &attempt->commit, attempt->record)))
		return RETRY;
	if (unlikely(attempt->commit.mark_place)) {
		if (writer->wakes_consumer)
			wake_consumer(writer->hub);
		map_ahead(attempt->commit.destination, writer->set.geometry.subbuf_size);
	}
	return DONE;
}

static char *copy_piece(char *out, const struct piece *piece)
{
	char *end = piece->size ? mempcpy(out, piece->data, piece->size) : out;

	while (piece->nul_patch && (out = memchr(out, '\0', (size_t)(end - out))))
		*out = (char)piece->nul_patch;
	return (char *)memset(end, 0, piece->zeros) + piece->zeros;
}

/* What rseq_append() does, for a ring that the caller holds. */
static void append(struct ring *ring, const struct ring_commit *commit, const struct record *record)
{
	struct ring_slot *spare = &ring->slots[(commit->head + 1) & 1];
	char *out = commit->destination;

	if (commit->mark_place)
		*commit->mark_place = commit->mark;
	for (size_t i = 0; i < record->piece_count; i++)
		out = copy_piece(out, &record->pieces[i]);
	store_relaxed(&spare->time, commit->slot.time);
	store_relaxed(&spare->position, commit->slot.position);
	store_release(&ring->head, commit->head + 1);
}

static enum outcome try_lanes(struct attempt *attempt)
{
	const struct ring_writer *writer = attempt->writer;
	uint32_t cpu_count = writer->set.geometry.cpu_count;
	size_t cpu = cpu_count ? (unsigned)sched_getcpu() % cpu_count : 0;

	for (size_t lane = 0; lane < RING_LANES_PER_CPU; lane++) {
		struct ring *ring;
		enum outcome outcome;

		attempt->index = geometry_lane(&writer->set.geometry, cpu, lane);
		ring = &writer->set.rings[attempt->index];
		if (load_relaxed(&ring->holder) || !compare_and_swap(&ring->holder, 0, writer->app))
			continue;
		outcome = prepare(attempt);
		if (outcome == READY)
			append(ring, &attempt->commit, attempt->record);
		store_release(&ring->holder, 0);
		if (outcome == READY && attempt->commit.mark_place && writer->wakes_consumer)
			wake_consumer(writer->hub);
		return outcome == READY ? DONE : outcome;
	}
	attempt->consumed = load_relaxed(&writer->set.rings[attempt->index].consumed);
	return RETRY;
}

/* Waits a while for the consumer. False once there is no point, or no time left. */
static bool wait_for_room(const struct attempt *attempt, uint64_t *since, uint64_t at_most)
{
	const struct ring_writer *writer = attempt->writer;
	struct ring *ring = &writer->set.rings[attempt->index];
	uint64_t waited;

	if (!writer->patience_ns || !load_relaxed(&ring->is_open) ||
	    !(load_relaxed(&writer->hub->consumer_tid) & FUTEX_TID_MASK))
		return false;
	if (!*since)
		*since = monotonic_ns();
	waited = monotonic_ns() - *since;
	if (waited >= writer->patience_ns)
		return false;
	store_relaxed(&ring->has_waiters, true);
	wake_consumer(writer->hub);
	futex_wait(&ring->consumed, attempt->consumed, MIN(writer->patience_ns - waited, at_most));
	return true;
}

static void count_loss(const struct attempt *attempt)
{
	const struct ring_writer *writer = attempt->writer;

	/* The writer that should have woken the consumer may have died first. */
	if (fetch_add(&writer->set.rings[attempt->index].lost_full, 1) % 1024 == 0 &&
	    writer->wakes_consumer)
		wake_consumer(writer->hub);
}

static NOINLINE void persevere(struct attempt *attempt, enum outcome outcome)
{
	unsigned restarts = 0, yields = 0;
	int saved_errno = errno;
	uint64_t since = 0;

	while (outcome != DONE) {
		uint32_t cpu;

		if ((outcome == FULL || yields == MOST_YIELDS) &&
		    !wait_for_room(attempt, &since,
				   outcome == FULL ? LIVENESS_PERIOD_NS : NS_PER_MS)) {
			count_loss(attempt);
			attempt->is_lost = true;
			break;
		}
		cpu = rseq_cpu();
		if (cpu < attempt->writer->set.geometry.cpu_count && restarts < MOST_RESTARTS) {
			outcome = try_cpu_ring(attempt, cpu);
			restarts += outcome == RETRY;
		} else if ((outcome = try_lanes(attempt)) == RETRY && yields < MOST_YIELDS) {
			sched_yield();
			yields++;
		}
	}
	errno = saved_errno;
}

bool ring_recipe_init(struct ring_recipe *recipe, uint32_t id, const struct step *steps,
		      size_t step_count)
{
	*recipe = (struct ring_recipe){ steps, steps + step_count };
	recipe->header_size = header_short(id, 0, 0, &recipe->id_bits);
	header_short(id, 1, 0, &recipe->time_factor);
	recipe->time_factor -= recipe->id_bits;
	recipe->least_size = recipe->header_size + RING_SLACK - 1;
	for (const struct step *step = steps; step < recipe->steps_end; step++) {
		if (step->kind > STEP_STRING)
			return false;
		recipe->least_size += step->kind == STEP_STRING ? 1 : step->count;
	}
	return recipe->header_size;
}

bool ring_write(const struct ring_writer *writer, const struct record *record)
{
	uint32_t cpu = rseq_cpu();
	enum outcome outcome = RETRY;
	struct attempt attempt;

	attempt.writer = writer;
	attempt.record = record;
	attempt.is_lost = false;
	if (likely(cpu < writer->set.geometry.cpu_count))
		outcome = try_cpu_ring(&attempt, cpu);
	if (unlikely(outcome != DONE))
		persevere(&attempt, outcome);
	return !attempt.is_lost;
}

void ring_ask_for_reading(const struct ring_writer *writer)
{
	/* The reader sees the record, or we see that it has finished looking. */
	fence_full();
	if (load_relaxed(&writer->hub->awaits_notices) &&
	    exchange(&writer->hub->awaits_notices, false))
		wake_consumer(writer->hub);
}
