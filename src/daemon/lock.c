#include "daemon/lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "protocol/instance.h"

enum locked_byte {
	ALIVE,
	IN_TRANSITION
};

static struct flock region(enum locked_byte byte, short type)
{
	return (struct flock){ .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };
}

static int set_transition(int fd, short type)
{
	struct flock transition = region(IN_TRANSITION, type);

	return TEMP_FAILURE_RETRY(fcntl(fd, F_SETLKW, &transition));
}

int instance_lock_take(const char *folder, int folder_fd, struct error *err)
{
	int fd = openat(folder_fd, INSTANCE_LOCK, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	struct flock alive = region(ALIVE, F_WRLCK);

	if (fd >= 0 && !set_transition(fd, F_WRLCK) && !fcntl(fd, F_SETLK, &alive))
		return fd;
	if (errno == EAGAIN && !fcntl(fd, F_GETLK, &alive))
		error_format(err, EEXIST, "a daemon is already running, as process %d",
			     alive.l_pid);
	else
		error_format_errno(err, "cannot lock %s/" INSTANCE_LOCK, folder);
	if (fd >= 0)
		close(fd);
	return -1;
}

void instance_lock_mark_serving(int fd)
{
	set_transition(fd, F_UNLCK);
}

void instance_lock_mark_stopping(int fd)
{
	set_transition(fd, F_WRLCK);
}
