/* The few parts of illumos's libproc that a handler for dtrace_handle_proc() needs. */
#ifndef SILLAGE_LIBPROC_H
#define SILLAGE_LIBPROC_H

#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct ps_prochandle;

/* A process is only ever running, held before dtrace_proc_continue(), or undead once it ends. */
#define PS_RUN 1
#define PS_STOP 2
#define PS_LOST 3
#define PS_UNDEAD 4
#define PS_DEAD 5
#define PS_IDLE 6

/* Whether dtrace_proc_release() lets it run, or kills it. */
#define PR_RLC 0x1
#define PR_KLC 0x2

#ifndef SIG2STR_MAX
#define SIG2STR_MAX 32
#endif

typedef struct pstatus {
	int pr_flags;
	pid_t pr_pid;
} pstatus_t;

typedef struct psinfo {
	pid_t pr_pid;
	int pr_wstat; /* once it has ended, as waitpid() gives it */
} psinfo_t;

int Pstate(struct ps_prochandle *process);
const pstatus_t *Pstatus(struct ps_prochandle *process);
/* NULL if the process has ended, and the kernel does not say how. */
const psinfo_t *Ppsinfo(struct ps_prochandle *process);
/* Writes such as "SIGTERM", and returns `text`. */
char *proc_signame(int number, char *text, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
