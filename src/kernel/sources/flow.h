/*
 * Where the functions of an x86-64 file return. A probe on each `ret` sees what a return probe
 * sees, but leaves the return address alone, so exceptions and cancellation still pass.
 */
#pragma once

#include <elfutils/libdw.h>

#include "kernel/sources/binary.h"
#include "kernel/sources/draft.h"

#define FLOW_MOST_PIECES 32
#define FLOW_MOST_RETURNS 64

struct piece {
	uint64_t start, size;
};

/* The file's unwind tables, which say where each piece of code starts and ends. */
struct code_map {
	const struct binary *binary;
	struct buffer pieces;
	Dwarf_CFI *frames;
};

/* Close it even after a failure. */
int code_map_open(struct code_map *map, const struct binary *binary, struct error *err);
void code_map_close(struct code_map *map);

/* Where the stack pointer was before the call: just above the return address. */
struct frame_rule {
	enum pt_register base;
	int64_t offset;
};

/* For the function that is at `address`; false if the tables do not say. */
bool code_map_frame(const struct code_map *map, uint64_t address, struct frame_rule *rule);
/* The return address of that function, or 0. */
const struct kernel_value *code_map_caller(const struct code_map *map, struct draft *draft,
					   uint64_t address);

/* A function, and the code that it jumps to. That code may be other functions' too. */
struct flow {
	struct piece pieces[FLOW_MOST_PIECES];
	uint64_t returns[FLOW_MOST_RETURNS]; /* addresses */
	size_t piece_count, return_count;
};

/* Fails unless every instruction is understood. */
int flow_follow(struct flow *flow, const struct code_map *map, uint64_t function,
		struct error *err);
bool flow_has(const struct flow *flow, uint64_t address);
