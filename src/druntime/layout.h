/*
 * All the state of a D program is one block: a memory file on our engine, and the value of an
 * array in the kernel. It holds offsets and no address, and starts as zeros.
 *
 *   | control | CPUs | claims | slots | constants | globals | zeros | probes | speculations |
 *   | variables' tags | variables | principal buffers | aggregation tables | slack |
 *
 * A firing works in a *slot*, which it claims. Whoever has seen a claim free knows that the firing
 * which held it is over. That is all the waiting there is, and only the consumer does it.
 *
 * On our engine each CPU has a slot of its own, which is claimed in a restartable sequence and
 * comes with aggregation tables that nobody else writes: the usual firing has no atomic
 * instruction. All other slots are claimed with a compare-and-swap, and share their CPU's tables.
 *
 *   slot  | the kernel's machine | the thread's name | frame | two strings | scratch |
 */
#pragma once

#include "base/macros.h"
#include "druntime/abi.h"
#include "druntime/drops.h"

/* Covers this file, druntime/code.h and the routines of druntime/abi.h. */
#define D_VERSION 1

/* This much can be touched from any offset up to the layout's `limit`. */
#define D_SLACK (128U << 10)
#define D_LINE 64

/* Where things are. A program has it from a file that nobody can write; the kernel, in its code. */
struct d_layout {
	uint64_t limit;
	uint64_t cpu_count;
	uint64_t only_cpu; /* plus 1; or 0 */
	uint64_t string_size;

	uint64_t claims, slots, slot_count, slot_size;
	uint64_t frame_size, locals_size, spare_size, scratch_size;

	uint64_t constants, constants_size;
	uint64_t globals, globals_size;
	uint64_t zeros, zeros_size;
	uint64_t probes, probes_size;

	uint64_t speculations, speculation_count, speculation_size;

	uint64_t tags, bucket_count;
	uint64_t variables, variable_count;
	uint64_t key_size, value_size;
	uint64_t value_shift; /* in an address, of the variable's number */

	uint64_t buffers, buffer_size, buffer_stride;
	uint64_t overwrites, fills;
	uint64_t kept_for_end;

	uint64_t tables, table_stride;
	uint64_t table_pairs; /* the CPUs' shared ones; then on our engine, those of their own slots
			       */
	uint64_t index_mask, index_shift; /* a place is the top bits of a hash */
	uint64_t arena, arena_size;	  /* in a table */
	uint64_t most_values;
};

enum d_activity {
	D_INACTIVE,
	D_BEGINNING,
	D_ACTIVE,
	D_ENDING,
	D_ANY_ACTIVITY /* what END and ERROR ask for */
};

struct d_control {
	uint64_t activity;
	uint64_t half;			       /* of the aggregation tables: the one to add to */
	uint64_t slots_used;		       /* no later one has ever been claimed */
	uint64_t wall_offset;		       /* from CLOCK_MONOTONIC to CLOCK_REALTIME */
	_Alignas(D_LINE) uint64_t exit_status; /* with D_EXITED */
	uint64_t is_filled;
	uint32_t news; /* a futex, set to 1 for the two above */
};

#define D_EXITED (1ULL << 32)

struct d_cpu {
	_Alignas(D_LINE) uint64_t head; /* of the principal buffer: a position */
	uint64_t tail;			/* the consumer's */
	uint64_t is_full;
	uint64_t random;
	uint64_t switched_at; /* the kernel's: when the running task came on, or 0 */
	uint64_t drops[D_DROP_KINDS];
};

static ALWAYS_INLINE uint64_t d_cpu_offset(uint64_t cpu)
{
	return sizeof(struct d_control) + cpu * sizeof(struct d_cpu);
}

struct d_claim {
	_Alignas(D_LINE) uint64_t owner; /* a process's token; or 0 */
	uint64_t half;			 /* plus 1, once the firing knows it; or 0 */
};

#define D_SLOT_NAME 448
#define D_SLOT_FRAME 512
#define D_NAME_SIZE 16

/* In `probes`, where its names are too. */
struct d_probe_entry {
	uint32_t id;
	uint32_t names[4];
	uint32_t epids[]; /* of its clauses, in order */
};

/*
 * A principal buffer is a ring in which writers reserve room by moving `head`. A record that
 * starts near the end runs on into spare room, and the next starts as if it had wrapped.
 *
 *   position  | records so far: 24 | lap: 12 | word: 28 |
 *   record    | stamp: 32 | EPID: 32 | timestamp | data ... |
 *
 * The stamp is written last, and is a hash of the position and the record. So the consumer can
 * pass over the hole that a stopped or killed writer leaves, and count it from the positions; and
 * should that writer go on, what it spoils is counted too.
 */
#define D_WORD_BITS 28
#define D_LAP_BITS 12
#define D_COUNT_SHIFT (D_WORD_BITS + D_LAP_BITS)
#define D_WORD_MASK ((1ULL << D_WORD_BITS) - 1)
#define D_LAP_MASK ((1ULL << D_LAP_BITS) - 1)
#define D_PLACE_MASK ((1ULL << D_COUNT_SHIFT) - 1)
#define D_MAX_BUFFER_SIZE (1ULL << 30)

/* With an EPID: the record is a struct d_fault_record. */
#define D_FAULTED (1U << 31)

struct d_fault_record {
	uint64_t header[2];
	uint64_t place, fault, value;
};

static ALWAYS_INLINE uint64_t d_position_offset(uint64_t position)
{
	return (position & D_WORD_MASK) * 8;
}

/* `size` is at most the buffer's. */
static ALWAYS_INLINE uint64_t d_position_after(uint64_t position, uint64_t size, uint64_t records,
					       uint64_t buffer_size)
{
	uint64_t offset = d_position_offset(position) + size, lap = position >> D_WORD_BITS;

	if (offset >= buffer_size) {
		offset -= buffer_size;
		lap++;
	}
	return ((position >> D_COUNT_SHIFT) + records) << D_COUNT_SHIFT |
	       (lap & D_LAP_MASK) << D_WORD_BITS | (offset / 8 & D_WORD_MASK);
}

static ALWAYS_INLINE uint64_t d_position_distance(uint64_t from, uint64_t to, uint64_t buffer_size)
{
	return (((to >> D_WORD_BITS) - (from >> D_WORD_BITS)) & D_LAP_MASK) * buffer_size +
	       d_position_offset(to) - d_position_offset(from);
}

static ALWAYS_INLINE uint64_t d_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* Of a record's data, from 0. The kernel's writers always finish, and leave it at that. */
static ALWAYS_INLINE uint64_t d_sum(uint64_t sum, uint64_t word)
{
	return (sum << 7 | sum >> 57) + word;
}

static ALWAYS_INLINE uint64_t d_record_stamp(uint64_t position, uint32_t epid, uint64_t timestamp,
					     uint64_t sum)
{
	return d_mix(d_mix(d_mix(epid, position & D_PLACE_MASK), timestamp), sum) << 32 | epid;
}

/*
 * Aggregation tables come in pairs, of which the consumer empties the one that is not in use.
 * Entries are only ever added, to the arena, and then named in the index by their word plus 1.
 * Two writers may add the same key; the consumer sums them as it does those of two CPUs.
 *
 *   table  | bytes used of the arena | index ... | arena ... |
 *   entry  | ready: 1 | place in the index: 29 | values: 18 | words of the key: 16 | key | values |
 *
 * Values start as zeros, so a minimum or a maximum is kept as what orders it from 0 up.
 */
#define D_TABLE_INDEX D_LINE
#define D_ENTRY_VALUES_SHIFT 16
#define D_ENTRY_PLACE_SHIFT 34
#define D_ENTRY_READY (1ULL << 63)
#define D_MAX_ARENA_SIZE (4ULL << 30)
#define D_MIN_BIAS ((uint64_t)INT64_MAX)
#define D_MAX_BIAS ((uint64_t)INT64_MIN)

/* Dynamic variables are found through buckets of tags; each key has two buckets to choose from. */
#define D_WAYS 8

/* A speculation is a line with its state, then its records. */
#define D_MAX_SPECULATION_SIZE (64U << 20)
