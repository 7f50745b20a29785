#include "ctl/locate.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/control/folder.h"
#include "protocol/control/group.h"

static char chosen_name[256];
static gid_t chosen_group = NO_GROUP;
static bool keeps_to_own;

int ctl_set_tracing_group(const char *name, struct error *err)
{
	gid_t group = tracing_group_find(name, err);

	if (group == NO_GROUP)
		return -1;
	chosen_group = group;
	snprintf(chosen_name, sizeof(chosen_name), "%s", name);
	return 0;
}

const char *ctl_tracing_group(void)
{
	return chosen_group == NO_GROUP ? NULL : chosen_name;
}

void ctl_keep_to_own_daemon(void)
{
	keeps_to_own = true;
}

static bool is_member(void)
{
	struct error ignored;
	gid_t group = chosen_group;

	if (group == NO_GROUP)
		group = tracing_group_find(TRACING_GROUP_DEFAULT, &ignored);
	return group != NO_GROUP && (group == getegid() || group_member(group));
}

static int connect_in(const char *folder, int folder_fd, struct error *err)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;

	instance_address(folder, folder_fd, INSTANCE_CONTROL_SOCKET, &address);
	if (fd >= 0 && !TEMP_FAILURE_RETRY(connect(fd, (void *)&address, sizeof(address))))
		return fd;
	error_format_errno(err, "cannot reach the daemon in %s", folder);
	if (fd >= 0)
		close(fd);
	return -1;
}

static int connect_to_root(void)
{
	char folder[INSTANCE_PATH_MAX];
	struct error ignored;
	int folder_fd, fd = -1;

	if (!geteuid() || instance_folder(0, folder) || (folder_fd = instance_open(folder, 0)) < 0)
		return -1;
	/* Looking a group up may take the network, so that comes last. */
	if (!faccessat(folder_fd, INSTANCE_CONTROL_SOCKET, W_OK, AT_EACCESS) && is_member())
		fd = connect_in(folder, folder_fd, &ignored);
	close(folder_fd);
	return fd;
}

static int connect_to_own(struct error *err)
{
	char folder[INSTANCE_PATH_MAX];
	int folder_fd = control_folder_open(folder, false, err), fd;

	if (folder_fd < 0)
		return -1;
	fd = connect_in(folder, folder_fd, err);
	close(folder_fd);
	return fd;
}

int ctl_connect(struct error *err)
{
	int fd = keeps_to_own ? -1 : connect_to_root();

	if (fd < 0)
		fd = connect_to_own(err);
	if (fd >= 0 || (err->code != ENOENT && err->code != ECONNREFUSED))
		return fd;
	return error_set(err, ECONNREFUSED,
			 "no daemon is running\n`sillage create` or `sillage daemon` starts one.");
}
