/*
 * An event of the kernel domain, as plain data: its class, where it fires, and how each of its
 * fields is found there. Sources make these; the engine turns them into programs.
 *
 *   event ── class
 *     └── sites ── one fetch for each field ── a value: a small tree of loads and arithmetic
 */
#pragma once

#include "event/class.h"

/* The most bytes that are taken of a string, its NUL included, or of a sequence. */
#define KERNEL_MAX_TEXT 4096
/* How deep a value's tree may be. */
#define KERNEL_MAX_DEPTH 64
/* How many words a thread can keep from one site to another, as from a call to its return. */
#define KERNEL_KEPT_WORDS 16

enum kernel_operation {
	KERNEL_CONSTANT, /* `number` */
	/* Argument `number` of a raw tracepoint. For a system call, 1 is its number or its result.
	 */
	KERNEL_ARGUMENT,
	KERNEL_REGISTER,       /* at offset `number` in struct pt_regs: system calls and probes */
	KERNEL_RECORD,	       /* at offset `number` in the record of a KERNEL_TRACEPOINT */
	KERNEL_RECORD_ADDRESS, /* of that record, plus `number` */
	KERNEL_CURRENT_TASK,   /* the address of its struct task_struct */
	KERNEL_KEPT,	       /* the word `number` that this thread has kept; at first 0 */
	KERNEL_LOAD,	       /* from the address `left + number`; 0 if that cannot be read */
	KERNEL_LOAD_USER,
	KERNEL_CAST,   /* `left` */
	KERNEL_CHOOSE, /* `condition ? left : right` */
	/* `left OP right`, unsigned and on 64 bits. Dividing by zero gives zero. */
	KERNEL_ADD,
	KERNEL_SUBTRACT,
	KERNEL_MULTIPLY,
	KERNEL_DIVIDE,
	KERNEL_AND,
	KERNEL_OR,
	KERNEL_XOR,
	KERNEL_SHIFT_LEFT,
	KERNEL_SHIFT_RIGHT,
	KERNEL_EQUAL,
	KERNEL_LESS
};

/* 64 bits: the low `size` bytes of the operation's result, extended. Loads read that many. */
struct kernel_value {
	enum kernel_operation operation;
	uint8_t size; /* 1, 2, 4 or 8; 0 stands for 8 */
	bool is_signed;
	int64_t number;
	const struct kernel_value *left, *right, *condition;
};

/*
 * A scalar is the low bytes of the value; one in network order is as a load gives it. For other
 * shapes the value is the address of the data. What cannot be read is an empty string, or zeros.
 * A sequence is cut to KERNEL_MAX_TEXT bytes, and the field before it then says so.
 */
struct kernel_fetch {
	const struct kernel_value *value;
	bool is_user; /* the data is in the memory of the process */
};

/* Words that the thread sets, in this order, up to a NULL value. */
struct kernel_keep {
	uint32_t word;
	const struct kernel_value *value;
};

enum kernel_site_kind {
	KERNEL_RAW_TRACEPOINT, /* `name`: the quickest to run, to attach and to detach */
	KERNEL_TRACEPOINT,     /* `id`, as in tracefs; the kernel fills in a record first */
	KERNEL_SYSCALL_ENTRY,  /* the calls numbered `first` to `last` */
	KERNEL_SYSCALL_EXIT,
	KERNEL_UPROBE, /* at `offset` in the file `name` */
	KERNEL_URETPROBE,
	KERNEL_KPROBE, /* at `offset` from the symbol `name`; with no name, at that address */
	KERNEL_KRETPROBE,
	KERNEL_MANUAL /* `name`: fired by kernel_probes_fire(), whoever the audience is */
};

struct kernel_site {
	enum kernel_site_kind kind;
	const char *name;
	uint32_t id; /* of a probe in a file: tells apart files that have had the same name */
	uint32_t first, last;
	bool is_compat; /* the calls are those of 32-bit programs */
	uint64_t offset;
	uint64_t semaphore;		      /* of a USDT note, as an offset in the file; or 0 */
	const struct kernel_fetch *fetches;   /* one for each field of the class */
	const struct kernel_value *condition; /* if there is one, the event fires unless it is 0 */
	/*
	 * A site that has these fires nothing. They are set after the events of the same place have
	 * fired, and once, however many events have them.
	 */
	const struct kernel_keep *keeps;
	/* For D: the function's third argument points to the user stack, as addresses up to a 0. */
	bool is_given_stack;
	/* For D, or NULL: the second frame of the user stack, which frame pointers would skip. */
	const struct kernel_value *caller;
};

struct kernel_event {
	struct sillage_class class;
	const struct kernel_site *sites;
	size_t site_count;
	const char *provider; /* or NULL: its name up to any colon */
};
