#include "cli/session/current.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/client.h"

#define FILE_NAME ".sillagerc"
#define FILE_MAX_SIZE (1 << 20)
#define KEY "session"
#define WAY_OUT "Name a session, or choose one with `sillage create` or `sillage set-session`."

static int file_path(char path[PATH_MAX], struct error *err)
{
	const char *home = session_home(err);

	if (!home)
		return -1;
	if (snprintf(path, PATH_MAX, "%s/" FILE_NAME, home) >= PATH_MAX)
		return error_set(err, ENAMETOOLONG, "the path of the home folder is too long");
	return 0;
}

/* The name, cut out of the content of the file; or NULL. */
static const char *parse(char *content, const char *path, struct error *err)
{
	const char *name = NULL;
	char *line;

	if (starts_with(content, BYTE_ORDER_MARK))
		content += strlen(BYTE_ORDER_MARK);
	while ((line = strsep(&content, "\r\n"))) {
		const char *key = text_trim(strsep(&line, "="));

		if (!line || strcmp(key, KEY) != 0)
			continue;
		line = text_trim(line);
		if (name && strcmp(name, line) != 0) {
			error_format(err, EINVAL, "%s names two current sessions\n" WAY_OUT, path);
			return NULL;
		}
		name = line;
	}
	if (name && *name)
		return name;
	error_format(err, ESRCH, "%s has no line `" KEY "=NAME`\n" WAY_OUT, path);
	return NULL;
}

static const char *read_current(struct buffer *content, struct error *err)
{
	char path[PATH_MAX];

	if (file_path(path, err))
		return NULL;
	if (!file_read(path, FILE_MAX_SIZE, content, err))
		return parse(content->data, path, err);
	if (err->code == ENOENT)
		error_format(err, ESRCH, "there is no current session\n" WAY_OUT);
	return NULL;
}

char *session_name_or_current(const char *name, struct error *err)
{
	struct buffer content = { 0 };
	char *copy;

	if (!name)
		name = read_current(&content, err);
	copy = name ? strdup(name) : NULL;
	if (name && !copy)
		error_no_memory(err);
	buffer_release(&content);
	return copy;
}

struct session *session_get_or_current(const char *name, struct error *err)
{
	char *chosen = session_name_or_current(name, err);
	struct session *session = chosen ? ctl_get_session(chosen, err) : NULL;

	free(chosen);
	return session;
}

int current_session_set(const char *name, struct error *err)
{
	struct buffer content = { 0 };
	char path[PATH_MAX];
	int result = 0;

	buffer_printf(&content, KEY "=%s\n", name);
	if (buffer_check(&content, err) || file_path(path, err) ||
	    file_replace(path, buffer_bytes(&content), 0644, err))
		result = error_prefix(err, "cannot make `%s` the current session", name);
	buffer_release(&content);
	return result;
}

void current_session_forget(const char *name)
{
	struct error ignored;
	char *current = session_name_or_current(NULL, &ignored);
	char path[PATH_MAX];

	if (current && !strcmp(current, name) && !file_path(path, &ignored))
		unlink(path);
	free(current);
}
