/* Records the catalog's events on the engine's rig, and reads their fields by name. */
#pragma once

#include "../engine/rig.h"
#include "kernel/catalog.h"

#define WATCH_TEST(test) cmocka_unit_test_setup_teardown(test, watch_set_up, watch_tear_down)
int watch_set_up(void **state);
int watch_tear_down(void **state);

extern struct watch {
	struct kernel_catalog *catalog;
	struct list events, probes;
	struct kernel_target *targets;
} watch;

void watch_syscalls(const char *pattern);
/* These skip the test where the kernel lacks the source. */
void watch_tracepoints(const char *pattern);
const struct kernel_probe *watch_probe(const char *name, struct kernel_location location);
void watch_start(void);
void watch_read(void);
/* Starts, runs a child and reads. */
pid_t watch_run(void (*work)(void));

size_t count_of(const char *event);
/* The records of one event are in the order of time. */
const struct seen *nth(const char *event, size_t index);
struct bytes data_of(const struct seen *seen, const char *field);
int64_t number_of(const struct seen *seen, const char *field);
const char *text_of(const struct seen *seen, const char *field);
/* The names of an event's fields, with spaces between. Valid until the next call. */
const char *fields_of(const char *event);
/* Whether we are in the initial PID namespace, whose ids the kernel's events have. */
bool sees_all_processes(void);
