#include "dtrace/consume/enablings.h"

#include "dtrace/compile/probes.h"
#include "dtrace/compile/statements.h"

/* In the list of enablings, for those that nobody has asked for. */
static char unknown;

static int count_records(const struct d_action *action)
{
	return action->aggregation ? 0 : (int)MAX(action->datum_count, 1);
}

static void describe_action(const struct d_action *action, struct statement *statement,
			    uint16_t number, dtrace_recdesc_t *records)
{
	static const struct d_datum nothing = { .alignment = 1, .offset = D_RECORD_HEADER_SIZE };

	for (int i = 0; i < count_records(action); i++) {
		const struct d_datum *datum = action->datum_count ? &action->data[i] : &nothing;
		/* A consumer knows a format's arguments by its own kind. */
		bool has_own_kind = action->datum_count && !action->format;

		records[i] = (dtrace_recdesc_t){
			.dtrd_action = has_own_kind ? datum->action : action->kind,
			.dtrd_size = datum->size,
			.dtrd_offset = datum->offset,
			.dtrd_alignment = datum->alignment,
			.dtrd_format = !i && (action->format || action->prints_type) ? number : 0,
			.dtrd_arg = datum->argument,
			.dtrd_uarg = (uintptr_t)&statement->desc,
		};
	}
}

static struct enabling *describe(dtrace_hdl_t *dtp, const struct d_enabling *source)
{
	const struct d_clause *clause = source->clause;
	struct statement *statements = statements_of(dtp, clause);
	struct enabling *enabling;
	dtrace_recdesc_t *records;
	int count = 0;

	for (size_t i = 0; i < clause->action_count; i++)
		count += count_records(&clause->actions[i]);
	enabling = handle_alloc(dtp, sizeof(*enabling) + count * sizeof(*records));
	if (!enabling)
		return NULL;
	enabling->clause = clause;
	enabling->probe = probe_describe(source->probe);
	enabling->desc.dtepd_epid = source->epid;
	enabling->desc.dtepd_probeid = source->probe->id;
	enabling->desc.dtepd_size = clause->record_size;
	enabling->desc.dtepd_nrecs = count;
	records = enabling_records(&enabling->desc);
	for (size_t i = 0; i < clause->action_count; i++) {
		describe_action(&clause->actions[i], &statements[i], MIN(i + 1, UINT16_MAX),
				records);
		records += count_records(&clause->actions[i]);
	}
	return enabling;
}

struct enabling *enabling_describe(dtrace_hdl_t *dtp, const struct d_enabling *source)
{
	struct enabling *enabling;

	while (dtp->enablings.count <= source->epid)
		if (list_append(&dtp->enablings, &unknown, &dtp->error))
			return NULL;
	if (dtp->enablings.items[source->epid] != &unknown)
		return dtp->enablings.items[source->epid];
	enabling = describe(dtp, source);
	if (enabling)
		dtp->enablings.items[source->epid] = enabling;
	return enabling;
}

const struct d_enabling *enabling_find_adding(dtrace_hdl_t *dtp,
					      const struct d_aggregation *aggregation)
{
	const struct d_enabling *enabling;

	for (uint32_t epid = 1; (enabling = d_engine_enabling(dtp->engine, epid)); epid++)
		for (size_t i = 0; i < enabling->clause->action_count; i++)
			if (enabling->clause->actions[i].aggregation == aggregation)
				return enabling;
	return NULL;
}
