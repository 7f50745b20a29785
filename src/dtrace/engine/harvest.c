/*
 * Reading the aggregation tables. A snapshot turns firings to the other half of the tables, waits
 * a little for those that may still be in the old one, reads it and empties it.
 *
 * While a firing lingers there, because its thread is preempted or stopped, the old half is not
 * emptied. Both halves are then read as they are, and a copy remembers what has been reported.
 */
#include <stdlib.h>

#include "base/raw.h"
#include "dtrace/engine/state.h"

#define PATIENCE_NS (2 * NS_PER_MS)

struct harvest {
	uint64_t half;	  /* in use */
	bool is_retiring; /* the other one is not empty yet */
	bool *may_linger; /* by slot */
	struct buffer entry;
	struct buffer reported[]; /* by table, laid out as its arena */
};

struct visit {
	struct d_engine *engine;
	int (*function)(const struct d_delta *, void *);
	void *context;
	int result;
};

static uint64_t key_words(uint64_t header)
{
	return header & ((1U << D_ENTRY_VALUES_SHIFT) - 1);
}

static uint64_t value_words(uint64_t header)
{
	return (header & ((1ULL << D_ENTRY_PLACE_SHIFT) - 1)) >> D_ENTRY_VALUES_SHIFT;
}

static void extend_with_zeros(struct buffer *buffer, size_t size)
{
	char *room = size > buffer->size ? buffer_reserve(buffer, size - buffer->size) : NULL;

	if (!room)
		return;
	memset(room, 0, size - buffer->size);
	buffer->size = size;
}

/* Leaves in `values` what is new since `reported`, and brings that up to date. */
static bool take_difference(enum d_function function, uint64_t *values, uint64_t *reported,
			    size_t count)
{
	bool borrows = function == D_STDDEV && values[2] < reported[2];

	if (!memcmp(values, reported, count * sizeof(*values)))
		return false;
	for (size_t i = 0; i < count; i++) {
		uint64_t before = reported[i];

		reported[i] = values[i];
		if (function != D_MIN && function != D_MAX)
			values[i] -= before;
	}
	if (borrows)
		values[3]--;
	return true;
}

/* `words` is our copy of an entry. `reported` is NULL if it is read for the first and last time. */
static void report(struct visit *visit, uint32_t cpu, uint64_t *words, uint64_t *reported)
{
	const struct list *aggregations = visit->engine->image.aggregations;
	size_t first = 1 + key_words(words[0]), count = value_words(words[0]);
	const struct d_aggregation *aggregation;
	enum d_function function;

	if (first == 1 || !words[1] || words[1] > aggregations->count)
		return;
	aggregation = aggregations->items[words[1] - 1];
	function = aggregation->aggregator.function;
	if (count != aggregation->aggregator.words)
		return;
	if (reported) {
		if (!take_difference(function, words + first, reported + first, count) &&
		    reported[0])
			return;
		reported[0] = true;
	}
	if (function == D_COUNT && !words[first])
		return; /* its firing has made the entry, and is yet to add to it */
	if (function == D_MIN || function == D_MAX)
		words[first] ^= function == D_MIN ? D_MIN_BIAS : D_MAX_BIAS;
	else if (function == D_LQUANTIZE || function == D_LLQUANTIZE)
		words[first] = aggregation->aggregator.parameters;
	visit->result = visit->function(&(struct d_delta){ aggregation,
							   cpu,
							   { words + 1, 8 * (first - 1) },
							   (const int64_t *)words + first },
					visit->context);
}

/* Passes over the room of entries that have no header yet. One may get it while we look. */
static size_t find_header(const uint64_t *arena, size_t at, size_t end)
{
	size_t found = at;

	while (found < end && !load_acquire(&arena[found]))
		found++;
	for (; at < found; at++)
		if (load_acquire(&arena[at]))
			return at;
	return found;
}

static void read_table(struct visit *visit, uint32_t pair, uint64_t half, bool is_last,
		       struct error *err)
{
	const struct d_layout *layout = &visit->engine->layout;
	struct harvest *harvest = visit->engine->harvest;
	struct buffer *reported = &harvest->reported[2 * pair + half];
	char *table =
		visit->engine->state + layout->tables + (2 * pair + half) * layout->table_stride;
	uint64_t *arena = (uint64_t *)(table + layout->arena),
		 used = load_acquire((uint64_t *)table);
	size_t end = MIN(used, layout->arena_size) / 8, size;

	if (!is_last || reported->size)
		extend_with_zeros(reported, 8 * end);
	for (size_t at = 0; (at = find_header(arena, at, end)) < end; at += size) {
		uint64_t header = load_acquire(&arena[at]), *copy;

		size = 1 + key_words(header) + value_words(header);
		if (is_last)
			((uint32_t *)(table + D_TABLE_INDEX))[header >> D_ENTRY_PLACE_SHIFT &
							      layout->index_mask] = 0;
		if (visit->result || !(header & D_ENTRY_READY) || size > end - at)
			continue;
		copy = (uint64_t *)buffer_reserve(&harvest->entry, 8 * size);
		if (!copy || reported->failed) {
			visit->result = error_no_memory(err);
			continue;
		}
		copy[0] = header;
		for (size_t i = 1; i < size; i++)
			copy[i] = load_relaxed(&arena[at + i]);
		report(visit, pair % layout->cpu_count, copy,
		       reported->size ? (uint64_t *)reported->data + at : NULL);
	}
	if (!is_last || !used)
		return;
	memset(arena, 0, 8 * end);
	store_release((uint64_t *)table, 0);
	buffer_release(reported);
}

static void read_half(struct visit *visit, uint64_t half, bool is_last, struct error *err)
{
	for (uint32_t pair = 0; pair < visit->engine->layout.table_pairs; pair++)
		read_table(visit, pair, half, is_last, err);
}

static void turn(struct d_engine *engine)
{
	struct harvest *harvest = engine->harvest;

	harvest->half ^= 1;
	harvest->is_retiring = true;
	engine_announce(engine, &engine_control(engine)->half, harvest->half);
	memset(harvest->may_linger, true, engine_slots_used(engine));
}

static bool has_settled(struct d_engine *engine)
{
	struct harvest *harvest = engine->harvest;
	bool is_settled = true;

	for (uint64_t slot = 0; slot < engine->layout.slot_count; slot++) {
		const struct d_claim *claim = engine_claim(engine, slot);

		if (!harvest->may_linger[slot])
			continue;
		if (load_acquire(&claim->owner) && load_acquire(&claim->half) != harvest->half + 1)
			is_settled = false;
		else
			harvest->may_linger[slot] = false;
	}
	return is_settled;
}

static void retire(struct visit *visit, uint64_t deadline, struct error *err)
{
	struct harvest *harvest = visit->engine->harvest;

	do
		harvest->is_retiring = !has_settled(visit->engine);
	while (harvest->is_retiring && engine_pause(deadline));
	read_half(visit, harvest->half ^ 1, !harvest->is_retiring, err);
}

static int start_harvest(struct d_engine *engine, struct error *err)
{
	struct harvest *harvest = calloc(1, sizeof(*harvest) + 2 * engine->layout.table_pairs *
								       sizeof(struct buffer));

	if (!harvest || !(harvest->may_linger = calloc(engine->layout.slot_count, sizeof(bool)))) {
		free(harvest);
		return error_no_memory(err);
	}
	engine->harvest = harvest;
	return 0;
}

int d_engine_snapshot(struct d_engine *engine, int (*function)(const struct d_delta *, void *),
		      void *context, struct error *err)
{
	struct visit visit = { engine, function, context };

	if (!engine->is_started || !engine->layout.arena_size)
		return 0;
	if (!engine->harvest && start_harvest(engine, err))
		return -1;
	if (engine->harvest->is_retiring)
		retire(&visit, 0, err);
	if (engine->harvest->is_retiring) {
		read_half(&visit, engine->harvest->half, false, err);
	} else {
		turn(engine);
		retire(&visit, monotonic_ns() + PATIENCE_NS, err);
	}
	return visit.result;
}

void engine_release_harvest(struct d_engine *engine)
{
	struct harvest *harvest = engine->harvest;

	if (!harvest)
		return;
	for (size_t table = 0; table < 2 * engine->layout.table_pairs; table++)
		buffer_release(&harvest->reported[table]);
	buffer_release(&harvest->entry);
	free(harvest->may_linger);
	free(harvest);
}
