/* The program and the libraries of a running process. */
#pragma once

#include "base/file.h"

/* A file that it has loaded. */
struct object {
	uint64_t base;
	const char *path; /* as the process knew it */
	struct path way;  /* opens that very file, even in another root or once it is replaced */
};

/* Calls `visit` for each, until that gives other than 0; returns what it last gave. */
int objects_visit(pid_t pid, int (*visit)(const struct object *, void *context, struct error *),
		  void *context, struct error *err);
