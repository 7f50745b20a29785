/* The counters that one owner adds to: a user's apps, a process, or the kernel. */
#pragma once

#include "broker/apps.h"
#include "broker/shared_file.h"
#include "kernel/engine.h"
#include "model/map.h"

/* The first counter takes the increments of every key that was refused. */
#define COUNTER_UNCOUNTED 0
#define COUNTER_OF_KEY(index) ((index) + 1)

struct store_owner {
	/* A shared store stands in for a process's where its end cannot be watched. */
	uint32_t type; /* enum map_group_type */
	uint32_t id;   /* a uid, or the number of an app */
};

struct store {
	struct store_owner owner;
	pid_t pid;
	char process_name[17];
	bool has_ended;

	struct shared_file file;
	struct kernel_counters *in_kernel; /* instead of the file; or NULL */
	struct counter_geometry geometry;
	/* Only writers may store to a counter, so clearing remembers what each CPU's held. */
	struct baseline {
		uint64_t *values;
		size_t count;
	} * baselines;
};

struct store *store_create(const struct store_owner *owner, pid_t pid, uint32_t key_limit,
			   struct error *err);
void store_free(struct store *store);

/*
 * Adds to `sums` what one CPU has counted, since the last clearing, in the first `count` counters.
 * Returns false, having added nothing, if it has never touched them.
 */
bool store_add_cpu(const struct store *store, uint32_t cpu, uint64_t *sums, size_t count);
void store_add_all(const struct store *store, uint64_t *sums, size_t count);
int store_clear(struct store *store, size_t count, struct error *err);
