/*
 * One place in the kernel, or in a file, with a program on it. What is attached is a stub that
 * jumps to the program through a table, so the program can be replaced between two firings.
 */
#pragma once

#include "kernel/engine/builder.h"

struct hook {
	int table, stub, link;
	uint64_t misses; /* that have been told of */
};

#define HOOK_UNATTACHED ((struct hook){ -1, -1, -1 })

struct program_kind hook_program_kind(const struct kernel_site *site);
/* Nothing runs there yet. `process` is as in struct kernel_audience. Release it even on failure. */
int hook_attach(struct hook *hook, const struct kernel_engine *engine,
		const struct kernel_site *site, pid_t process, struct error *err);
int hook_run(const struct hook *hook, int program, struct error *err);
/* How many firings the kernel has skipped since this was last asked. */
uint64_t hook_take_misses(struct hook *hook);
void hook_release(struct hook *hook);
