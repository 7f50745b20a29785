#include "dtrace/process/maps.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DELETED " (deleted)"
#define LARGEST_STATUS (1 << 20)

struct path proc_path(pid_t pid, const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, name);
	return path;
}

static char *skip_word(char *text)
{
	text += strspn(text, " ");
	return text + strcspn(text, " ");
}

/* "start-end rwxp offset device inode path" */
static struct mapped parse(char *line)
{
	struct mapped mapped = { strtoull(line, &line, 16) };
	size_t length;

	mapped.end = strtoull(line + 1, &line, 16);
	mapped.is_code = strlen(line) > 3 && line[3] == 'x';
	mapped.offset = strtoull(skip_word(line), &line, 16);
	mapped.inode = strtoull(skip_word(line), &line, 10);
	line += strspn(line, " ");
	length = strcspn(line, "\n");
	if (length > strlen(DELETED) &&
	    !strncmp(line + length - strlen(DELETED), DELETED, strlen(DELETED)))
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
		const struct mapped mapped = parse(line);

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
	const struct dirent *entry;
	int result = 0;

	if (!processes)
		return 0;
	while (!result && (entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			result = maps_visit(pid, visit, context);
	}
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

static long long number_after(char *text, int skipped)
{
	for (int i = 0; text && i < skipped; i++) {
		text += strspn(text, " \t");
		text = strpbrk(text, " \t");
	}
	return text ? (long long)strtoull(text, NULL, 10) : -1;
}

static struct buffer read_file(pid_t pid, const char *name)
{
	struct buffer text = { 0 };
	struct error ignored;

	if (file_read(proc_path(pid, name).text, LARGEST_STATUS, &text, &ignored))
		buffer_release(&text);
	return text;
}

long proc_status(pid_t pid, const char *key, int column)
{
	struct buffer text = read_file(pid, "status");
	char wanted[32];
	long number;

	snprintf(wanted, sizeof(wanted), "\n%s:", key);
	number = (long)number_after(text.size ? strstr(text.data, wanted) : NULL, column + 1);
	buffer_release(&text);
	return number;
}

long long proc_stat(pid_t pid, int field)
{
	struct buffer text = read_file(pid, "stat");
	/* The second field is a name, which may have any character. */
	long long number = number_after(text.size ? strrchr(text.data, ')') : NULL, field - 2);

	buffer_release(&text);
	return number;
}
