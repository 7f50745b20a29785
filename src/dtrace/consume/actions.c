#include "dtrace/consume/actions.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dtrace/aggregate/walk.h"
#include "dtrace/consume/handlers.h"
#include "dtrace/print/output.h"
#include "dtrace/print/types.h"

static struct value value_of(const struct step *step, size_t index)
{
	return value_in_record(&step->records[index], &step->action->data[index], step->data);
}

bool action_reads_aggregations(const struct d_action *action)
{
	return action->kind == DTRACEACT_PRINTA ||
	       (action->kind == DTRACEACT_LIBACT && action->data->argument <= D_ACTION_TRUNC);
}

static int normalize(dtrace_hdl_t *dtp, struct aggregate *aggregate, const struct step *step)
{
	struct value factor = value_of(step, 1);

	if (value_signed(&factor) <= 0)
		return handlers_tell_failure(dtp, step->firing,
					     "couldn't normalize @%s: the factor is not positive",
					     aggregate->source->name);
	aggregate_normalize(aggregate, value_unsigned(&factor));
	return 0;
}

static int change_aggregate(dtrace_hdl_t *dtp, const struct step *step)
{
	struct value id = value_of(step, 0), count;
	struct aggregate *aggregate = aggregate_find(dtp, value_signed(&id));

	if (!aggregate)
		return -1;
	switch (step->records->dtrd_arg) {
	case D_ACTION_CLEAR:
		aggregate_clear(aggregate);
		return 0;
	case D_ACTION_NORMALIZE:
		return normalize(dtp, aggregate, step);
	case D_ACTION_DENORMALIZE:
		aggregate_normalize(aggregate, 1);
		return 0;
	default:
		count = value_of(step, 1);
		return aggregate_truncate(dtp, aggregate, value_signed(&count));
	}
}

/* As in DTrace, nothing happens to a pipe or a terminal. */
static int truncate_output(dtrace_hdl_t *dtp, FILE *out)
{
	if (output_finish(dtp, out))
		return -1;
	if (out && !ftruncate(fileno(out), 0))
		fseeko(out, 0, SEEK_SET);
	return 0;
}

int action_serve(dtrace_hdl_t *dtp, FILE *out, const struct step *step)
{
	const dtrace_recdesc_t *records = step->records;

	if (records->dtrd_arg == D_ACTION_FTRUNCATE)
		return truncate_output(dtp, out);
	if (records->dtrd_arg != D_ACTION_SETOPT)
		return change_aggregate(dtp, step);
	return handlers_set_option(dtp, step->firing, step->data + records[0].dtrd_offset,
				   records[1].dtrd_size ? step->data + records[1].dtrd_offset
							: "1");
}

static void print_memory(dtrace_hdl_t *dtp, const struct step *step)
{
	struct bytes memory = { 0 };
	uint64_t most = 0;

	for (size_t i = 0; i < step->action->datum_count; i++) {
		struct value value = value_of(step, i);

		if (value.kind == DTRACEACT_TRACEMEM_DYNSIZE)
			most = value_unsigned(&value);
		else
			memory = value.bytes;
	}
	if (most)
		memory.size = MIN(memory.size, most);
	print_dump(&dtp->text, memory);
}

static int follow_format(dtrace_hdl_t *dtp, FILE *out, const struct step *step)
{
	uint16_t kind = step->action->kind;
	__typeof__(dtrace_fprintf) *act = kind == DTRACEACT_PRINTF   ? dtrace_fprintf
					  : kind == DTRACEACT_PRINTA ? dtrace_fprinta
					  : kind == DTRACEACT_SYSTEM ? dtrace_system
								     : dtrace_freopen;

	return act(dtp, out, step->format, step->firing, step->records, step->action->datum_count,
		   step->data, step->firing->dtpda_edesc->dtepd_size);
}

int action_print(dtrace_hdl_t *dtp, FILE *out, const struct step *step)
{
	const struct d_action *action = step->action;
	struct value value;

	if (DTRACEACT_ISPRINTFLIKE(action->kind))
		return follow_format(dtp, out, step) < 0 ? -1 : 0;
	if (!action->datum_count)
		return 0;
	value = value_of(step, 0);
	if (value.kind == DTRACEACT_TRACEMEM || value.kind == DTRACEACT_TRACEMEM_DYNSIZE)
		print_memory(dtp, step);
	else if (action->prints_type)
		print_typed(dtp, value.type, value.bytes);
	else
		print_traced(dtp, &value);
	return 0;
}

/* Names may be shared, so the very text that a statement holds is looked for first. */
static const struct d_datum *find_printed(dtrace_hdl_t *dtp, const char *type)
{
	const struct d_datum *namesake = NULL;
	const struct d_clause *clause;

	list_for_each(clause, &dtp->clauses)
		for (size_t i = 0; i < clause->action_count; i++) {
			const struct d_action *action = &clause->actions[i];

			if (!action->prints_type || !action->datum_count)
				continue;
			if (action->data->type->name == type)
				return action->data;
			if (!strcmp(action->data->type->name, type))
				namesake = action->data;
		}
	return namesake;
}

int dtrace_print(dtrace_hdl_t *dtp, FILE *out, const char *type, caddr_t data, size_t size)
{
	const struct d_datum *datum;

	if (!dtp || !type || !data)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	datum = find_printed(dtp, type);
	if (!datum)
		return error_set(&dtp->error, EINVAL, "no print() is given the type %s", type);
	if (size < datum->size)
		return handle_fail(dtp, EDT_DOFFSET);
	print_typed(dtp, datum->type, (struct bytes){ data, datum->size });
	return output_flush(dtp, out, (dtrace_bufdata_t){ 0 }) ? -1 : (int)datum->size;
}

/* Formats into the handle's text. */
static int compose(dtrace_hdl_t *dtp, const struct format *format, const dtrace_recdesc_t *records,
		   uint_t count, const void *data, size_t size)
{
	struct arguments arguments = { records, NULL, count, { data, size } };
	int used;

	if (!dtp || !format || !format->parsed)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	if (format->action) {
		arguments.origins = format->action->data;
		arguments.count = MIN(count, format->action->datum_count);
	}
	/* What a failure left there must not become part of a command. */
	buffer_truncate(&dtp->text, 0);
	used = format_print(dtp, format, &arguments);
	if (used >= 0 && !buffer_check(&dtp->text, &dtp->error))
		return used;
	buffer_release(&dtp->text);
	return -1;
}

int dtrace_fprintf(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		   const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size)
{
	int used = compose(dtp, format, records, count, data, size);

	if (used < 0 || output_flush(dtp, out,
				     (dtrace_bufdata_t){ .dtbda_probe = (dtrace_probedata_t *)probe,
							 .dtbda_recdesc = records }))
		return -1;
	return used;
}

int dtrace_system(dtrace_hdl_t *dtp, FILE *out, void *format,
		  const dtrace_probedata_t *probe UNUSED, const dtrace_recdesc_t *records,
		  uint_t count, const void *data, size_t size)
{
	int used = compose(dtp, format, records, count, data, size);

	if (used < 0)
		return -1;
	if (out)
		fflush(out);
	if (system(dtp->text.size ? dtp->text.data : "") < 0)
		used = error_errno(&dtp->error, "cannot run a shell");
	buffer_truncate(&dtp->text, 0);
	return used;
}

/* The descriptor is replaced, so that the consumer's own writes to `out` follow. */
static int redirect(dtrace_hdl_t *dtp, FILE *out, const char *path)
{
	int fd, result;

	fflush(out);
	if (dtp->first_output < 0 &&
	    (dtp->first_output = fcntl(fileno(out), F_DUPFD_CLOEXEC, 3)) < 0)
		return -1;
	if (!*path)
		return dup2(dtp->first_output, fileno(out));
	fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (fd < 0)
		return -1;
	result = dup2(fd, fileno(out));
	close(fd);
	return result;
}

int dtrace_freopen(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		   const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size)
{
	int used = compose(dtp, format, records, count, data, size);
	const char *path;

	if (used < 0)
		return -1;
	path = dtp->text.size ? dtp->text.data : "";
	if (out && redirect(dtp, out, path) < 0 &&
	    handlers_tell_failure(dtp, probe, "couldn't freopen() \"%s\": %s", path,
				  strerror(errno)))
		used = -1;
	buffer_truncate(&dtp->text, 0);
	return used;
}
