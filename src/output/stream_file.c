#include "output/stream_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/raw.h"
#include "output/packet_file.h"
#include "output/remote.h"
#include "output/retention.h"

/* Under a disk size, a removal takes at most about this fraction of what is kept. */
#define FILES_IN_DISK_SIZE 16
/* Added to a stream's id to make another, which no other stream has. */
#define NEXT_IDENTITY (1ULL << 32)

static uint64_t file_limit_of(const struct channel *channel)
{
	const struct disk_limits *limits = &channel->limits;
	uint64_t share = MAX(limits->disk_size / FILES_IN_DISK_SIZE,
			     packet_file_size(0) + channel->subbuf_size);

	if (!limits->disk_size)
		return limits->file_size;
	return limits->file_size ? MIN(limits->file_size, share) : share;
}

void stream_file_init(struct stream_file *stream, struct trace_folder *folder,
		      const struct stream_identity *identity)
{
	*stream = (struct stream_file){
		.folder = folder,
		.channel = identity->channel,
		.settings = identity->settings,
		.ring = identity->ring,
		.class_id = identity->class_id,
		.instance = identity->instance,
		.file_limit = identity->settings ? file_limit_of(identity->settings) : 0,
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
}

struct stream_name stream_file_name(const char *channel, uint32_t instance, const uint64_t *number)
{
	struct stream_name name;

	snprintf(name.text, sizeof(name.text), number ? "%s_%u_%" PRIu64 : "%s_%u", channel,
		 instance, number ? *number : 0);
	return name;
}

static struct stream_name name_of(const struct stream_file *stream)
{
	return stream_file_name(stream->channel, stream->instance,
				stream->file_limit ? &stream->file_number : NULL);
}

static void close_files(struct stream_file *stream)
{
	if (stream->fd >= 0)
		close(stream->fd);
	if (stream->index_fd >= 0)
		close(stream->index_fd);
	stream->fd = stream->index_fd = -1;
	stream->size = stream->file_packets = 0;
}

void stream_file_close(struct stream_file *stream)
{
	if (stream->fd < 0)
		return;
	close_files(stream);
	if (++stream->file_number == stream->settings->limits.file_count)
		stream->file_number = 0;
}

void stream_file_release(struct stream_file *stream)
{
	if (!stream->is_listed)
		return;
	trace_store_lock(stream->folder->store);
	close_files(stream);
	if (stream->retention)
		retention_leave(stream);
	relay_end_stream(stream->remote);
	LIST_REMOVE(stream, in_store);
	trace_store_unlock(stream->folder->store);
}

/* Readers will take what follows for another stream, which has lost nothing yet. */
static void change_identity(struct stream_file *stream)
{
	stream->lost_before += stream->last.events_discarded - stream->lost_carried;
	stream->last.events_discarded = stream->lost_carried = 0;
	stream->last.stream_instance_id += NEXT_IDENTITY;
	stream->packet_count = 0;
}

void stream_file_begin_again(struct stream_file *stream)
{
	change_identity(stream);
	stream->file_packets = 0;
}

static bool is_live(const struct stream_file *stream)
{
	return trace_store_is_live(stream->folder->store);
}

static bool loses_files(const struct stream_file *stream)
{
	return stream->retention || (stream->remote && stream->settings->limits.file_count);
}

/*
 * A chunk is read both alone and after the others. The counts are right both ways only if a
 * stream that goes on has lost nothing, and has no file removed.
 * A live stream must go on as it is, for its viewers.
 */
void stream_file_end_chunk(struct stream_file *stream, bool is_cleared)
{
	close_files(stream);
	stream->file_number = 0;
	if (is_live(stream) && is_cleared)
		stream->lost_carried = stream->last.events_discarded;
	if (!is_live(stream) &&
	    (is_cleared || loses_files(stream) || stream->last.events_discarded))
		change_identity(stream);
	if (is_cleared)
		stream->lost_before = 0;
}

static int write_index(const struct stream_file *stream, uint64_t packet,
		       const struct packet_header *header, uint64_t offset)
{
	struct index_entry entry = index_entry_make(header, offset);

	return packet_file_write(stream->index_fd, (off_t)index_offset(packet), &entry,
				 sizeof(entry));
}

static int write_error(const struct stream_file *stream, struct error *err)
{
	return error_errno(err, "cannot write %s/%s", stream->folder->path, name_of(stream).text);
}

static int create_files(struct stream_file *stream, struct error *err)
{
	struct index_header header = index_header_make();

	if (trace_folder_add_stream(stream->folder, name_of(stream).text, &stream->fd,
				    &stream->index_fd, err))
		return -1;
	if (packet_file_write(stream->index_fd, 0, &header, sizeof(header)))
		return write_error(stream, err);
	return 0;
}

static int write_packet(struct stream_file *stream, struct packet_header *header,
			struct bytes records, struct error *err)
{
	if (stream->fd < 0 ? create_files(stream, err) : trace_folder_sync(stream->folder, err))
		return -1;
	/* The index comes last: whoever follows the trace reads only what it lists. */
	if (packet_file_append(stream->fd, (off_t)stream->size, header, records,
			       stream->folder->store->is_draft) ||
	    write_index(stream, stream->file_packets, header, stream->size))
		return write_error(stream, err);
	return 0;
}

static void take_back_packet(struct stream_file *stream)
{
	if (stream->size) {
		(void)!ftruncate(stream->fd, (off_t)stream->size);
		(void)!ftruncate(stream->index_fd, (off_t)index_offset(stream->file_packets));
		return;
	}
	close_files(stream);
	trace_folder_remove_stream(stream->folder, name_of(stream).text);
}

static uint64_t count_for(const struct stream_file *stream, uint64_t lost)
{
	return MAX(lost + stream->lost_carried,
		   stream->lost_before + stream->last.events_discarded) -
	       stream->lost_before;
}

static struct packet_header header_for(const struct stream_file *stream, const struct ring_run *run)
{
	struct packet_header header = stream->last;

	header.timestamp_begin = run->begin;
	header.timestamp_end = run->end;
	header.packet_seq_num = stream->packet_count;
	header.events_discarded = count_for(stream, run->lost);
	/* See instant_before(). */
	if (run->records.size && run->begin == stream->last.timestamp_begin &&
	    run->begin < run->end && ring_run_first_time(run) != run->begin)
		header.timestamp_begin++;
	return header;
}

static void note_packet(struct stream_file *stream, const struct packet_header *header,
			uint64_t size)
{
	stream->last = *header;
	stream->packet_count++;
	stream->written += size;
	trace_store_grow(stream->folder->store, size);
}

static int send_run(struct stream_file *stream, const struct ring_run *run, struct error *err)
{
	struct packet_header header = header_for(stream, run);

	if (remote_send(stream, &header, run, err))
		return -1;
	stream->file_packets++;
	note_packet(stream, &header, header.packet_size / 8);
	return 0;
}

static int put_remotely(struct stream_file *stream, struct ring_run run, struct error *err)
{
	const uint64_t beacon = stream->beacon;

	if (remote_place_run(stream, &run, err))
		return -1;
	/* Viewers date a loss from the end of the packet before, which must not precede a beacon.
	 */
	if (stream->packet_count && beacon > stream->last.timestamp_end && run.begin >= beacon &&
	    count_for(stream, run.lost) > stream->last.events_discarded &&
	    (send_run(stream, &(struct ring_run){ .begin = beacon, .end = beacon }, err) ||
	     remote_place_run(stream, &run, err)))
		return -1;
	return send_run(stream, &run, err);
}

static int put_locally(struct stream_file *stream, const struct ring_run *run, struct error *err)
{
	struct packet_header header = header_for(stream, run);
	const struct packet_facts facts = {
		.size = packet_file_size(run->records.size),
		/* A time that an app has scribbled must not make a file the newest for ever. */
		.end = MIN(run->end, monotonic_ns()),
		.events = run->count,
		.losses = header.events_discarded - stream->last.events_discarded,
	};
	int is_kept = 1;

	if (stream->file_limit && stream->size + facts.size > stream->file_limit)
		stream_file_close(stream);
	if (stream->retention && (is_kept = retention_make_room(stream, &facts, err)) < 0)
		return -1;
	if (is_kept) {
		if (write_packet(stream, &header, run->records, err) ||
		    (stream->retention && retention_add(stream, &facts, !stream->size, err))) {
			take_back_packet(stream);
			return -1;
		}
		stream->last_offset = stream->size;
		stream->size += facts.size;
		stream->file_packets++;
	}
	note_packet(stream, &header, facts.size);
	return 0;
}

static int put(struct stream_file *stream, const struct ring_run *run, struct error *err)
{
	return stream->folder->store->relay ? put_remotely(stream, *run, err)
					    : put_locally(stream, run, err);
}

static bool begins_chunk(const struct stream_file *stream)
{
	if (stream->remote)
		return !stream->file_packets && !is_live(stream);
	return !stream->retention && stream->fd < 0 && !stream->file_number;
}

/* Readers give no number for what was lost before the end of the first packet that they see. */
static int put_start(struct stream_file *stream, const struct ring_run *next, struct error *err)
{
	const uint64_t time = instant_before(next->begin);

	if (stream->packet_count && begins_chunk(stream) && count_for(stream, next->lost))
		change_identity(stream);
	if (stream->packet_count)
		return 0;
	return put(stream, &(struct ring_run){ .begin = time, .end = time }, err);
}

/* Rewrites the last packet of the open file to report the losses. */
static int amend(struct stream_file *stream, uint64_t count, struct error *err)
{
	if (stream->retention)
		retention_add_losses(stream, count - stream->last.events_discarded);
	stream->last.events_discarded = count;
	if (packet_file_write(stream->fd, (off_t)stream->last_offset, &stream->last,
			      packet_header_size(&stream->last)) ||
	    write_index(stream, stream->file_packets - 1, &stream->last, stream->last_offset))
		return write_error(stream, err);
	return 0;
}

static int put_loss(struct stream_file *stream, const struct ring_run *nothing, struct error *err)
{
	bool can_amend;

	if (put_start(stream, nothing, err))
		return -1;
	can_amend = stream->file_packets > 1 && !stream->remote;
	/* Another packet would begin with the last one, or would push a file out. */
	if (can_amend &&
	    (nothing->begin == stream->last.timestamp_begin ||
	     (stream->file_limit && stream->size + packet_file_size(0) > stream->file_limit)))
		return amend(stream, count_for(stream, nothing->lost), err);
	if (!put(stream, nothing, err))
		return 0;
	/* With no room on the disk for another packet, the last one can take the count. */
	return stream->fd >= 0 ? amend(stream, count_for(stream, nothing->lost), err) : -1;
}

/* With the lock. */
static int enlist(struct stream_file *stream, struct error *err)
{
	const struct channel *settings = stream->settings;
	struct trace_store *store = stream->folder->store;

	if (stream->is_listed)
		return 0;
	if (settings && !store->relay &&
	    (settings->limits.file_count || settings->limits.disk_size) &&
	    !(stream->retention = retention_of(store, settings, stream->class_id, err)))
		return -1;
	LIST_INSERT_HEAD(&store->streams, stream, in_store);
	stream->is_listed = true;
	return 0;
}

/* A tally that cannot be written now is tried again with the next packet. */
static int finish(struct stream_file *stream, int result)
{
	struct error ignored;

	if (stream->retention)
		retention_sync(stream->retention, false, &ignored);
	stream->reported =
		stream->lost_before + stream->last.events_discarded - stream->lost_carried;
	trace_store_unlock(stream->folder->store);
	return result;
}

/* Under a disk size, the room goes to traces that have events. */
static bool is_frugal(const struct stream_file *stream)
{
	return stream->settings && stream->settings->limits.disk_size;
}

int stream_file_describe(struct stream_file *stream, struct error *err)
{
	return is_frugal(stream) ? retention_sync(stream->retention, true, err)
				 : trace_folder_sync(stream->folder, err);
}

int stream_file_open(struct stream_file *stream, struct error *err)
{
	const struct ring_run next = { .begin = stream->last.timestamp_end };

	trace_store_lock(stream->folder->store);
	if (enlist(stream, err) || stream_file_describe(stream, err))
		return finish(stream, -1);
	return finish(stream, is_frugal(stream) ? 0 : put_start(stream, &next, err));
}

int stream_file_append(struct stream_file *stream, const struct ring_run *run, struct error *err)
{
	trace_store_lock(stream->folder->store);
	if (enlist(stream, err) || put_start(stream, run, err))
		return finish(stream, -1);
	return finish(stream, put(stream, run, err));
}

int stream_file_report_loss(struct stream_file *stream, uint64_t lost, uint64_t time,
			    struct error *err)
{
	const struct ring_run nothing = { .begin = time, .end = time, .lost = lost };

	if (!lost)
		return 0;
	trace_store_lock(stream->folder->store);
	if (count_for(stream, lost) == stream->last.events_discarded)
		return finish(stream, 0);
	return finish(stream, enlist(stream, err) ? -1 : put_loss(stream, &nothing, err));
}

static int herald(struct stream_file *stream, struct error *err)
{
	const uint64_t count = stream->folder->store->remote_count;

	if (stream->known_count != count && put(stream, &(struct ring_run){ 0 }, err))
		return -1;
	stream->known_count = count;
	return 0;
}

void stream_file_send_beacon(struct stream_file *stream, uint64_t time, bool is_herald)
{
	const struct ring_run next = { .begin = MAX(stream->last.timestamp_end, time) };
	struct error ignored;

	trace_store_lock(stream->folder->store);
	if (!enlist(stream, &ignored) && !put_start(stream, &next, &ignored) && time &&
	    !(is_herald && herald(stream, &ignored)))
		remote_send_beacon(stream, time);
	finish(stream, 0);
}
