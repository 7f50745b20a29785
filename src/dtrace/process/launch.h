/*
 * A command that has its process id, and has not run yet. Its first system call will be execve().
 * If we die first, it ends too.
 */
#pragma once

#include <sys/types.h>

#include "base/file.h"

struct launch {
	pid_t pid;
	struct path program;
	struct buffer words; /* the arguments after the first, with a space before each */
	struct launch_page *page;
	size_t page_size;
};

int launch_hold(struct launch *launch, const char *file, char *const *arguments, struct error *err);

char *const *launch_environment(const struct launch *launch);
int launch_set_variable(struct launch *launch, const char *name, const char *value,
			struct error *err);
/* Adds an item to a variable whose items are parted by colons. */
int launch_extend_variable(struct launch *launch, const char *name, const char *item,
			   struct error *err);

void launch_go(struct launch *launch);
/* Once the process has ended: the errno of its execve(), or 0. */
int launch_failure(const struct launch *launch);
/* Leaves the process as it is. */
void launch_release(struct launch *launch);
