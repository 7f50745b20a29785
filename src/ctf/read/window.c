#include "ctf/read/window.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctf/read/number.h"

static void close_file(struct window *window)
{
	if (!window->is_open)
		return;
	close(window->descriptor);
	window->is_open = false;
	++*window->spare_descriptors;
}

static int open_file(struct window *window, const struct ctf_file *file, struct error *err)
{
	struct stat status;

	window->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (window->descriptor < 0)
		return error_errno(err, "cannot open it");
	window->is_open = true;
	--*window->spare_descriptors;
	if (!fstat(window->descriptor, &status) && status.st_ino == file->inode)
		return 0;
	close_file(window);
	return error_set(err, ENOENT, "it was replaced while being read");
}

static int resize(struct window *window, size_t size, struct error *err)
{
	/* Room that one large record needed is not kept. */
	if (window->data && size <= window->capacity && window->capacity <= MAX(4 * size, 1 << 18))
		return 0;
	free(window->data);
	window->data = calloc(1, size + NUMBER_SLACK);
	window->capacity = size;
	return window->data ? 0 : error_no_memory(err);
}

static int fill(struct window *window, size_t size, struct error *err)
{
	while (window->size < size) {
		ssize_t count = pread(window->descriptor, window->data + window->size,
				      size - window->size, (off_t)(window->offset + window->size));

		if (count < 0 && errno != EINTR)
			return error_errno(err, "cannot read it");
		if (!count)
			break;
		window->size += MAX(count, 0);
	}
	return 0;
}

int window_load(struct window *window, const struct ctf_file *file, uint64_t offset, size_t size,
		struct error *err)
{
	size_t available = offset < file->size ? MIN(size, file->size - offset) : 0;
	int result;

	if (window->file != file)
		close_file(window);
	window->file = file;
	window->offset = offset;
	window->size = 0;
	if (resize(window, available, err) || (!window->is_open && open_file(window, file, err)))
		return -1;
	result = fill(window, available, err);
	/* The last spare descriptor is for everyone who has none. */
	if (!*window->spare_descriptors)
		close_file(window);
	return result;
}

void window_unmap(struct window *window)
{
	close_file(window);
	free(window->data);
	*window = (struct window){ .spare_descriptors = window->spare_descriptors };
}
