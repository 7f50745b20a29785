/* What processes have mapped. One that has ended, or is not ours to see, has nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/file.h"

struct mapped {
	uint64_t start, end, offset, inode;
	bool is_code;
	const char *path; /* as the process knows it; or such as "[vdso]", or "" */
	bool is_deleted;
};

/* A line of /proc/PID/maps, which keeps the path. */
struct mapped mapped_parse(char *line);

/* Visits those that have a path until the visitor gives other than 0; returns what it last gave. */
int maps_visit(pid_t pid, int (*visit)(pid_t pid, const struct mapped *mapped, void *context),
	       void *context);
/* The same for every process. */
int maps_visit_all(int (*visit)(pid_t pid, const struct mapped *mapped, void *context),
		   void *context);

/* A path that opens the file from here, even if the process has another root. */
struct path mapped_file(pid_t pid, const struct mapped *mapped);
