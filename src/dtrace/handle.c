#include "dtrace/handle.h"

#include <stdlib.h>
#include <unistd.h>

#include "dtrace/aggregate/store.h"
#include "dtrace/compile/program.h"
#include "dtrace/process/kernel_symbols.h"
#include "dtrace/providers/providers.h"

const char *const _dtrace_version = "Sun D 1.13";

void *handle_alloc(dtrace_hdl_t *dtp, size_t size)
{
	void *memory = arena_alloc(&dtp->arena, size);

	if (!memory)
		handle_fail(dtp, EDT_NOMEM);
	return memory;
}

static int check_request(int version, int flags)
{
	if (version <= 0 || flags & ~DTRACE_O_MASK)
		return EINVAL;
	if (version != DTRACE_VERSION)
		return version > DTRACE_VERSION ? EDT_VERSION : EDT_OVERSION;
	return flags & DTRACE_O_ILP32 ? ENOTSUP : 0;
}

static int prepare(dtrace_hdl_t *dtp, int flags)
{
	dtp->open_flags = flags;
	dtp->first_output = -1;
	options_init(dtp);
	dtp->processes = processes_create(&dtp->error);
	if (!dtp->processes)
		return -1;
	dtp->providers = providers_create(dtp->processes, &dtp->error);
	return dtp->providers ? program_prepare_compiler(dtp) : -1;
}

dtrace_hdl_t *dtrace_open(int version, int flags, int *error)
{
	int code = check_request(version, flags);
	dtrace_hdl_t *dtp = code ? NULL : calloc(1, sizeof(*dtp));

	if (dtp && !prepare(dtp, flags))
		return dtp;
	if (error)
		*error = dtp ? dtp->error.code : code ? code : EDT_NOMEM;
	dtrace_close(dtp);
	return NULL;
}

static void release_symbols(void *symbols)
{
	kernel_symbols_release(symbols);
}

void dtrace_close(dtrace_hdl_t *dtp)
{
	if (!dtp)
		return;
	if (dtp->providers)
		providers_stop(dtp->providers);
	if (dtp->engine)
		d_engine_destroy(dtp->engine);
	list_release(&dtp->aggregates, aggregate_release);
	if (dtp->compiler)
		d_compiler_destroy(dtp->compiler);
	if (dtp->providers)
		providers_destroy(dtp->providers);
	if (dtp->processes)
		processes_destroy(dtp->processes);
	if (dtp->first_output >= 0)
		close(dtp->first_output);
	options_release(&dtp->options);
	list_release(&dtp->clauses, NULL);
	list_release(&dtp->statements, NULL);
	list_release(&dtp->enablings, NULL);
	list_release(&dtp->old_symbols, release_symbols);
	table_release(&dtp->argument_types, NULL);
	buffer_release(&dtp->text);
	arena_release(&dtp->arena);
	free(dtp->warning);
	free(dtp);
}

const char *dtrace_take_warning(dtrace_hdl_t *dtp)
{
	if (!dtp)
		return NULL;
	free(dtp->warning);
	dtp->warning = providers_take_warning(dtp->providers);
	if (!dtp->warning && dtp->engine)
		dtp->warning = d_engine_take_warning(dtp->engine);
	return dtp->warning;
}
