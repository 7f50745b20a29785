#include "broker/board.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/instance.h"
#include "protocol/plan.h"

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

static void announce_to_others(const char *root)
{
	DIR *folders = opendir(root);
	struct dirent *entry;

	while (folders && (entry = readdir(folders))) {
		char folder[INSTANCE_PATH_MAX + sizeof(entry->d_name)];
		struct stat status;

		if (strncmp(entry->d_name, INSTANCE_FOLDER_PREFIX,
			    strlen(INSTANCE_FOLDER_PREFIX)) != 0)
			continue;
		snprintf(folder, sizeof(folder), "%s/%s", root, entry->d_name);
		if (!lstat(folder, &status) && status.st_uid)
			write_generation(folder, status.st_uid);
	}
	if (folders)
		closedir(folders);
}

void board_announce(const char *folder)
{
	char root[INSTANCE_PATH_MAX];

	write_generation(folder, geteuid());
	snprintf(root, sizeof(root), "%s/..", folder);
	if (!geteuid())
		announce_to_others(root);
}
