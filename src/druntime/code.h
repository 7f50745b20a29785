/*
 * What a traced program is given to run, and trusts.
 *
 *   code   | d_code | each clause's bytecode and machine code ... |
 *   route  | d_route | feeds ... | clauses ... | the route of ERROR |
 */
#pragma once

#include "druntime/layout.h"

struct d_code {
	uint64_t version, size;
	struct d_layout layout;
};

enum d_feed_kind {
	D_FEED_WORD, /* 8 bytes as they are */
	D_FEED_INT,  /* an int32_t */
	D_FEED_INTEGER,
	D_FEED_STRING,
	D_FEED_ARRAY,	/* text of at most `length` bytes */
	D_FEED_SEQUENCE /* text, whose length is in the `size` bytes before its address */
};

/* Brings one field from an image to the frame. */
struct d_feed {
	uint32_t from, to;
	uint32_t length;
	uint8_t kind, size, is_signed, is_swapped;
};

/* Offsets in the code. */
struct d_clause_code {
	uint32_t program;
	uint32_t native; /* or 0 */
};

struct d_route {
	uint32_t entry;	   /* among the state's probes */
	uint32_t activity; /* in which it fires */
	uint32_t feed_count, clause_count;
	uint16_t clears_locals; /* the feeds do not write them all */
	uint16_t has_error_route;
	/*
	 * A *plain* route has one clause, in machine code and not destructive, whose locals are all
	 * words or ints that are fed. It takes a shorter way on the CPUs below this; others have 0.
	 */
	uint32_t plain_cpus;
	struct d_feed feeds[];
};

static inline const struct d_clause_code *d_route_clauses(const struct d_route *route)
{
	return (const struct d_clause_code *)(route->feeds + route->feed_count);
}

static inline const struct d_route *d_route_next(const struct d_route *route)
{
	return (const struct d_route *)(d_route_clauses(route) + route->clause_count);
}
