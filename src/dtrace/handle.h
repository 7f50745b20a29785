/*
 * A consumer's handle, which every file of the library shares.
 *
 *   compile/ ─── compiler ── providers ── engine ─┬─ consume/ ────┬─ print/ ── FILE or handler
 *                                                 └─ aggregate/ ──┘
 *
 * A function that is given the handle and fails leaves the cause in `error`, whose code is what
 * dtrace_errno() returns.
 */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "dtrace/engine/engine.h"
#include "dtrace/errors.h"
#include "dtrace/options.h"

enum phase {
	PHASE_PREPARING,
	PHASE_FAILED, /* dtrace_go() has, past the point where it can be tried again */
	PHASE_RUNNING,
	PHASE_STOPPED
};

/* Something to be done at the rate of an option. */
struct pace {
	uint64_t last;
	bool is_due;
};

enum {
	PACE_STATUS,
	PACE_AGGREGATIONS,
	PACE_RECORDS,
	PACE_COUNT
};

struct handlers {
	dtrace_handle_err_f *on_error;
	dtrace_handle_drop_f *on_drop;
	dtrace_handle_proc_f *on_process;
	dtrace_handle_buffered_f *on_output;
	dtrace_handle_setopt_f *on_option;
	void *error_arg, *drop_arg, *process_arg, *output_arg, *option_arg;
};

/* Where `flowindent` stands. */
struct flow {
	int indent;
	uint32_t last_epid, last_probe;
};

struct dtrace_hdl {
	struct error error;
	int open_flags;
	enum phase phase;
	bool is_aborted;    /* by a handler */
	struct arena arena; /* what lasts as long as the handle */
	struct options options;
	struct handlers handlers;

	struct processes *processes;
	struct providers *providers;
	char *warning;		     /* the last that was handed out */
	struct list old_symbols;     /* struct kernel_symbols, whose names may still be in use */
	struct table argument_types; /* ctf_file_t, by the probe's id */

	struct d_host host;
	struct d_compiler *compiler;
	bool is_compiling;
	struct list clauses;	/* struct d_clause, of the programs that are to run */
	struct list statements; /* struct statement *, each clause's first, by its index */

	const struct d_image *image;
	struct d_engine *engine;
	struct pace paces[PACE_COUNT];
	struct list enablings;	/* struct enabling, by EPID, as far as any was asked for */
	struct list aggregates; /* struct aggregate, by id */
	uint64_t *drops_told;	/* for each kind, by CPU */
	uint64_t drop_totals[D_DROP_KINDS];

	struct flow flow;
	struct buffer text; /* printed, and not yet handed over */
	int first_output;   /* a copy of the descriptor that freopen() replaced, or -1 */
};

/* An error that DTrace's own text describes. Worth -1. */
static inline int handle_fail(dtrace_hdl_t *dtp, int code)
{
	dtp->error.code = code;
	dtp->error.message[0] = '\0';
	return -1;
}

/* What a handler's answer is worth: 0, or -1 with that error. */
static inline int handle_obey(dtrace_hdl_t *dtp, int answer, int code)
{
	if (answer != DTRACE_HANDLE_ABORT)
		return 0;
	dtp->is_aborted = true;
	return handle_fail(dtp, code);
}

/* Zeroed memory that lasts as long as the handle; or NULL, with the error set. */
void *handle_alloc(dtrace_hdl_t *dtp, size_t size);

static inline bool handle_has_started(const dtrace_hdl_t *dtp)
{
	return dtp->phase >= PHASE_RUNNING;
}
