/* The API's side of process/. */
#include <string.h>

#include "dtrace/handle.h"
#include "dtrace/process/names.h"

static struct ps_prochandle *adopt(dtrace_hdl_t *dtp, struct ps_prochandle *process)
{
	if (process && !dtp->host.target)
		dtp->host.target = process_pid(process);
	return process;
}

struct ps_prochandle *dtrace_proc_create(dtrace_hdl_t *dtp, const char *file, char *const *argv)
{
	if (!dtp || ((!file || !argv) && handle_fail(dtp, EINVAL)))
		return NULL;
	return adopt(dtp, process_create(dtp->processes, file, argv, &dtp->error));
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
