/*
 * Fires a probe on our own engine, in a traced program or in the consumer. It needs libc alone,
 * takes no lock, allocates nothing, keeps errno, and is safe in a signal handler.
 *
 * A process maps two files of the consumer's. The *code* is sealed against writing and is trusted,
 * as routes are: it has the layout of the state, and the clauses. The *state* is written by every
 * traced process, and nothing in it can make a firing touch other memory or go on for ever.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct d_code;
/* What one probe does: bytes that hold no address, at a multiple of 8. */
struct d_route;

struct d_mapping {
	char *state; /* shared, to read and write; large and sparse, so neither lock nor dump it */
	const struct d_code *code;
	bool is_executable; /* the mapping of `code`; if it is not, clauses are interpreted */
	uint64_t token;	    /* the process's, never 0; see d_engine_forget() */
};

/* The runtime's notes on a thread, for any number of mappings. Zeros at first, and after fork(). */
struct d_thread {
	uint64_t key;
	uint32_t pid, tid;
	uint32_t slot;
	uint64_t named_at;
	char name[16];
};

/* Whether files of these sizes, and then a route of that size, suit this version of the runtime. */
bool d_mapping_is_valid(const struct d_mapping *mapping, size_t state_size, size_t code_size);
bool d_route_is_valid(const struct d_mapping *mapping, const struct d_route *route, size_t size);

/* `image` is as for sillage_fire(). ustack() starts at the frame that returns to `caller`. */
void d_fire(const struct d_mapping *mapping, const struct d_route *route, const void *image,
	    const void *caller, struct d_thread *thread);
