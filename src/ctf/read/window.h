/*
 * A part of a stream file, in memory. Files are read, not mapped: one that shrinks meanwhile then
 * gives a short read instead of a signal, and thousands of streams stay within a set amount of
 * memory.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* Where a packet goes among those of its stream. */
struct packet_rank {
	uint64_t begin, sequence;
};

struct ctf_file {
	char *path;
	ino_t inode;
	uint64_t size;		 /* of what may be read */
	uint64_t offset;	 /* of the next packet */
	struct packet_rank rank; /* of that packet, or of an earlier one */
	bool lacks_packets;	 /* its index lists more than it holds */
	bool queued;
	bool abandoned;
	unsigned attempts; /* to make sense of it, in a row, when following */
};

struct window {
	unsigned *spare_descriptors; /* shared; without one, the file is opened for each read */
	const struct ctf_file *file;
	uint8_t *data;
	uint64_t offset;
	size_t size, capacity;
	bool is_open;
	int descriptor;
};

/* Reads up to `size` bytes. A file that is gone or has been replaced fails with ENOENT. */
int window_load(struct window *window, const struct ctf_file *file, uint64_t offset, size_t size,
		struct error *err);
/* Gives back its memory and descriptor; it can be loaded again. */
void window_unmap(struct window *window);

static inline bool window_holds(const struct window *window, const struct ctf_file *file,
				uint64_t offset)
{
	return window->file == file && offset - window->offset < window->size;
}
