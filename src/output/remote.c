#include "output/remote.h"

#include <string.h>

/* Before each piece of CTF 1.8 metadata, so that a live viewer can take them one at a time. */
struct __attribute__((packed)) metadata_packet {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t checksum, content_size, packet_size;
	uint8_t compression, encryption, checksum_scheme, major, minor;
};

#define METADATA_MAGIC 0x75d11d57

int remote_describe(struct trace_folder *folder, struct bytes text, struct error *err)
{
	const struct trace_store *store = folder->store;
	struct metadata_packet header = { METADATA_MAGIC, .major = 1, .minor = 8 };
	struct buffer piece = { 0 };
	int result;

	if (!folder->remote && !(folder->remote = relay_add_trace(store->relay, folder->name, err)))
		return -1;
	bytes_take(&text, folder->metadata_written);
	if (trace_store_is_live(store) && store->session->trace_format == TRACE_CTF_1_8) {
		memcpy(header.uuid, folder->uuid, CTF_UUID_SIZE);
		header.content_size = header.packet_size = 8 * (sizeof(header) + text.size);
		buffer_append(&piece, &header, sizeof(header));
	}
	buffer_append(&piece, text.data, text.size);
	result = buffer_check(&piece, err)
			 ?: relay_describe(folder->remote, buffer_bytes(&piece),
					   !folder->metadata_written, err);
	buffer_release(&piece);
	return result;
}

int remote_send(struct stream_file *stream, struct packet_header *header,
		const struct ring_run *run, struct error *err)
{
	const struct stream_name name = stream_file_name(stream->channel, stream->instance, NULL);

	if (trace_folder_sync(stream->folder, err))
		return -1;
	if (!stream->remote) {
		stream->remote = relay_add_stream(stream->folder->remote, name.text,
						  stream->class_id, stream->settings, err);
		if (!stream->remote)
			return -1;
		stream->known_count = ++stream->folder->store->remote_count;
	}
	header->content_size = 8 * (packet_header_size(header) + run->records.size);
	header->packet_size = header->content_size;
	return relay_send(stream->remote, header, run->records, run->count, err);
}

int remote_place_run(const struct stream_file *stream, struct ring_run *run, struct error *err)
{
	const struct packet_header *last = &stream->last;
	uint64_t earliest = MAX(last->timestamp_end, stream->beacon), first;

	/* See instant_before(). */
	if (stream->packet_count)
		earliest = MAX(earliest, last->timestamp_begin + 1);
	else if (!stream->beacon)
		return 0;
	if (run->begin >= earliest)
		return 0;
	if (!run->records.size) {
		run->begin = run->end = earliest;
		return 0;
	}
	first = ring_run_first_time(run);
	if (first < last->timestamp_end)
		return error_set(err, ETIME, "events came after a later packet had been sent");
	run->begin = MIN(earliest, first);
	return 0;
}

void remote_send_beacon(struct stream_file *stream, uint64_t time)
{
	/* Babeltrace warns each time that two streams have the same beacon. */
	const uint16_t offset = stream->folder->store->beacon_count++;
	struct error ignored;

	time = time > stream->last.timestamp_end + offset ? time - offset : 0;
	if (!relay_send_beacon(stream->remote, time, &ignored))
		stream->beacon = MAX(stream->beacon, time);
}
