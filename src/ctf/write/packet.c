#include "ctf/write/packet.h"

#include <endian.h>

struct index_header index_header_make(void)
{
	return (struct index_header){ htobe32(0xc1f1dcc1), htobe32(1), htobe32(1),
				      htobe32(sizeof(struct index_entry)) };
}

struct index_entry index_entry_make(const struct packet_header *packet, uint64_t offset)
{
	return (struct index_entry){
		.offset = htobe64(offset),
		.packet_size = htobe64(packet->packet_size),
		.content_size = htobe64(packet->content_size),
		.timestamp_begin = htobe64(packet->timestamp_begin),
		.timestamp_end = htobe64(packet->timestamp_end),
		.events_discarded = htobe64(packet->events_discarded),
		.stream_id = htobe64(packet->stream_id),
		.stream_instance_id = htobe64(packet->stream_instance_id),
		.packet_seq_num = htobe64(packet->packet_seq_num),
	};
}
