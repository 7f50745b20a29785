#include "dtrace/compile/statements.h"

#include "dtrace/compile/probes.h"
#include "dtrace/compile/stability.h"

/* The default action is a statement too. */
static size_t count_statements(const struct d_clause *clause)
{
	return MAX(clause->action_count, 1);
}

static void count_action(dtrace_proginfo_t *info, const struct d_action *action)
{
	if (action->aggregation)
		info->dpi_aggregates++;
	else if (action->kind == DTRACEACT_SPECULATE)
		info->dpi_speculations++;
	else if (action->datum_count)
		info->dpi_recgens++;
}

/* As in DTrace, a statement has one description of an action for each value that it records. */
static int describe_action(dtrace_hdl_t *dtp, struct statement *statement,
			   const struct d_action *action)
{
	size_t count = MAX(action->datum_count, 1);
	dtrace_actdesc_t *parts = handle_alloc(dtp, count * sizeof(*parts));

	if (!parts)
		return -1;
	for (size_t i = 0; i < count; i++)
		parts[i] = (dtrace_actdesc_t){
			.dtad_next = i + 1 < count ? &parts[i + 1] : NULL,
			.dtad_kind = action->kind,
			.dtad_arg = action->datum_count ? action->data[i].argument : 0,
			.dtad_uarg = (uintptr_t)&statement->desc,
			.dtad_refcnt = 1,
		};
	statement->desc.dtsd_action = parts;
	statement->desc.dtsd_action_last = &parts[count - 1];
	statement->format = (struct format){ action->format, action };
	if (action->format)
		statement->desc.dtsd_fmtdata = &statement->format;
	if (action->prints_type && action->datum_count)
		statement->desc.dtsd_strdata = (void *)action->data->type->name;
	if (action->aggregation) {
		statement->desc.dtsd_aggdata = (void *)action->aggregation;
		parts->dtad_ntuple = action->aggregation->key_count + 1;
		parts->dtad_arg = action->aggregation->aggregator.parameters;
	}
	return 0;
}

static int describe_enabling(dtrace_hdl_t *dtp, dtrace_prog_t *program,
			     const struct d_clause *clause, const struct d_description *description)
{
	struct statement *statements = program->statements + program->statement_count;
	dtrace_ecbdesc_t *enabling = handle_alloc(dtp, sizeof(*enabling));
	dtrace_proginfo_t *info = &program->info;

	if (!enabling)
		return -1;
	enabling->dted_probe = probe_describe_pattern(description);
	enabling->dted_refcnt = (int)count_statements(clause);
	for (size_t i = 0; i < count_statements(clause); i++) {
		statements[i].desc.dtsd_ecbdesc = enabling;
		statements[i].desc.dtsd_descattr = stability_of_description(description);
		statements[i].desc.dtsd_stmtattr = stability_of_clause(clause);
	}
	for (size_t i = 0; i < clause->action_count; i++) {
		if (describe_action(dtp, &statements[i], &clause->actions[i]))
			return -1;
		if (i)
			statements[i - 1].desc.dtsd_action_last->dtad_next =
				statements[i].desc.dtsd_action;
		count_action(info, &clause->actions[i]);
	}
	enabling->dted_action = statements->desc.dtsd_action;
	info->dpi_recgens += !clause->action_count;
	info->dpi_descattr = stability_least(info->dpi_descattr, statements->desc.dtsd_descattr);
	info->dpi_stmtattr = stability_least(info->dpi_stmtattr, statements->desc.dtsd_stmtattr);
	program->statement_count += count_statements(clause);
	return 0;
}

/* The clauses of a text that did not compile may have left numbers unused. */
static int remember(dtrace_hdl_t *dtp, const struct d_clause *clause, struct statement *first)
{
	while (dtp->statements.count <= clause->index)
		if (list_append(&dtp->statements, first, &dtp->error))
			return -1;
	dtp->statements.items[clause->index] = first;
	return 0;
}

int statements_describe(dtrace_hdl_t *dtp, dtrace_prog_t *program)
{
	const struct d_clause *clause;
	size_t count = 1;

	list_for_each(clause, &program->compiled->clauses)
		count += clause->description_count * count_statements(clause);
	program->statements = handle_alloc(dtp, count * sizeof(*program->statements));
	if (!program->statements)
		return -1;
	program->info.dpi_descattr = program->info.dpi_stmtattr = stability_highest;
	list_for_each(clause, &program->compiled->clauses) {
		if (remember(dtp, clause, program->statements + program->statement_count))
			return -1;
		for (size_t i = 0; i < clause->description_count; i++)
			if (describe_enabling(dtp, program, clause, &clause->descriptions[i]))
				return -1;
	}
	return 0;
}

struct statement *statements_of(dtrace_hdl_t *dtp, const struct d_clause *clause)
{
	return dtp->statements.items[clause->index];
}

int dtrace_stmt_iter(dtrace_hdl_t *dtp, dtrace_prog_t *program, dtrace_stmt_f *visit, void *arg)
{
	int result = 0;

	if (!dtp || !program || !visit)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	for (size_t i = 0; i < program->statement_count && !result; i++)
		result = visit(dtp, program, &program->statements[i].desc, arg);
	return result;
}
