#include "cli/doctor/patient.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/proc.h"
#include "base/text.h"
#include "daemon/census.h"
#include "daemon/inventory.h"
#include "protocol/instance.h"
#include "protocol/plan.h"

#define REMOVED_MARK " (deleted)"

struct path patient_path(const struct patient *patient, const char *path)
{
	return path_join(proc_path(patient->pid, "root").text, path);
}

static bool says_stopped(const struct buffer *status)
{
	return *proc_status_text(status->data, "State") == 'T';
}

bool process_is_stopped(pid_t pid)
{
	struct buffer status = { 0 };
	struct error ignored;
	bool is_stopped = !proc_read(pid, "status", &status, &ignored) && says_stopped(&status);

	buffer_release(&status);
	return is_stopped;
}

static int read_status(pid_t pid, struct patient *patient, struct buffer *status, struct error *err)
{
	uint32_t *ids = patient->ids;
	const char *name;
	long vpid;

	if (proc_read(pid, "status", status, err))
		return err->code == ENOENT ? error_set(err, ESRCH, "there is no process %d", pid)
					   : -1;
	if (*proc_status_text(status->data, "State") == 'Z' &&
	    proc_status_number(status->data, "Threads", 0) <= 1)
		return error_set(err, ESRCH, "process %d has ended", pid);
	name = proc_status_text(status->data, "Name");
	snprintf(patient->name, sizeof(patient->name), "%.*s", (int)strcspn(name, "\n"), name);
	patient->is_stopped = says_stopped(status);
	patient->has_seccomp = proc_status_number(status->data, "Seccomp", 0) > 0;
	patient->user = proc_status_number(status->data, "Uid", 1);
	ids[TRACKED_PID] = proc_status_number(status->data, "Tgid", 0);
	vpid = proc_status_number(status->data, "NStgid", PROC_LAST_COLUMN);
	ids[TRACKED_VPID] = vpid > 0 ? vpid : ids[TRACKED_PID];
	ids[TRACKED_UID] = ids[TRACKED_VUID] = proc_status_number(status->data, "Uid", 0);
	ids[TRACKED_GID] = ids[TRACKED_VGID] = proc_status_number(status->data, "Gid", 0);
	patient->pid = (pid_t)ids[TRACKED_PID];
	return 0;
}

static bool differs_from_ours(const struct patient *patient, const char *name)
{
	struct stat its, ours;

	return !stat(proc_path(patient->pid, name).text, &its) &&
	       !stat(path_join("/proc/self", name).text, &ours) &&
	       (its.st_dev != ours.st_dev || its.st_ino != ours.st_ino);
}

/* NULL if it is unset or empty. */
static const char *variable(const struct buffer *environment, const char *assignment)
{
	const size_t length = strlen(assignment);

	for (size_t at = 0; at < environment->size; at += strlen(environment->data + at) + 1)
		if (!strncmp(environment->data + at, assignment, length))
			return environment->data[at + length] ? environment->data + at + length
							      : NULL;
	return NULL;
}

static void read_environment(struct patient *patient, const struct buffer *environment)
{
	const char *home =
		variable(environment, "SILLAGE_HOME=") ?: variable(environment, "LTTNG_HOME=");

	snprintf(patient->home, sizeof(patient->home), "%s", home ?: "/dev/shm");
	patient->has_recorder = variable(environment, RECORDER_VARIABLE "=") != NULL;
}

const char *instance_path_split(char *path, uid_t *owner)
{
	char *name = strrchr(path, '/'), *end;
	char *folder = name ? memrchr(path, '/', (size_t)(name - path)) : NULL;

	if (!folder || !starts_with(folder + 1, INSTANCE_FOLDER_PREFIX))
		return NULL;
	*owner = (uid_t)strtoul(folder + 1 + strlen(INSTANCE_FOLDER_PREFIX), &end, 10);
	if (end != name)
		return NULL;
	folder[folder == path] = '\0';
	return name + 1;
}

static int read_mapping(struct patient *patient, char *path, struct error *err)
{
	const struct path whole = patient_path(patient, path);
	const char *name = strrchr(path, '/') + 1;
	uid_t owner;

	patient->has_sillage |= starts_with(name, "libsillage.so");
	patient->has_lttng |= starts_with(name, "liblttng-ust.so");
	if (!instance_path_split(path, &owner))
		return 0;
	if (is_provider_id(name))
		return inventory_read_description(whole.text, &patient->classes, err);
	if (strcmp(name, INSTANCE_BOARD) != 0 && strcmp(name, INSTANCE_BOARD REMOVED_MARK) != 0)
		return 0;
	/* This is what it found when it started, whatever its environment says by now. */
	snprintf(patient->home, sizeof(patient->home), "%s", path);
	patient->has_board = patient->has_sillage = true;
	patient->is_board_removed = strcmp(name, INSTANCE_BOARD) != 0;
	patient->board_owner = owner;
	return 0;
}

static int read_mappings(struct patient *patient, char *lines, struct error *err)
{
	char root[PATH_MAX] = "", *line;
	const ssize_t root_length =
		readlink(proc_path(patient->pid, "root").text, root, sizeof(root) - 1);

	while ((line = strsep(&lines, "\n"))) {
		char *path = strchr(line, '/');

		/* After chroot(), the map still has our paths. */
		if (path && root_length > 1 && starts_with(path, root) && path[root_length] == '/')
			path += root_length;
		if (path && read_mapping(patient, path, err))
			return -1;
	}
	return 0;
}

static int read_all(pid_t pid, struct patient *patient, struct buffer *text, struct error *err)
{
	if (read_status(pid, patient, text, err))
		return -1;
	patient->has_own_users = differs_from_ours(patient, "ns/user");
	patient->has_own_files =
		differs_from_ours(patient, "ns/mnt") || differs_from_ours(patient, "root");
	if (proc_read(patient->pid, "environ", text, err))
		buffer_truncate(text, 0);
	read_environment(patient, text);
	if (proc_read(patient->pid, "maps", text, err))
		return err->code == EACCES || err->code == EPERM ? 0 : -1;
	patient->is_readable = true;
	return read_mappings(patient, text->data, err);
}

int patient_read(pid_t pid, struct patient *patient, struct error *err)
{
	struct buffer text = { 0 };
	int result = read_all(pid, patient, &text, err);

	buffer_release(&text);
	return result;
}

void patient_release(struct patient *patient)
{
	list_release(&patient->classes, free);
}
