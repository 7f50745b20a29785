/* From dtrace_go() to dtrace_stop(), and when each kind of work is due. */
#include <time.h>

#include "base/raw.h"
#include "dtrace/aggregate/store.h"
#include "dtrace/compile/program.h"
#include "dtrace/consume/consume.h"
#include "dtrace/consume/handlers.h"
#include "dtrace/providers/providers.h"

/* No rate makes a consumer spin. */
#define SHORTEST_PERIOD (100 * NS_PER_US)
/* With no engine, nothing can end a sleep early. */
#define IDLE_SLEEP (10 * NS_PER_MS)

static const int rates[PACE_COUNT] = { DTRACEOPT_STATUSRATE, DTRACEOPT_AGGRATE,
				       DTRACEOPT_SWITCHRATE };

static bool switches_buffers(const dtrace_hdl_t *dtp)
{
	return dtp->options.values[DTRACEOPT_BUFPOLICY] == DTRACEOPT_BUFPOLICY_SWITCH;
}

static uint64_t period_of(const dtrace_hdl_t *dtp, int pace)
{
	return MAX((uint64_t)dtp->options.values[rates[pace]], SHORTEST_PERIOD);
}

/* Marks what has become due. Returns 0 if anything has, or else how long it is until then. */
static uint64_t keep_pace(dtrace_hdl_t *dtp)
{
	uint64_t time = monotonic_ns(), wait = UINT64_MAX;

	for (int i = 0; i < PACE_COUNT; i++) {
		struct pace *pace = &dtp->paces[i];
		uint64_t period = period_of(dtp, i);
		uint64_t passed = time - pace->last;

		if (passed >= period) {
			pace->last = time - passed % period;
			pace->is_due = true;
		}
		wait = MIN(wait, passed >= period ? 0 : period - passed);
	}
	return wait;
}

static bool take_turn(dtrace_hdl_t *dtp, int which)
{
	bool is_due = dtp->paces[which].is_due || dtp->phase == PHASE_STOPPED;

	dtp->paces[which].is_due = false;
	return is_due;
}

static int choose_engine(dtrace_hdl_t *dtp, bool *in_kernel)
{
	dtrace_optval_t choice = dtp->options.values[OPTION_ENGINE];
	bool is_needed = providers_need_kernel(dtp->providers);

	*in_kernel = is_needed || choice == ENGINE_KERNEL;
	if (is_needed && choice == ENGINE_USER)
		return error_set(
			&dtp->error, EINVAL,
			"the program has a probe or a clause that only the kernel can run\n"
			"Leave out engine=user.");
	return 0;
}

static int check_programs(dtrace_hdl_t *dtp)
{
	const struct d_clause *clause;

	if (dtp->phase != PHASE_PREPARING)
		return handle_fail(dtp, EINVAL);
	if (dtp->open_flags & DTRACE_O_NODEV)
		return error_set(&dtp->error, ENODEV, "the handle was opened with DTRACE_O_NODEV");
	list_for_each(clause, &dtp->clauses)
		if (clause->is_destructive && !option_is_set(&dtp->options, DTRACEOPT_DESTRUCTIVE))
			return handle_fail(dtp, EDT_DESTRUCTIVE);
	return 0;
}

static struct d_options engine_options(const dtrace_hdl_t *dtp)
{
	const dtrace_optval_t *values = dtp->options.values;

	return (struct d_options){
		.policy = (enum d_policy)option_or(&dtp->options, DTRACEOPT_BUFPOLICY,
						   DTRACEOPT_BUFPOLICY_SWITCH),
		.keeps_sizes = values[DTRACEOPT_BUFRESIZE] == DTRACEOPT_BUFRESIZE_MANUAL,
		.buffer_size = values[DTRACEOPT_BUFSIZE],
		.aggregation_size = values[DTRACEOPT_AGGSIZE],
		.variable_size = values[DTRACEOPT_DYNVARSIZE],
		.speculation_count = option_or(&dtp->options, DTRACEOPT_NSPEC, 1),
		.speculation_size = values[DTRACEOPT_SPECSIZE],
		.scratch_size = dtp->host.scratch_size,
		.cpu = values[DTRACEOPT_CPU],
	};
}

static int start(dtrace_hdl_t *dtp, const struct d_options *options)
{
	if (program_link(dtp))
		return -1;
	dtp->engine = d_engine_create(dtp->image, &dtp->clauses, options, &dtp->error);
	if (!dtp->engine)
		return -1;
	dtp->drops_told = handle_alloc(dtp, sizeof(uint64_t) * D_DROP_KINDS *
						    d_engine_cpu_count(dtp->engine));
	if (!dtp->drops_told || aggregates_create(dtp) ||
	    providers_start(dtp->providers, dtp->engine, &dtp->error) ||
	    d_engine_start(dtp->engine, &dtp->error))
		return -1;
	return providers_serve(dtp->providers, &dtp->error);
}

/* The engine's cause stays, under the code and the words that consumers know. */
static int explain_refusal(dtrace_hdl_t *dtp)
{
	static const int codes[][2] = { { ENOSPC, EDT_BUFTOOSMALL },
					{ E2BIG, EDT_ENDTOOBIG },
					{ EPERM, EDT_ACCESS } };

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (dtp->error.code == codes[i][0]) {
			dtp->error.code = codes[i][1];
			return error_prefix(&dtp->error, "%s", dtrace_errmsg(NULL, codes[i][1]));
		}
	return -1;
}

int dtrace_go(dtrace_hdl_t *dtp)
{
	struct d_options options;

	if (!dtp || check_programs(dtp))
		return -1;
	options = engine_options(dtp);
	if (choose_engine(dtp, &options.in_kernel))
		return -1;
	dtp->phase = PHASE_FAILED;
	if (start(dtp, &options))
		return explain_refusal(dtp);
	dtp->phase = PHASE_RUNNING;
	options_settle(dtp);
	/* Everything is due at once, so that BEGIN is not kept waiting. */
	for (int i = 0; i < PACE_COUNT; i++)
		dtp->paces[i].last = monotonic_ns() - period_of(dtp, i);
	return 0;
}

static int tell_status_drops(dtrace_hdl_t *dtp)
{
	return handlers_tell_drops(dtp, D_DROP_DYNAMIC, D_DROP_DOUBLE_ERROR);
}

static int stop(dtrace_hdl_t *dtp)
{
	dtp->phase = PHASE_STOPPED;
	providers_stop(dtp->providers);
	return d_engine_stop(dtp->engine, &dtp->error);
}

/* What a failure is worth, once the program has been stopped if a handler asked for that. */
static int give_up(dtrace_hdl_t *dtp)
{
	struct error cause = dtp->error;

	if (dtp->is_aborted && dtp->phase == PHASE_RUNNING)
		stop(dtp);
	dtp->error = cause;
	return -1;
}

int dtrace_stop(dtrace_hdl_t *dtp)
{
	if (!dtp || !handle_has_started(dtp))
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	if (dtp->phase == PHASE_STOPPED)
		return 0;
	return stop(dtp) ? -1 : tell_status_drops(dtp);
}

static int ending(dtrace_hdl_t *dtp)
{
	struct d_status status = d_engine_status(dtp->engine);

	if (status.has_exited || dtp->is_aborted)
		return DTRACE_STATUS_EXITED;
	return status.is_filled ? DTRACE_STATUS_FILLED : DTRACE_STATUS_OKAY;
}

int dtrace_status(dtrace_hdl_t *dtp)
{
	int status;

	if (!dtp)
		return -1;
	if (!handle_has_started(dtp))
		return DTRACE_STATUS_NONE;
	if (dtp->phase == PHASE_STOPPED)
		return tell_status_drops(dtp) ? -1 : DTRACE_STATUS_STOPPED;
	status = ending(dtp);
	if (status != DTRACE_STATUS_OKAY)
		return dtrace_stop(dtp) ? -1 : status;
	keep_pace(dtp);
	return take_turn(dtp, PACE_STATUS) && tell_status_drops(dtp) ? give_up(dtp) : status;
}

int dtrace_exited(dtrace_hdl_t *dtp, int *status)
{
	struct d_status state;

	if (!dtp || !handle_has_started(dtp))
		return 0;
	state = d_engine_status(dtp->engine);
	if (state.has_exited && status)
		*status = state.exit_status;
	return state.has_exited;
}

void dtrace_sleep(dtrace_hdl_t *dtp)
{
	if (!dtp || handlers_tell_process_events(dtp))
		return;
	if (dtp->phase != PHASE_RUNNING) {
		nanosleep(&(struct timespec){ .tv_nsec = dtp->engine ? 0 : IDLE_SLEEP }, NULL);
	} else if (ending(dtp) == DTRACE_STATUS_OKAY) {
		uint64_t wait = keep_pace(dtp);

		if (wait)
			d_engine_sleep(dtp->engine, wait);
		keep_pace(dtp);
	}
	handlers_tell_process_events(dtp);
}

int dtrace_aggregate_snap(dtrace_hdl_t *dtp)
{
	if (!dtp || !handle_has_started(dtp))
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	return aggregates_snap(dtp) ? give_up(dtp) : 0;
}

int dtrace_consume(dtrace_hdl_t *dtp, FILE *out, dtrace_consume_probe_f *on_probe,
		   dtrace_consume_rec_f *on_record, void *arg)
{
	if (!dtp || !handle_has_started(dtp))
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	return consume(dtp, out, on_probe, on_record, arg) ? give_up(dtp) : 0;
}

dtrace_workstatus_t dtrace_work(dtrace_hdl_t *dtp, FILE *out, dtrace_consume_probe_f *on_probe,
				dtrace_consume_rec_f *on_record, void *arg)
{
	bool is_last;

	if (!dtp || (!handle_has_started(dtp) && handle_fail(dtp, EINVAL)))
		return DTRACE_WORKSTATUS_ERROR;
	if (dtrace_status(dtp) < 0)
		return DTRACE_WORKSTATUS_ERROR;
	is_last = dtp->phase == PHASE_STOPPED;
	if (take_turn(dtp, PACE_AGGREGATIONS) && dtrace_aggregate_snap(dtp))
		return DTRACE_WORKSTATUS_ERROR;
	if (take_turn(dtp, PACE_RECORDS) && (is_last || switches_buffers(dtp)) &&
	    dtrace_consume(dtp, out, on_probe, on_record, arg))
		return DTRACE_WORKSTATUS_ERROR;
	return is_last ? DTRACE_WORKSTATUS_DONE : DTRACE_WORKSTATUS_OKAY;
}
