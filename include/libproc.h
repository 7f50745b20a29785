/* The few parts of illumos's libproc that consumers of libdtrace use. */
#ifndef SILLAGE_LIBPROC_H
#define SILLAGE_LIBPROC_H

#include <elf.h>
#include <stdint.h>
#include <sys/types.h>

#if __has_include(<gelf.h>)
#include <gelf.h>
#else
typedef Elf64_Addr GElf_Addr;
typedef Elf64_Xword GElf_Xword;
typedef Elf64_Sym GElf_Sym;
#endif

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

/* For dtrace_proc_grab(), which never stops or changes a process, whatever its flags. */
#define PGRAB_RETAIN 0x01
#define PGRAB_FORCE 0x02
#define PGRAB_RDONLY 0x04
#define PGRAB_NOSTOP 0x08

typedef void proc_child_func(void *);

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

typedef struct prsyminfo {
	const char *prs_object; /* such as "libc.so.6"; it lasts as long as the dtrace_hdl_t */
	const char *prs_name;	/* the caller's `name` */
	long prs_lmid;		/* these three are 0 */
	unsigned int prs_id;
	unsigned int prs_table;
} prsyminfo_t;

/*
 * The symbol around an address, even once the process has ended; or -1 if there is none. Of
 * `symbol`, only st_value is known. `name`, `symbol` and `info` may be NULL.
 */
int Plookup_by_addr(struct ps_prochandle *process, uintptr_t address, char *name, size_t size,
		    GElf_Sym *symbol);
int Pxlookup_by_addr(struct ps_prochandle *process, uintptr_t address, char *name, size_t size,
		     GElf_Sym *symbol, prsyminfo_t *info);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
