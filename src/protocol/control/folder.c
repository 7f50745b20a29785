#include "protocol/control/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where all can write, anybody can take the name first. Root need not put up with that. */
static int displace_and_create(const char *path)
{
	char aside[INSTANCE_PATH_MAX + 32];
	struct stat status;

	if (geteuid() || lstat(path, &status) || !status.st_uid) {
		errno = EPERM;
		return -1;
	}
	snprintf(aside, sizeof(aside), "%s.displaced-%x", path, arc4random());
	return rename(path, aside) ? -1 : instance_create(path);
}

int control_folder_open(char path[INSTANCE_PATH_MAX], bool creates, struct error *err)
{
	int fd;

	if (instance_folder(geteuid(), path))
		return error_errno(err, "cannot use %.200s as the home", instance_root());
	fd = creates ? instance_create(path) : instance_open(path, geteuid());
	if (fd < 0 && errno == EPERM && creates)
		fd = displace_and_create(path);
	if (fd >= 0)
		return fd;
	if (errno == EPERM)
		return error_set(err, EPERM, "%s is not a folder that you alone can write to",
				 path);
	return error_errno(err, "cannot %s the folder %s", creates ? "create" : "open", path);
}
