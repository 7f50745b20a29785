/*
 * Appending to a file of packets so that it is valid at every instant.
 *
 * SIGKILL, like a full disk, cuts a long write short at any page boundary, and Babeltrace
 * refuses a whole trace for one partial packet. So the file first grows by empty packets that
 * end on those boundaries; then one header, which is within a page, claims them all as padding;
 * and only when the records are in place does that header own up to them.
 */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "ctf/write/packet.h"

/* Of two packets that begin together, Babeltrace drops or misplaces one as it joins files. */
static inline uint64_t instant_before(uint64_t time)
{
	return time - (time > 0);
}

/* What a packet takes in a file. */
size_t packet_file_size(size_t records_size);
/*
 * Fills in the header's sizes, and writes the packet at `offset`, the end of the file. Returns
 * -1 with errno set, and the file may then be longer: truncate it to `offset`. A draft,
 * which nobody reads before it is whole, takes the packet in one write.
 */
int packet_file_append(int fd, off_t offset, struct packet_header *header, struct bytes records,
		       bool is_draft);
/* Writes at an offset, or returns -1 with errno set. */
int packet_file_write(int fd, off_t offset, const void *data, size_t size);
