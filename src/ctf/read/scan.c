#include "ctf/read/scan.h"

#include <dirent.h>
#include <stdlib.h>

#include "base/file.h"
#include "ctf/read/index.h"

#define METADATA_NAME "metadata"

static char *join(const char *folder, const char *name, struct error *err)
{
	char *path =
		text_format("%s%s%s", folder, strchr(folder, '\0')[-1] == '/' ? "" : "/", name);

	if (!path)
		(void)error_no_memory(err);
	return path;
}

static int measure(const struct catalog *catalog, const char *folder, const char *name,
		   struct candidate *candidate, struct error *err)
{
	struct index_tail tail;
	struct stat later;
	uint64_t listed;

	if (*name == '.' || !strcmp(name, METADATA_NAME))
		return 0;
	candidate->path = join(folder, name, err);
	if (!candidate->path)
		return -1;
	if (stat(candidate->path, &candidate->status) || !S_ISREG(candidate->status.st_mode))
		return 0;
	candidate->size = candidate->status.st_size;
	if (!index_read_tail(candidate->path, &tail))
		return 0;
	listed = tail.offset + tail.size;
	/* Only a packet that the index lists is sure to be written for good. */
	if (catalog->setup.source.follow)
		candidate->size = MIN(candidate->size, listed);
	/* A second look tells a file that was cut from one that has just grown. */
	else if (listed > candidate->size && !stat(candidate->path, &later))
		candidate->lacks_packets = listed > (uint64_t)later.st_size;
	return 0;
}

struct listing {
	const char *path;
	struct dirent **entries;
	int count;
};

/* Files are measured before the metadata is read, so that it describes all that they hold. */
static int scan_trace(struct catalog *catalog, struct folder *folder, const struct listing *listing,
		      const char *metadata_path, struct error *err)
{
	struct candidate *candidates = calloc(listing->count + 1, sizeof(*candidates));
	int result = 0;

	if (!candidates)
		return error_no_memory(err);
	catalog->metadata_count++;
	for (int i = 0; i < listing->count && !result; i++)
		result = measure(catalog, listing->path, listing->entries[i]->d_name,
				 &candidates[i], err);
	if (!result)
		result = catalog_update_metadata(catalog, folder, metadata_path, err);
	for (int i = 0; i < listing->count; i++) {
		if (!result && folder->trace && (candidates[i].size || candidates[i].lacks_packets))
			result = catalog_add_file(catalog, folder->trace, &candidates[i], err);
		free(candidates[i].path);
	}
	free(candidates);
	return result;
}

static int scan_folder(struct catalog *catalog, const char *path, unsigned depth,
		       struct error *err);

static int scan_children(struct catalog *catalog, const struct listing *listing, unsigned depth,
			 struct error *err)
{
	for (int i = 0; i < listing->count; i++) {
		const struct dirent *entry = listing->entries[i];
		char *path;
		int result;

		if (entry->d_type == DT_REG || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		path = join(listing->path, entry->d_name, err);
		result = path ? scan_folder(catalog, path, depth + 1, err) : -1;
		free(path);
		if (result && err->code != ENOTDIR && err->code != ENOENT && err->code != ELOOP &&
		    stream_setup_report(&catalog->setup, NULL, NULL, err) < 0)
			return -1;
	}
	return 0;
}

static int scan_listing(struct catalog *catalog, struct folder *folder,
			const struct listing *listing, unsigned depth, struct error *err)
{
	char *metadata_path = join(listing->path, METADATA_NAME, err);
	struct stat status;
	int result;

	if (!metadata_path)
		return -1;
	if (!stat(metadata_path, &status) && S_ISREG(status.st_mode))
		result = scan_trace(catalog, folder, listing, metadata_path, err);
	else
		result = scan_children(catalog, listing, depth, err);
	free(metadata_path);
	return result;
}

static struct folder *folder_for(struct catalog *catalog, const struct stat *status,
				 struct error *err)
{
	const struct identity key = { status->st_dev, status->st_ino };
	struct folder *folder = table_find(&catalog->folders, table_key(key));

	if (folder)
		return folder;
	folder = calloc(1, sizeof(*folder));
	if (folder ? !table_add(&catalog->folders, table_key(key), folder, err)
		   : !error_no_memory(err))
		return folder;
	free(folder);
	return NULL;
}

static int scan_folder(struct catalog *catalog, const char *path, unsigned depth, struct error *err)
{
	const size_t found_before = catalog->metadata_count;
	struct listing listing = { path };
	struct folder *folder;
	struct stat status;
	int result;

	if (stat(path, &status))
		return error_errno(err, "cannot read %s", path);
	if (!S_ISDIR(status.st_mode))
		return error_set(err, ENOTDIR,
				 "%s is not a folder\nGive the folder that holds the trace.", path);
	folder = folder_for(catalog, &status, err);
	if (!folder)
		return -1;
	/* Links and overlapping paths lead to a folder again. */
	if (folder->last_scan == catalog->scan_count) {
		catalog->metadata_count += folder->has_traces;
		return 0;
	}
	folder->last_scan = catalog->scan_count;
	if (depth > CTF_MAX_FOLDER_DEPTH)
		return error_set(err, EINVAL, "%s is more than %d folders deep", path,
				 CTF_MAX_FOLDER_DEPTH);
	listing.count = scandir(path, &listing.entries, NULL, versionsort);
	if (listing.count < 0)
		return error_errno(err, "cannot read %s", path);
	result = scan_listing(catalog, folder, &listing, depth, err);
	folder->has_traces = catalog->metadata_count > found_before;
	while (listing.count)
		free(listing.entries[--listing.count]);
	free(listing.entries);
	return result;
}

int catalog_scan(struct catalog *catalog, struct error *err)
{
	const bool is_first = !catalog->scan_count++, follow = catalog->setup.source.follow;

	catalog->probe.read_size = BRIEF_READ_SIZE;
	catalog->probe.window.spare_descriptors = &catalog->setup.spare_descriptors;
	for (size_t i = 0; i < catalog->setup.source.path_count; i++) {
		const char *path = catalog->setup.source.paths[i];

		catalog->metadata_count = 0;
		if (scan_folder(catalog, path, 0, err) && (is_first || err->code == ENOMEM))
			return -1;
		if (!catalog->metadata_count && !follow)
			return error_set(
				err, ENOENT,
				"there is no trace under %s\nA trace is a folder with a file named `metadata`.",
				path);
	}
	if (catalog->traces.count || follow)
		return 0;
	*err = catalog->first_rejection;
	return -1;
}
