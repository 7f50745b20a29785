#include "base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

int fd_read_all(int fd, const char *path, size_t limit, struct buffer *out, struct error *err)
{
	size_t start = out->size;
	char chunk[16384];
	ssize_t got = -1;
	int result = 0;

	while (fd >= 0 && out->size - start <= limit && !out->failed &&
	       (got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0)
		buffer_append(out, chunk, (size_t)got);
	if (got < 0)
		result = error_errno(err, "cannot read %s", path);
	else if (out->size - start > limit)
		result = error_set(err, EFBIG, "%s is larger than the limit of %s", path,
				   format_size(limit).text);
	buffer_append(out, "", 0);
	return result ? result : buffer_check(out, err);
}

int file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int result = fd_read_all(fd, path, limit, out, err);

	if (fd >= 0)
		close(fd);
	return result;
}

int fd_write_all(int fd, struct bytes content)
{
	while (content.size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, content.data, content.size));

		if (written < 0)
			return -1;
		bytes_take(&content, (size_t)written);
	}
	return 0;
}

int file_replace(const char *path, struct bytes content, mode_t mode, struct error *err)
{
	const char *name = basename(path);
	/* The leading dot hides a leftover from trace readers. */
	char *draft = text_format("%.*s.%s.%d", (int)(name - path), path, name, gettid());
	int fd, result = 0;

	if (!draft)
		return error_no_memory(err);
	fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
	if (fd < 0 || fd_write_all(fd, content) || rename(draft, path)) {
		result = error_errno(err, "cannot write %s", path);
		unlink(draft);
	}
	if (fd >= 0)
		close(fd);
	free(draft);
	return result;
}

int folder_create(const char *path, mode_t mode, struct error *err)
{
	char partial[PATH_MAX];
	size_t length = strlen(path);
	struct stat status;

	if (length >= sizeof(partial))
		return error_set(err, ENAMETOOLONG, "the path %.60s... is too long", path);
	for (size_t end = 1; end <= length; end++) {
		if (path[end] && path[end] != '/')
			continue;
		memcpy(partial, path, end);
		partial[end] = '\0';
		if (mkdir(partial, mode) && errno != EEXIST)
			return error_errno(err, "cannot create the folder %s", partial);
	}
	if (stat(path, &status) || !S_ISDIR(status.st_mode))
		return error_set(err, ENOTDIR, "%s is not a folder", path);
	return 0;
}

static int remove_visited(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			  struct FTW *place UNUSED)
{
	remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, remove_visited, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

const char *folder_for_scratch(void)
{
	const char *folder = secure_getenv("TMPDIR");

	return folder && *folder ? folder : P_tmpdir;
}

struct path path_join(const char *folder, const char *name)
{
	struct path path;

	if (snprintf(path.text, sizeof(path.text), "%s/%s", folder, name) < 0)
		path.text[0] = '\0';
	return path;
}

char *text_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return text;
}

void descriptors_raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

char *program_find(const char *name)
{
	const char *folders = getenv("PATH");

	if (strchr(name, '/'))
		return strdup(name);
	for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
		int length = (int)strcspn(folders, ":");
		char *path = text_format("%.*s%s%s", length, folders, length ? "/" : "", name);
		struct stat status;

		if (path && !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
			return path;
		free(path);
		folders += length;
		if (!*folders)
			return NULL;
	}
}
