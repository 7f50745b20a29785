#include "base/mapped.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/proc.h"
#include "base/text.h"

#define DELETED " (deleted)"

static char *skip_word(char *text)
{
	text += strspn(text, " ");
	return text + strcspn(text, " ");
}

/* "start-end rwxp offset device inode path" */
struct mapped mapped_parse(char *line)
{
	struct mapped mapped = { strtoull(line, &line, 16) };
	size_t length;

	mapped.end = strtoull(line + (*line == '-'), &line, 16);
	mapped.is_code = strlen(line) > 3 && line[3] == 'x';
	mapped.offset = strtoull(skip_word(line), &line, 16);
	mapped.inode = strtoull(skip_word(line), &line, 10);
	line += strspn(line, " ");
	length = strcspn(line, "\n");
	mapped.is_deleted =
		length > strlen(DELETED) && starts_with(line + length - strlen(DELETED), DELETED);
	if (mapped.is_deleted)
		length -= strlen(DELETED);
	line[length] = '\0';
	mapped.path = line;
	return mapped;
}

int maps_visit(pid_t pid, int (*visit)(pid_t pid, const struct mapped *mapped, void *context),
	       void *context)
{
	FILE *maps = fopen(proc_path(pid, "maps").text, "re");
	size_t capacity = 0;
	char *line = NULL;
	int result = 0;

	if (!maps)
		return 0;
	while (!result && getline(&line, &capacity, maps) > 0) {
		const struct mapped mapped = mapped_parse(line);

		if (*mapped.path)
			result = visit(pid, &mapped, context);
	}
	free(line);
	fclose(maps);
	return result;
}

int maps_visit_all(int (*visit)(pid_t pid, const struct mapped *mapped, void *context),
		   void *context)
{
	DIR *processes = opendir("/proc");
	int result = 0;

	if (!processes)
		return 0;
	for (pid_t pid; !result && (pid = proc_next_id(processes));)
		result = maps_visit(pid, visit, context);
	closedir(processes);
	return result;
}

static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino == inode;
}

struct path mapped_file(pid_t pid, const struct mapped *mapped)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s", mapped->path);
	if (has_inode(path.text, mapped->inode))
		return path;
	snprintf(path.text, sizeof(path.text), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
		 mapped->start, mapped->end);
	if (!has_inode(path.text, mapped->inode))
		snprintf(path.text, sizeof(path.text), "/proc/%d/root%s", pid, mapped->path);
	return path;
}
