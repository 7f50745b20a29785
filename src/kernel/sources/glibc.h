/* The file in which a running process has glibc's threads. */
#pragma once

#include <sys/types.h>

#include "base/file.h"
#include "kernel/sources/binary.h"

struct glibc {
	struct binary binary;
	struct path path;
	uint64_t bias; /* what the process adds to the file's addresses */
};

/* Close the binary even after a failure. */
int glibc_open(struct glibc *glibc, pid_t pid, struct error *err);
/* The address of the default version, which the older ones call; or 0. */
uint64_t glibc_symbol(const struct glibc *glibc, const char *name);
/* Where a thread's descriptor has its routine, and then the argument; or 0. */
uint32_t glibc_routine_offset(const struct glibc *glibc);
