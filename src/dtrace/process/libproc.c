#include <libproc.h>
#include <stdio.h>
#include <string.h>

#include "dtrace/process/control.h"

int Pstate(struct ps_prochandle *process)
{
	if (process_has_ended(process))
		return PS_UNDEAD;
	return process_is_held(process) ? PS_STOP : PS_RUN;
}

const pstatus_t *Pstatus(struct ps_prochandle *process)
{
	process->status = (pstatus_t){ .pr_flags = process->is_command ? PR_KLC : PR_RLC,
				       .pr_pid = process->pid };
	return &process->status;
}

const psinfo_t *Ppsinfo(struct ps_prochandle *process)
{
	psinfo_t *info = &process->info;

	info->pr_pid = process->pid;
	info->pr_wstat = process_wait_status(process);
	return info->pr_wstat < 0 ? NULL : info;
}

char *proc_signame(int number, char *text, size_t size)
{
	const char *name = sigabbrev_np(number);

	if (name)
		snprintf(text, size, "SIG%s", name);
	else
		snprintf(text, size, "SIG#%d", number);
	return text;
}
