/*
 * The D consumer API, source-compatible with the libdtrace of illumos. Link with
 * `pkg-config --libs sillage-dtrace`.
 *
 *   open ─ setopt, compile, exec, handlers ─ go ─ { sleep, work } ─ stop ─ aggregate_print ─ close
 *
 * A function that fails returns -1 or NULL, and dtrace_errno() says why. One thread at a time may
 * use a handle. What a callback is given lasts until it returns, unless said otherwise.
 */
#ifndef _DTRACE_H
#define _DTRACE_H

#include <libproc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ctf_api.h>
#include <sys/dtrace.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define DTRACE_VERSION 3

typedef struct dtrace_hdl dtrace_hdl_t;
typedef struct dtrace_prog dtrace_prog_t;
typedef struct dtrace_aggdata dtrace_aggdata_t;
typedef struct dtrace_vector dtrace_vector_t;

/* That of the language and the API, in the form that consumers parse: "Sun D 1.13". */
extern const char *const _dtrace_version;

/* The handle. */

#define DTRACE_O_NODEV 0x01 /* only compile: dtrace_go() will fail */
#define DTRACE_O_NOSYS 0x02 /* do not read the kernel's types and symbols */
#define DTRACE_O_LP64 0x04
#define DTRACE_O_ILP32 0x08 /* refused */
#define DTRACE_O_MASK 0x0f

/* `version` is DTRACE_VERSION. On failure, `*error` is for dtrace_errmsg(NULL, ...). */
dtrace_hdl_t *dtrace_open(int version, int flags, int *error);
void dtrace_close(dtrace_hdl_t *dtp);

/* An errno value, or one of the library's own from 1000 up. EINVAL if `dtp` is NULL. */
int dtrace_errno(dtrace_hdl_t *dtp);
/* For the handle's last error, the text names the cause in full. */
const char *dtrace_errmsg(dtrace_hdl_t *dtp, int error);
const char *dtrace_faultstr(dtrace_hdl_t *dtp, int fault);

/* `value` is NULL for an option that takes none. */
int dtrace_setopt(dtrace_hdl_t *dtp, const char *name, const char *value);
/* Sizes are in bytes, and rates are periods in nanoseconds. */
int dtrace_getopt(dtrace_hdl_t *dtp, const char *name, dtrace_optval_t *value);

/* Programs. They belong to their handle. */

#define DTRACE_C_DIFV 0x0001   /* refused */
#define DTRACE_C_EMPTY 0x0002  /* the text may be empty */
#define DTRACE_C_ZDEFS 0x0004  /* a description may match no probe */
#define DTRACE_C_EATTR 0x0008  /* refused */
#define DTRACE_C_CPP 0x0010    /* run cpp over the text */
#define DTRACE_C_KNODEF 0x0020 /* refused */
#define DTRACE_C_UNODEF 0x0040 /* refused */
#define DTRACE_C_PSPEC 0x0080  /* what may be a probe is one: always so */
#define DTRACE_C_ETAGS 0x0100  /* errors start with their tag */
#define DTRACE_C_ARGREF 0x0200 /* macro arguments may go unused */
#define DTRACE_C_DEFARG 0x0800 /* missing ones are 0 or "" */
#define DTRACE_C_NOLIBS 0x1000 /* leave out the providers' declarations */
#define DTRACE_C_CTL 0x2000    /* refused */
#define DTRACE_C_MASK 0x3bff

typedef struct dtrace_proginfo {
	dtrace_attribute_t dpi_descattr;
	dtrace_attribute_t dpi_stmtattr;
	uint_t dpi_aggregates; /* statements that aggregate */
	uint_t dpi_recgens;    /* statements that record, default actions included */
	uint_t dpi_matches;    /* probes enabled */
	uint_t dpi_speculations;
} dtrace_proginfo_t;

/* `argv` gives the macro arguments, from $0. */
dtrace_prog_t *dtrace_program_strcompile(dtrace_hdl_t *dtp, const char *text,
					 dtrace_probespec_t spec, uint_t flags, int argc,
					 char *const argv[]);
dtrace_prog_t *dtrace_program_fcompile(dtrace_hdl_t *dtp, FILE *file, uint_t flags, int argc,
				       char *const argv[]);
/* Makes the program one of those that dtrace_go() starts. `info` may be NULL. */
int dtrace_program_exec(dtrace_hdl_t *dtp, dtrace_prog_t *program, dtrace_proginfo_t *info);
void dtrace_program_info(dtrace_hdl_t *dtp, dtrace_prog_t *program, dtrace_proginfo_t *info);

/* A statement, once for each probe description of its clause. */
typedef struct dtrace_stmtdesc {
	dtrace_ecbdesc_t *dtsd_ecbdesc;
	dtrace_actdesc_t *dtsd_action; /* NULL for the default action */
	dtrace_actdesc_t *dtsd_action_last;
	void *dtsd_aggdata; /* not NULL if it aggregates */
	void *dtsd_fmtdata; /* for dtrace_fprintf() and its like */
	void *dtsd_strdata; /* the name of the type that print() is given */
	void (*dtsd_callback)(void);
	void *dtsd_data;
	dtrace_attribute_t dtsd_descattr;
	dtrace_attribute_t dtsd_stmtattr;
} dtrace_stmtdesc_t;

typedef int dtrace_stmt_f(dtrace_hdl_t *, dtrace_prog_t *, dtrace_stmtdesc_t *, void *);

/* Stops at the first call that does not return 0, and returns what it did. */
int dtrace_stmt_iter(dtrace_hdl_t *dtp, dtrace_prog_t *program, dtrace_stmt_f *visit, void *arg);

/* Running. */

int dtrace_go(dtrace_hdl_t *dtp);
/* Fires END. What is left is for one more dtrace_work(). */
int dtrace_stop(dtrace_hdl_t *dtp);
/* Until there is work, or a signal. The process handler is called from here. */
void dtrace_sleep(dtrace_hdl_t *dtp);

#define DTRACE_STATUS_NONE 0 /* not started */
#define DTRACE_STATUS_OKAY 1
#define DTRACE_STATUS_EXITED 2
#define DTRACE_STATUS_FILLED 3
#define DTRACE_STATUS_STOPPED 4

int dtrace_status(dtrace_hdl_t *dtp);

typedef enum {
	DTRACEFLOW_ENTRY,
	DTRACEFLOW_RETURN,
	DTRACEFLOW_NONE
} dtrace_flowkind_t;

/* One firing of one clause. The descriptions last as long as the handle. */
typedef struct dtrace_probedata {
	dtrace_hdl_t *dtpda_handle;
	dtrace_eprobedesc_t *dtpda_edesc;
	dtrace_probedesc_t *dtpda_pdesc;
	processorid_t dtpda_cpu;
	caddr_t dtpda_data; /* the header for a probe callback; its value for a record callback */
	dtrace_flowkind_t dtpda_flow; /* these three under `flowindent` */
	const char *dtpda_prefix;
	int dtpda_indent;
} dtrace_probedata_t;

#define DTRACE_CONSUME_ERROR (-1)
#define DTRACE_CONSUME_THIS 0 /* let the library print it */
#define DTRACE_CONSUME_NEXT 1 /* skip it */
#define DTRACE_CONSUME_ABORT 2

typedef int dtrace_consume_probe_f(const dtrace_probedata_t *, void *);
/* Called once more after a firing's last record, with NULL. */
typedef int dtrace_consume_rec_f(const dtrace_probedata_t *, const dtrace_recdesc_t *, void *);

/*
 * Takes what the buffers hold now. A NULL `on_probe` answers DTRACE_CONSUME_THIS, and a NULL
 * `on_record` DTRACE_CONSUME_NEXT. If `out` is NULL, the buffered handler gets the output.
 */
int dtrace_consume(dtrace_hdl_t *dtp, FILE *out, dtrace_consume_probe_f *on_probe,
		   dtrace_consume_rec_f *on_record, void *arg);

typedef enum {
	DTRACE_WORKSTATUS_ERROR = -1,
	DTRACE_WORKSTATUS_OKAY,
	DTRACE_WORKSTATUS_DONE
} dtrace_workstatus_t;

/* dtrace_status(), dtrace_aggregate_snap() and dtrace_consume(), each when it is due. */
dtrace_workstatus_t dtrace_work(dtrace_hdl_t *dtp, FILE *out, dtrace_consume_probe_f *on_probe,
				dtrace_consume_rec_f *on_record, void *arg);

/* Formats. They belong to their handle. */

void *dtrace_printf_create(dtrace_hdl_t *dtp, const char *format);
void *dtrace_printa_create(dtrace_hdl_t *dtp, const char *format);
/* Writes the format's text as snprintf() would, and returns its length. */
size_t dtrace_printf_format(dtrace_hdl_t *dtp, void *format, char *text, size_t size);

/* Each does its action on a firing's `data`, and returns how many of the records it used. */
int dtrace_fprintf(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		   const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size);
int dtrace_fprinta(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		   const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size);
int dtrace_system(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		  const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size);
int dtrace_freopen(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		   const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size);
/* Does a print() on one value. `type` is its dtsd_strdata. Returns the size of the type. */
int dtrace_print(dtrace_hdl_t *dtp, FILE *out, const char *type, caddr_t data, size_t size);

/*
 * Handlers: one of each kind to a handle, or EALREADY. DTRACE_HANDLE_ABORT stops the D program, and
 * the function that called the handler fails. With no handler, a drop or a DTRACEFLT_LIBRARY makes
 * that function fail too, while a clause's fault only fires ERROR.
 */

#define DTRACE_HANDLE_ABORT (-1)
#define DTRACE_HANDLE_OK 0

typedef struct dtrace_errdata {
	dtrace_hdl_t *dteda_handle;
	dtrace_eprobedesc_t *dteda_edesc; /* of the clause that faulted */
	dtrace_probedesc_t *dteda_pdesc;
	processorid_t dteda_cpu;
	int dteda_action; /* from 1; 0 is the predicate */
	int dteda_offset; /* in the clause's code, or -1 */
	int dteda_fault;  /* DTRACEFLT_* */
	uint64_t dteda_addr;
	const char *dteda_msg; /* ends with a newline */
} dtrace_errdata_t;

typedef int dtrace_handle_err_f(const dtrace_errdata_t *, void *);
int dtrace_handle_err(dtrace_hdl_t *dtp, dtrace_handle_err_f *handler, void *arg);

typedef enum {
	DTRACEDROP_PRINCIPAL,
	DTRACEDROP_AGGREGATION,
	DTRACEDROP_DYNAMIC,
	DTRACEDROP_DYNRINSE,
	DTRACEDROP_DYNDIRTY,
	DTRACEDROP_SPEC,
	DTRACEDROP_SPECBUSY,
	DTRACEDROP_SPECUNAVAIL,
	DTRACEDROP_STKSTROVERFLOW,
	DTRACEDROP_DBLERROR
} dtrace_dropkind_t;

typedef struct dtrace_dropdata {
	dtrace_hdl_t *dtdda_handle;
	processorid_t dtdda_cpu; /* DTRACE_CPUALL but for principal and aggregation drops */
	dtrace_dropkind_t dtdda_kind;
	uint64_t dtdda_drops;  /* since the last report */
	uint64_t dtdda_total;  /* of this kind, these included */
	const char *dtdda_msg; /* ends with a newline */
} dtrace_dropdata_t;

typedef int dtrace_handle_drop_f(const dtrace_dropdata_t *, void *);
int dtrace_handle_drop(dtrace_hdl_t *dtp, dtrace_handle_drop_f *handler, void *arg);

/* The message is NULL when the process has ended. */
typedef void dtrace_handle_proc_f(struct ps_prochandle *, const char *, void *);
int dtrace_handle_proc(dtrace_hdl_t *dtp, dtrace_handle_proc_f *handler, void *arg);

#define DTRACE_BUFDATA_AGGKEY 0x0001
#define DTRACE_BUFDATA_AGGVAL 0x0002
#define DTRACE_BUFDATA_AGGFORMAT 0x0004 /* text around the keys and values */
#define DTRACE_BUFDATA_AGGLAST 0x0008	/* the end of one key's output */

typedef struct dtrace_bufdata {
	dtrace_hdl_t *dtbda_handle;
	const char *dtbda_buffered;
	dtrace_probedata_t *dtbda_probe;       /* NULL for an aggregation's output */
	const dtrace_recdesc_t *dtbda_recdesc; /* NULL for text that is no value's */
	const dtrace_aggdata_t *dtbda_aggdata; /* NULL for any other output */
	uint32_t dtbda_flags;
} dtrace_bufdata_t;

typedef int dtrace_handle_buffered_f(const dtrace_bufdata_t *, void *);
int dtrace_handle_buffered(dtrace_hdl_t *dtp, dtrace_handle_buffered_f *handler, void *arg);

typedef struct dtrace_setoptdata {
	dtrace_hdl_t *dtsda_handle;
	const dtrace_probedata_t *dtsda_probe;
	const char *dtsda_option;
	dtrace_optval_t dtsda_oldval;
	dtrace_optval_t dtsda_newval;
} dtrace_setoptdata_t;

typedef int dtrace_handle_setopt_f(const dtrace_setoptdata_t *, void *);
int dtrace_handle_setopt(dtrace_hdl_t *dtp, dtrace_handle_setopt_f *handler, void *arg);

/* Aggregations. */

#define DTRACE_A_PERCPU 0x0001
#define DTRACE_A_KEEPDELTA 0x0002
#define DTRACE_A_ANONYMOUS 0x0004
#define DTRACE_A_TOTAL 0x0008
#define DTRACE_A_MINMAXBIN 0x0010
#define DTRACE_A_HASNEGATIVES 0x0020
#define DTRACE_A_HASPOSITIVES 0x0040

#define DTRACE_AGD_PRINTED 0x1	/* a printa() has printed it */
#define DTRACE_AGGZOOM_MAX 0.95 /* the share of the width that `aggzoom` gives the longest bar */

/* One key of one aggregation. It lasts until it is removed. */
struct dtrace_aggdata {
	dtrace_hdl_t *dtada_handle;
	dtrace_aggdesc_t *dtada_desc;
	dtrace_eprobedesc_t *dtada_edesc; /* of the first enabling that adds to the aggregation */
	dtrace_probedesc_t *dtada_pdesc;
	caddr_t dtada_data;
	uint64_t dtada_normal; /* what to divide the value by */
	size_t dtada_size;
	caddr_t dtada_delta;	     /* NULL */
	caddr_t *dtada_percpu;	     /* under `aggpercpu`, by CPU up to _SC_CPUID_MAX */
	caddr_t *dtada_percpu_delta; /* NULL */
	int64_t dtada_total;	     /* these four while `agghist`, `aggpack` or `aggzoom` prints */
	uint16_t dtada_minbin;
	uint16_t dtada_maxbin;
	uint32_t dtada_flags;
};

#define DTRACE_AGGWALK_ERROR (-1)
#define DTRACE_AGGWALK_NEXT 0
#define DTRACE_AGGWALK_ABORT 1
#define DTRACE_AGGWALK_CLEAR 2
#define DTRACE_AGGWALK_NORMALIZE 3 /* by the dtada_normal that the callback has set */
#define DTRACE_AGGWALK_DENORMALIZE 4
#define DTRACE_AGGWALK_REMOVE 5

typedef int dtrace_aggregate_f(const dtrace_aggdata_t *, void *);
typedef int dtrace_aggregate_walk_f(dtrace_hdl_t *, dtrace_aggregate_f *, void *);
/* The first element gives the key, and each of the others one aggregation's value. */
typedef int dtrace_aggregate_walk_joined_f(const dtrace_aggdata_t **, const int, void *);

/* Brings in what was aggregated since the last time. */
int dtrace_aggregate_snap(dtrace_hdl_t *dtp);
/* Zeroes the values, and keeps the keys. */
void dtrace_aggregate_clear(dtrace_hdl_t *dtp);
/* Prints what no printa() has. A NULL `walk` is dtrace_aggregate_walk_sorted(). */
int dtrace_aggregate_print(dtrace_hdl_t *dtp, FILE *out, dtrace_aggregate_walk_f *walk);

/* In no order. */
int dtrace_aggregate_walk(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
/* As the `aggsort` options say. */
int dtrace_aggregate_walk_sorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
/* Variable by variable, each by key or by value. */
int dtrace_aggregate_walk_keysorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
int dtrace_aggregate_walk_valsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
int dtrace_aggregate_walk_keyrevsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
int dtrace_aggregate_walk_valrevsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
/* By key or by value first, and only then by variable. */
int dtrace_aggregate_walk_keyvarsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
int dtrace_aggregate_walk_valvarsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
int dtrace_aggregate_walk_keyvarrevsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
int dtrace_aggregate_walk_valvarrevsorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg);
/* Each key of any of the variables, as printa() joins them. A callback can only go on or end. */
int dtrace_aggregate_walk_joined(dtrace_hdl_t *dtp, dtrace_aggvarid_t *variables, int count,
				 dtrace_aggregate_walk_joined_f *visit, void *arg);

/* Processes. The first is $target. */

/* Starts a command, and holds it until dtrace_proc_continue(). */
struct ps_prochandle *dtrace_proc_create(dtrace_hdl_t *dtp, const char *file, char *const *argv);
/* With the two more arguments of OpenDTrace. An `in_child` other than NULL is refused. */
struct ps_prochandle *dtrace_proc_create_hooked(dtrace_hdl_t *dtp, const char *file,
						char *const *argv, proc_child_func *in_child,
						void *arg);
/* A call with five arguments goes to that one. */
#define DTRACE_SIXTH_(a, b, c, d, e, sixth, ...) sixth
#define dtrace_proc_create(...)                                                   \
	DTRACE_SIXTH_(__VA_ARGS__, dtrace_proc_create_hooked, dtrace_proc_create, \
		      dtrace_proc_create, 0)                                      \
	(__VA_ARGS__)
struct ps_prochandle *dtrace_proc_grab(dtrace_hdl_t *dtp, pid_t pid, int flags);
void dtrace_proc_continue(dtrace_hdl_t *dtp, struct ps_prochandle *process);
/* Kills a process that was created, and leaves one that was grabbed. */
void dtrace_proc_release(dtrace_hdl_t *dtp, struct ps_prochandle *process);

/* Symbols. */

#define DTRACE_OBJ_EXEC ((const char *)0L)
#define DTRACE_OBJ_RTLD ((const char *)1L)
#define DTRACE_OBJ_CDEFS ((const char *)2L)
#define DTRACE_OBJ_DDEFS ((const char *)3L)
#define DTRACE_OBJ_EVERY ((const char *)-1L)
#define DTRACE_OBJ_KMODS ((const char *)-2L)
#define DTRACE_OBJ_UMODS ((const char *)-3L)

typedef struct dtrace_syminfo {
	const char *dts_object;
	const char *dts_name;
	ulong_t dts_id;
} dtrace_syminfo_t;

#define DTRACE_OBJ_F_KERNEL 0x1
#define DTRACE_OBJ_F_PRIMARY 0x2

typedef struct dtrace_objinfo {
	const char *dto_name;
	const char *dto_file;
	int dto_id;
	uint_t dto_flags;
	GElf_Addr dto_text_va;
	GElf_Xword dto_text_size;
	GElf_Addr dto_data_va;
	GElf_Xword dto_data_size;
	GElf_Addr dto_bss_va;
	GElf_Xword dto_bss_size;
} dtrace_objinfo_t;

typedef int dtrace_obj_f(dtrace_hdl_t *, const dtrace_objinfo_t *, void *);

/* The kernel, "vmlinux", and its modules. Stops at the first visit that gives other than 0. */
int dtrace_object_iter(dtrace_hdl_t *dtp, dtrace_obj_f *visit, void *arg);
int dtrace_object_info(dtrace_hdl_t *dtp, const char *object, dtrace_objinfo_t *info);

/* The kernel's. `symbol` and `info` may be NULL. */
int dtrace_lookup_by_name(dtrace_hdl_t *dtp, const char *object, const char *name, GElf_Sym *symbol,
			  dtrace_syminfo_t *info);
int dtrace_lookup_by_addr(dtrace_hdl_t *dtp, GElf_Addr address, GElf_Sym *symbol,
			  dtrace_syminfo_t *info);
/* Has the kernel's symbols read again, for modules that have come or gone. */
void dtrace_update(dtrace_hdl_t *dtp);
/* Write object`symbol+offset as snprintf() would, and return its length. */
int dtrace_addr2str(dtrace_hdl_t *dtp, uint64_t address, char *text, int size);
int dtrace_uaddr2str(dtrace_hdl_t *dtp, pid_t pid, uint64_t address, char *text, int size);

/* Probes. */

typedef int dtrace_probe_f(dtrace_hdl_t *, const dtrace_probedesc_t *, void *);

/* A NULL `pattern` is every probe. Stops as dtrace_stmt_iter() does; fails if none matches. */
int dtrace_probe_iter(dtrace_hdl_t *dtp, const dtrace_probedesc_t *pattern, dtrace_probe_f *visit,
		      void *arg);

#define DTT_FL_USER 0x1

/* For ctf_type_name(). */
typedef struct dtrace_typeinfo {
	const char *dtt_object;
	ctf_file_t *dtt_ctfp;
	ctf_id_t dtt_type;
	uint_t dtt_flags;
} dtrace_typeinfo_t;

typedef struct dtrace_probeinfo {
	dtrace_attribute_t dtp_attr;
	dtrace_attribute_t dtp_arga;
	const dtrace_typeinfo_t *dtp_argv; /* of args[]; they last as long as the handle */
	int dtp_argc;
} dtrace_probeinfo_t;

/* Fails unless the probes that match all have the same types of arguments. */
int dtrace_probe_info(dtrace_hdl_t *dtp, const dtrace_probedesc_t *pattern,
		      dtrace_probeinfo_t *info);

int dtrace_str2desc(dtrace_hdl_t *dtp, dtrace_probespec_t spec, const char *text,
		    dtrace_probedesc_t *desc);
/* The same, with $1 and the other macro variables. */
int dtrace_xstr2desc(dtrace_hdl_t *dtp, dtrace_probespec_t spec, const char *text, int argc,
		     char *const argv[], dtrace_probedesc_t *desc);
int dtrace_id2desc(dtrace_hdl_t *dtp, dtrace_id_t id, dtrace_probedesc_t *desc);

#define DTRACE_DESC2STR_MAX 1024
char *dtrace_desc2str(const dtrace_probedesc_t *desc, char *text, size_t size);

#define DTRACE_ATTR2STR_MAX 64
char *dtrace_attr2str(dtrace_attribute_t attribute, char *text, size_t size);
int dtrace_str2attr(const char *text, dtrace_attribute_t *attribute);
const char *dtrace_stability_name(dtrace_stability_t stability);
const char *dtrace_class_name(dtrace_class_t dependency);

/*
 * There is no driver and no DOF. A consumer that has a use for them still builds, and these fail
 * with ENOTSUP when it comes to that use.
 */

#define DTRACE_D_STRIP 0x01
#define DTRACE_D_PROBES 0x02
#define DTRACE_D_MASK 0x03

struct dtrace_vector {
	int (*dtv_ioctl)(void *, int, void *);
	int (*dtv_lookup_by_addr)(void *, GElf_Addr, GElf_Sym *, dtrace_syminfo_t *);
	int (*dtv_status)(void *, processorid_t);
	long (*dtv_sysconf)(void *, int);
};

/* With no vector, it is dtrace_open(). */
dtrace_hdl_t *dtrace_vopen(int version, int flags, int *error, const dtrace_vector_t *vector,
			   void *arg);
int dtrace_ctlfd(dtrace_hdl_t *dtp);
int dtrace_program_link(dtrace_hdl_t *dtp, dtrace_prog_t *program, uint_t flags, const char *file,
			int count, char *const objects[]);
int dtrace_program_header(dtrace_hdl_t *dtp, FILE *out, const char *file);
void *dtrace_dof_create(dtrace_hdl_t *dtp, dtrace_prog_t *program, uint_t flags);
void *dtrace_getopt_dof(dtrace_hdl_t *dtp);
void *dtrace_geterr_dof(dtrace_hdl_t *dtp);
void dtrace_dof_destroy(dtrace_hdl_t *dtp, void *dof);
/* Returns 0: no provider is a kernel module. */
int dtrace_provider_modules(dtrace_hdl_t *dtp, const char **modules, int count);

/* Sillage's own. */

/* 0 until a clause calls exit(). Then 1, with the last one's `*status`, even if its record drops.
 */
int dtrace_exited(dtrace_hdl_t *dtp, int *status);

pid_t dtrace_proc_pid(const struct ps_prochandle *process);
/* 0 while it runs. Then 1, and `*status` is as waitpid() gives it, or -1 if that is not known. */
int dtrace_proc_ended(const struct ps_prochandle *process, int *status);

/* The next thing that a user should know and no handler is told, until the next call; or NULL. */
const char *dtrace_take_warning(dtrace_hdl_t *dtp);

/* `type` is that of args[index], in D. `name` is NULL if the argument has none. */
typedef int dtrace_argument_f(int index, const char *type, const char *name, void *arg);
int dtrace_argument_iter(dtrace_hdl_t *dtp, dtrace_id_t probe, dtrace_argument_f *visit, void *arg);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
