/* The API's side of process/. */
#include <string.h>

#include "dtrace/handle.h"
#include "dtrace/process/control.h"
#include "dtrace/process/names.h"

static struct ps_prochandle *adopt(dtrace_hdl_t *dtp, struct ps_prochandle *process)
{
	if (process && !dtp->host.target)
		dtp->host.target = process_pid(process);
	return process;
}

struct ps_prochandle *(dtrace_proc_create)(dtrace_hdl_t *dtp, const char *file, char *const *argv)
{
	if (!dtp || ((!file || !argv) && handle_fail(dtp, EINVAL)))
		return NULL;
	return adopt(dtp, process_create(dtp->processes, file, argv, &dtp->error));
}

struct ps_prochandle *dtrace_proc_create_hooked(dtrace_hdl_t *dtp, const char *file,
						char *const *argv, proc_child_func *in_child,
						void *arg UNUSED)
{
	if (!dtp || !in_child)
		return dtrace_proc_create(dtp, file, argv);
	error_format(&dtp->error, ENOTSUP, "a function to run in the child is not supported");
	return NULL;
}

/* libproc's flags say how to stop and hold a process, which is never done here. */
struct ps_prochandle *dtrace_proc_grab(dtrace_hdl_t *dtp, pid_t pid, int flags UNUSED)
{
	return dtp ? adopt(dtp, process_grab(dtp->processes, pid, &dtp->error)) : NULL;
}

void dtrace_proc_continue(dtrace_hdl_t *dtp UNUSED, struct ps_prochandle *process)
{
	if (process)
		process_continue(process);
}

void dtrace_proc_release(dtrace_hdl_t *dtp UNUSED, struct ps_prochandle *process)
{
	if (process)
		process_release(process);
}

pid_t dtrace_proc_pid(const struct ps_prochandle *process)
{
	return process_pid(process);
}

int dtrace_proc_ended(const struct ps_prochandle *process, int *status)
{
	if (!process_has_ended(process))
		return 0;
	if (status)
		*status = process_wait_status(process);
	return 1;
}

static int write_name(struct address_name name, uint64_t address, char *text, int size)
{
	struct buffer out = { 0 };
	int length;

	name_append(&out, &name, address);
	length = snprintf(text, text ? MAX(size, 0) : 0, "%s", out.failed ? "" : out.data);
	buffer_release(&out);
	return length;
}

int dtrace_addr2str(dtrace_hdl_t *dtp, uint64_t address, char *text, int size)
{
	if (!dtp)
		return -1;
	return write_name(name_kernel_address(dtp->processes, address), address, text, size);
}

int dtrace_uaddr2str(dtrace_hdl_t *dtp, pid_t pid, uint64_t address, char *text, int size)
{
	if (!dtp)
		return -1;
	return write_name(name_user_address(dtp->processes, pid, address), address, text, size);
}

int Pxlookup_by_addr(struct ps_prochandle *process, uintptr_t address, char *name, size_t size,
		     GElf_Sym *symbol, prsyminfo_t *info)
{
	struct address_name found = name_user_address(process->processes, process->pid, address);

	if (!found.symbol)
		return -1;
	if (name)
		snprintf(name, size, "%s", found.symbol);
	if (symbol)
		*symbol = (GElf_Sym){ .st_shndx = SHN_ABS, .st_value = found.symbol_start };
	if (info)
		*info = (prsyminfo_t){ .prs_object = found.object, .prs_name = name };
	return 0;
}

int Plookup_by_addr(struct ps_prochandle *process, uintptr_t address, char *name, size_t size,
		    GElf_Sym *symbol)
{
	return Pxlookup_by_addr(process, address, name, size, symbol, NULL);
}

void dtrace_update(dtrace_hdl_t *dtp)
{
	struct kernel_symbols *old;

	if (!dtp || !dtp->processes->kernel_symbols.all)
		return;
	old = handle_alloc(dtp, sizeof(*old));
	if (!old || list_append(&dtp->old_symbols, old, &dtp->error))
		return;
	*old = dtp->processes->kernel_symbols;
	dtp->processes->kernel_symbols = (struct kernel_symbols){ 0 };
}
