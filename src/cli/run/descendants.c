#include "cli/run/descendants.h"

#include <string.h>
#include <unistd.h>

#include "base/mapped.h"
#include "base/proc.h"

#define MOST_GENERATIONS 4096

static bool is_descendant(pid_t pid)
{
	for (int i = 0; i < MOST_GENERATIONS && (pid = (pid_t)proc_status(pid, "PPid", 0)) > 0; i++)
		if (pid == getpid())
			return true;
	return false;
}

static int is_library(pid_t pid UNUSED, const struct mapped *mapped, void *context UNUSED)
{
	return strstr(mapped->path, "/libsillage.so") != NULL;
}

bool descendants_have_tracepoints(void)
{
	DIR *processes = opendir("/proc");
	bool is_found = false;

	if (!processes)
		return false;
	for (pid_t pid; !is_found && (pid = proc_next_id(processes));)
		is_found = is_descendant(pid) && maps_visit(pid, is_library, NULL);
	closedir(processes);
	return is_found;
}
