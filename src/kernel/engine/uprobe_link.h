/*
 * Probes in files as eBPF links. The kernel takes probes' perf events away one at a time, each
 * after a long wait; links do their waiting together.
 */
#pragma once

#include "kernel/event.h"

/* BPF_TRACE_UPROBE_MULTI, which Debian 12's headers lack. Programs are loaded for it. */
#define UPROBE_LINK_ATTACH_TYPE 48

/* Whether the kernel has them, and they see all threads of a process: since Linux 6.10. */
bool uprobe_links_work(void);
/* For every process if that is 0. Returns a descriptor, or -1 with errno set. */
int uprobe_link_create(int program, const struct kernel_site *site, int process);

/* Probes of the kind and in the file of `site`. The program can ask for each one's cookie. */
struct uprobe_batch {
	const struct kernel_site *site;
	const uint64_t *offsets, *semaphores, *cookies;
	uint32_t count;
};

int uprobe_link_create_many(int program, const struct uprobe_batch *batch, int process);
