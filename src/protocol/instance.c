#include "protocol/instance.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/raw.h"

#define BOARD_MODE 0644

const char *instance_private_home(void)
{
	const char *home = secure_getenv("SILLAGE_HOME");

	if (!home || !*home)
		home = secure_getenv("LTTNG_HOME");
	return home && *home ? home : NULL;
}

const char *instance_root(void)
{
	const char *home = instance_private_home();

	return home ? home : "/dev/shm";
}

/* The root of a user namespace is somebody else outside it, and must not take root's folder. */
static unsigned long outer_uid(uid_t uid)
{
	int fd = raw_open(AT_FDCWD, "/proc/self/uid_map", O_RDONLY, 0);
	char map[256] = "", *cursor = map;

	if (fd >= 0) {
		syscall(SYS_read, fd, map, sizeof(map) - 1);
		raw_close(fd);
	}
	for (;;) {
		unsigned long inner = strtoul(cursor, &cursor, 10);
		unsigned long outer = strtoul(cursor, &cursor, 10);
		unsigned long count = strtoul(cursor, &cursor, 10);

		if (!count)
			return uid;
		if (uid - inner < count)
			return outer + (uid - inner);
	}
}

static int folder_numbered(unsigned long number, char path[INSTANCE_PATH_MAX])
{
	const char *root = instance_root();
	size_t used = 0;

	if (root[0] != '/') {
		if (!getcwd(path, INSTANCE_PATH_MAX - 1))
			return -1;
		used = strlen(path);
		path[used++] = '/';
	}
	used += (size_t)snprintf(path + used, INSTANCE_PATH_MAX - used,
				 "%s/" INSTANCE_FOLDER_PREFIX "%lu", root, number);
	if (used < INSTANCE_PATH_MAX)
		return 0;
	errno = ENAMETOOLONG;
	return -1;
}

int instance_folder(uid_t uid, char path[INSTANCE_PATH_MAX])
{
	return folder_numbered(outer_uid(uid), path);
}

int instance_host_folder(char path[INSTANCE_PATH_MAX])
{
	return folder_numbered(0, path);
}

static int keep_if_owned(int fd, uid_t owner, mode_t type, struct stat *status)
{
	if (fd < 0)
		return -1;
	if (!fstat(fd, status) && status->st_uid == owner && (status->st_mode & S_IFMT) == type &&
	    !(status->st_mode & (S_IWGRP | S_IWOTH)))
		return fd;
	raw_close(fd);
	errno = EPERM;
	return -1;
}

int instance_open(const char *folder, uid_t owner)
{
	struct stat status;

	return keep_if_owned(raw_open(AT_FDCWD, folder, O_PATH | O_NOFOLLOW, 0), owner, S_IFDIR,
			     &status);
}

int instance_create(const char *folder)
{
	int fd = instance_open(folder, geteuid());

	if (fd >= 0 || errno != ENOENT)
		return fd;
	mkdir(instance_root(), 0755);
	/* Others may pass through, to reach root's sockets; each file has its own rights. */
	if (!mkdir(folder, 0711))
		chmod(folder, 0711);
	else if (errno != EEXIST)
		return -1;
	return instance_open(folder, geteuid());
}

int instance_open_board(int folder_fd, uid_t owner, int access_mode)
{
	const int flags = O_NOFOLLOW | O_NONBLOCK;
	const uint64_t zero = 0;
	struct stat status;
	int fd = -1;

	if (owner == geteuid())
		fd = raw_open(folder_fd, INSTANCE_BOARD, flags | O_RDWR | O_CREAT, BOARD_MODE);
	/* A container may have the folder read-only. */
	if (fd < 0)
		fd = raw_open(folder_fd, INSTANCE_BOARD, flags | access_mode, 0);
	fd = keep_if_owned(fd, owner, S_IFREG, &status);
	/* Whatever the umask, since the apps of other users may have to watch root's. */
	if (fd >= 0 && !owner && (status.st_mode & BOARD_MODE) != BOARD_MODE)
		fchmod(fd, BOARD_MODE);

	/*
	 * Reading the mapping of an empty file, or of a hole in a full file system, is a SIGBUS.
	 * The write lands past the generation, which a daemon may be writing at the same time.
	 */
	if (fd >= 0 && status.st_size < (off_t)sizeof(zero) &&
	    !raw_write_at(fd, &zero, sizeof(zero), sizeof(zero))) {
		raw_close(fd);
		return -1;
	}
	return fd;
}

void instance_address(const char *folder, int folder_fd, const char *name,
		      struct sockaddr_un *address)
{
	char digits[12] = "", *first = digits + sizeof(digits) - 1, *end = address->sun_path;

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (strlen(folder) + strlen(name) + 2 <= sizeof(address->sun_path)) {
		end = stpcpy(end, folder);
	} else {
		/* This may run in a signal handler, where snprintf() may not. */
		do
			*--first = (char)('0' + folder_fd % 10);
		while (folder_fd /= 10);
		end = stpcpy(stpcpy(end, "/proc/thread-self/fd/"), first);
	}
	stpcpy(stpcpy(end, "/"), name);
}
