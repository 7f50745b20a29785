#include "ctl/paths.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "model/relay_url.h"
#include "protocol/control/folder.h"

static const char *own_folder(struct error *err)
{
	static _Thread_local char folder[INSTANCE_PATH_MAX];
	int fd = control_folder_open(folder, true, err);

	if (fd < 0)
		return NULL;
	close(fd);
	return folder;
}

const char *session_home(struct error *err)
{
	const char *home = instance_private_home();
	const struct passwd *user;
	struct stat status;

	/* Users share a sticky home, where each would find the others' files under its own names.
	 */
	if (home && !stat(home, &status) && status.st_mode & S_ISVTX)
		return own_folder(err);
	if (!home)
		home = getenv("HOME");
	if (home && *home)
		return home;
	user = getpwuid(geteuid());
	if (user)
		return user->pw_dir;
	error_format(err, ENOENT, "you have no home folder\nSet HOME or SILLAGE_HOME.");
	return NULL;
}

/* Frees `folder`, and returns the path of `name` in it. */
static char *descend(char *folder, const char *name, int length)
{
	char *path = text_format("%s/%.*s", folder[1] ? folder : "", length, name);
	char *resolved = path ? realpath(path, NULL) : NULL;

	free(folder);
	if (!resolved)
		return path;
	free(path);
	return resolved;
}

char *path_resolve(const char *path, struct error *err)
{
	char *result;

	if (!*path) {
		error_format(err, EINVAL, "a path cannot be empty");
		return NULL;
	}
	result = realpath(*path == '/' ? "/" : ".", NULL);
	for (const char *at = path; result && *(at += strspn(at, "/"));) {
		int length = (int)strcspn(at, "/");

		if (length != 1 || *at != '.')
			result = descend(result, at, length);
		at += length;
	}
	if (!result)
		error_format_errno(err, "cannot resolve the path %.255s", path);
	return result;
}

const char *url_path(const char *url, struct error *err)
{
	const char scheme[] = "file://";

	if (!strncmp(url, scheme, strlen(scheme)))
		return url + strlen(scheme);
	if (url[0] == '/' || !strstr(url, "://"))
		return url;
	error_format(err, ENOTSUP, "the URL `%.255s` is not supported; only `file://` URLs are",
		     url);
	return NULL;
}

char *url_resolve(const char *url, struct error *err)
{
	const char *path = url_path(url, err);

	return path ? path_resolve(path, err) : NULL;
}

char *output_resolve(const char *url, const char *data_url, struct error *err)
{
	if (data_url || is_relay_url(url))
		return relay_url_normalize(url, data_url, err);
	if (url_path(url, err))
		return url_resolve(url, err);
	error_format(
		err, ENOTSUP,
		"the URL `%.255s` is not supported; only `file://`, `net://` and `net6://` URLs are",
		url);
	return NULL;
}
