#include "ctf/read/index.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define INDEX_MAGIC 0xc1f1dcc1

/* Both are big-endian. Entries go on with fields that the packets repeat. */
struct index_header {
	uint32_t magic, major, minor, entry_size;
};

struct index_entry {
	uint64_t offset, packet_bits;
};

static bool read_tail(int descriptor, struct index_tail *tail)
{
	struct index_header header;
	struct index_entry entry;
	struct stat status;
	off_t entry_size, count;

	*tail = (struct index_tail){ 0 };
	if (fstat(descriptor, &status) ||
	    pread(descriptor, &header, sizeof(header), 0) != sizeof(header))
		return true;
	entry_size = be32toh(header.entry_size);
	if (be32toh(header.magic) != INDEX_MAGIC || be32toh(header.major) != 1 ||
	    entry_size < (off_t)sizeof(entry))
		return false;
	count = (status.st_size - (off_t)sizeof(header)) / entry_size;
	if (count > 0 && pread(descriptor, &entry, sizeof(entry),
			       (off_t)sizeof(header) + (count - 1) * entry_size) == sizeof(entry))
		*tail = (struct index_tail){ be64toh(entry.offset),
					     be64toh(entry.packet_bits) / 8 };
	return true;
}

bool index_read_tail(const char *stream_path, struct index_tail *tail)
{
	const char *name = basename(stream_path);
	char *path = text_format("%.*sindex/%s.idx", (int)(name - stream_path), stream_path, name);
	int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	bool found = descriptor >= 0 && read_tail(descriptor, tail);

	if (descriptor >= 0)
		close(descriptor);
	free(path);
	return found;
}
