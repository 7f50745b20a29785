/*
 * What the parts of the engine know of each other's objects.
 *
 * A program builds its record in a scratch slot, and then copies it to a ring. Programs interrupt
 * and preempt each other, so each CPU has several slots, taken with an atomic exchange. Whoever
 * holds a slot is also the one writer of a ring of every buffer: the CPU's own for the first slot,
 * and one of its lanes for each of the others.
 */
#pragma once

#include "kernel/engine.h"

#define SCRATCH_SIZE 32768
#define SCRATCH_LEVELS (1 + RING_LANES_PER_CPU)
/* The most that a program adds to a record before it checks the size again. */
#define SCRATCH_MARGIN 12288

struct scratch {
	uint32_t is_held;
	uint32_t ring;
	uint32_t size; /* of the record so far */
	struct comparison {
		uint32_t left_at, right_at, right_size;
		uint32_t left_retry, right_retry; /* just after the last star, if there was one */
		uint32_t order;
	} comparison;
	_Alignas(64) char data[KERNEL_MAX_RECORD + SCRATCH_MARGIN];
};

_Static_assert(sizeof(struct scratch) <= SCRATCH_SIZE, "a scratch slot is too small");

/* The arguments, all integers, of a routine that the verifier checks once for all its callers. */
#define ROUTINE_MAX_ARGUMENTS 5
/* In their stead: a routine that takes anything, and is checked as a part of its caller. */
#define ROUTINE_STATIC (ROUTINE_MAX_ARGUMENTS + 1)

/* Arrays of the kernel's, mapped piece by piece into one range of addresses. */
struct window {
	char *address;
	size_t size;
};

#define KNOWN_STRUCTURES 7

struct kernel_engine {
	char *log_folder;
	uint32_t cpu_count;
	struct btf *kernel_types, *routine_types;
	int structures[KNOWN_STRUCTURES];   /* in `kernel_types` */
	int signatures[ROUTINE_STATIC + 1]; /* in `routine_types` */
	int scratch_map;
	struct window scratch;
	uint32_t pid_level, pid_namespace; /* our own: its depth and its inode */
	bool can_sleep;			   /* in a program at the entry of a system call */
};

/* An array with one element for each of some rings: its sub-buffers, then room to overshoot. */
struct ring_array {
	int map;
	uint32_t first, count; /* of the rings */
	uint32_t subbuf_size;
	size_t element_size;
};

struct kernel_rings {
	struct ring_geometry geometry;
	struct window window;
	int control_map; /* all that comes before the data */
	struct ring_array own, lanes;
	uint64_t skipped;
};

struct kernel_counters {
	struct counter_geometry geometry;
	struct window window;
	int map;
	uint64_t skipped[]; /* for each counter */
};

static inline bool site_is_syscall(const struct kernel_site *site)
{
	return site->kind == KERNEL_SYSCALL_ENTRY || site->kind == KERNEL_SYSCALL_EXIT;
}

/* Returns the descriptor of an array that can be mapped. */
int array_create(const char *name, size_t element_size, uint32_t count, struct error *err);
/* Makes an array of one element, and a window of `window_size` that starts with it. */
int array_create_mapped(const char *name, size_t size, struct window *window, size_t window_size,
			struct error *err);
void window_release(struct window *window);
/* Takes -1 too. */
void descriptor_close(int fd);
/* As error_errno(), with the way out if privileges are the cause. */
int error_refused(struct error *err, const char *attempt);
