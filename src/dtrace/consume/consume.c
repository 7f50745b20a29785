#include "dtrace/consume/consume.h"

#include <string.h>

#include "dtrace/aggregate/store.h"
#include "dtrace/compile/statements.h"
#include "dtrace/consume/actions.h"
#include "dtrace/consume/handlers.h"
#include "dtrace/print/output.h"

struct consumer {
	dtrace_hdl_t *dtp;
	FILE *out;
	dtrace_consume_probe_f *on_probe;
	dtrace_consume_rec_f *on_record;
	void *arg;
	bool has_snapshot;
	/* A return is drawn at the last of its probe's clauses, so each waits to see what follows.
	 */
	struct d_record held;
	struct buffer held_data;
};

/* The record comes from memory that traced programs write: its strings must be made to end. */
static void end_strings(const struct d_clause *clause, char *data)
{
	for (size_t i = 0; i < clause->action_count; i++)
		for (size_t j = 0; j < clause->actions[i].datum_count; j++) {
			const struct d_datum *datum = &clause->actions[i].data[j];
			size_t length;

			if (!datum->size || !datum->type || datum->type->kind != D_STRING ||
			    datum->action == DTRACEACT_TRACEMEM)
				continue;
			length = strnlen(data + datum->offset, datum->size - 1);
			memset(data + datum->offset + length, 0, datum->size - length);
		}
}

/* "entry" or "function-entry". */
static bool has_last_word(const char *name, const char *word)
{
	const char *dash = strrchr(name, '-');

	return !strcmp(dash ? dash + 1 : name, word);
}

static void follow_flow(struct flow *flow, dtrace_probedata_t *firing, bool has_sibling_next)
{
	const dtrace_probedesc_t *probe = firing->dtpda_pdesc;
	bool is_call = !strcmp(probe->dtpd_provider, "syscall");
	bool had_sibling = flow->last_probe == probe->dtpd_id &&
			   flow->last_epid < firing->dtpda_edesc->dtepd_epid;

	firing->dtpda_prefix = "| ";
	firing->dtpda_indent = flow->indent;
	if (has_last_word(probe->dtpd_name, "entry") && !had_sibling) {
		firing->dtpda_flow = DTRACEFLOW_ENTRY;
		firing->dtpda_prefix = is_call ? " => " : " -> ";
		flow->indent += 2;
	} else if (has_last_word(probe->dtpd_name, "return") && !has_sibling_next) {
		firing->dtpda_flow = DTRACEFLOW_RETURN;
		firing->dtpda_prefix = is_call ? " <= " : " <- ";
		firing->dtpda_indent = flow->indent = MAX(flow->indent - 2, 0);
	}
	flow->last_probe = probe->dtpd_id;
	flow->last_epid = firing->dtpda_edesc->dtepd_epid;
}

/* 1 if the callback leaves the matter to the library, 0 if not. */
static int obey(dtrace_hdl_t *dtp, int answer)
{
	if (answer == DTRACE_CONSUME_THIS || answer == DTRACE_CONSUME_NEXT)
		return answer == DTRACE_CONSUME_THIS;
	return handle_fail(dtp, answer == DTRACE_CONSUME_ABORT ? EDT_DIRABORT : EDT_BADRVAL);
}

/*
 * Once in a pass: late enough to hold all that came before its records, and never between a
 * printa() and the clear() after it, where it would lose what it brought.
 */
static int snap_for(struct consumer *consumer, const struct d_action *action)
{
	if (consumer->has_snapshot || !action_reads_aggregations(action))
		return 0;
	consumer->has_snapshot = true;
	return aggregates_snap(consumer->dtp);
}

/* A record that the callback skips lets it see the statement's next one, as in DTrace. */
static int consume_statement(struct consumer *consumer, struct step *step, size_t count)
{
	dtrace_hdl_t *dtp = consumer->dtp;

	if (snap_for(consumer, step->action))
		return -1;
	step->firing->dtpda_data = step->data + step->records->dtrd_offset;
	if (step->action->kind == DTRACEACT_LIBACT)
		return action_serve(dtp, consumer->out, step);
	for (size_t i = 0; i < count && consumer->on_record; i++) {
		const dtrace_recdesc_t *record = &step->records[i];
		bool is_first = !i || record[-1].dtrd_action == DTRACEACT_TRACEMEM_DYNSIZE;
		int is_ours;

		if (record->dtrd_action == DTRACEACT_TRACEMEM_DYNSIZE)
			continue;
		step->firing->dtpda_data = step->data + record->dtrd_offset;
		is_ours = obey(dtp, consumer->on_record(step->firing, record, consumer->arg));
		if (is_ours < 0)
			return -1;
		if (is_ours && is_first) {
			if (action_print(dtp, consumer->out, step))
				return -1;
			return output_flush(dtp, consumer->out,
					    (dtrace_bufdata_t){ .dtbda_probe = step->firing,
								.dtbda_recdesc = record });
		}
	}
	return 0;
}

static int consume_statements(struct consumer *consumer, struct enabling *enabling,
			      dtrace_probedata_t *firing)
{
	const struct d_clause *clause = enabling->clause;
	struct statement *statements = statements_of(consumer->dtp, clause);
	struct step step = { .firing = firing,
			     .data = firing->dtpda_data,
			     .records = enabling_records(&enabling->desc) };

	for (size_t i = 0; i < clause->action_count; i++) {
		size_t count = MAX(clause->actions[i].datum_count, 1);

		if (clause->actions[i].aggregation)
			continue;
		step.action = &clause->actions[i];
		step.format = &statements[i].format;
		if (consume_statement(consumer, &step, count))
			return -1;
		step.records += count;
	}
	if (consumer->on_record &&
	    consumer->on_record(firing, NULL, consumer->arg) == DTRACE_CONSUME_ABORT)
		return handle_fail(consumer->dtp, EDT_DIRABORT);
	return 0;
}

static int consume_firing(struct consumer *consumer, const struct d_record *record,
			  bool has_sibling_next)
{
	dtrace_hdl_t *dtp = consumer->dtp;
	struct enabling *enabling = enabling_describe(dtp, record->enabling);
	dtrace_probedata_t firing = { .dtpda_handle = dtp,
				      .dtpda_cpu = (processorid_t)record->cpu,
				      .dtpda_data = record->data,
				      .dtpda_flow = DTRACEFLOW_NONE,
				      .dtpda_prefix = "" };
	int is_ours = 1;

	if (!enabling)
		return -1;
	if (record->fault)
		return handlers_tell_fault(dtp, enabling, record);
	firing.dtpda_edesc = &enabling->desc;
	firing.dtpda_pdesc = &enabling->probe;
	end_strings(enabling->clause, record->data);
	if (option_is_set(&dtp->options, DTRACEOPT_FLOWINDENT))
		follow_flow(&dtp->flow, &firing, has_sibling_next);
	if (consumer->on_probe)
		is_ours = obey(dtp, consumer->on_probe(&firing, consumer->arg));
	return is_ours > 0 ? consume_statements(consumer, enabling, &firing) : is_ours;
}

/* `next` is NULL at the end of the pass. */
static int release_held(struct consumer *consumer, const struct d_record *next)
{
	struct d_record held = consumer->held;

	consumer->held.enabling = NULL;
	if (!held.enabling)
		return 0;
	return consume_firing(consumer, &held,
			      next && !next->fault &&
				      next->enabling->probe == held.enabling->probe &&
				      next->enabling->epid > held.enabling->epid);
}

static int visit(const struct d_record *record, void *context)
{
	struct consumer *consumer = context;

	if (release_held(consumer, record))
		return -1;
	if (record->fault || !option_is_set(&consumer->dtp->options, DTRACEOPT_FLOWINDENT))
		return consume_firing(consumer, record, false);
	buffer_truncate(&consumer->held_data, 0);
	buffer_append(&consumer->held_data, record->data, record->enabling->clause->record_size);
	consumer->held = *record;
	consumer->held.data = consumer->held_data.data;
	return buffer_check(&consumer->held_data, &consumer->dtp->error);
}

int consume(dtrace_hdl_t *dtp, FILE *out, dtrace_consume_probe_f *on_probe,
	    dtrace_consume_rec_f *on_record, void *arg)
{
	struct consumer consumer = { dtp, out, on_probe, on_record, arg };
	int result;

	result = d_engine_drain(dtp->engine, visit, &consumer, &dtp->error) ||
		 release_held(&consumer, NULL) || output_finish(dtp, out) ||
		 handlers_tell_drops(dtp, D_DROP_PRINCIPAL, D_DROP_PRINCIPAL);
	buffer_release(&consumer.held_data);
	return result ? -1 : 0;
}
