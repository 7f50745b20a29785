/* What /proc says of a process. It gets no signal, and is never stopped or attached to. */
#pragma once

#include "base/file.h"
#include "model/tracker.h"

struct patient {
	pid_t pid;
	char name[64];
	bool is_stopped, has_seccomp;
	uid_t user;			       /* the effective one */
	uint32_t ids[TRACKED_ATTRIBUTE_COUNT]; /* as trackers would see them */
	bool has_own_users;		       /* then its own view of user and group is unknown */

	/* The rest takes the right to read its memory map. */
	bool is_readable;
	bool has_own_files; /* another mount namespace, or another root */
	bool has_sillage, has_lttng, has_recorder;
	char home[PATH_MAX]; /* of its instance, as it sees it */
	bool has_board, is_board_removed;
	uid_t board_owner;   /* the number of the folder whose board it watches */
	struct list classes; /* struct sillage_class: those that it describes */
};

/* The number of a thread stands for its process. Release the patient even after a failure. */
int patient_read(pid_t pid, struct patient *patient, struct error *err);
void patient_release(struct patient *patient);
/* The way from here to one of its absolute paths. */
struct path patient_path(const struct patient *patient, const char *path);

bool process_is_stopped(pid_t pid);
/* Cuts "HOME/.sillage-UID/NAME" down to HOME and returns NAME; NULL for any other path. */
const char *instance_path_split(char *path, uid_t *owner);
