#include "ctf/read/stream.h"

#include <stdlib.h>
#include <string.h>

#define TIME_ROLES (CTF_ROLE_TIME | CTF_ROLE_END_TIME)

void stream_release(struct stream *stream)
{
	cursor_release(&stream->cursor);
	list_release(&stream->queue, NULL);
}

static int compare_ranks(struct packet_rank a, struct packet_rank b)
{
	if (a.begin != b.begin)
		return a.begin < b.begin ? -1 : 1;
	return (a.sequence > b.sequence) - (a.sequence < b.sequence);
}

static int compare_files(const void *a, const void *b)
{
	const struct ctf_file *const *left = a, *const *right = b;

	return compare_ranks((*right)->rank, (*left)->rank);
}

int stream_add_file(struct stream *stream, struct ctf_file *file, struct error *err)
{
	if (file->queued || file->abandoned)
		return 0;
	file->queued = true;
	stream->queue_sorted = false;
	return list_append(&stream->queue, file, err);
}

static struct ctf_file *earliest_queued(struct stream *stream)
{
	struct list *queue = &stream->queue;

	if (!queue->count)
		return NULL;
	if (!stream->queue_sorted)
		qsort(queue->items, queue->count, sizeof(queue->items[0]), compare_files);
	stream->queue_sorted = true;
	return queue->items[queue->count - 1];
}

static void leave_file(struct stream *stream)
{
	stream->file->queued = false;
	stream->file = NULL;
}

int stream_setup_report(const struct stream_setup *setup, const char *path, unsigned *attempts,
			struct error *err)
{
	if (err->code == ENOMEM)
		return -1;
	if (setup->source.follow && attempts &&
	    (err->code == ENODATA || err->code == ENOENT || ++*attempts < FOLLOW_PATIENCE))
		return 0;
	if (path)
		error_format_prefix(err, "%s", path);
	setup->source.on_damage(setup->source.context, err);
	return 1;
}

static struct ctf_span span_between(const struct packet *packet, uint64_t begin, uint64_t end)
{
	return (struct ctf_span){ ctf_clock_time(packet->class->clock, begin),
				  ctf_clock_time(packet->class->clock, end) };
}

static bool is_excerpt(const struct stream *stream)
{
	return ctf_environment_find(stream->public.metadata, "sillage_excerpt");
}

/*
 * The length of ROOT/ in ROOT/overwritten/CHANNEL, or of ROOT in ROOT.overwritten/CHANNEL (see
 * output/loss_tally.h); or else 0.
 */
static size_t tally_root(const char *path)
{
	static const char folder[] = "overwritten";
	const size_t end = strrchr(path, '/') - path, length = strlen(folder);

	if (end <= length || memcmp(path + end - length, folder, length) != 0)
		return 0;
	if (path[end - length - 1] == '/')
		return end - length;
	return path[end - length - 1] == '.' ? end - length - 1 : 0;
}

int stream_note_tally(struct stream *stream, struct error *err)
{
	if (!tally_root(stream->public.path) || !is_excerpt(stream))
		return 0;
	return list_append(&stream->setup->tallies, stream, err);
}

/* A file ring's tally includes the losses that its removed files reported. */
static bool is_tallied(const struct stream *stream)
{
	const struct ctf_span selected = stream->setup->selection.span;
	const struct stream *tally;

	list_for_each(tally, &stream->setup->tallies)
		if (tally->first_time >= selected.begin && tally->first_time <= selected.end &&
		    !strncmp(tally->public.path, stream->public.path,
			     tally_root(tally->public.path)))
			return true;
	return false;
}

static void report_loss(const struct stream *stream, struct ctf_loss loss)
{
	const struct packet *packet = &stream->cursor.packet;
	const struct stream_setup *setup = stream->setup;

	loss.stream = &stream->public;
	loss.tallied = loss.earlier && is_tallied(stream);
	loss.timed = packet->class->clock && packet->roles & CTF_ROLE_TIME;
	if (!loss.timed || (loss.span.end >= setup->selection.span.begin &&
			    loss.span.begin <= setup->selection.span.end))
		setup->source.on_loss(setup->source.context, &loss);
}

/* See output/trace_folder.h for how an excerpt counts what is older than its events. */
static bool counts_older_events(const struct stream *stream, const struct packet *packet)
{
	return packet->sequence == 1 && packet->begin == packet->end && is_excerpt(stream);
}

/* A packet's count of discarded events is that at its end. */
static void report_losses(const struct stream *stream)
{
	const struct packet *packet = &stream->cursor.packet, *previous = &stream->previous;
	const bool is_first = !previous->file;

	if (!is_first && packet->sequence > previous->sequence + 1)
		report_loss(stream,
			    (struct ctf_loss){
				    .packets = packet->sequence - previous->sequence - 1,
				    .span = span_between(packet, previous->end, packet->begin),
			    });
	if (packet->discarded > previous->discarded)
		report_loss(stream,
			    (struct ctf_loss){
				    .events = packet->discarded - previous->discarded,
				    /* Nothing comes before packet 0. */
				    .earlier = is_first && (packet->sequence ||
							    !(packet->roles & CTF_ROLE_SEQUENCE)),
				    .overwritten = counts_older_events(stream, packet),
				    .span = span_between(packet,
							 is_first ? packet->begin : previous->end,
							 packet->end),
			    });
}

static bool is_repeat(const struct packet *packet, const struct packet *previous)
{
	return previous->file && packet->file != previous->file &&
	       packet->begin == previous->begin && packet->end == previous->end &&
	       packet->sequence == previous->sequence &&
	       packet->content_bits == previous->content_bits;
}

/* Before 2.11, LTTng could stamp the last events of a packet a little later than its end. */
static uint64_t lateness_of(const struct ctf_metadata *metadata)
{
	const struct ctf_setting *name = ctf_environment_find(metadata, "tracer_name");
	const struct ctf_setting *major = ctf_environment_find(metadata, "tracer_major");
	const struct ctf_setting *minor = ctf_environment_find(metadata, "tracer_minor");

	if (!name || !name->text || strncmp(name->text, "lttng-", strlen("lttng-")) != 0 ||
	    !major || !minor)
		return 0;
	return major->number < 2 || (major->number == 2 && minor->number < 11) ? NS_PER_S : 0;
}

static bool ends_before_selection(const struct stream *stream)
{
	const struct packet *packet = &stream->cursor.packet;
	const int64_t begin = stream->setup->selection.span.begin;
	const int64_t end = ctf_clock_time(packet->class->clock, packet->end);

	return (packet->roles & TIME_ROLES) == TIME_ROLES && end < begin &&
	       (uint64_t)begin - end > lateness_of(stream->cursor.metadata);
}

static int check_whole(const struct packet *packet, struct error *err)
{
	if (packet->offset + packet->size <= packet->file->size)
		return 0;
	return cursor_refuse_cut(packet, packet->file->size, err);
}

static int open_packet(struct stream *stream, struct error *err)
{
	const struct packet *packet = &stream->cursor.packet;

	if (cursor_open(&stream->cursor, stream->trace->metadata, stream->file,
			stream->file->offset, stream->counters, err))
		return -1;
	if (!stream->setup->source.follow)
		return 0;
	if (!(packet->roles & (CTF_ROLE_PACKET_SIZE | CTF_ROLE_CONTENT_SIZE)))
		return error_set(err, ENOTSUP,
				 "it cannot be followed, since its packets have no size");
	return check_whole(packet, err);
}

/* A file that was cut between two packets is read on, so that the cut is met and reported. */
static bool is_exhausted(const struct ctf_file *file)
{
	return file->abandoned || file->offset > file->size ||
	       (file->offset == file->size && !file->lacks_packets);
}

/* Opens the earliest packet that any file has next. Returns 1, 0 if there is none, or -1. */
static int open_earliest(struct stream *stream, struct error *err)
{
	for (;;) {
		const struct packet *packet = &stream->cursor.packet;
		struct ctf_file *file = stream->file, *other = earliest_queued(stream);

		if (!file && !other)
			return 0;
		if (!file) {
			stream->file = other;
			stream->queue.count--;
		} else if (is_exhausted(file)) {
			leave_file(stream);
		} else if (open_packet(stream, err)) {
			int reported = stream_setup_report(stream->setup, file->path,
							   &file->attempts, err);

			if (reported < 0)
				return -1;
			file->abandoned = reported;
			leave_file(stream);
		} else {
			file->rank = (struct packet_rank){ packet->begin, packet->sequence };
			if (!other || compare_ranks(file->rank, other->rank) <= 0)
				return 1;
			leave_file(stream);
			if (stream_add_file(stream, file, err))
				return -1;
		}
	}
}

static void finish_packet(struct stream *stream, uint64_t clock)
{
	const struct packet *packet = &stream->cursor.packet;
	struct error cut;

	stream->counters = (struct counters){ clock, packet->discarded, packet->sequence };
	stream->state = BETWEEN_PACKETS;
	if (!stream->file->abandoned && check_whole(packet, &cut))
		stream_setup_report(stream->setup, stream->file->path, NULL, &cut);
}

static int enter_next_packet(struct stream *stream, struct error *err)
{
	const struct packet *packet = &stream->cursor.packet;
	struct stream_setup *setup = stream->setup;
	int result;

	stream->cursor.read_size = setup->read_size;
	while ((result = open_earliest(stream, err)) > 0) {
		setup->progress.done += MIN(packet->size, stream->file->size - packet->offset);
		stream->file->offset += packet->size;
		stream->file->attempts = 0;
		if (is_repeat(packet, &stream->previous))
			continue;
		stream->public.metadata = stream->cursor.metadata;
		report_losses(stream);
		stream->previous = *packet;
		if (!ends_before_selection(stream))
			break;
		finish_packet(stream, packet->end);
		stream->cursor.read_size = BRIEF_READ_SIZE;
	}
	stream->cursor.read_size = setup->read_size;
	if (result > 0) {
		stream->state = IN_PACKET;
		stream->packet_number = ++setup->packet_count;
	}
	return result;
}

int stream_recover(struct stream *stream, struct error *err)
{
	struct ctf_file *file = stream->file;
	int reported = stream_setup_report(stream->setup, file->path,
					   err->code == ESRCH ? &file->attempts : NULL, err);

	if (reported < 0)
		return -1;
	if (!reported) {
		stream->state = AWAITS_METADATA;
		return 0;
	}
	/* The packet's size still leads to the next one, unless the file itself is at fault. */
	file->abandoned |= err->code != EINVAL && err->code != ESRCH && err->code != EFBIG;
	finish_packet(stream, cursor_clock(&stream->cursor));
	return 0;
}

/* Comes back to the record that the metadata did not describe yet. */
static int resume(struct stream *stream, struct error *err)
{
	stream->state = IN_PACKET;
	if (!cursor_reopen(&stream->cursor, stream->trace->metadata, stream->counters, err)) {
		stream->public.metadata = stream->cursor.metadata;
		return 1;
	}
	stream->file->abandoned = true;
	stream->state = BETWEEN_PACKETS;
	return stream_setup_report(stream->setup, stream->file->path, NULL, err);
}

/* Returns 1 at a selected record, 0 once the stream's state has changed, or -1. */
static ALWAYS_INLINE int find_record(struct stream *stream, struct error *err)
{
	const struct ctf_span span = stream->setup->selection.span;
	struct cursor *cursor = &stream->cursor;
	int result;

	while ((result = cursor_read_header(cursor, err)) > 0) {
		stream->time = ctf_clock_time(cursor->packet.class->clock, cursor_clock(cursor));
		if (unlikely(stream->time > span.end)) {
			stream->state = PAST_SELECTION;
			return 0;
		}
		if (likely(cursor->event->class->wanted && stream->time >= span.begin))
			return 1;
		if (cursor_step_over(cursor, err))
			return stream_recover(stream, err);
	}
	if (result)
		return stream_recover(stream, err);
	finish_packet(stream, cursor_clock(cursor));
	return 0;
}

int stream_advance(struct stream *stream, struct error *err)
{
	int result = unlikely(stream->state == AWAITS_METADATA) ? resume(stream, err) : 1;

	while (result >= 0 && stream->state != AWAITS_METADATA) {
		if (likely(stream->state == IN_PACKET)) {
			result = find_record(stream, err);
			if (result)
				return result;
			continue;
		}
		result = stream->state == PAST_SELECTION ? 0 : enter_next_packet(stream, err);
		if (!result) {
			cursor_release(&stream->cursor);
			return 0;
		}
	}
	return MIN(result, 0);
}
