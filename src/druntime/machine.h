/*
 * The dialect of the routines, which are compiled both natively and to eBPF.
 *
 * - A ROUTINE takes the machine `m` and up to four integers, and returns an integer. The kernel's
 *   verifier checks it once, whoever calls it. It allows eight nested calls, steps included, of
 *   which three are taken before a clause calls a routine.
 * - Memory is named by its offset in the state, which at() bounds. An offset that owes nothing to
 *   what is in the state may be given to known_at() instead.
 * - A loop is a STEP that REPEAT calls until it returns false. What it carries from one round to
 *   the next is a small structure `s`. An OUTER_STEP may call what has a STEP in it. A
 *   SHORT_STEP, for REPEAT_SHORT, is a few instructions that are often run only a few times.
 */
#pragma once

#include <stdbool.h>

#include "druntime/firing.h"

#if defined(__bpf__) || defined(D_IN_KERNEL)
#include "druntime/kernel.h"
#else
#include "druntime/native.h"
#endif

static ALWAYS_INLINE uint8_t *byte_at(d_handle m, uint64_t offset)
{
	return at(m, offset, 1);
}

static ALWAYS_INLINE uint64_t *word_at(d_handle m, uint64_t offset)
{
	return at(m, offset, 8);
}

static ALWAYS_INLINE struct d_control *control_of(d_handle m)
{
	return known_at(m, 0);
}

static ALWAYS_INLINE struct d_cpu *cpu_of(d_handle m)
{
	return known_at(m, d_cpu_offset(firing_of(m)->cpu));
}

static ALWAYS_INLINE struct d_frame *frame_of(d_handle m)
{
	return known_at(m, firing_of(m)->frame);
}

static ALWAYS_INLINE void count_drops(d_handle m, enum d_drop kind, uint64_t count)
{
	fetch_add(&cpu_of(m)->drops[kind], count);
}

static ALWAYS_INLINE uint64_t fail(d_handle m, uint64_t fault, uint64_t value)
{
	*frame_of(m) = (struct d_frame){ fault, value };
	return 0;
}

/* One of the slot's two spare strings; the scratch memory is where a third would be. */
static ALWAYS_INLINE uint64_t spare_of(d_handle m, uint64_t which)
{
	return firing_of(m)->frame + LAYOUT(m, frame_size) + which * LAYOUT(m, spare_size);
}

/* A span may have been put aside in the frame, so it is trusted no more than that. */
static ALWAYS_INLINE uint64_t span_start(d_handle m, uint64_t span)
{
	return firing_of(m)->frame + (uint32_t)span;
}

static ALWAYS_INLINE uint64_t span_size(d_handle m UNUSED, uint64_t span)
{
	return MIN(span >> 32, LAYOUT(m, frame_size));
}

/* Once the firing has its claim. */
static ALWAYS_INLINE void choose_table(d_handle m, struct d_claim *claim, uint64_t pair)
{
	uint64_t half = load_acquire(&control_of(m)->half) & 1;

	store_relaxed(&claim->half, half + 1);
	firing_of(m)->table = LAYOUT(m, tables) + (2 * pair + half) * LAYOUT(m, table_stride);
}

enum d_runtime_region {
	D_REGION_PROBES = D_REGION_RUNTIME,
	D_REGION_ZEROS,
	D_REGION_NAME,
	/* The other bits are of the variable's tag, so an address does not outlive its variable. */
	D_REGION_VARIABLES = 0x8000
};

static ALWAYS_INLINE uint64_t variable_region(uint64_t tag)
{
	return D_REGION_VARIABLES | tag >> 49;
}

static ALWAYS_INLINE uint64_t variable_key(d_handle m UNUSED, uint64_t number)
{
	return LAYOUT(m, variables) + number * (LAYOUT(m, key_size) + LAYOUT(m, value_size));
}

static ALWAYS_INLINE bool is_ours(uint64_t address)
{
	return address >> 56 == D_MEMORY >> 56;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

#define EACH_BYTE 0x0101010101010101ULL

/* The lowest bit that is set is the top one of the first NUL. */
static ALWAYS_INLINE uint64_t nuls_in(uint64_t word)
{
	return (word - EACH_BYTE) & ~word & EACH_BYTE << 7;
}

/* A *text* is the offset and the length of a string in the state, in one word. 0 is a fault. */
static ALWAYS_INLINE uint64_t text_make(uint64_t start, uint64_t length)
{
	return start << 16 | length;
}

static ALWAYS_INLINE uint64_t text_start(uint64_t text)
{
	return text >> 16;
}

static ALWAYS_INLINE uint64_t text_length(uint64_t text)
{
	return text & 0xffff;
}

/* Up to `end`, which is not before `first`. */
static ALWAYS_INLINE uint64_t text_part(uint64_t text, uint64_t first, uint64_t end)
{
	return text_make(text_start(text) + first, (end - first) & 0xffff);
}

static ALWAYS_INLINE uint8_t text_byte(d_handle m, uint64_t text, uint64_t index)
{
	return *byte_at(m, text_start(text) + index);
}
