/*
 * The system calls of x86, with LTTng's names for them and their arguments. A number never changes
 * its meaning, so the table suits every kernel.
 *
 * An argument is a type, the side that records it (< entry, > exit, = both), and a name:
 *
 *   i int     u unsigned    h unsigned short    l long    z unsigned long    p pointer
 *   q 64 bits, which a 32-bit program passes in two registers
 *   s string    d two descriptors    a socket address
 */
#pragma once

#define NONE (-1)
/* Above every number in the tables. */
#define CALL_NUMBERS 512

struct call {
	const char *name;
	short number, compat_number;
	const char *arguments;
};

/* Each up to a NULL name. */
extern const struct call calls[], compat_only_calls[];
