#include "dtrace/print/addresses.h"

#include <inttypes.h>
#include <string.h>

#include "dtrace/print/output.h"
#include "dtrace/process/names.h"

static bool is_in_process(const struct value *value)
{
	return DTRACEACT_CLASS(value->kind) == DTRACEACT_PROC;
}

/* A process's stack or symbol starts with its pid. */
static pid_t owner_of(const struct value *value)
{
	return is_in_process(value) ? (pid_t)(value_word(value, 0) & INT32_MAX) : -1;
}

static struct address_name find_name(dtrace_hdl_t *dtp, pid_t pid, uint64_t address)
{
	return pid < 0 ? name_kernel_address(dtp->processes, address)
		       : name_user_address(dtp->processes, pid, address);
}

void print_address(dtrace_hdl_t *dtp, struct buffer *out, pid_t pid, uint64_t address)
{
	struct address_name name = find_name(dtp, pid, address);

	name_append(out, &name, address);
}

uint64_t symbol_start(dtrace_hdl_t *dtp, const struct value *value)
{
	uint64_t address = value_word(value, is_in_process(value));
	struct address_name name;

	if (value->kind == DTRACEACT_UADDR)
		return address;
	name = find_name(dtp, owner_of(value), address);
	return value->kind == DTRACEACT_MOD || value->kind == DTRACEACT_UMOD ? name.object_start
									     : name.symbol_start;
}

void print_symbol(dtrace_hdl_t *dtp, struct buffer *out, const struct value *value)
{
	uint64_t address = value_word(value, is_in_process(value));
	struct address_name name = find_name(dtp, owner_of(value), address);

	if ((value->kind == DTRACEACT_MOD || value->kind == DTRACEACT_UMOD) && name.object)
		buffer_puts(out, name.object);
	else
		name_append(out, &name,
			    value->kind == DTRACEACT_UADDR ? address : name.symbol_start);
}

void print_stack(dtrace_hdl_t *dtp, const struct value *value, int width, int indent)
{
	size_t first = is_in_process(value);
	size_t end = first + DTRACE_USTACK_NFRAMES(value->argument);
	struct bytes objects = value->bytes; /* the names that were recorded with the frames */
	struct buffer frame = { 0 };
	uint64_t address;

	if (!bytes_take(&objects, end * sizeof(address)))
		objects.size = 0;
	buffer_puts(&dtp->text, "\n");
	for (size_t i = first; i < end && (address = value_word(value, i)); i++) {
		struct address_name name = find_name(dtp, owner_of(value), address);
		size_t length = strnlen(objects.data, objects.size);
		const char *recorded = bytes_take(&objects, length + 1);

		if (!name.object && recorded && length)
			name.object = recorded;
		buffer_truncate(&frame, 0);
		name_append(&frame, &name, address);
		buffer_printf(&dtp->text, "%*s%*s\n", indent, "", width,
			      frame.failed ? "?" : frame.data);
	}
	buffer_release(&frame);
}

void print_folded_stack(dtrace_hdl_t *dtp, const struct value *value)
{
	size_t first = is_in_process(value), end = first;

	while (end < first + DTRACE_USTACK_NFRAMES(value->argument) && value_word(value, end))
		end++;
	while (end-- > first) {
		struct address_name name = find_name(dtp, owner_of(value), value_word(value, end));

		name_append(&dtp->text, &name, name.symbol_start);
		buffer_puts(&dtp->text, end > first ? ";" : "");
	}
}
