/*
 * The code that each process has had in its memory, the latest first. Nothing is forgotten at an
 * exec() or an exit, since addresses are named later; a child shares its parent's list.
 */
#pragma once

#include "base/arena.h"
#include "base/mapped.h"
#include "base/table.h"

/* Past this, what processes map is no longer noted. */
#define SPACES_MOST_REGIONS (1U << 20)

struct mapped_object {
	const char *path;
	uint64_t inode;
	struct symbol_file *binary; /* opened when it is first needed */
};

struct region {
	uint64_t start, end, offset;
	struct mapped_object *object;
	const struct region *next;
};

/* All zeros is empty. What does not fit in memory is left out. */
struct spaces {
	struct table by_pid, objects;
	size_t region_count;
	struct arena arena;
};

void spaces_add(struct spaces *spaces, pid_t pid, const struct mapped *mapped);
void spaces_fork(struct spaces *spaces, pid_t pid, pid_t parent);
/* Adds what /proc shows now, of one process or, for -1, of all. */
void spaces_read(struct spaces *spaces, pid_t pid);
/* True at most a few times a second for each process, as a stack may be full of non-addresses. */
bool spaces_may_read_again(struct spaces *spaces, pid_t pid);
/* NULL if nothing is known to have been there. */
const struct region *spaces_find(const struct spaces *spaces, pid_t pid, uint64_t address);
/* The nearest code of a file below an address, then above it. Either may be NULL. */
void spaces_find_around(const struct spaces *spaces, pid_t pid, uint64_t address,
			const struct region *around[2]);
void spaces_release(struct spaces *spaces);
