/*
 * What compiled filters call. A daemon's programs run against the table of an app's library,
 * which may be older: numbers never change, and new helpers go at the end.
 *
 * A text is a pointer and a limit. It ends at its NUL or at its limit, and NULL is empty.
 */
#pragma once

#include "bpf/program.h"

/* Each of these returns an enum ebpf_order. */
enum ebpf_helper_id {
	/* (left, its enum ebpf_number, right, its enum ebpf_number) */
	EBPF_COMPARE_NUMBERS,
	/* (left, its limit, right, its limit) */
	EBPF_COMPARE_TEXTS,
	/*
	 * (text, its limit, pieces, stars): equal or unordered. The pattern is given as the pieces
	 * around its stars, each ended by a NUL; there is at least one star.
	 */
	EBPF_MATCH_TEXT,
	EBPF_HELPER_COUNT
};

/* Bits, so that one test stands for any comparison. */
enum ebpf_order {
	EBPF_LESS = 1,
	EBPF_EQUAL = 2,
	EBPF_GREATER = 4,
	EBPF_UNORDERED = 8
};

/* How to read the bits of a register. */
enum ebpf_number {
	EBPF_INT64,
	EBPF_FLOAT32,
	EBPF_FLOAT64
};

#define EBPF_NO_LIMIT UINT64_MAX

extern const ebpf_helper ebpf_helpers[EBPF_HELPER_COUNT];
