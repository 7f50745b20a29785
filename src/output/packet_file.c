#include "output/packet_file.h"

#include <sys/uio.h>
#include <unistd.h>

#define PAGE 4096
/* Packets are padded to this, so that a header never straddles two pages. */
#define PACKET_ALIGNMENT 128
#define PAGES_AT_ONCE 256

_Static_assert(sizeof(struct packet_header) <= PACKET_ALIGNMENT, "a header fits in one unit");

struct filler {
	struct packet_header header;
	char padding[PAGE - sizeof(struct packet_header)];
};

static int write_parts(int fd, off_t offset, struct iovec *parts, size_t count)
{
	while (count) {
		ssize_t written = TEMP_FAILURE_RETRY(pwritev(fd, parts, (int)count, offset));

		if (written < 0)
			return -1;
		offset += written;
		for (; count && (size_t)written >= parts->iov_len; parts++, count--)
			written -= (ssize_t)parts->iov_len;
		if (count)
			*parts = (struct iovec){ (char *)parts->iov_base + written,
						 parts->iov_len - (size_t)written };
	}
	return 0;
}

int packet_file_write(int fd, off_t offset, const void *data, size_t size)
{
	return write_parts(fd, offset, &(struct iovec){ (void *)data, size }, 1);
}

static struct packet_header emptied(struct packet_header header, size_t size)
{
	header.timestamp_end = header.timestamp_begin;
	header.content_size = 8 * packet_header_size(&header);
	header.packet_size = 8 * size;
	return header;
}

static int grow(int fd, off_t start, off_t end, const struct packet_header *header)
{
	struct filler first = { emptied(*header, MIN(end - start, PAGE - start % PAGE)) };
	struct filler whole = { emptied(*header, PAGE) }, last = { emptied(*header, end % PAGE) };
	struct iovec parts[PAGES_AT_ONCE];

	for (off_t at = start; at < end;) {
		off_t from = at;
		size_t count = 0;

		for (; at < end && count < PAGES_AT_ONCE; at += (off_t)parts[count++].iov_len) {
			struct filler *filler = at == start	  ? &first
						: end - at < PAGE ? &last
								  : &whole;

			parts[count] = (struct iovec){ filler, filler->header.packet_size / 8 };
		}
		if (write_parts(fd, from, parts, count))
			return -1;
	}
	return 0;
}

size_t packet_file_size(size_t records_size)
{
	return ROUND_UP(sizeof(struct packet_header) + records_size, PACKET_ALIGNMENT);
}

int packet_file_append(int fd, off_t offset, struct packet_header *header, struct bytes records,
		       bool is_draft)
{
	static const char zeros[PACKET_ALIGNMENT];
	size_t content = packet_header_size(header) + records.size,
	       size = packet_file_size(records.size);
	struct packet_header claim = emptied(*header, size);
	struct iovec parts[] = {
		{ header, packet_header_size(header) },
		{ (void *)records.data, records.size },
		{ (void *)zeros, size - content },
	};

	header->content_size = 8 * content;
	header->packet_size = 8 * size;
	if (is_draft || offset % PAGE + size <= PAGE)
		return write_parts(fd, offset, parts, ARRAY_SIZE(parts));

	parts[0].iov_base = &claim;
	if (grow(fd, offset, offset + (off_t)size, header) ||
	    write_parts(fd, offset, parts, ARRAY_SIZE(parts)))
		return -1;
	return packet_file_write(fd, offset, header, packet_header_size(header));
}
