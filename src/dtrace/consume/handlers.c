#include "dtrace/consume/handlers.h"

#include <inttypes.h>

#include "base/units.h"
#include "dtrace/process/processes.h"

static const struct {
	const char *tag, *noun, *detail;
} drop_kinds[] = {
	[DTRACEDROP_PRINCIPAL] = { "PRINCIPAL", "drop", "" },
	[DTRACEDROP_AGGREGATION] = { "AGGREGATION", "aggregation drop", "" },
	[DTRACEDROP_DYNAMIC] = { "DYNAMIC", "dynamic variable drop", "" },
	[DTRACEDROP_DYNRINSE] = { "DYNRINSE", "dynamic variable drop",
				  " with non-empty rinsing list" },
	[DTRACEDROP_DYNDIRTY] = { "DYNDIRTY", "dynamic variable drop",
				  " with non-empty dirty list" },
	[DTRACEDROP_SPEC] = { "SPEC", "speculative drop", "" },
	[DTRACEDROP_SPECBUSY] = { "SPECBUSY", "failed speculation",
				  " (available buffer(s) still busy)" },
	[DTRACEDROP_SPECUNAVAIL] = { "SPECUNAVAIL", "failed speculation",
				     " (no speculative buffer available)" },
	[DTRACEDROP_STKSTROVERFLOW] = { "STKSTROVERFLOW", "jstack()/ustack() string table overflow",
					"" },
	[DTRACEDROP_DBLERROR] = { "DBLERROR", "error", " in ERROR probe enabling" },
};

static int check_new(dtrace_hdl_t *dtp, bool is_given, bool is_taken)
{
	if (is_taken)
		return handle_fail(dtp, EALREADY);
	return is_given ? 0 : handle_fail(dtp, EINVAL);
}

int dtrace_handle_err(dtrace_hdl_t *dtp, dtrace_handle_err_f *handler, void *arg)
{
	if (!dtp || check_new(dtp, handler, dtp->handlers.on_error))
		return -1;
	dtp->handlers.on_error = handler;
	dtp->handlers.error_arg = arg;
	return 0;
}

int dtrace_handle_drop(dtrace_hdl_t *dtp, dtrace_handle_drop_f *handler, void *arg)
{
	if (!dtp || check_new(dtp, handler, dtp->handlers.on_drop))
		return -1;
	dtp->handlers.on_drop = handler;
	dtp->handlers.drop_arg = arg;
	return 0;
}

int dtrace_handle_proc(dtrace_hdl_t *dtp, dtrace_handle_proc_f *handler, void *arg)
{
	if (!dtp || check_new(dtp, handler, dtp->handlers.on_process))
		return -1;
	dtp->handlers.on_process = handler;
	dtp->handlers.process_arg = arg;
	return 0;
}

int dtrace_handle_buffered(dtrace_hdl_t *dtp, dtrace_handle_buffered_f *handler, void *arg)
{
	if (!dtp || check_new(dtp, handler, dtp->handlers.on_output))
		return -1;
	dtp->handlers.on_output = handler;
	dtp->handlers.output_arg = arg;
	return 0;
}

int dtrace_handle_setopt(dtrace_hdl_t *dtp, dtrace_handle_setopt_f *handler, void *arg)
{
	if (!dtp || check_new(dtp, handler, dtp->handlers.on_option))
		return -1;
	dtp->handlers.on_option = handler;
	dtp->handlers.option_arg = arg;
	return 0;
}

static int tell_error(dtrace_hdl_t *dtp, dtrace_errdata_t data, const char *cause)
{
	const dtrace_probedesc_t *probe = data.dteda_pdesc;
	char message[DTRACE_FULLNAMELEN + sizeof(dtp->error.message) + 64];

	snprintf(message, sizeof(message),
		 "error on enabled probe ID %u (ID %u: %s:%s:%s:%s): %s\n",
		 data.dteda_edesc->dtepd_epid, probe->dtpd_id, probe->dtpd_provider,
		 probe->dtpd_mod, probe->dtpd_func, probe->dtpd_name, cause);
	data.dteda_handle = dtp;
	data.dteda_msg = message;
	if (!dtp->handlers.on_error)
		return handle_fail(dtp, EDT_ERRABORT);
	return handle_obey(dtp, dtp->handlers.on_error(&data, dtp->handlers.error_arg),
			   EDT_ERRABORT);
}

int handlers_tell_fault(dtrace_hdl_t *dtp, struct enabling *enabling, const struct d_record *record)
{
	const struct d_fault_report *fault = record->fault;
	char address[24] = "", place[24] = "predicate", cause[128];

	/* DTrace learns of faults through an ERROR clause, which only a handler brings with it. */
	if (!dtp->handlers.on_error)
		return 0;
	if (fault->fault == DTRACEFLT_BADADDR || fault->fault == DTRACEFLT_BADALIGN)
		snprintf(address, sizeof(address), " (0x%" PRIx64 ")", fault->value);
	if (fault->action)
		snprintf(place, sizeof(place), "action #%u", fault->action);
	snprintf(cause, sizeof(cause), "%s%s in %s at DIF offset %u",
		 dtrace_faultstr(dtp, (int)fault->fault), address, place, fault->offset);
	return tell_error(dtp,
			  (dtrace_errdata_t){
				  .dteda_edesc = &enabling->desc,
				  .dteda_pdesc = &enabling->probe,
				  .dteda_cpu = (processorid_t)record->cpu,
				  .dteda_action = (int)fault->action,
				  .dteda_offset = (int)fault->offset,
				  .dteda_fault = (int)fault->fault,
				  .dteda_addr = fault->value,
			  },
			  cause);
}

int handlers_tell_failure(dtrace_hdl_t *dtp, const dtrace_probedata_t *firing, const char *format,
			  ...)
{
	char cause[sizeof(dtp->error.message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	if (!firing)
		return error_set(&dtp->error, EDT_ERRABORT, "%s", cause);
	return tell_error(dtp,
			  (dtrace_errdata_t){
				  .dteda_edesc = firing->dtpda_edesc,
				  .dteda_pdesc = firing->dtpda_pdesc,
				  .dteda_cpu = firing->dtpda_cpu,
				  .dteda_action = -1,
				  .dteda_offset = -1,
				  .dteda_fault = DTRACEFLT_LIBRARY,
			  },
			  cause);
}

static int tell_drop(dtrace_hdl_t *dtp, enum d_drop kind, processorid_t cpu, uint64_t count)
{
	char tag[32] = "", place[24] = "", message[160];
	dtrace_dropdata_t data = {
		.dtdda_handle = dtp,
		.dtdda_cpu = cpu,
		.dtdda_kind = (dtrace_dropkind_t)kind,
		.dtdda_drops = count,
		.dtdda_total = dtp->drop_totals[kind] += count,
		.dtdda_msg = message,
	};

	if (!count)
		return 0;
	if (option_is_set(&dtp->options, OPTION_DROPTAGS))
		snprintf(tag, sizeof(tag), "[DTRACEDROP_%s] ", drop_kinds[kind].tag);
	if (cpu != DTRACE_CPUALL)
		snprintf(place, sizeof(place), " on CPU %d", cpu);
	snprintf(message, sizeof(message), "%s%" PRIu64 " %s%s%s%s\n", tag, count,
		 drop_kinds[kind].noun, plural(count), drop_kinds[kind].detail, place);
	if (!dtp->handlers.on_drop)
		return handle_fail(dtp, EDT_DROPABORT);
	return handle_obey(dtp, dtp->handlers.on_drop(&data, dtp->handlers.drop_arg),
			   EDT_DROPABORT);
}

static uint64_t *drops_told(dtrace_hdl_t *dtp, enum d_drop kind, uint32_t cpu)
{
	return &dtp->drops_told[(size_t)cpu * D_DROP_KINDS + kind];
}

void handlers_count_drop(dtrace_hdl_t *dtp, enum d_drop kind, uint32_t cpu)
{
	--*drops_told(dtp, kind, cpu);
}

int handlers_tell_drops(dtrace_hdl_t *dtp, enum d_drop first, enum d_drop last)
{
	for (enum d_drop kind = first; kind <= last; kind++) {
		uint64_t of_all_cpus = 0;

		for (uint32_t cpu = 0; cpu < d_engine_cpu_count(dtp->engine); cpu++) {
			uint64_t *told = drops_told(dtp, kind, cpu);
			uint64_t count = d_engine_drops(dtp->engine, kind, cpu) - *told;

			*told += count;
			if (kind > D_DROP_AGGREGATION)
				of_all_cpus += count;
			else if (tell_drop(dtp, kind, (processorid_t)cpu, count))
				return -1;
		}
		if (tell_drop(dtp, kind, DTRACE_CPUALL, of_all_cpus))
			return -1;
	}
	return 0;
}

int handlers_set_option(dtrace_hdl_t *dtp, const dtrace_probedata_t *firing, const char *name,
			const char *value)
{
	dtrace_setoptdata_t data = { dtp, firing, name };

	dtrace_getopt(dtp, name, &data.dtsda_oldval);
	if (dtrace_setopt(dtp, name, value))
		return handlers_tell_failure(dtp, firing,
					     "couldn't set option \"%s\" to \"%s\": %s", name,
					     value, dtrace_errmsg(dtp, dtrace_errno(dtp)));
	dtrace_getopt(dtp, name, &data.dtsda_newval);
	if (!dtp->handlers.on_option)
		return 0;
	return handle_obey(dtp, dtp->handlers.on_option(&data, dtp->handlers.option_arg),
			   EDT_DIRABORT);
}

bool handlers_tell_process_events(dtrace_hdl_t *dtp)
{
	struct process_event event;
	bool any = false;

	for (; processes_take_event(dtp->processes, &event); any = true)
		if (dtp->handlers.on_process)
			dtp->handlers.on_process(event.process,
						 *event.message ? event.message : NULL,
						 dtp->handlers.process_arg);
	return any;
}
