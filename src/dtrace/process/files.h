/* The program and the shared libraries of a process, found without running any of their code. */
#pragma once

#include "base/list.h"
#include "base/mapped.h"

struct loaded_file {
	uint64_t inode;
	bool is_program;
	const char *name; /* without its folder */
	char path[];	  /* opens it from here */
};

/* These append each struct loaded_file, for free(), that the list does not have yet. */

/* What `program`, or the interpreter of such a script, will have when it starts. */
int files_of_program(const char *program, char *const *environment, struct list *files,
		     struct error *err);
/* What a process has now; for -1, all processes. */
int files_of_process(pid_t pid, struct list *files, struct error *err);
int files_add_mapped(pid_t pid, const struct mapped *mapped, struct list *files, struct error *err);
int files_add(const char *path, struct list *files, struct error *err);
int files_add_copy(const struct loaded_file *file, struct list *files, struct error *err);
