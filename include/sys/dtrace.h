/*
 * The data that a D program produces, and its descriptions. Names, values and layouts are those of
 * illumos, since consumers and language bindings count on them. <dtrace.h> has the functions.
 */
#ifndef _SYS_DTRACE_H
#define _SYS_DTRACE_H

#include <stdint.h>
#include <sys/types.h>

/* The Solaris types that the interface is written in. */
typedef unsigned char uchar_t;
typedef unsigned short ushort_t;
typedef unsigned int uint_t;
typedef unsigned long ulong_t;
typedef long long longlong_t;
typedef unsigned long long u_longlong_t;
typedef long long hrtime_t; /* nanoseconds */
typedef int processorid_t;
typedef enum {
	B_FALSE,
	B_TRUE
} boolean_t;
#ifndef __USE_MISC
typedef char *caddr_t;
#endif

#ifndef NANOSEC
#define MILLISEC 1000
#define MICROSEC 1000000
#define NANOSEC 1000000000LL
#endif

/* For sysconf(), as in OpenDTrace. */
#ifndef _SC_CPUID_MAX
#define _SC_CPUID_MAX _SC_NPROCESSORS_CONF
#define _SC_NPROCESSORS_MAX _SC_NPROCESSORS_CONF
#endif

typedef uint32_t dtrace_id_t;	   /* a probe */
typedef uint32_t dtrace_epid_t;	   /* an enabling: one clause on one probe */
typedef uint32_t dtrace_aggid_t;   /* an aggregation's description */
typedef int64_t dtrace_aggvarid_t; /* an aggregation variable */
typedef uint16_t dtrace_actkind_t; /* DTRACEACT_* or DTRACEAGG_* */
typedef int64_t dtrace_optval_t;

#define DTRACE_CPUALL (-1)
#define DTRACE_IDNONE 0
#define DTRACE_EPIDNONE 0
#define DTRACE_AGGIDNONE 0
#define DTRACE_AGGVARIDNONE 0
#define DTRACE_ARGNONE (-1)

/* Probes. The lengths count the NUL. */

#define DTRACE_PROVNAMELEN 64
#define DTRACE_MODNAMELEN 64
#define DTRACE_FUNCNAMELEN 128
#define DTRACE_NAMELEN 64
#define DTRACE_FULLNAMELEN \
	(DTRACE_PROVNAMELEN + DTRACE_MODNAMELEN + DTRACE_FUNCNAMELEN + DTRACE_NAMELEN + 4)
#define DTRACE_ARGTYPELEN 128

/* Which part of provider:module:function:name a shortened description ends with. */
typedef enum dtrace_probespec {
	DTRACE_PROBESPEC_NONE = -1,
	DTRACE_PROBESPEC_PROVIDER = 0,
	DTRACE_PROBESPEC_MOD,
	DTRACE_PROBESPEC_FUNC,
	DTRACE_PROBESPEC_NAME
} dtrace_probespec_t;

/* One probe, or with DTRACE_IDNONE a pattern whose empty parts match anything. */
typedef struct dtrace_probedesc {
	dtrace_id_t dtpd_id;
	char dtpd_provider[DTRACE_PROVNAMELEN];
	char dtpd_mod[DTRACE_MODNAMELEN];
	char dtpd_func[DTRACE_FUNCNAMELEN];
	char dtpd_name[DTRACE_NAMELEN];
} dtrace_probedesc_t;

/* Actions. The high byte is the class. */

#define DTRACEACT_NONE 0
#define DTRACEACT_DIFEXPR 1 /* trace(), print(), or a statement that records nothing */
#define DTRACEACT_EXIT 2
#define DTRACEACT_PRINTF 3
#define DTRACEACT_PRINTA 4
#define DTRACEACT_LIBACT 5 /* clear(), normalize(), trunc(), setopt() and their like */
#define DTRACEACT_TRACEMEM 6
#define DTRACEACT_TRACEMEM_DYNSIZE 7
#define DTRACEACT_PRINTM 8 /* OpenDTrace's; no record has it */

#define DTRACEACT_PROC 0x0100
#define DTRACEACT_USTACK 0x0101
#define DTRACEACT_JSTACK 0x0102
#define DTRACEACT_USYM 0x0103
#define DTRACEACT_UMOD 0x0104
#define DTRACEACT_UADDR 0x0105

#define DTRACEACT_PROC_DESTRUCTIVE 0x0200
#define DTRACEACT_STOP 0x0201
#define DTRACEACT_RAISE 0x0202
#define DTRACEACT_SYSTEM 0x0203
#define DTRACEACT_FREOPEN 0x0204

#define DTRACEACT_PROC_CONTROL 0x0300

#define DTRACEACT_KERNEL 0x0400
#define DTRACEACT_STACK 0x0401
#define DTRACEACT_SYM 0x0402
#define DTRACEACT_MOD 0x0403

#define DTRACEACT_KERNEL_DESTRUCTIVE 0x0500
#define DTRACEACT_BREAKPOINT 0x0501
#define DTRACEACT_PANIC 0x0502
#define DTRACEACT_CHILL 0x0503

#define DTRACEACT_SPECULATIVE 0x0600
#define DTRACEACT_SPECULATE 0x0601
#define DTRACEACT_COMMIT 0x0602
#define DTRACEACT_DISCARD 0x0603

#define DTRACEACT_AGGREGATION 0x0700
#define DTRACEAGG_COUNT 0x0701
#define DTRACEAGG_MIN 0x0702
#define DTRACEAGG_MAX 0x0703
#define DTRACEAGG_AVG 0x0704 /* two words: the count and the sum */
#define DTRACEAGG_SUM 0x0705
#define DTRACEAGG_STDDEV 0x0706 /* the count, the sum, and 128 bits of squares, low word first */
#define DTRACEAGG_QUANTIZE 0x0707
#define DTRACEAGG_LQUANTIZE 0x0708  /* the parameters, then the buckets */
#define DTRACEAGG_LLQUANTIZE 0x0709 /* the same */

#define DTRACEACT_CLASS(kind) ((kind)&0xff00)
#define DTRACEACT_ISAGG(kind) (DTRACEACT_CLASS(kind) == DTRACEACT_AGGREGATION)
#define DTRACEACT_ISSPECULATIVE(kind) (DTRACEACT_CLASS(kind) == DTRACEACT_SPECULATIVE)
#define DTRACEACT_ISDESTRUCTIVE(kind)                           \
	(DTRACEACT_CLASS(kind) == DTRACEACT_PROC_DESTRUCTIVE || \
	 DTRACEACT_CLASS(kind) == DTRACEACT_KERNEL_DESTRUCTIVE)
#define DTRACEACT_ISPRINTFLIKE(kind)                                                               \
	((kind) == DTRACEACT_PRINTF || (kind) == DTRACEACT_PRINTA || (kind) == DTRACEACT_SYSTEM || \
	 (kind) == DTRACEACT_FREOPEN)

/* quantize(): the negative powers of two, zero, then the positive ones. */
#define DTRACE_QUANTIZE_NBUCKETS 127
#define DTRACE_QUANTIZE_ZEROBUCKET 63
#define DTRACE_QUANTIZE_BUCKETVAL(bucket)                  \
	((int64_t)((bucket) > 63    ? 1LL << ((bucket)-64) \
		   : (bucket) == 63 ? 0                    \
				    : -(1LL << (62 - (bucket)))))

/* lquantize(): what is below the base, `levels` steps, then what is above. */
#define DTRACE_LQUANTIZE_STEPSHIFT 48
#define DTRACE_LQUANTIZE_STEPMASK UINT64_C(0xffff000000000000)
#define DTRACE_LQUANTIZE_LEVELSHIFT 32
#define DTRACE_LQUANTIZE_LEVELMASK UINT64_C(0x0000ffff00000000)
#define DTRACE_LQUANTIZE_BASESHIFT 0
#define DTRACE_LQUANTIZE_BASEMASK UINT64_C(0x00000000ffffffff)
#define DTRACE_LQUANTIZE_STEP(word) ((uint16_t)((uint64_t)(word) >> DTRACE_LQUANTIZE_STEPSHIFT))
#define DTRACE_LQUANTIZE_LEVELS(word) ((uint16_t)((uint64_t)(word) >> DTRACE_LQUANTIZE_LEVELSHIFT))
#define DTRACE_LQUANTIZE_BASE(word) ((int32_t)(word))

/* llquantize(): what is below factor^low, the steps of each magnitude, then what is above. */
#define DTRACE_LLQUANTIZE_FACTORSHIFT 48
#define DTRACE_LLQUANTIZE_FACTORMASK UINT64_C(0xffff000000000000)
#define DTRACE_LLQUANTIZE_LOWSHIFT 32
#define DTRACE_LLQUANTIZE_LOWMASK UINT64_C(0x0000ffff00000000)
#define DTRACE_LLQUANTIZE_HIGHSHIFT 16
#define DTRACE_LLQUANTIZE_HIGHMASK UINT64_C(0x00000000ffff0000)
#define DTRACE_LLQUANTIZE_NSTEPSHIFT 0
#define DTRACE_LLQUANTIZE_NSTEPMASK UINT64_C(0x000000000000ffff)
#define DTRACE_LLQUANTIZE_FACTOR(word) \
	((uint16_t)((uint64_t)(word) >> DTRACE_LLQUANTIZE_FACTORSHIFT))
#define DTRACE_LLQUANTIZE_LOW(word) ((uint16_t)((uint64_t)(word) >> DTRACE_LLQUANTIZE_LOWSHIFT))
#define DTRACE_LLQUANTIZE_HIGH(word) ((uint16_t)((uint64_t)(word) >> DTRACE_LLQUANTIZE_HIGHSHIFT))
#define DTRACE_LLQUANTIZE_NSTEP(word) ((uint16_t)(word))

/* The dtrd_arg of ustack(), whose data is the pid, the frames, then the strings. */
#define DTRACE_USTACK_ARG(frames, strings) ((uint64_t)(strings) << 32 | (uint32_t)(frames))
#define DTRACE_USTACK_NFRAMES(argument) ((uint32_t)(argument))
#define DTRACE_USTACK_STRSIZE(argument) ((uint32_t)((uint64_t)(argument) >> 32))

/* Clauses. Their code is eBPF, not DIF, so a dtrace_difo_t is never there to look into. */

typedef struct dtrace_difo dtrace_difo_t;

typedef struct dtrace_preddesc {
	dtrace_difo_t *dtpdd_difo;
	struct dtrace_predicate *dtpdd_predicate;
} dtrace_preddesc_t;

typedef struct dtrace_actdesc {
	dtrace_difo_t *dtad_difo;
	struct dtrace_actdesc *dtad_next;
	dtrace_actkind_t dtad_kind;
	uint32_t dtad_ntuple; /* of an aggregating action: its keys, and 1 for the variable */
	uint64_t dtad_arg;
	uint64_t dtad_uarg; /* the address of its dtrace_stmtdesc_t */
	int dtad_refcnt;
} dtrace_actdesc_t;

/* One probe description of a clause, with the clause's actions. */
typedef struct dtrace_ecbdesc {
	dtrace_actdesc_t *dted_action;
	dtrace_preddesc_t dted_pred;
	dtrace_probedesc_t dted_probe;
	uint64_t dted_uarg;
	int dted_refcnt;
} dtrace_ecbdesc_t;

/* Of DTrace's driver and object format. Consumers declare them, but no function here gives one. */

typedef struct dtrace_bufdesc {
	uint64_t dtbd_size;
	uint32_t dtbd_cpu, dtbd_errors;
	uint64_t dtbd_drops;
	char *dtbd_data;
	uint64_t dtbd_oldest, dtbd_timestamp;
} dtrace_bufdesc_t;

typedef struct dtrace_status {
	uint64_t dtst_dyndrops, dtst_dyndrops_rinsing, dtst_dyndrops_dirty;
	uint64_t dtst_specdrops, dtst_specdrops_busy, dtst_specdrops_unavail;
	uint64_t dtst_errors, dtst_filled, dtst_stkstroverflows, dtst_dblerrors;
	char dtst_killed, dtst_exiting, dtst_pad[6];
} dtrace_status_t;

typedef struct dof_hdr {
	uint8_t dofh_ident[16];
	uint32_t dofh_flags, dofh_hdrsize, dofh_secsize, dofh_secnum;
	uint64_t dofh_secoff, dofh_loadsz, dofh_filesz, dofh_pad;
} dof_hdr_t;

/* Recorded data. */

/* What a firing's data starts with. */
typedef struct dtrace_rechdr {
	dtrace_epid_t dtrh_epid;
	uint32_t dtrh_timestamp_hi;
	uint32_t dtrh_timestamp_lo;
} dtrace_rechdr_t;

#define DTRACE_RECORD_LOAD_TIMESTAMP(header) \
	((uint64_t)(header)->dtrh_timestamp_hi << 32 | (header)->dtrh_timestamp_lo)
#define DTRACE_RECORD_STORE_TIMESTAMP(header, time)                        \
	((header)->dtrh_timestamp_hi = (uint32_t)((uint64_t)(time) >> 32), \
	 (header)->dtrh_timestamp_lo = (uint32_t)(time))

/* One value of a firing or of an aggregation. */
typedef struct dtrace_recdesc {
	dtrace_actkind_t dtrd_action;
	uint32_t dtrd_size;
	uint32_t dtrd_offset; /* from the start of the data */
	uint16_t dtrd_alignment;
	uint16_t dtrd_format; /* not 0 in the first value of a statement with a format or a type */
	uint64_t dtrd_arg;
	uint64_t dtrd_uarg; /* the same in all the values of one statement */
} dtrace_recdesc_t;

/* What an enabling records each time it fires. */
typedef struct dtrace_eprobedesc {
	dtrace_epid_t dtepd_epid;
	dtrace_id_t dtepd_probeid;
	uint64_t dtepd_uarg;
	uint32_t dtepd_size; /* with the header */
	int dtepd_nrecs;
	dtrace_recdesc_t dtepd_rec[1]; /* and the others after it */
} dtrace_eprobedesc_t;

/* An aggregation's records: the variable's id, each key, then the value. */
typedef struct dtrace_aggdesc {
	char *dtagd_name; /* without the @; "_" if it has none */
	dtrace_aggvarid_t dtagd_varid;
	int dtagd_flags; /* DTRACE_AGD_PRINTED */
	dtrace_aggid_t dtagd_id;
	dtrace_epid_t dtagd_epid;
	uint32_t dtagd_size;
	int dtagd_nrecs;
	uint32_t dtagd_pad;
	dtrace_recdesc_t dtagd_rec[1]; /* and the others after it */
} dtrace_aggdesc_t;

#define DTRACE_SIZEOF_EPROBEDESC(desc) \
	(sizeof(dtrace_eprobedesc_t) + \
	 sizeof(dtrace_recdesc_t) * ((desc)->dtepd_nrecs > 1 ? (desc)->dtepd_nrecs - 1 : 0))
#define DTRACE_SIZEOF_AGGDESC(desc) \
	(sizeof(dtrace_aggdesc_t) + \
	 sizeof(dtrace_recdesc_t) * ((desc)->dtagd_nrecs > 1 ? (desc)->dtagd_nrecs - 1 : 0))

/* Options. dtrace_setopt() and dtrace_getopt() take their names, in lower case. */

#define DTRACEOPT_BUFSIZE 0
#define DTRACEOPT_BUFPOLICY 1
#define DTRACEOPT_DYNVARSIZE 2
#define DTRACEOPT_AGGSIZE 3
#define DTRACEOPT_SPECSIZE 4
#define DTRACEOPT_NSPEC 5
#define DTRACEOPT_STRSIZE 6
#define DTRACEOPT_CLEANRATE 7
#define DTRACEOPT_CPU 8
#define DTRACEOPT_BUFRESIZE 9
#define DTRACEOPT_GRABANON 10
#define DTRACEOPT_FLOWINDENT 11
#define DTRACEOPT_QUIET 12
#define DTRACEOPT_STACKFRAMES 13
#define DTRACEOPT_USTACKFRAMES 14
#define DTRACEOPT_AGGRATE 15
#define DTRACEOPT_SWITCHRATE 16
#define DTRACEOPT_STATUSRATE 17
#define DTRACEOPT_DESTRUCTIVE 18
#define DTRACEOPT_STACKINDENT 19
#define DTRACEOPT_RAWBYTES 20
#define DTRACEOPT_JSTACKFRAMES 21
#define DTRACEOPT_JSTACKSTRSIZE 22
#define DTRACEOPT_AGGSORTKEY 23
#define DTRACEOPT_AGGSORTREV 24
#define DTRACEOPT_AGGSORTPOS 25
#define DTRACEOPT_AGGSORTKEYPOS 26
#define DTRACEOPT_TEMPORAL 27
#define DTRACEOPT_AGGHIST 28
#define DTRACEOPT_AGGPACK 29
#define DTRACEOPT_AGGZOOM 30
#define DTRACEOPT_ZONE 31
#define DTRACEOPT_MAX 32

/* The value of an option that is off, or was never set. */
#define DTRACEOPT_UNSET ((dtrace_optval_t)-2)

#define DTRACEOPT_BUFPOLICY_RING 0
#define DTRACEOPT_BUFPOLICY_FILL 1
#define DTRACEOPT_BUFPOLICY_SWITCH 2

#define DTRACEOPT_BUFRESIZE_AUTO 0
#define DTRACEOPT_BUFRESIZE_MANUAL 1

/* Faults of a running clause: arg4 of ERROR, and dteda_fault. */

#define DTRACEFLT_UNKNOWN 0
#define DTRACEFLT_BADADDR 1
#define DTRACEFLT_BADALIGN 2
#define DTRACEFLT_ILLOP 3
#define DTRACEFLT_DIVZERO 4
#define DTRACEFLT_NOSCRATCH 5
#define DTRACEFLT_KPRIV 6
#define DTRACEFLT_UPRIV 7
#define DTRACEFLT_TUPOFLOW 8
#define DTRACEFLT_BADSTACK 9
#define DTRACEFLT_LIBRARY 1000 /* found by the consumer, such as a setopt() that is refused */

/* How far the names and the data of an interface can be relied on, and where. */

typedef uint8_t dtrace_stability_t;
typedef uint8_t dtrace_class_t;

#define DTRACE_STABILITY_INTERNAL 0
#define DTRACE_STABILITY_PRIVATE 1
#define DTRACE_STABILITY_OBSOLETE 2
#define DTRACE_STABILITY_EXTERNAL 3
#define DTRACE_STABILITY_UNSTABLE 4
#define DTRACE_STABILITY_EVOLVING 5
#define DTRACE_STABILITY_STABLE 6
#define DTRACE_STABILITY_STANDARD 7
#define DTRACE_STABILITY_MAX 7

#define DTRACE_CLASS_UNKNOWN 0
#define DTRACE_CLASS_CPU 1
#define DTRACE_CLASS_PLATFORM 2
#define DTRACE_CLASS_GROUP 3
#define DTRACE_CLASS_ISA 4
#define DTRACE_CLASS_COMMON 5
#define DTRACE_CLASS_MAX 5

typedef struct dtrace_attribute {
	dtrace_stability_t dtat_name;
	dtrace_stability_t dtat_data;
	dtrace_class_t dtat_class;
} dtrace_attribute_t;

#endif
