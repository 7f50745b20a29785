#include <stdlib.h>
#include <sys/dtrace.h>

#include "dlang/format.h"
#include "dtrace/providers/server.h"
#include "dtrace/providers/tracepoints.h"
#include "kernel/sources/tracepoint.h"

static const char *const own_names[] = { "BEGIN", "END", "ERROR" };

/* A description that names its provider stops at the first of these that has a match. */
static discoverer *const discoverers[] = {
	timers_discover, tracepoints_discover, syscalls_discover,  stable_discover,  sdt_discover,
	rawtp_discover,	 fbt_discover,	       functions_discover, threads_discover, notes_discover,
};

struct providers *providers_create(struct processes *processes, struct error *err)
{
	struct providers *providers = calloc(1, sizeof(*providers));

	if (!providers) {
		error_no_memory(err);
		return NULL;
	}
	pthread_mutex_init(&providers->lock, NULL);
	providers->processes = processes;
	for (size_t i = 0; i < ARRAY_SIZE(own_names); i++) {
		if (!probe_register(providers,
				    &(struct probe){ { 0, "dtrace", "", "", own_names[i] } },
				    (struct bytes){ 0 }, NULL, err)) {
			providers_destroy(providers);
			return NULL;
		}
	}
	return providers;
}

void providers_destroy(struct providers *providers)
{
	const struct cleanup *cleanup;
	struct probe *probe;

	if (!providers)
		return;
	providers_stop(providers);
	list_for_each(probe, &providers->probes)
		list_release(&probe->events, NULL);
	list_for_each(cleanup, &providers->cleanups)
		cleanup->release(cleanup->item);
	providers_forget_files(providers);
	list_release(&providers->cleanups, NULL);
	list_release(&providers->probes, NULL);
	list_release(&providers->clauses, NULL);
	list_release(&providers->relays, NULL);
	list_release(&providers->warnings, free);
	table_release(&providers->by_key, NULL);
	table_release(&providers->opened, NULL);
	library_release(&providers->library);
	arena_release(&providers->arena);
	free(providers);
}

/* The first probe from `*at` on that matches, or NULL. */
static struct probe *next_match(const struct providers *providers,
				const struct d_description *description, size_t *at)
{
	while (*at < providers->probes.count) {
		struct probe *probe = providers->probes.items[(*at)++];

		if (probe_matches(probe, description))
			return probe;
	}
	return NULL;
}

#define for_each_match(probe, providers, description) \
	for (size_t probe##_at = 0; ((probe) = next_match(providers, description, &probe##_at));)

/* `BEGIN` and `tick-1s` name no provider, yet are not worth a search. */
static bool is_only_ours(const struct d_description *description)
{
	if (*description->provider && strcmp(description->provider, "dtrace") != 0 &&
	    strcmp(description->provider, "profile") != 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(own_names); i++)
		if (!strcmp(description->name, own_names[i]))
			return true;
	return d_timer_interval(description->name) || !strcmp(description->provider, "dtrace");
}

static int discover(struct providers *providers, const struct d_description *description,
		    struct error *err)
{
	struct query query = { description };

	providers->hint[0] = '\0';
	if (is_only_ours(description))
		return timers_discover(providers, &query, err);
	for (size_t i = 0; i < ARRAY_SIZE(discoverers); i++) {
		size_t at = 0;

		if (discoverers[i](providers, &query, err))
			return -1;
		query.has_match = next_match(providers, description, &at);
		if (query.has_match && part_is_literal(description->provider))
			return 0;
	}
	if (!query.has_match)
		tracepoints_explain(providers, &query);
	return 0;
}

int providers_match(struct providers *providers, const struct d_description *description,
		    struct list *probes, struct error *err)
{
	struct probe *probe;
	int result;

	pthread_mutex_lock(&providers->lock);
	result = discover(providers, description, err);
	for_each_match(probe, providers, description) if (!result) result =
		list_append(probes, &probe->public, err);
	pthread_mutex_unlock(&providers->lock);
	return result;
}

const char *providers_hint(const struct providers *providers)
{
	return providers->hint[0] ? providers->hint : NULL;
}

const struct d_probe *providers_find(struct providers *providers, uint32_t id)
{
	const struct probe *probe;

	pthread_mutex_lock(&providers->lock);
	probe = id && id <= providers->probes.count ? providers->probes.items[id - 1] : NULL;
	pthread_mutex_unlock(&providers->lock);
	return probe ? &probe->public : NULL;
}

const struct btf *providers_kernel_types(struct providers *providers, struct error *err)
{
	pthread_mutex_lock(&providers->lock);
	providers_load_types(providers, err);
	pthread_mutex_unlock(&providers->lock);
	return providers->types ? providers->types->types : NULL;
}

int providers_kernel_symbol(struct providers *providers, const char *name, uint64_t *address,
			    struct error *err)
{
	struct kernel_symbols *symbols = &providers->processes->kernel_symbols;
	const struct kernel_symbol *symbol;

	if (kernel_symbols_load(symbols, err))
		return -1;
	symbol = kernel_symbol_named(symbols, NULL, name);
	if (!symbol)
		return error_set(err, ENOENT, "the kernel has no symbol `%s` in /proc/kallsyms",
				 name);
	if (!symbols->all[symbols->count - 1].address)
		return error_set(err, EPERM, "the kernel hides the address of `%s` from this user",
				 name);
	*address = symbol->address;
	return 0;
}

const char *providers_library(struct providers *providers, const char *name)
{
	return library_find(&providers->library, name);
}

/* Points `description` at each of a clause's in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `description` is declared here */
#define for_each_description(description, clause)                                  \
	for (const struct d_description *description = (clause)->descriptions;     \
	     (description) < (clause)->descriptions + (clause)->description_count; \
	     (description)++)
/* NOLINTEND(bugprone-macro-parentheses) */

int providers_add(struct providers *providers, const struct d_program *program, uint32_t *matches,
		  struct error *err)
{
	struct d_clause *clause;
	struct probe *probe;

	*matches = 0;
	if (providers->engine)
		return error_set(err, EBUSY, "a program cannot be added once tracing has begun");
	list_for_each(clause, &program->clauses) {
		if (list_append(&providers->clauses, clause, err))
			return -1;
		for_each_description(description, clause)
			for_each_match(probe, providers, description)++ *matches;
	}
	return 0;
}

/* What the programs ask for, as a whole. */
struct demand {
	bool needs_kernel;
	bool has_tracepoints, may_have_tracepoints;
	bool names_user_addresses;
};

static bool are_user_addresses(const struct d_datum *data, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (data[i].action >= DTRACEACT_USTACK && data[i].action <= DTRACEACT_UADDR)
			return true;
	return false;
}

static bool names_user_addresses(const struct d_action *action)
{
	for (uint32_t i = 0; action->format && i < action->format->conversion_count; i++)
		if (action->format->conversions[i].operand == D_FORMAT_USYMBOL)
			return true;
	return are_user_addresses(action->data, action->datum_count) ||
	       (action->aggregation &&
		are_user_addresses(action->aggregation->keys, action->aggregation->key_count));
}

static void weigh(struct providers *providers, const struct d_description *description,
		  struct demand *demand)
{
	const struct query query = { description };
	const struct probe *probe;
	bool has_match = false;
	struct error ignored;
	size_t stem;

	for_each_match(probe, providers, description)
	{
		has_match = true;
		demand->needs_kernel |= probe->place == PROBE_IN_KERNEL;
		demand->has_tracepoints |= probe->place == PROBE_IN_PROGRAMS;
	}
	if (!is_only_ours(description) && (!has_match || !part_is_literal(description->provider)))
		demand->may_have_tracepoints = true;
	/* It is waiting for a library. */
	if (!has_match && query_process(&query, &stem) &&
	    providers_can_use(providers, KERNEL_SOURCE_USER_PROBES, false, &ignored))
		demand->needs_kernel = true;
}

static struct demand demand_of(struct providers *providers)
{
	struct demand demand = { 0 };
	const struct d_clause *clause;

	list_for_each(clause, &providers->clauses) {
		demand.needs_kernel |= clause->needs_kernel;
		for_each_description(description, clause) weigh(providers, description, &demand);
		for (uint32_t i = 0; i < clause->action_count; i++)
			demand.names_user_addresses |= names_user_addresses(&clause->actions[i]);
	}
	demand.may_have_tracepoints |= demand.has_tracepoints;
	return demand;
}

static bool is_described(const struct providers *providers, const struct probe *probe)
{
	const struct d_clause *clause;

	list_for_each(clause, &providers->clauses)
		for_each_description(description,
				     clause) if (probe_matches(probe, description)) return true;
	return false;
}

/* Our own engine's state can be written by all who are traced, so they must be of one user. */
static bool mixes_users(struct providers *providers)
{
	const struct probe *probe;
	struct error ignored;

	if (!providers_can_use(providers, KERNEL_SOURCE_USER_PROBES, false, &ignored))
		return false;
	list_for_each(probe, &providers->probes)
		if (probe->is_foreign && is_described(providers, probe))
			return true;
	return server_targets_mix_users(providers);
}

bool providers_need_kernel(struct providers *providers)
{
	struct demand demand = demand_of(providers);

	return demand.needs_kernel ||
	       (demand.has_tracepoints && !geteuid() && mixes_users(providers));
}

static int locate(struct providers *providers, struct probe *probe, struct error *err)
{
	const struct kernel_event *event;

	if (probe->warning)
		providers_warn(providers, "%s:%s:%s:%s: %s", probe->public.provider,
			       probe->public.module, probe->public.function, probe->public.name,
			       probe->warning);
	list_for_each(event, &probe->events)
		if (d_engine_locate(providers->engine, &probe->public, event, probe->process, err))
			return -1;
	return 0;
}

static int enable_from(struct providers *providers, size_t first, struct error *err)
{
	const struct d_clause *clause;
	struct probe *probe;

	list_for_each(clause, &providers->clauses) {
		for_each_description(description, clause)
		{
			for (size_t at = first;
			     (probe = next_match(providers, description, &at));) {
				if (d_engine_enable(providers->engine, clause, &probe->public,
						    err) < 0)
					return -1;
				probe->is_enabled = true;
				probe->reads_user_stack |= probe->place == PROBE_IN_PROGRAMS &&
							   d_clause_reads_user_stack(clause);
			}
		}
	}
	for (size_t at = first; at < providers->probes.count; at++) {
		probe = providers->probes.items[at];
		if (probe->is_enabled && locate(providers, probe, err))
			return -1;
	}
	return 0;
}

static bool is_in_kernel(const struct providers *providers)
{
	return d_engine_options(providers->engine)->in_kernel;
}

int providers_enable_late(struct providers *providers, struct error *err)
{
	size_t first = providers->considered;

	providers->considered = providers->probes.count;
	if (enable_from(providers, first, err))
		return -1;
	if (!is_in_kernel(providers))
		return 0;
	return relays_locate(providers, err) ? -1 : d_engine_attach(providers->engine, err);
}

int providers_add_file(struct providers *providers, pid_t pid, const struct loaded_file *file,
		       struct error *err)
{
	const struct d_clause *clause;

	if (!is_in_kernel(providers))
		return 0;
	list_for_each(clause, &providers->clauses) {
		for_each_description(description, clause)
		{
			const struct query query = { description };

			if (!is_only_ours(description) &&
			    (functions_discover_in(providers, &query, pid, file, err) ||
			     notes_discover_in(providers, &query, pid, file, err)))
				return -1;
		}
	}
	return providers_enable_late(providers, err);
}

int providers_start(struct providers *providers, struct d_engine *engine, struct error *err)
{
	struct demand demand = demand_of(providers);

	if (demand.has_tracepoints)
		tracepoints_check_targets(providers);
	providers->engine = engine;
	providers->considered = providers->probes.count;
	if (enable_from(providers, 0, err))
		return -1;
	if (!is_in_kernel(providers))
		return 0;
	if (demand.names_user_addresses && processes_note_all(providers->processes, err))
		return -1;
	return demand.may_have_tracepoints ? relays_prepare(providers, err) : 0;
}

int providers_serve(struct providers *providers, struct error *err)
{
	struct demand demand = demand_of(providers);
	const struct server_options options = { is_in_kernel(providers),
						demand.may_have_tracepoints,
						demand.names_user_addresses };

	providers->server = server_create(providers, &options, err);
	return providers->server ? 0 : -1;
}

void providers_stop(struct providers *providers)
{
	struct probe *probe;

	server_destroy(providers->server);
	providers->server = NULL;
	providers->engine = NULL;
	list_for_each(probe, &providers->probes) {
		probe->is_enabled = false;
		probe->relay_count = 0;
	}
}

char *providers_take_warning(struct providers *providers)
{
	char *text;

	pthread_mutex_lock(&providers->lock);
	text = providers->warnings.count ? providers->warnings.items[0] : NULL;
	list_remove(&providers->warnings, text);
	pthread_mutex_unlock(&providers->lock);
	return text;
}
