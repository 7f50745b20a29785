/*
 * What compiled D clauses and the runtime agree on, in a program and in the kernel alike.
 *
 * A clause is an eBPF function that uses no stack. It starts with the *machine* in R1, which it
 * only passes on, and in R2 a pointer to the firing's *frame*, which it reads and writes at
 * constant offsets. All else is done by calling routines. So the code holds no address, suits any
 * probe, and gives a verifier nothing to prove.
 *
 *   frame  | d_frame | inputs and clause-local variables | a clause's record, keys, temporaries |
 *
 * D sees 64-bit addresses. Those of its own memory name a region and an offset, and are the same
 * in every process. Any other is the traced process's or the kernel's, and can only be read.
 */
#pragma once

#include <stdint.h>

enum d_region {
	D_REGION_CONSTANTS, /* cannot be written */
	D_REGION_GLOBALS,
	D_REGION_FRAME,	  /* of the firing; its struct d_frame cannot be written */
	D_REGION_SCRATCH, /* what D_ALLOCATE has given to the clause so far */
	D_REGION_RUNTIME  /* the first of the runtime's own: dynamic variables, names of probes */
};

/* No processor takes these for addresses. */
#define D_MEMORY 0x0d00000000000000ULL
#define D_REGION_SHIFT 40
#define D_ADDRESS(region, offset) (D_MEMORY + ((uint64_t)(region) << D_REGION_SHIFT) + (offset))

/* The values of DTRACEFLT_*. */
enum d_fault {
	D_FAULT_NONE = 0,
	D_FAULT_ADDRESS = 1,
	D_FAULT_ALIGNMENT = 2,
	D_FAULT_OPERATION = 3,
	D_FAULT_DIVISION = 4,
	D_FAULT_SCRATCH = 5,
	D_FAULT_DROP = 0x100 /* ends the clause too, but is a counted drop and fires no ERROR */
};

/*
 * `fault` is 0 when a clause starts, and the clause ends as soon as a routine has set it. It then
 * returns D_PLACE(): the number of the action, 0 being the predicate, and of the instruction.
 */
struct d_frame {
	uint64_t fault;
	uint64_t fault_value; /* such as the address */
};

#define D_PLACE(action, offset) ((uint64_t)(action) << 32 | (offset))

/* What a program needs. Sizes are multiples of 8, but for that of strings. */
struct d_needs {
	uint32_t string_size; /* with the NUL; a longer string is cut */
	uint32_t constants_size, globals_size;
	uint32_t frame_size;
	uint32_t locals_size; /* the bytes after struct d_frame that are 0 when a probe fires */
	uint32_t record_size; /* the largest, header included */
	uint32_t aggregation_key_size, aggregation_value_size; /* the largest; 0 if none */
	uint32_t variable_key_size, variable_value_size;       /* the same, of dynamic variables */
	uint32_t uses_scratch, uses_speculations;
};

#define D_MAX_STRING_SIZE 65536
#define D_MAX_FRAME_SIZE (1U << 20)
#define D_MAX_GLOBALS_SIZE (64U << 20)
/* Of a key, and of a dynamic variable's value. */
#define D_MAX_KEY_SIZE (128U << 10)

/* A record starts with these bytes, which the runtime fills in. */
#define D_RECORD_HEADER_SIZE 16

/*
 * A key is words in the frame: the number of its variable or aggregation, then each member of
 * fixed size, padded to 8 with zeros, then each string with its NUL, padded likewise. The first
 * member of a thread-local variable's is D_THREAD_KEY. Routines take a key as a D_SPAN().
 */
#define D_SPAN(offset, size) ((uint64_t)(size) << 32 | (offset))

enum d_function {
	D_COUNT,
	D_SUM,
	D_MIN,
	D_MAX,
	D_AVG,
	D_STDDEV,
	D_QUANTIZE,
	D_LQUANTIZE,
	D_LLQUANTIZE
};

/*
 * In the constants. `words` and `parameters` are those of DTrace's aggregation data, where the
 * first word of an lquantize() or an llquantize() holds the parameters.
 */
struct d_aggregator {
	uint32_t function, words;
	uint64_t parameters;
};

enum d_builtin {
	D_TIMESTAMP, /* the same throughout a firing */
	D_VTIMESTAMP,
	D_WALLTIMESTAMP,
	D_PID,
	D_TID,
	D_PPID,
	D_UID,
	D_GID,
	D_CPU,
	D_ERRNO,
	D_PROBE_ID,
	D_EPID,
	D_IPL,
	D_CALLER,
	D_UCALLER,
	D_STACKDEPTH,
	D_USTACKDEPTH,
	D_CURTHREAD,  /* the kernel's struct task_struct; in a program, as D_THREAD_KEY */
	D_THREAD_KEY, /* never 0, and not that of an earlier thread with the same id */
	/* The addresses of strings. */
	D_EXECNAME,
	D_PROBEPROV,
	D_PROBEMOD,
	D_PROBEFUNC,
	D_PROBENAME
};

enum d_division {
	D_DIVISION_SIGNED = 1,
	D_DIVISION_REMAINDER = 2
};

/*
 * The routines, with their arguments after the machine. Numbers never change.
 *
 * A `string` is any address, read up to its NUL or the size of strings; NULL is a fault. `out` is
 * the address of that many bytes in the frame, apart from every argument, and is what the routine
 * returns. Those that bear the name of a D subroutine do what it does.
 */
enum d_routine {
	D_BUILTIN,     /* (enum d_builtin); never faults */
	D_FAIL,	       /* (enum d_fault, value) */
	D_DIVIDE,      /* (left, right, enum d_division), on 64 bits */
	D_LOAD,	       /* (address, 1, 2, 4 or 8): unsigned */
	D_STORE,       /* (address, 1, 2, 4 or 8, value) */
	D_COPY,	       /* (to, from, size); they may overlap */
	D_CLEAR,       /* (to, size) */
	D_COPY_STRING, /* (to, string, size): cuts it to fit, and may leave the bytes after the NUL
			*/
	D_COMPARE,     /* (string, string): signed, as strcmp(); here NULL is empty */
	D_ALLOCATE,    /* (size): zeros at a multiple of 8, until the clause ends */
	D_COPY_IN,     /* (to, address in the process, size); `to` must be scratch */
	D_COPYINSTR,   /* (out, address in the process, the most characters) */

	D_KEY_STRING, /* (key, string): adds it, and returns the longer key */
	/* (key, size): the address of the value, or of zeros that cannot be written; never faults
	 */
	D_VARIABLE_FIND,
	D_VARIABLE_MAKE,   /* (key, size): the address of the value, which is zeros if new */
	D_VARIABLE_REMOVE, /* (key); never faults */
	/* (key, address of a d_aggregator, value, weight); a drop does not end the clause */
	D_AGGREGATE,

	D_SUBMIT,	      /* (span of the record) to the principal buffer; never faults */
	D_SUBMIT_SPECULATIVE, /* (span of the record, speculation) */
	D_SPECULATION,	      /* () */
	D_COMMIT,	      /* (speculation) */
	D_DISCARD,	      /* (speculation) */
	D_EXIT,		      /* (status), after D_SUBMIT: only END fires from then on */

	D_STACK,  /* (address in the frame, frames): that many words, 0 after the last */
	D_USTACK, /* (address in the frame, frames, size): the pid, the frames, `size` of strings */

	D_STRLEN,    /* (string) */
	D_STRJOIN,   /* (out, string, string) */
	D_SUBSTR,    /* (out, string, index, length); D_NO_ARGUMENT is no length */
	D_INDEX,     /* (string, string, start or D_NO_ARGUMENT) */
	D_RINDEX,    /* the same */
	D_STRCHR,    /* (out, string, character); 0 if there is none */
	D_STRRCHR,   /* the same */
	D_STRSTR,    /* (out, string, string); 0 if there is none */
	D_STRTOK,    /* (out, string or 0, delimiters, address of its state); 0 after the last */
	D_TOUPPER,   /* (out, string) */
	D_TOLOWER,   /* the same */
	D_BASENAME,  /* the same */
	D_DIRNAME,   /* the same */
	D_CLEANPATH, /* the same */
	D_LLTOSTR,   /* (out, value, base) */
	D_STRTOLL,   /* (string, base) */
	D_INET_NTOP, /* (out, family, address) */
	D_RAND,	     /* () */
	D_PROGENYOF, /* (pid) */

	D_RAISE,      /* (signal), to the process; stop() is SIGSTOP */
	D_CHILL,      /* (nanoseconds) */
	D_COPYOUT,    /* (from, address in the process, size) */
	D_COPYOUTSTR, /* (string, address in the process, size) */
	D_ROUTINE_COUNT
};

#define D_NO_ARGUMENT INT64_MIN
/* The state of D_STRTOK is in the frame, and starts as zeros: a word, then room for a string. */
#define D_STRTOK_STATE_SIZE(string_size) (8 + (string_size))
