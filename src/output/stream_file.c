#include "output/stream_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "output/packet_file.h"

int stream_file_init(struct stream_file *stream, struct trace_folder *folder,
		     const struct stream_identity *identity, struct error *err)
{
	*stream = (struct stream_file){
		.folder = folder,
		.name = text_format("%s_%u", identity->channel, identity->instance),
		.fd = -1,
		.index_fd = -1,
		.last = {
			.magic = PACKET_MAGIC,
			.stream_id = identity->class_id,
			.stream_instance_id = identity->instance,
			.timestamp_begin = identity->begin,
			.timestamp_end = identity->begin,
			.cpu_id = identity->cpu,
		},
	};
	memcpy(stream->last.uuid, folder->uuid, CTF_UUID_SIZE);
	return stream->name ? 0 : error_no_memory(err);
}

static void close_files(struct stream_file *stream)
{
	if (stream->fd >= 0)
		close(stream->fd);
	if (stream->index_fd >= 0)
		close(stream->index_fd);
	stream->fd = stream->index_fd = -1;
}

void stream_file_release(struct stream_file *stream)
{
	close_files(stream);
	free(stream->name);
}

static off_t index_offset(uint64_t packet)
{
	return (off_t)(sizeof(struct index_header) + packet * sizeof(struct index_entry));
}

static int write_index(const struct stream_file *stream, uint64_t packet,
		       const struct packet_header *header, uint64_t offset)
{
	struct index_entry entry = index_entry_make(header, offset);

	return packet_file_write(stream->index_fd, index_offset(packet), &entry, sizeof(entry));
}

static int write_error(const struct stream_file *stream, struct error *err)
{
	return error_errno(err, "cannot write %s/%s", stream->folder->path, stream->name);
}

static int write_packet(struct stream_file *stream, const struct ring_run *run, struct error *err)
{
	struct packet_header header = stream->last;

	header.timestamp_begin = run->begin;
	header.timestamp_end = run->end;
	header.packet_seq_num = stream->packet_count;
	header.events_discarded = MAX(run->lost, stream->last.events_discarded);
	/* The index comes last: whoever follows the trace reads only what it lists. */
	if (packet_file_append(stream->fd, (off_t)stream->size, &header, run->records) ||
	    write_index(stream, stream->packet_count, &header, stream->size)) {
		write_error(stream, err);
		(void)!ftruncate(stream->fd, (off_t)stream->size);
		(void)!ftruncate(stream->index_fd, index_offset(stream->packet_count));
		return -1;
	}
	stream->last = header;
	stream->last_offset = stream->size;
	stream->size += header.packet_size / 8;
	stream->packet_count++;
	return 0;
}

static int write_start(struct stream_file *stream, struct error *err)
{
	/* Readers give no number for what was lost before the end of a stream's first packet. */
	struct ring_run nothing = { .begin = stream->last.timestamp_begin,
				    .end = stream->last.timestamp_begin };
	struct index_header header = index_header_make();

	if (packet_file_write(stream->index_fd, 0, &header, sizeof(header)))
		return write_error(stream, err);
	return write_packet(stream, &nothing, err);
}

int stream_file_open(struct stream_file *stream, struct error *err)
{
	if (stream->fd >= 0)
		return 0;
	if (!trace_folder_add_stream(stream->folder, stream->name, &stream->fd, &stream->index_fd,
				     err) &&
	    !write_start(stream, err))
		return 0;
	close_files(stream);
	trace_folder_remove_stream(stream->folder, stream->name);
	return -1;
}

int stream_file_append(struct stream_file *stream, const struct ring_run *run, struct error *err)
{
	if (stream_file_open(stream, err) || trace_folder_sync(stream->folder, err))
		return -1;
	return write_packet(stream, run, err);
}

int stream_file_report_loss(struct stream_file *stream, uint64_t lost, uint64_t time,
			    struct error *err)
{
	struct ring_run nothing = { .begin = time, .end = time, .lost = lost };

	if (lost <= stream->last.events_discarded)
		return 0;
	if (stream_file_open(stream, err))
		return -1;
	if (!write_packet(stream, &nothing, err))
		return 0;
	/* With no room for another packet, the last one can take the count. */
	stream->last.events_discarded = lost;
	if (packet_file_write(stream->fd, (off_t)stream->last_offset, &stream->last,
			      sizeof(stream->last)) ||
	    write_index(stream, stream->packet_count - 1, &stream->last, stream->last_offset))
		return write_error(stream, err);
	return 0;
}
