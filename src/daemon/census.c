#include "daemon/census.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mapped.h"
#include "base/proc.h"
#include "base/table.h"
#include "base/text.h"
#include "protocol/instance.h"

/* What naming a provider takes of its user's room, and how many one process may name. */
#define MENTION_COST 256
#define GUEST_PROVIDERS 1024

struct scan {
	const char *folder;
	struct inventory *inventory;
	struct table providers; /* those of the inventory, by id */
	struct table rooms;	/* an off_t, by uid */
	bool has_guest;		/* in the process that is being read */
};

bool is_provider_id(const char *name)
{
	return !strncmp(name, INSTANCE_CLASSES_PREFIX, strlen(INSTANCE_CLASSES_PREFIX)) &&
	       !strchr(name, '/');
}

/* The id of a provider in another user's folder is its path from ours. */
static char *guest_provider(struct scan *scan, char *line, char *path, struct stat *status)
{
	char *id = strrchr(path, '/'), *name = id + 1;
	uint64_t inode;

	id = memrchr(path, '/', (size_t)(id - path));
	if (geteuid() || !id || !is_provider_id(name) ||
	    strncmp(id + 1, INSTANCE_FOLDER_PREFIX, strlen(INSTANCE_FOLDER_PREFIX)) != 0)
		return NULL;
	inode = mapped_parse(line).inode;
	/* What comes before the path in the line is room enough. */
	id = memcpy(id - 2, "..", 2);
	/* The path is that of the process's mount namespace, and may be another instance's. */
	if (lstat(path_join(scan->folder, id).text, status) || status->st_ino != inode)
		return NULL;
	scan->has_guest = true;
	return id;
}

static bool can_afford(struct scan *scan, const char *id, const struct stat *status)
{
	off_t *room = table_find(&scan->rooms, table_key(status->st_uid));
	off_t cost =
		table_find(&scan->providers, text_bytes(id)) ? 0 : MIN(status->st_size, GUEST_ROOM);
	struct error ignored;

	if (!room) {
		room = malloc(sizeof(*room));
		if (!room || table_add(&scan->rooms, table_key(status->st_uid), room, &ignored)) {
			free(room);
			return false;
		}
		*room = GUEST_ROOM;
	}
	if (cost + MENTION_COST > *room)
		return false;
	*room -= cost + MENTION_COST;
	return true;
}

/* The provider that a line of /proc/PID/maps shows, cut out of the line; or NULL. */
static char *mapped_provider(struct scan *scan, const struct application *application, char *line)
{
	char *path = strchr(line, '/'), *name, *id;
	size_t length = strlen(scan->folder);
	struct stat status;

	if (!path)
		return NULL;
	name = strrchr(path, '/') + 1;
	/* " (deleted)" may follow. */
	name[strcspn(name, " \n")] = '\0';
	if (name == path + length + 1 && !strncmp(path, scan->folder, length))
		return is_provider_id(name) ? name : NULL;
	id = guest_provider(scan, line, path, &status);
	if (id &&
	    (application->provider_ids.count >= GUEST_PROVIDERS || !can_afford(scan, id, &status)))
		return memcpy(line, EXCESS_ID, sizeof(EXCESS_ID));
	return id;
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
	if (table_find(&scan->providers, text_bytes(id)))
		return 0;
	provider = schema_append(&provider_info_schema, &scan->inventory->providers, &wanted, err);
	return provider ? table_add(&scan->providers, text_bytes(id), provider, err) : -1;
}

static int read_maps(struct scan *scan, struct application *application, struct error *err)
{
	FILE *maps = fopen(proc_path(application->pid, "maps").text, "re");
	size_t capacity = 0;
	char *line = NULL;
	int result = 0;

	if (!maps)
		return 0;
	while (!result && getline(&line, &capacity, maps) > 0) {
		char *id = mapped_provider(scan, application, line);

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
	FILE *file = fopen(proc_path(pid, "cmdline").text, "re");

	command[file ? fread(command, 1, PATH_MAX - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
}

/* A command line is in the process's memory, where its user could keep a reader waiting. */
static void read_program(pid_t pid, char program[PATH_MAX])
{
	ssize_t length = readlink(proc_path(pid, "exe").text, program, PATH_MAX - 1);

	program[MAX(length, 0)] = '\0';
}

static int scan_process(struct scan *scan, pid_t pid, struct error *err)
{
	char command[PATH_MAX];
	struct application application = { pid, command };
	int result;

	scan->has_guest = false;
	result = read_maps(scan, &application, err);
	if (!result && application.provider_ids.count) {
		(scan->has_guest ? read_program : read_command)(pid, command);
		if (!schema_append(&application_schema, &scan->inventory->applications,
				   &application, err))
			result = -1;
	}
	list_release(&application.provider_ids, free);
	return result;
}

int census_take(const char *folder, struct inventory *inventory, struct error *err)
{
	struct scan scan = { folder, inventory };
	DIR *processes = opendir("/proc");
	int result = 0;

	if (!processes)
		return error_errno(err, "cannot list the processes in /proc");
	for (pid_t pid; !result && (pid = proc_next_id(processes));)
		result = scan_process(&scan, pid, err);
	closedir(processes);
	table_release(&scan.rooms, free);
	table_release(&scan.providers, NULL);
	return result;
}
