#include "output/trace_files.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define INDEX_SUFFIX ".idx"

struct path trace_files_index(const char *folder, const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s/" TRACE_INDEX_FOLDER "/%s" INDEX_SUFFIX, folder,
		 name);
	return path;
}

/* The index goes first: a stream can be read without it. */
int trace_files_remove_stream(const char *folder, const char *name)
{
	unlink(trace_files_index(folder, name).text);
	return unlink(path_join(folder, name).text) && errno != ENOENT ? -1 : 0;
}

/* The streams of a trace are those that its indexes name. */
int trace_files_remove(const char *folder)
{
	struct path path = path_join(folder, TRACE_INDEX_FOLDER);
	DIR *indexes = opendir(path.text);
	struct dirent *entry;
	int cause = 0;

	while (indexes && (entry = readdir(indexes))) {
		char *suffix = strrchr(entry->d_name, '.');

		if (suffix && !strcmp(suffix, INDEX_SUFFIX)) {
			*suffix = '\0';
			cause = trace_files_remove_stream(folder, entry->d_name) ? errno : cause;
		}
	}
	if (indexes)
		closedir(indexes);
	rmdir(path.text);
	if (!cause)
		unlink(path_join(folder, TRACE_METADATA).text);
	errno = cause;
	return cause ? -1 : 0;
}

static int remove_visited(const char *path, const struct stat *status UNUSED, int kind,
			  struct FTW *place UNUSED)
{
	if (kind != FTW_DP)
		return 0;
	if (trace_files_remove(path))
		return -1;
	rmdir(path);
	return 0;
}

int trace_files_remove_all(const char *root)
{
	return nftw(root, remove_visited, 8, FTW_DEPTH | FTW_PHYS) && errno != ENOENT ? -1 : 0;
}
