/*
 * A record starts with the shortest of three event headers that holds its id and the time since
 * the record before it. Readers rebuild the full time from its low bits.
 *
 *   compact   | id  | time: 24 bits |
 *   medium    | 254 | id: 16 bits | time: 32 bits |
 *   extended  | 255 | id: 32 bits | time: 64 bits |
 */
#pragma once

#include "event/steps.h"
#include "ring/layout.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "traces are written little-endian");

#define HEADER_MEDIUM 254
#define HEADER_EXTENDED 255
#define HEADER_MAX_SIZE 13

/* Part of a record: `size` bytes of `data`, then `zeros` zero bytes. */
struct piece {
	const void *data;
	size_t size;
	size_t zeros;
	/* What a NUL in `data` becomes. A string that changes while it is copied must not end
	 * early. */
	uint64_t nul_patch;
};

#define PIECE_STRING_PATCH 0x2323232323232323ULL /* eight times '#' */

struct record {
	uint32_t id;
	/* The first piece is left to the writer, for the header. */
	struct piece *pieces;
	size_t piece_count;
	size_t size; /* of the other pieces */
};

/* The size of the header that is put in `word`; 0 if only the extended one will do. */
static ALWAYS_INLINE size_t header_short(uint32_t id, uint64_t time, uint64_t previous,
					 uint64_t *word)
{
	if (likely(id < HEADER_MEDIUM && time - previous < 1U << 24)) {
		*word = id | time << 8;
		return 4;
	}
	*word = HEADER_MEDIUM | (uint64_t)id << 8 | time << 24;
	return id <= UINT16_MAX && time - previous <= UINT32_MAX ? 7 : 0;
}

static inline size_t header_write(uint32_t id, uint64_t time, uint64_t previous, uint64_t words[2])
{
	size_t size = header_short(id, time, previous, &words[0]);

	if (size)
		return size;
	words[0] = HEADER_EXTENDED | (uint64_t)id << 8 | time << 40;
	words[1] = time >> 24;
	return HEADER_MAX_SIZE;
}

/* How to write a record that has only scalars and strings, in one pass. */
struct ring_recipe {
	const struct step *steps, *steps_end;
	/* The header is `id_bits | time * time_factor`. */
	uint64_t id_bits, time_factor;
	uint64_t header_size;
	uint64_t least_size; /* with every string empty, and all but a byte of the slack */
};

/* One attempt to append a record: all that is to be stored, if `head` has not moved. */
struct ring_commit {
	uint64_t head;
	char *destination;
	struct ring_slot slot;
	struct ring_mark *mark_place; /* NULL unless the record opens a sub-buffer */
	struct ring_mark mark;
};
