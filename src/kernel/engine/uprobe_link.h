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
