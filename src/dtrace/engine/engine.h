/*
 * Runs compiled D, on our own engine or in the kernel. Both keep all their state in one block of
 * shared memory (druntime/layout.h), so the same code reads either.
 *
 *   create ─ enable... ─ start ─┬─ status, drops, drain, snapshot ─┬─ stop ─ drain... ─ destroy
 *                               └─ enable, route, locate, attach ──┘
 *
 * The functions on the lower line, d_engine_enabling() and d_engine_forget() may be called from
 * any thread; the others from one at a time. Clauses, probes, events and the image stay the
 * caller's, and must outlive the engine. Nothing that is handed out is in shared memory.
 */
#pragma once

#include <sys/types.h>

#include "dlang/compiler.h"
#include "druntime/drops.h"

#define D_PROBE_BEGIN 1
#define D_PROBE_END 2
#define D_PROBE_ERROR 3

/* The values of DTRACEOPT_BUFPOLICY_*. */
enum d_policy {
	D_POLICY_RING,
	D_POLICY_FILL,
	D_POLICY_SWITCH
};

/* For any of the numbers below: the engine's own choice. It is DTRACEOPT_UNSET. */
#define D_DEFAULT (-2)

struct d_options {
	bool in_kernel;
	enum d_policy policy;
	bool keeps_sizes; /* bufresize=manual: sizes that cannot be had are refused, not halved */
	int64_t buffer_size, aggregation_size; /* for each CPU */
	int64_t variable_size;
	int64_t speculation_count, speculation_size;
	int64_t scratch_size;
	int64_t cpu; /* the only one on which probes fire, BEGIN and END aside; negative for all */
};

struct d_engine;

/* `clauses` has every struct d_clause that may be enabled, after d_link(). */
struct d_engine *d_engine_create(const struct d_image *image, const struct list *clauses,
				 const struct d_options *options, struct error *err);
void d_engine_destroy(struct d_engine *engine);
/* Once started: what is in effect, with no D_DEFAULT left. */
const struct d_options *d_engine_options(const struct d_engine *engine);
/* One more than the highest number that a CPU can have. */
uint32_t d_engine_cpu_count(const struct d_engine *engine);

struct d_enabling {
	uint32_t epid;
	const struct d_clause *clause;
	const struct d_probe *probe;
};

/*
 * Returns the EPID: 1 for the first call, and so on. A probe, known by its id, runs its clauses in
 * the order of these calls. The engine itself fires BEGIN, END, ERROR, and the probes of the
 * provider "profile", all of which must be enabled before the start.
 */
int d_engine_enable(struct d_engine *engine, const struct d_clause *clause,
		    const struct d_probe *probe, struct error *err);
/* NULL if there is none. */
const struct d_enabling *d_engine_enabling(struct d_engine *engine, uint32_t epid);

/*
 * The interval in nanoseconds of "tick-5ms" or "profile-97", or 0 if that names no timer or is too
 * fast. A profile-* needs the kernel; its arg0 and arg1 are the kernel's and the process's PC.
 */
uint64_t d_timer_interval(const char *name);

/*
 * Makes the state, attaches what has been located, fires BEGIN, and then lets the rest fire.
 * The code is ENOSPC if a buffer is too small for anything, E2BIG if END's records cannot be set
 * aside in a buffer that fills, ENOMEM for sizes that cannot be had, and EPERM without privileges.
 */
int d_engine_start(struct d_engine *engine, struct error *err);
/* Stops the probes, waits for those that are firing, and fires END. Only the first call acts. */
int d_engine_stop(struct d_engine *engine, struct error *err);

struct d_status {
	bool has_exited; /* a clause has called exit() */
	int exit_status; /* the last one's */
	bool is_filled;
};

struct d_status d_engine_status(struct d_engine *engine);
/* Sleeps for that long, or until a signal, exit(), a filled buffer or d_engine_wake(). */
void d_engine_sleep(struct d_engine *engine, uint64_t timeout_ns);
/* Ends the current sleep, or else the next. Safe in any thread and in a signal handler. */
void d_engine_wake(struct d_engine *engine);

/* How many there have been since the start. It never goes down. */
uint64_t d_engine_drops(struct d_engine *engine, enum d_drop kind, uint32_t cpu);
/* Counts firings that never reached the engine, as principal drops on CPU 0. From any thread. */
void d_engine_lose(struct d_engine *engine, uint64_t count);

struct d_fault_report {
	uint32_t action; /* 0 is the predicate */
	uint32_t offset;
	uint32_t fault; /* enum d_fault */
	uint64_t value;
};

struct d_record {
	const struct d_enabling *enabling;
	uint32_t cpu;
	uint64_t timestamp;
	/* The clause's `record_size` bytes, at a multiple of 8, from a dtrace_rechdr_t on. */
	void *data;
	const struct d_fault_report *fault; /* in the stead of `data`, if the clause faulted */
};

/*
 * Hands over each record that has not been yet, all CPUs merged in the order of time. With the
 * policies ring and fill there are none until the stop. A visitor may take a snapshot. If it
 * returns other than 0, so does this, and the next call goes on after that record.
 */
int d_engine_drain(struct d_engine *engine, int (*visit)(const struct d_record *, void *),
		   void *context, struct error *err);

/* What one CPU has added under one key since the last snapshot. A key may come several times. */
struct d_delta {
	const struct d_aggregation *aggregation;
	uint32_t cpu;
	struct bytes key;      /* as in druntime/abi.h, from the aggregation's id on; unchecked */
	const int64_t *values; /* aggregator.words of them, as DTrace lays them out */
};

/* If the visitor returns other than 0, so does this, and the rest of the snapshot is lost. */
int d_engine_snapshot(struct d_engine *engine, int (*visit)(const struct d_delta *, void *),
		      void *context, struct error *err);

/* Our own engine, once started: what a traced program needs. See druntime/fire.h. */

struct d_files {
	int state, code; /* sealed memory files, which stay the engine's */
	size_t state_size, code_size;
};

struct d_files d_engine_files(const struct d_engine *engine);
/*
 * Appends the struct d_route that runs the probe's clauses so far, on images of `class`, whose
 * fields the clauses' inputs are looked up in. Its size is a multiple of 8.
 */
int d_engine_route(struct d_engine *engine, const struct d_probe *probe,
		   const struct sillage_class *class, struct buffer *out, struct error *err);
/* The process with this token has exited or called exec(): frees what it was holding. */
void d_engine_forget(struct d_engine *engine, uint64_t token);

/* The kernel's engine. */

struct kernel_event;

bool d_clause_reads_user_stack(const struct d_clause *clause);

/*
 * Says where an enabled probe fires: at each site of `event`, in whose class the clauses' inputs
 * are looked up. Call it again to add another event. Sites in files are set only in `process`, or
 * in all if that is 0.
 */
int d_engine_locate(struct d_engine *engine, const struct d_probe *probe,
		    const struct kernel_event *event, pid_t process, struct error *err);
/* After the start: attaches what has been located since. Enable a probe's clauses before it. */
int d_engine_attach(struct d_engine *engine, struct error *err);
/* The next place that has had to be left without its probe, as a text for free(); or NULL. */
char *d_engine_take_warning(struct d_engine *engine);
