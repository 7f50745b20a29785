#include "cli/run/descendants.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define MOST_GENERATIONS 4096
#define LARGEST_FILE (64 << 20)

/* Finds text in a file of /proc. What follows it is put in `number`, if that is given. */
static bool process_file_has(long pid, const char *name, const char *text, long *number)
{
	struct buffer content = { 0 };
	const char *found = NULL;
	struct error err;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%ld/%s", pid, name);
	if (!file_read(path, LARGEST_FILE, &content, &err))
		found = strstr(content.data, text);
	if (found && number)
		*number = strtol(found + strlen(text), NULL, 10);
	buffer_release(&content);
	return found;
}

static bool is_descendant(long pid)
{
	for (int i = 0; i < MOST_GENERATIONS && process_file_has(pid, "status", "\nPPid:", &pid);
	     i++)
		if (pid == getpid())
			return true;
	return false;
}

bool descendants_have_tracepoints(void)
{
	DIR *processes = opendir("/proc");
	struct dirent *entry;
	bool is_found = false;

	while (processes && !is_found && (entry = readdir(processes))) {
		long pid = strtol(entry->d_name, NULL, 10);

		is_found = pid && is_descendant(pid) &&
			   process_file_has(pid, "maps", "/libsillage.so", NULL);
	}
	if (processes)
		closedir(processes);
	return is_found;
}
