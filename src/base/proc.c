#include "base/proc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

#define LARGEST_FILE (256 << 20)

struct path proc_path(pid_t pid, const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, name);
	return path;
}

int proc_read(pid_t pid, const char *name, struct buffer *text, struct error *err)
{
	buffer_truncate(text, 0);
	return file_read(proc_path(pid, name).text, LARGEST_FILE, text, err);
}

pid_t proc_next_id(DIR *folder)
{
	for (const struct dirent *entry; (entry = readdir(folder));) {
		long id = strtol(entry->d_name, NULL, 10);

		if (id > 0)
			return (pid_t)id;
	}
	return 0;
}

static struct buffer read_or_nothing(pid_t pid, const char *name)
{
	struct buffer text = { 0 };
	struct error ignored;

	if (proc_read(pid, name, &text, &ignored))
		buffer_release(&text);
	return text;
}

void proc_name(pid_t pid, char *name, size_t size)
{
	struct buffer line = read_or_nothing(pid, "comm");

	if (line.size)
		snprintf(name, size, "%.*s", (int)line.size - 1, line.data);
	buffer_release(&line);
}

const char *proc_status_text(const char *status, const char *key)
{
	for (const char *line = status; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (starts_with(line, key) && starts_with(line + strlen(key), ":\t"))
			return line + strlen(key) + strlen(":\t");
	}
	return "";
}

long proc_status_number(const char *status, const char *key, int column)
{
	const char *text = proc_status_text(status, key);
	unsigned long number;
	char *end;

	if (!isdigit((unsigned char)text[strspn(text, " ")]))
		return -1;
	number = strtoul(text, &end, 10);
	while (column-- && *end == '\t')
		number = strtoul(end + 1, &end, 10);
	return (long)number;
}

long long proc_stat_number(const char *stat, int field)
{
	/* The second field is a name, which may have any character. */
	const char *at = strrchr(stat, ')');

	for (int i = 2; at && i < field; i++)
		at = strchr(at + 1, ' ');
	return at ? (long long)strtoull(at, NULL, 10) : -1;
}

long proc_status(pid_t pid, const char *key, int column)
{
	struct buffer text = read_or_nothing(pid, "status");
	long number = text.size ? proc_status_number(text.data, key, column) : -1;

	buffer_release(&text);
	return number;
}

long long proc_stat(pid_t pid, int field)
{
	struct buffer text = read_or_nothing(pid, "stat");
	long long number = text.size ? proc_stat_number(text.data, field) : -1;

	buffer_release(&text);
	return number;
}
