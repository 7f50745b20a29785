/*
 * One exchange with a daemon, from whatever thread or handler needs it. It makes raw system
 * calls, leaves no descriptor open, and changes errno. Callers block signals around it.
 */
#pragma once

#include "probe/catalog.h"
#include "probe/process.h"
#include "probe/reply.h"

#define NO_DEADLINE UINT64_MAX

enum fetch_result {
	FETCH_ANSWERED,
	FETCH_NOBODY, /* no daemon is there, so nothing is wanted */
	FETCH_FAILED, /* there may be one, and what it wants is unknown */
};

/* Whether a daemon has left a socket there. It takes no descriptor to tell. */
bool fetch_is_worth_trying(enum source_kind kind);

/* Asks about the classes up to `last`, and shares the mappings of `previous`, if any. */
enum fetch_result fetch(enum source_kind kind, const struct batch *last, uint64_t deadline,
			const struct reply *previous, struct reply **reply);
