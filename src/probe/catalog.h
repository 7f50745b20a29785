/*
 * The classes that this process has ever had. The catalog keeps its own copy of each, so that
 * firing never reads the memory of an object that may have been unloaded.
 */
#pragma once

#include <sillage/abi.h>

#include "base/buffer.h"

/* The classes of one provider; providers that are alike share one. Never freed. */
struct batch {
	struct batch *next;
	struct bytes encoded;
	uint32_t class_count;
	/* Of this batch and all before it. */
	uint32_t total_count;
	size_t total_size;

	struct sillage_binding *bindings;
	unsigned users;
	void *publication;
};

/* Constructors and destructors hold this around the next two. Firing never takes it. */
void catalog_lock(void);
void catalog_unlock(void);

/* Sets the binding of each event, and lets `sillage list` see them. NULL without memory. */
struct batch *catalog_add(const struct sillage_provider *provider);
/* Hides the classes from `sillage list`. Their bindings go on working. */
void catalog_withdraw(struct batch *batch);

/* Batches are only ever appended, so these need no lock. NULL while there is none. */
const struct batch *catalog_first(void);
const struct batch *catalog_last(void);
