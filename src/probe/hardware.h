/*
 * A thread's performance counters. Each is opened when it is first read, and lives on through
 * its mapped page alone, so no descriptor stays open.
 */
#pragma once

#include "event/context.h"

#define HARDWARE_PER_THREAD 8

/* All zeros is none. */
struct hardware {
	uint32_t count;
	struct {
		struct perf_counter name;
		const struct perf_event_mmap_page *page; /* NULL if the kernel refused */
	} counters[HARDWARE_PER_THREAD];
};

/* 0 if the thread cannot have the counter. */
uint64_t hardware_read(struct hardware *hardware, const struct perf_counter *name);
/* For those of a thread that has exited. */
void hardware_release(struct hardware *hardware);
