#include "broker/board.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "protocol/instance.h"
#include "protocol/plan.h"

#define EVERYBODY ((uid_t)-1)

static void write_generation(const char *folder, uid_t owner)
{
	int folder_fd = instance_open(folder, owner);
	int fd = folder_fd < 0 ? -1 : instance_open_board(folder_fd, owner, O_WRONLY);
	uint64_t generation;

	/* Random, so that two daemons need not agree, and a new one need not know the last. */
	arc4random_buf(&generation, sizeof(generation));
	generation &= BOARD_NEVER >> 1;
	/* Not through a mapping, which the board's owner could truncate under us. */
	if (fd >= 0) {
		raw_write_at(fd, &generation, sizeof(generation), 0);
		close(fd);
	}
	if (folder_fd >= 0)
		close(folder_fd);
}

/* A user namespace may know a user by another number, so folders go by their owners, not names. */
static void announce_to_others(const char *own_folder, uid_t uid)
{
	const struct path root = path_join(own_folder, "..");
	DIR *folders = opendir(root.text);
	struct dirent *entry;

	while (folders && (entry = readdir(folders))) {
		struct stat status;

		if (strncmp(entry->d_name, INSTANCE_FOLDER_PREFIX,
			    strlen(INSTANCE_FOLDER_PREFIX)) != 0)
			continue;
		if (!fstatat(dirfd(folders), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    status.st_uid && (uid == EVERYBODY || status.st_uid == uid))
			write_generation(path_join(root.text, entry->d_name).text, status.st_uid);
	}
	if (folders)
		closedir(folders);
}

void board_announce(const char *folder)
{
	write_generation(folder, geteuid());
	if (!geteuid())
		announce_to_others(folder, EVERYBODY);
}

void board_announce_to(const char *folder, uid_t uid)
{
	if (uid == geteuid())
		write_generation(folder, uid);
	else
		announce_to_others(folder, uid);
}
