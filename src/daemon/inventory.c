#include "daemon/inventory.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/table.h"
#include "event/encoding.h"
#include "protocol/instance.h"

#define PROVIDER_MAX_SIZE (64 << 20)
#define UNUSED_LIFETIME_S (24 * 60 * 60)

struct scan {
	const char *folder;
	struct inventory *inventory;
	struct table providers; /* those of the inventory, by id */
};

static struct bytes id_key(const char *id)
{
	return (struct bytes){ id, strlen(id) };
}

static bool is_provider_id(const char *name)
{
	return !strncmp(name, INSTANCE_CLASSES_PREFIX, strlen(INSTANCE_CLASSES_PREFIX)) &&
	       !strchr(name, '/');
}

/* The provider that a line of /proc/PID/maps shows, cut out of the line; or NULL. */
static char *mapped_provider(char *line, const char *folder)
{
	char *path = strchr(line, '/'), *name;
	size_t length = strlen(folder);

	if (!path || strncmp(path, folder, length) != 0 || path[length] != '/')
		return NULL;
	name = path + length + 1;
	/* " (deleted)" may follow. */
	name[strcspn(name, " \n")] = '\0';
	return is_provider_id(name) ? name : NULL;
}

static int note_provider(struct scan *scan, struct application *application, char *id,
			 struct error *err)
{
	struct provider_info wanted = { id }, *provider;
	const char *known;

	list_for_each(known, &application->provider_ids)
		if (!strcmp(known, id))
			return 0;
	if (schema_append_text(&application->provider_ids, id, err))
		return -1;
	if (table_find(&scan->providers, id_key(id)))
		return 0;
	provider = schema_append(&provider_info_schema, &scan->inventory->providers, &wanted, err);
	return provider ? table_add(&scan->providers, id_key(id), provider, err) : -1;
}

/* NULL for a process that has ended, or is not ours to see. */
static FILE *open_of_process(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

static int read_maps(struct scan *scan, struct application *application, struct error *err)
{
	FILE *maps = open_of_process(application->pid, "maps");
	size_t capacity = 0;
	char *line = NULL;
	int result = 0;

	if (!maps)
		return 0;
	while (!result && getline(&line, &capacity, maps) > 0) {
		char *id = mapped_provider(line, scan->folder);

		if (id)
			result = note_provider(scan, application, id, err);
	}
	free(line);
	fclose(maps);
	return result;
}

/* The first word of the command line. */
static void read_command(pid_t pid, char command[PATH_MAX])
{
	FILE *file = open_of_process(pid, "cmdline");

	command[file ? fread(command, 1, PATH_MAX - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
}

static int scan_process(struct scan *scan, pid_t pid, struct error *err)
{
	char command[PATH_MAX];
	struct application application = { pid, command };
	int result = read_maps(scan, &application, err);

	if (!result && application.provider_ids.count) {
		read_command(pid, command);
		if (!schema_append(&application_schema, &scan->inventory->applications,
				   &application, err))
			result = -1;
	}
	list_release(&application.provider_ids, free);
	return result;
}

/* Finds the applications, and the ids of their providers. */
static int scan_processes(struct scan *scan, struct error *err)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	int result = 0;

	if (!processes)
		return error_errno(err, "cannot list the processes in /proc");
	while (!result && (entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			result = scan_process(scan, pid, err);
	}
	closedir(processes);
	return result;
}

static int add_event(struct provider_info *provider, const struct sillage_class *class,
		     bool with_fields, struct error *err)
{
	const struct event_info wanted = { (char *)class->name, class->level };
	struct event_info *event =
		schema_append(&event_info_schema, &provider->events, &wanted, err);

	if (!event || !with_fields)
		return event ? 0 : -1;
	class_for_each_field(field, class) {
		const struct field_info info = { (char *)field->name, field->shape, field->type,
						 field->flags, field->entries != NULL };

		if (!schema_append(&field_info_schema, &event->fields, &info, err))
			return -1;
	}
	return 0;
}

/* Adds every event that can be read, and fails if any cannot. */
static int add_events(struct provider_info *provider, struct bytes content, bool with_fields,
		      struct error *err)
{
	int result = 0;

	while (content.size) {
		struct sillage_class *class;
		struct bytes encoded;

		if (class_split(&content, &encoded, err))
			return -1;
		class = class_decode(encoded, err);
		if (!class || add_event(provider, class, with_fields, err))
			result = -1;
		free(class);
	}
	return result;
}

static int read_description(const char *folder, const char *id, struct buffer *content,
			    struct error *err)
{
	char *path = text_format("%s/%s", folder, id);
	struct stat status;
	int result;

	if (!path)
		return error_no_memory(err);
	/* Opening a FIFO would hold up every later command. */
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		result = error_set(err, EINVAL, "%s is not a file", path);
	else
		result = file_read(path, PROVIDER_MAX_SIZE, content, err);
	free(path);
	return result;
}

static int read_provider(const char *folder, struct provider_info *provider, bool with_fields,
			 struct error *err)
{
	struct buffer content = { 0 };
	int result = read_description(folder, provider->id, &content, err);

	if (!result)
		result = add_events(provider, buffer_bytes(&content), with_fields, err);
	buffer_release(&content);
	return result;
}

/* What cannot be made out is left out. */
static int add_classes(struct bytes content, struct list *classes, struct error *err)
{
	for (struct bytes encoded; content.size && !class_split(&content, &encoded, err);) {
		struct sillage_class *class;

		if (list_reserve(classes, err))
			return -1;
		class = class_decode(encoded, err);
		if (class)
			list_append(classes, class, err);
	}
	return 0;
}

int inventory_read_classes(const char *folder, struct list *classes, struct error *err)
{
	DIR *files = opendir(folder);
	const struct dirent *entry;
	int result = 0;

	if (!files)
		return error_errno(err, "cannot list %s", folder);
	while (!result && (entry = readdir(files))) {
		struct buffer content = { 0 };

		if (is_provider_id(entry->d_name) &&
		    !read_description(folder, entry->d_name, &content, err))
			result = add_classes(buffer_bytes(&content), classes, err);
		buffer_release(&content);
	}
	closedir(files);
	return result;
}

int inventory_take(const char *folder, bool with_fields, struct inventory *inventory,
		   struct error *err)
{
	struct scan scan = { folder, inventory };
	struct provider_info *provider;
	int result = scan_processes(&scan, err);

	table_release(&scan.providers, NULL);
	if (result)
		return -1;
	list_for_each(provider, &inventory->providers) {
		if (!read_provider(folder, provider, with_fields, err))
			continue;
		provider->fault = strdup(err->message);
		if (!provider->fault)
			return error_no_memory(err);
	}
	return 0;
}

static int list_old_providers(DIR *files, struct list *ids, struct error *err)
{
	const struct dirent *entry;
	struct stat status;

	while ((entry = readdir(files)))
		if (is_provider_id(entry->d_name) &&
		    !fstatat(dirfd(files), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    status.st_mtime < time(NULL) - UNUSED_LIFETIME_S &&
		    schema_append_text(ids, entry->d_name, err))
			return -1;
	return 0;
}

void inventory_prune(const char *folder)
{
	struct inventory inventory = { 0 };
	struct scan scan = { folder, &inventory };
	DIR *files = opendir(folder);
	struct list old = { 0 };
	struct error ignored;
	const char *id;

	if (!files)
		return;
	if (!list_old_providers(files, &old, &ignored) && old.count &&
	    !scan_processes(&scan, &ignored))
		list_for_each(id, &old)
			if (!table_find(&scan.providers, id_key(id)))
				unlinkat(dirfd(files), id, 0);
	table_release(&scan.providers, NULL);
	schema_release(&inventory_schema, &inventory);
	list_release(&old, free);
	closedir(files);
}
