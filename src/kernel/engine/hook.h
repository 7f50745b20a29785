/*
 * One place in the kernel, or in a file, with a program on it. What is attached is a stub that
 * jumps to the program through a table, so the program can be replaced between two firings.
 */
#pragma once

#include "base/list.h"
#include "kernel/engine/builder.h"

struct hook {
	int table, stub, link;
	enum kernel_site_kind kind;
	uint64_t misses; /* that have been told of */
};

#define HOOK_UNATTACHED ((struct hook){ -1, -1, -1 })

struct hook_place {
	const struct kernel_site *site;
	pid_t process; /* as in struct kernel_audience */
	bool may_sleep;
};

struct program_kind hook_program_kind(const struct hook_place *place);
/* Whether this kernel has hooks that may sleep at KERNEL_SYSCALL_ENTRY. */
bool hook_can_sleep(const struct kernel_engine *engine);
/* Nothing runs there yet. Hooks run in the order of attaching. Release it even on failure. */
int hook_attach(struct hook *hook, const struct kernel_engine *engine,
		const struct hook_place *place, struct error *err);
/* The perf event of a tracepoint or a probe, for those who attach a program to it themselves. */
int hook_open_event(const struct kernel_site *site, pid_t process, struct error *err);
int hook_run(const struct hook *hook, int program, struct error *err);
int hook_fire(const struct hook *hook, const void *data, struct error *err);
/* How often the kernel has skipped a program, because it was running on that CPU already. */
uint64_t program_misses(int program);
/* How many firings the kernel has skipped since this was last asked. */
uint64_t hook_take_misses(struct hook *hook);
/* Takes long for a perf event: the kernel waits until no CPU can be running its program. */
void hook_release(struct hook *hook);
/*
 * The same for a list of struct hook. The kernel takes tracepoints' perf events away one at a time,
 * a dozen or so a second: if they are many, they stop running now and go in the background.
 */
void hooks_release(const struct list *hooks);
