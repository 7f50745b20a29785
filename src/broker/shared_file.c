#include "broker/shared_file.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/units.h"
#include "ring/pages.h"

#define FIXED_SIZE (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

static struct plan_file new_identity(size_t size)
{
	struct plan_file identity = { .size = size };

	arc4random_buf(&identity.id, sizeof(identity.id));
	return identity;
}

static int map_or_close(struct shared_file *file, int fd, bool is_ready, size_t size,
			struct error *err)
{
	void *address = is_ready ? pages_map(fd, size) : NULL;

	if (!address) {
		error_errno(err, "cannot map %s of shared memory", format_size(size).text);
		if (fd >= 0)
			close(fd);
		return -1;
	}
	*file = (struct shared_file){ new_identity(size), fd, address };
	return 0;
}

int shared_file_create(struct shared_file *file, const char *name, size_t size, struct error *err)
{
	int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	bool is_ready;

	size = ROUND_UP(size, (size_t)getpagesize());
	is_ready = fd >= 0 && !ftruncate(fd, (off_t)size) && !fcntl(fd, F_ADD_SEALS, FIXED_SIZE);
	return map_or_close(file, fd, is_ready, size, err);
}

int shared_file_adopt(struct shared_file *file, int fd, size_t size, struct error *err)
{
	if (map_or_close(file, fd, true, ROUND_UP(size, (size_t)getpagesize()), err))
		return -1;
	file->identity.is_stored = true;
	return 0;
}

int shared_file_create_fixed(struct shared_file *file, const char *name, struct bytes content,
			     struct error *err)
{
	*file = (struct shared_file){ new_identity(content.size),
				      memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING) };
	if (file->fd >= 0 && !fd_write_all(file->fd, content) &&
	    !fcntl(file->fd, F_ADD_SEALS, FIXED_SIZE | F_SEAL_WRITE))
		return 0;
	error_errno(err, "cannot share %s of memory", format_size(content.size).text);
	if (file->fd >= 0)
		close(file->fd);
	return -1;
}

void shared_file_release(struct shared_file *file)
{
	if (!file->address)
		return;
	munmap(file->address, file->identity.size);
	/* A full file system would kill an app that came back to a hole. */
	if (!file->identity.is_stored)
		fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  (off_t)file->identity.size);
	close(file->fd);
	*file = (struct shared_file){ 0 };
}

uint64_t shared_file_usage(const struct shared_file *file)
{
	struct stat status;

	return fstat(file->fd, &status) ? 0 : (uint64_t)status.st_blocks * 512;
}
