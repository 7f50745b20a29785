/*
 * The memory that apps and a consumer share. PLAN_VERSION covers these layouts.
 *
 * A channel's buffer is one file: the control words of every ring, their marks, their data.
 *
 *    rings    | cpu 0 | cpu 1 | lanes of cpu 0 | lanes of cpu 1 |
 *
 *    one ring | sub-buffer 7 ··slack | sub-buffer 8 ··slack | 9 ···free··· | (6, consumed) |
 *             ^ mark                 ^ mark                 ^ mark  ^ position
 *
 * A ring has one writer at a time, which copies its record past `position`, describes the new
 * end in the spare slot, and commits by adding one to `head`. Nothing is ever reserved and not
 * committed, so a writer that dies or stops leaves no hole. On a CPU's own ring, the one writer
 * is whoever runs a restartable sequence there. Where that cannot be done, a writer takes one of
 * the CPU's lanes with a compare-and-swap, and passes on to the next if it is taken. A buffer
 * that is not allocated per CPU has only lanes: one group of them, which all CPUs share.
 *
 * Records are already CTF and never span two sub-buffers. The mark written as a sub-buffer is
 * opened lets the consumer frame packets without decoding them.
 *
 * Any app of the user can write all of this: whoever reads it checks bounds against its own
 * copy of the geometry.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"
#include "ring/clock.h"

#define RING_LANES_PER_CPU 4
#define RING_PAGE 4096

/*
 * The end of each sub-buffer holds no record. Copies may overshoot into it, and it leaves room
 * for the packet header, so that a packet is never larger than a sub-buffer.
 */
#define RING_SLACK 96

/* Where the next record goes, and when the last one was fired. */
struct ring_slot {
	uint64_t time;
	uint64_t position;
};

struct ring {
	uint64_t head;		   /* records ever committed; its low bit selects the slot */
	struct ring_slot slots[2]; /* the other one is the spare */
	uint32_t is_open;	   /* false when stopped, and once the pages are punched out */
	uint32_t holder;	   /* of a lane: the number of the app that is writing, or 0 */
	uint64_t lost_full;
	uint64_t lost_too_large;

	_Alignas(64) uint32_t consumed; /* the first sub-buffer that the consumer still needs */
	uint32_t has_waiters;
};

/* The state of a ring as it was when a sub-buffer was opened. */
struct ring_mark {
	uint64_t time;
	uint64_t records;
	uint64_t lost;
	uint64_t previous_size; /* of the records in the sub-buffer before */
};

/*
 * One page for all the buffers that a consumer drains. A second, which older daemons lack, has the
 * clock's factors again. Programs map that one read-only, so none can spoil the times of another.
 */
#define HUB_PAGE_SIZE 4096
#define HUB_FILE_SIZE (2UL * HUB_PAGE_SIZE)

struct ring_hub {
	struct clock_factors clock; /* for older programs */

	_Alignas(64) uint32_t bell; /* changed to wake the consumer */
	uint32_t consumer_sleeps;
	uint32_t awaits_notices; /* cleared by the first writer of one, which then rings */
	uint32_t consumer_tid;	 /* a robust futex: the kernel clears it when the consumer dies */
};

static inline struct clock_factors *hub_guarded_clock(struct ring_hub *hub)
{
	return (struct clock_factors *)((char *)hub + HUB_PAGE_SIZE);
}

struct ring_geometry {
	uint32_t cpu_count; /* the highest possible CPU number, plus one; 0 for lanes alone */
	uint32_t subbuf_size;
	uint32_t subbuf_count;
	uint32_t overwrites;
};

/* A position is the sub-buffer's sequence number, which wraps, and an offset in the ring's data. */
static inline uint64_t position_make(uint32_t sequence, uint32_t offset)
{
	return (uint64_t)sequence << 32 | offset;
}

static inline uint32_t position_sequence(uint64_t position)
{
	return (uint32_t)(position >> 32);
}

static inline uint32_t position_offset(uint64_t position)
{
	return (uint32_t)position;
}

/* An aborted writer may have scribbled on the next sub-buffer, so overwriting needs a spare. */
static inline size_t geometry_places(const struct ring_geometry *geometry)
{
	return (size_t)geometry->subbuf_count + (geometry->overwrites ? 1 : 0);
}

/* Of lanes. It is also the number of rings, from the first, that are in everyday use. */
static inline uint32_t geometry_group_count(const struct ring_geometry *geometry)
{
	return geometry->cpu_count ? geometry->cpu_count : 1;
}

static inline size_t geometry_ring_count(const struct ring_geometry *geometry)
{
	return geometry->cpu_count + (size_t)geometry_group_count(geometry) * RING_LANES_PER_CPU;
}

static inline size_t geometry_ring_size(const struct ring_geometry *geometry)
{
	return geometry_places(geometry) * geometry->subbuf_size;
}

static inline size_t geometry_lane(const struct ring_geometry *geometry, size_t cpu, size_t lane)
{
	return geometry->cpu_count + cpu * RING_LANES_PER_CPU + lane;
}

static inline uint32_t geometry_cpu_of(const struct ring_geometry *geometry, uint32_t ring)
{
	return ring < geometry->cpu_count ? ring
					  : (ring - geometry->cpu_count) / RING_LANES_PER_CPU;
}

static inline size_t geometry_data_offset(const struct ring_geometry *geometry)
{
	size_t each = sizeof(struct ring) + geometry_places(geometry) * sizeof(struct ring_mark);

	return ROUND_UP(geometry_ring_count(geometry) * each, RING_PAGE);
}

static inline size_t geometry_file_size(const struct ring_geometry *geometry)
{
	return geometry_data_offset(geometry) +
	       geometry_ring_count(geometry) * geometry_ring_size(geometry);
}

/* A mapped buffer. */
struct ring_set {
	struct ring *rings;
	struct ring_mark *marks;
	char *data;
	size_t ring_size;
	struct ring_geometry geometry;
};

static inline struct ring_set ring_set_at(void *base, const struct ring_geometry *geometry)
{
	struct ring *rings = base;

	return (struct ring_set){
		.rings = rings,
		.marks = (struct ring_mark *)(rings + geometry_ring_count(geometry)),
		.data = (char *)base + geometry_data_offset(geometry),
		.ring_size = geometry_ring_size(geometry),
		.geometry = *geometry,
	};
}

static inline char *ring_set_data(const struct ring_set *set, size_t ring)
{
	return set->data + ring * set->ring_size;
}

static inline struct ring_mark *ring_set_marks(const struct ring_set *set, size_t ring)
{
	return set->marks + ring * geometry_places(&set->geometry);
}
