/*
 * The events that the running kernel can give, for the engine to attach.
 *
 *   a pattern  ──> tracepoints, system calls   the catalog's own: the same pointers every time
 *   a location ──> a probe                     the caller's
 *
 * A catalog is for one thread at a time. It reads the kernel's descriptions when first asked.
 */
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "kernel/engine.h"

enum kernel_source {
	KERNEL_SOURCE_TRACEPOINTS,
	KERNEL_SOURCE_SYSCALLS,
	KERNEL_SOURCE_KERNEL_PROBES,
	KERNEL_SOURCE_USER_PROBES
};

/*
 * Whether this process can use a source. If not, the message says what is missing and how to get
 * it, and the code is EPERM for privileges and ENOTSUP for the kernel. All sources need what
 * KERNEL_SOURCE_SYSCALLS does, so that one stands for the domain as a whole.
 */
int kernel_check(enum kernel_source source, struct error *err);

struct kernel_catalog;

struct kernel_catalog *kernel_catalog_create(struct error *err);
void kernel_catalog_destroy(struct kernel_catalog *catalog);

/*
 * These append each `const struct kernel_event *` that matches a pattern of base/glob.h; "*" lists
 * all. No match is no error. The events of the state dump are among the tracepoints.
 */
int kernel_catalog_tracepoints(struct kernel_catalog *catalog, const char *pattern,
			       struct list *events, struct error *err);

enum kernel_syscall_side {
	KERNEL_AT_ENTRY = 1,
	KERNEL_AT_EXIT = 2,
	KERNEL_AT_BOTH = 3
};

/*
 * The pattern is for the bare name. "read" gives syscall_entry_read and syscall_exit_read, then
 * the same with `compat_` before them, for 32-bit programs. Calls with no name are "unknown".
 */
int kernel_catalog_syscalls(struct kernel_catalog *catalog, const char *pattern,
			    enum kernel_syscall_side sides, struct list *events, struct error *err);
/* The bare name, within the name of the class; NULL if the event is not a system call. */
const char *kernel_syscall_name(const struct kernel_event *event);

enum kernel_location_kind {
	KERNEL_LOCATION_PROBE,	  /* --probe: `symbol` plus `offset`; with no symbol, an address */
	KERNEL_LOCATION_FUNCTION, /* --function: the same, for the events NAME_entry and NAME_exit
				   */
	KERNEL_LOCATION_ELF,	  /* the function `symbol` of `binary`; field `ip` */
	/* The same, for NAME_entry with `ip` and `arg0` to `arg5`, and NAME_exit with `ret`. */
	KERNEL_LOCATION_ELF_CALL,
	KERNEL_LOCATION_USDT /* every note `provider`:`symbol` of `binary`; `ip`, `arg0`, ... */
};

struct kernel_location {
	enum kernel_location_kind kind;
	const char *binary; /* a path: no folders are searched */
	const char *provider, *symbol;
	uint64_t offset;
};

struct kernel_probe {
	struct kernel_event events[2];
	size_t event_count;
	const char *warning; /* what had to be left out, and why, to tell the user; or NULL */
	int binary_fd;	     /* of the file that it is on, or -1 */
	struct arena arena;  /* private */
};

/*
 * Opens the binary with the rights of the calling thread and holds it, so the probe stays on that
 * file whatever happens to its path. The code is ENOENT if the file, symbol or note is missing.
 */
struct kernel_probe *kernel_probe_create(const char *name, const struct kernel_location *location,
					 struct error *err);
/* Lets go of the file. The classes of its events stay, but it can no longer be attached. */
void kernel_probe_close(struct kernel_probe *probe);
void kernel_probe_destroy(struct kernel_probe *probe);

/* Appends "PROVIDER:NAME", for free(), once for each kind of USDT note in a file. */
int kernel_list_notes(const char *binary, struct list *names, struct error *err);

/*
 * Fires lttng_statedump_start, lttng_statedump_process_state for each thread, and
 * lttng_statedump_end, for those targets of `probes` that have these events. It covers the
 * processes that the audience's trackers admit; if `root` is not 0, only that one and its
 * descendants.
 */
int kernel_state_dump(struct kernel_probes *probes, const struct kernel_audience *audience,
		      pid_t root, struct error *err);

/* What a trace's environment must say for readers to take its events for those of LTTng. */
#define KERNEL_TRACER_NAME "lttng-modules"
#define KERNEL_TRACER_MAJOR 2
#define KERNEL_TRACER_MINOR 13
