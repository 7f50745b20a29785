/* Names for addresses, in the kernel and in processes, even those that have ended. */
#pragma once

#include "base/buffer.h"
#include "dtrace/process/processes.h"

/* Its texts last as long as the `struct processes`. */
struct address_name {
	const char *object; /* "libc.so.6", "vmlinux", a kernel module; NULL if none is there */
	const char *symbol; /* or NULL */
	uint64_t object_start, symbol_start; /* for umod() and ufunc(); the address, if unknown */
};

/* These are for the consumer's own thread. */
struct address_name name_user_address(struct processes *processes, pid_t pid, uint64_t address);
struct address_name name_kernel_address(struct processes *processes, uint64_t address);

/* Appends "object`symbol+0x1c", "object`symbol", "object`0x401a2b" or "0x401a2b". */
void name_append(struct buffer *out, const struct address_name *name, uint64_t address);
