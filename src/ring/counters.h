/*
 * The counters of a map, in one file: a row of 64-bit words for each CPU, which only that CPU's
 * restartable sequences add to; then a second row for each, for writers that have to use an
 * atomic addition. Rows that nobody touches take no memory.
 *
 * Nothing but a writer may store to a counter: readers reset one by remembering its value.
 */
#pragma once

#include <stdint.h>

#include "base/atomic.h"
#include "base/macros.h"

struct counter_geometry {
	uint32_t cpu_count; /* the highest possible CPU number, plus one */
	uint32_t capacity;
};

/* In words. Two CPUs share no cache line, nor the pair of lines that is fetched together. */
static inline size_t counters_row_length(const struct counter_geometry *geometry)
{
	return ROUND_UP((size_t)geometry->capacity, 16);
}

static inline size_t counters_file_size(const struct counter_geometry *geometry)
{
	return 2 * (size_t)geometry->cpu_count * counters_row_length(geometry) * sizeof(uint64_t);
}

/* What one CPU has added to a counter. */
static inline uint64_t counters_read(const uint64_t *counters,
				     const struct counter_geometry *geometry, size_t cpu,
				     size_t counter)
{
	size_t row = counters_row_length(geometry);

	return load_relaxed(&counters[cpu * row + counter]) +
	       load_relaxed(&counters[(geometry->cpu_count + cpu) * row + counter]);
}

/* One counter, as its writers hold it. */
struct counter {
	uint64_t *first;   /* in the first row */
	uint64_t row_size; /* in bytes */
	uint32_t cpu_count;
};

static inline struct counter counter_at(uint64_t *counters, const struct counter_geometry *geometry,
					size_t counter)
{
	return (struct counter){ counters + counter,
				 counters_row_length(geometry) * sizeof(uint64_t),
				 geometry->cpu_count };
}

/* For when rseq_increment() fails. */
static inline void counter_increment_atomically(const struct counter *counter, size_t cpu)
{
	size_t row = counter->cpu_count + cpu % counter->cpu_count;

	fetch_add(counter->first + row * counter->row_size / sizeof(uint64_t), 1);
}
