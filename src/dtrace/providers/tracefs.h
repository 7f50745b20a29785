#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "kernel/sources/check.h"

#define TRACEFS_LARGEST_LIST (64 << 20)

static inline int tracefs_read(int tracefs, const char *name, struct buffer *text,
			       struct error *err)
{
	int fd = openat(tracefs, name, O_RDONLY | O_CLOEXEC);
	int result =
		fd_read_all(fd, path_join("tracefs", name).text, TRACEFS_LARGEST_LIST, text, err);

	if (fd >= 0)
		close(fd);
	return result;
}
