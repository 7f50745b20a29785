/*
 * Runs D on either engine, with one probe of its own: test:::fire, whose fields are two longs and
 * a string. In the kernel that is a call of getppid() that carries this rig's password.
 */
#pragma once

#include "../unit.h"
#include "druntime/fire.h"
#include "dtrace/engine/engine.h"

struct rig {
	struct d_options options; /* for the next start */
	uint32_t string_size;
	struct d_engine *engine;
	struct d_mapping mapping;
	struct buffer route;
	struct buffer output; /* see rig_drain() */
};

extern struct rig rig;

/* The setup and the teardown of a test, which is skipped if the kernel's engine cannot be had. */
int rig_own(void **state);
int rig_kernel(void **state);
int rig_release(void **state);

#define ON_OWN(test) cmocka_unit_test_setup_teardown(test, rig_own, rig_release)
#define ON_BOTH(test)                                          \
	ON_OWN(test),                                          \
	{                                                      \
		"kernel_" #test, test, rig_kernel, rig_release \
	}

/* Returns the code of the engine's error, or 0. */
int rig_try_start(const char *program);
void rig_start(const char *program);
/* From any thread, signal handler or child. */
void rig_fire(int64_t first, int64_t second, const char *text);
void rig_stop(void);
/* The values of the new records, each followed by a space; a fault is "!FAULT@VALUE ". */
const char *rig_drain(void);
/* Starts and stops, and drains; a new program can then be started. */
const char *rig_run(const char *program);
uint64_t rig_drops(enum d_drop kind);

/* Adds a snapshot to `sums`, at the key's first member times `words`; with no member, at 0. */
void rig_sum(int64_t *sums, size_t keys, size_t words);

void stay_on_one_cpu(void);
/* Runs `count` threads, each given its number, and calls `meanwhile` until they have all ended. */
void run_threads(size_t count, void (*run)(size_t), void (*meanwhile)(void));
