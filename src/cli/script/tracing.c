#include "cli/script/tracing.h"

#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/wait.h>

struct tracing {
	struct session *session;
	bool is_quiet, indents, has_heading;
	size_t live_processes;
};

/* The first ends the tracing, and the second gives up on what is left to print. */
static volatile sig_atomic_t interruptions;
static volatile sig_atomic_t has_lost_reader;

static void interrupt(int signal)
{
	interruptions++;
	has_lost_reader |= signal == SIGPIPE;
}

static void catch_signals(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	struct sigaction action = { .sa_handler = interrupt, .sa_flags = SA_RESTART }, old;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
}

static bool is_impatient(void)
{
	return interruptions > 1 || has_lost_reader;
}

static int on_error(const dtrace_errdata_t *data, void *context UNUSED)
{
	say("%s", data->dteda_msg);
	return DTRACE_HANDLE_OK;
}

static int on_drop(const dtrace_dropdata_t *data, void *context UNUSED)
{
	say("%s", data->dtdda_msg);
	return DTRACE_HANDLE_OK;
}

static void read_options(struct tracing *tracing)
{
	tracing->is_quiet = session_option(tracing->session, "quiet");
	tracing->indents = session_option(tracing->session, "flowindent");
}

static int on_option(const dtrace_setoptdata_t *data UNUSED, void *context)
{
	read_options(context);
	return DTRACE_HANDLE_OK;
}

static void on_process(struct ps_prochandle *process, const char *message, void *context)
{
	struct tracing *tracing = context;
	int pid = dtrace_proc_pid(process), status;

	if (message) {
		if (session_has(tracing->session, 'v'))
			say("pid %d: %s", pid, message);
		return;
	}
	tracing->live_processes--;
	if (tracing->is_quiet || !dtrace_proc_ended(process, &status))
		return;
	if (status > 0 && WIFSIGNALED(status) && sigabbrev_np(WTERMSIG(status)))
		say("pid %d terminated by SIG%s", pid, sigabbrev_np(WTERMSIG(status)));
	else if (status > 0 && WIFSIGNALED(status))
		say("pid %d terminated by signal %d", pid, WTERMSIG(status));
	else if (status > 0)
		say("pid %d exited with status %d", pid, WEXITSTATUS(status));
	else
		say("pid %d has exited", pid);
}

static void print_flow(FILE *out, const dtrace_probedata_t *firing)
{
	const dtrace_probedesc_t *probe = firing->dtpda_pdesc;
	bool is_call = firing->dtpda_flow != DTRACEFLOW_NONE && *probe->dtpd_func;
	int width = fprintf(out, "%3d %*s%s%s%s%s", firing->dtpda_cpu, firing->dtpda_indent, "",
			    firing->dtpda_prefix, probe->dtpd_func, is_call ? "" : ":",
			    is_call ? "" : probe->dtpd_name);

	fprintf(out, "%*s", MAX(45 - width, 0) + 1, "");
}

static int on_probe(const dtrace_probedata_t *firing, void *context)
{
	const dtrace_probedesc_t *probe = firing->dtpda_pdesc;
	struct tracing *tracing = context;
	FILE *out = tracing->session->out;

	if (is_impatient())
		return DTRACE_CONSUME_ABORT;
	if (!tracing->has_heading && tracing->indents)
		fprintf(out, "%3s %-41s\n", "CPU", "FUNCTION");
	else if (!tracing->has_heading && !tracing->is_quiet)
		fprintf(out, "%3s %6s %32s\n", "CPU", "ID", "FUNCTION:NAME");
	tracing->has_heading = true;
	if (tracing->indents)
		print_flow(out, firing);
	else if (!tracing->is_quiet)
		fprintf(out, "%3d %6u %*s:%s ", firing->dtpda_cpu, probe->dtpd_id,
			MAX(31 - (int)strlen(probe->dtpd_name), 0), probe->dtpd_func,
			probe->dtpd_name);
	return DTRACE_CONSUME_THIS;
}

static int on_record(const dtrace_probedata_t *firing UNUSED, const dtrace_recdesc_t *record,
		     void *context)
{
	struct tracing *tracing = context;

	if (!record && !tracing->is_quiet)
		fputc('\n', tracing->session->out);
	return record && record->dtrd_action != DTRACEACT_EXIT ? DTRACE_CONSUME_THIS
							       : DTRACE_CONSUME_NEXT;
}

static void say_lowered(const char *what, dtrace_optval_t size)
{
	int unit = 0;

	while (size && size % 1024 == 0 && unit < 4) {
		size /= 1024;
		unit++;
	}
	say("%s lowered to %lld%s", what, (long long)size,
	    (const char *[]){ " bytes", "k", "m", "g", "t" }[unit]);
}

static int go(struct session *session)
{
	struct {
		const char *option, *what;
		dtrace_optval_t wanted, granted;
	} sizes[] = { { "bufsize", "buffer size" },
		      { "aggsize", "aggregation size" },
		      { "specsize", "speculation size" },
		      { "dynvarsize", "dynamic variable size" } };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		dtrace_getopt(session->dtp, sizes[i].option, &sizes[i].wanted);
	if (dtrace_go(session->dtp))
		return session_fail(session, "could not enable tracing");
	for (size_t i = 0; i < ARRAY_SIZE(sizes) && !session_option(session, "quietresize"); i++) {
		dtrace_getopt(session->dtp, sizes[i].option, &sizes[i].granted);
		if (sizes[i].granted > 0 && sizes[i].granted + 8 < sizes[i].wanted)
			say_lowered(sizes[i].what, sizes[i].granted);
	}
	if (session_option(session, "destructive"))
		session_notice(session, "allowing destructive actions");
	return 0;
}

static int consume_all(struct tracing *tracing)
{
	struct session *session = tracing->session;
	dtrace_workstatus_t status = DTRACE_WORKSTATUS_OKAY;

	while (status == DTRACE_WORKSTATUS_OKAY) {
		if (!interruptions)
			dtrace_sleep(session->dtp);
		/* The terminal has echoed ^C. */
		if (interruptions)
			fputc('\n', session->out);
		if ((interruptions || (session->processes.count && !tracing->live_processes)) &&
		    dtrace_stop(session->dtp))
			return session_fail(session, "couldn't stop tracing");
		status = dtrace_work(session->dtp, session->out, on_probe, on_record, tracing);
		session_say_warnings(session);
	}
	if (status == DTRACE_WORKSTATUS_ERROR && !is_impatient())
		return session_fail(session, "processing aborted");
	return 0;
}

int tracing_run(struct session *session)
{
	struct tracing tracing = { session, .live_processes = session->processes.count };
	dtrace_hdl_t *dtp = session->dtp;
	struct ps_prochandle *process;
	int status;

	if (dtrace_handle_err(dtp, on_error, NULL) || dtrace_handle_drop(dtp, on_drop, NULL) ||
	    dtrace_handle_proc(dtp, on_process, &tracing) ||
	    dtrace_handle_setopt(dtp, on_option, &tracing))
		return session_fail(session, "failed to establish the handlers");
	read_options(&tracing);
	catch_signals();
	if (go(session))
		return -1;
	list_for_each(process, &session->processes)
		dtrace_proc_continue(dtp, process);
	if (consume_all(&tracing))
		return -1;
	fputc('\n', session->out);
	if (!is_impatient() && dtrace_aggregate_print(dtp, session->out, NULL) && !has_lost_reader)
		return session_fail(session, "failed to print aggregations");
	if (has_lost_reader) {
		__fpurge(session->out);
		clearerr(session->out);
		return 128 + SIGPIPE;
	}
	return dtrace_exited(dtp, &status) ? status & 0xff : 0;
}
