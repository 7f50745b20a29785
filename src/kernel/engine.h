/*
 * Makes kernel events record, count and notify, into the same layouts as apps write, so that the
 * same code reads them.
 *
 *   targets ──kernel_probes_set()──> programs ──> kernel_rings     (ring/layout.h)
 *                                             └─> kernel_counters  (ring/counters.h)
 *
 * Descriptors hold everything, so nothing stays attached once the process has ended, however it
 * ends. Programs wake nobody: look at the rings on a timer. Times are CLOCK_MONOTONIC.
 * An object is for one thread at a time, and must stay as long as any probes are set to use it.
 */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "filter/path.h"
#include "kernel/event.h"
#include "ring/counters.h"
#include "ring/layout.h"

/* A larger record is counted as lost. */
#define KERNEL_MAX_RECORD 16384
/* Of one CPU's sub-buffers together, and of a map's counters. */
#define KERNEL_MAX_BUFFER (448U << 20)

struct kernel_engine;

/* The log of a program that the verifier rejects is saved in `log_folder`; NULL is $TMPDIR. */
struct kernel_engine *kernel_engine_create(const char *log_folder, struct error *err);
void kernel_engine_destroy(struct kernel_engine *engine);
/* After closing rings: waits for the records that are being written. Any thread may call it. */
void kernel_engine_settle(const struct kernel_engine *engine);

/*
 * Rings for each CPU, all zeros and so closed. Read them with ring_set_at(address, geometry).
 * A program that interrupts another writes to a lane, whose sub-buffers close early.
 * Only the probes of one engine may write to them.
 */
struct kernel_rings;

struct kernel_rings *kernel_rings_create(const struct ring_geometry *geometry, struct error *err);
void kernel_rings_destroy(struct kernel_rings *rings);
void *kernel_rings_address(const struct kernel_rings *rings);
/* The memory that they take, all of it from the start. */
size_t kernel_rings_size(const struct kernel_rings *rings);
/* See kernel_probes_collect_misses(). The owner may reset it. */
uint64_t *kernel_rings_skipped(struct kernel_rings *rings);

/* For counters_read(). With a `cpu_count` of 1, all CPUs add atomically to one plain array. */
struct kernel_counters;

struct kernel_counters *kernel_counters_create(const struct counter_geometry *geometry,
					       struct error *err);
void kernel_counters_destroy(struct kernel_counters *counters);
uint64_t *kernel_counters_address(const struct kernel_counters *counters);
/* As for rings, of the targets that have this `loss_counter`. */
uint64_t *kernel_counters_skipped(struct kernel_counters *counters, uint32_t loss_counter);

/* Some processes, and all that they start from then on. */
struct kernel_scope;

struct kernel_scope *kernel_scope_create(struct kernel_engine *engine, struct error *err);
void kernel_scope_destroy(struct kernel_scope *scope);
/* `pid` is as we see it. With `from_exec`, it joins once its next execve() has loaded a program. */
void kernel_scope_add(struct kernel_scope *scope, pid_t pid, bool from_exec);
/* Whether a process has loaded another program since kernel_scope_add(). */
bool kernel_scope_saw_exec(const struct kernel_scope *scope, pid_t pid);

/* Contexts are numbered from 0, and named as `add-context` spells them. */
size_t kernel_context_count(void);
const char *kernel_context_name(size_t context);
/* Returns -1 if none has that name. */
int kernel_context_find(const char *name);
/* What it adds to a record, up to a NULL name: one field, or a call stack's length and addresses.
 */
const struct sillage_field *kernel_context_fields(size_t context);
/*
 * A class as filters and captures see it, for free(): its own fields, then `$ctx.NAME` for each
 * context but the call stacks. Filters on it are parsed as FILTER_TRACE.
 */
struct sillage_class *kernel_class_with_contexts(const struct sillage_class *class,
						 struct error *err);

enum kernel_action {
	KERNEL_ACTION_RECORD, /* `id` is the event's, in `rings` */
	KERNEL_ACTION_COUNT,  /* `id` is the counter's, in `counters` */
	KERNEL_ACTION_NOTIFY  /* a record too: a struct plan_notice, then the captured fields */
};

#define KERNEL_MAX_CONTEXTS 48

/* One thing to do when an event fires. */
struct kernel_target {
	const struct kernel_event *event;
	enum kernel_action action;
	uint32_t id;
	/* Texts, each ended by a NUL, of which one must be true. With none, every event passes. */
	struct bytes filters;
	struct kernel_rings *rings;
	struct kernel_counters *counters;
	uint32_t loss_counter; /* in `counters`: takes the notices and increments that are lost */

	/* What a record has before its payload. */
	uint32_t context_count;
	uint8_t contexts[KERNEL_MAX_CONTEXTS];
	/* What a notice has: whole fields of kernel_class_with_contexts(), in this order. */
	const struct field_location *captures;
	size_t capture_count;
};

/* Those without a V are as the initial namespaces see them. */
enum kernel_tracked {
	KERNEL_TRACKED_PID,
	KERNEL_TRACKED_VPID,
	KERNEL_TRACKED_UID,
	KERNEL_TRACKED_VUID,
	KERNEL_TRACKED_GID,
	KERNEL_TRACKED_VGID,
	KERNEL_TRACKED_COUNT
};

/* Whose events are taken: those of the processes that all of this admits. All zeros is everyone. */
struct kernel_audience {
	const struct kernel_scope *scope;
	struct kernel_tracker {
		bool restricts;
		const uint32_t *ids;
		size_t count;
	} trackers[KERNEL_TRACKED_COUNT];
	/*
	 * A user-space probe is a breakpoint, and a raised semaphore, in every process that maps
	 * its file, admitted or not. If this is not 0, only that process has them: not even its
	 * children.
	 */
	pid_t probed_process;
	/* No later targets will read strings that these do not, so nothing is hooked ahead. */
	bool is_final;
};

/* What one owner (a session, a map, the triggers) has attached. Owners do not affect each other. */
struct kernel_probes;

struct kernel_probes *kernel_probes_create(struct kernel_engine *engine, struct error *err);
/*
 * Replaces all that the probes do, and keeps nothing of `targets` but their rings and counters.
 * A firing meets either the old targets or the new, and sites that stay the same cost little.
 * On failure the old targets stay.
 */
int kernel_probes_set(struct kernel_probes *probes, const struct kernel_target *targets,
		      size_t count, const struct kernel_audience *audience, struct error *err);
/*
 * The kernel skips a program that would interrupt itself, and tells only how often. This adds the
 * firings skipped since the last call to the `skipped` of each destination of that program, which
 * might not have wanted them. Rings that take every firing there count them as lost instead, so
 * their trace shows it. Call it before reading either.
 */
void kernel_probes_collect_misses(struct kernel_probes *probes);
/* Fires a KERNEL_MANUAL site, if a target has it. Its argument 0 is `data`, in our memory. */
int kernel_probes_fire(struct kernel_probes *probes, const struct kernel_site *site,
		       const void *data, struct error *err);
void kernel_probes_destroy(struct kernel_probes *probes);
