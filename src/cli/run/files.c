#include "cli/run/files.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ctl/paths.h"
#include "kernel/sources/objects.h"

static bool is_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

static char *find_library(const char *name)
{
	void *self = dlopen(NULL, RTLD_LAZY);
	Dl_serinfo size, *folders = NULL;
	char *found = NULL;

	if (!dlinfo(self, RTLD_DI_SERINFOSIZE, &size) && (folders = malloc(size.dls_size))) {
		*folders = size;
		dlinfo(self, RTLD_DI_SERINFO, folders);
	}
	for (unsigned i = 0; folders && !found && i < folders->dls_cnt; i++) {
		const struct path path = path_join((folders->dls_serpath + i)->dls_name, name);

		if (is_file(path.text))
			found = strdup(path.text);
	}
	free(folders);
	dlclose(self);
	return found;
}

struct search {
	const char *name;
	char *found;
};

/* "libstdc++.so.6" is also the name of libstdc++.so.6.0.30. */
static int try_object(const struct object *object, void *context, struct error *err UNUSED)
{
	struct search *search = context;
	const char *name = basename(object->path);
	size_t length = strlen(search->name);

	if (strncmp(name, search->name, length) != 0 || (name[length] && name[length] != '.'))
		return 0;
	search->found = strdup(object->way.text);
	return 1;
}

char *files_find_binary(const char *name, pid_t pid, struct error *err)
{
	struct search search = { name };
	char *found, *path;

	if (strchr(name, '/'))
		return path_resolve(name, err);
	if (pid && objects_visit(pid, try_object, &search, err) > 0 && search.found)
		return search.found;
	found = is_file(name) ? strdup(name) : program_find(name);
	if (!found && !(found = find_library(name))) {
		error_format(err, ENOENT,
			     "there is no program or library `%.255s`\nGive the path of its file.",
			     name);
		return NULL;
	}
	path = path_resolve(found, err);
	free(found);
	return path;
}
