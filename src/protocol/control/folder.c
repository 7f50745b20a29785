#include "protocol/control/folder.h"

#include <unistd.h>

int control_folder_open(char path[INSTANCE_PATH_MAX], bool creates, struct error *err)
{
	int fd;

	if (instance_folder(geteuid(), path))
		return error_errno(err, "cannot use %.200s as the home", instance_root());
	fd = creates ? instance_create(path) : instance_open(path, geteuid());
	if (fd >= 0)
		return fd;
	if (errno == EPERM)
		return error_set(err, EPERM, "%s is not a folder that you alone can write to",
				 path);
	return error_errno(err, "cannot %s the folder %s", creates ? "create" : "open", path);
}
