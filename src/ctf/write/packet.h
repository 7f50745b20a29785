/* The bytes before the records of a packet, and the packet's entry in an index file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CTF_UUID_SIZE 16

struct __attribute__((packed)) packet_header {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t stream_id;
	uint64_t stream_instance_id;

	/* The packet context. Sizes are in bits, and include this header. */
	uint64_t timestamp_begin;
	uint64_t timestamp_end;
	uint64_t content_size;
	uint64_t packet_size;
	uint64_t packet_seq_num;
	uint64_t events_discarded; /* since the stream began */
	uint32_t cpu_id;
};

#define PACKET_MAGIC 0xc1fc1fc1
/* As the `cpu_id` of a stream that all CPUs share, whose packets end before that member. */
#define PACKET_NO_CPU UINT32_MAX

static inline size_t packet_header_size(const struct packet_header *header)
{
	return header->cpu_id == PACKET_NO_CPU ? offsetof(struct packet_header, cpu_id)
					       : sizeof(*header);
}

/* LTTng's index files, version 1.1. Every number is big-endian. */
struct index_header {
	uint32_t magic, major, minor, entry_size;
};

struct index_entry {
	uint64_t offset, packet_size, content_size, timestamp_begin, timestamp_end;
	uint64_t events_discarded, stream_id, stream_instance_id, packet_seq_num;
};

struct index_header index_header_make(void);
struct index_entry index_entry_make(const struct packet_header *packet, uint64_t offset);
