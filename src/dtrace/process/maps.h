/* What /proc tells of processes. One that has ended, or is not ours to see, has nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/file.h"

struct mapped {
	uint64_t start, end, offset, inode;
	bool is_code;
	const char *path; /* as the process knows it; or such as "[vdso]" */
};

/* These go on until the visitor gives other than 0, and return what it last gave. */
int maps_visit(pid_t pid, int (*visit)(pid_t pid, const struct mapped *mapped, void *context),
	       void *context);
/* The same for every process. */
int maps_visit_all(int (*visit)(pid_t pid, const struct mapped *mapped, void *context),
		   void *context);

/* A path that opens the file from here, even if the process has another root. */
struct path mapped_file(pid_t pid, const struct mapped *mapped);

/* /proc/PID/NAME */
struct path proc_path(pid_t pid, const char *name);
/* The number in a column of a line of /proc/PID/status, from 0; or -1. */
long proc_status(pid_t pid, const char *key, int column);
/* A field of /proc/PID/stat from the 4th on, numbered as in proc(5); or -1. */
long long proc_stat(pid_t pid, int field);
