#include "daemon/tracer/drain.h"

#include <stdlib.h>

struct outlet {
	struct stream_file stream;
	uint64_t unwritable;
};

static int add_outlets(struct drain *drain, struct trace_folder *folder,
		       const struct channel *channel, uint32_t class_id, struct error *err)
{
	const struct rings *rings = drain->rings;
	const struct ring_geometry *geometry = &rings->set.geometry;

	drain->outlets = calloc(rings->count, sizeof(*drain->outlets));
	drain->file_rings = calloc(geometry_group_count(geometry), sizeof(*drain->file_rings));
	if (!drain->outlets || !drain->file_rings)
		return error_no_memory(err);
	for (uint32_t i = 0; i < rings->count; i++) {
		const struct stream_identity identity = {
			.channel = channel->name,
			.class_id = class_id,
			.instance = i,
			.cpu = stream_cpu(geometry, i),
			.begin = rings->created,
			.settings = channel,
			.ring = &drain->file_rings[geometry_cpu_of(geometry, i)],
		};

		stream_file_init(&drain->outlets[drain->outlet_count++].stream, folder, &identity);
	}
	return 0;
}

int drain_init(struct drain *drain, struct rings *rings, struct trace_folder *folder,
	       const struct channel *channel, uint32_t class_id, struct error *err)
{
	const struct ring_geometry *geometry = &rings->set.geometry;

	*drain = (struct drain){ .rings = rings,
				 .keeps_records = folder && !trace_folder_has_output(folder) };
	if (drain->keeps_records)
		return 0;
	if (geometry->overwrites && !(drain->scratch = malloc(geometry->subbuf_size)))
		return error_no_memory(err);
	return folder ? add_outlets(drain, folder, channel, class_id, err) : 0;
}

void drain_release(struct drain *drain)
{
	for (size_t i = 0; i < drain->outlet_count; i++)
		stream_file_release(&drain->outlets[i].stream);
	free(drain->outlets);
	free(drain->file_rings);
	free(drain->scratch);
}

static void note_error(struct drain *drain, const struct error *err)
{
	if (!drain->error.code)
		drain->error = *err;
}

static void bookmark(const struct drain *drain, size_t ring, uint64_t reported)
{
	if (drain->stored)
		stored_buffer_bookmark(drain->stored, &drain->rings->readers[ring], reported);
}

/* Of the ring's losses, those that its stream has told of. */
static uint64_t reported_by(const struct outlet *outlet)
{
	return MAX(outlet->stream.reported, outlet->unwritable) - outlet->unwritable;
}

void drain_keep_bookmarks(struct drain *drain, const struct stored_buffer *stored)
{
	drain->stored = stored;
	for (size_t ring = 0; ring < drain->rings->count; ring++)
		bookmark(drain, ring, 0);
}

static bool is_moving(const struct drain *drain)
{
	return !drain->keeps_records && !drain->is_paused;
}

void drain_open_streams(struct drain *drain)
{
	struct error err;

	for (size_t i = 0;
	     i < MIN(drain->outlet_count, geometry_group_count(&drain->rings->set.geometry)); i++)
		if (stream_file_open(&drain->outlets[i].stream, &err))
			note_error(drain, &err);
}

/* Writers are never kept waiting for a disk that fails: the run is counted, and the next tried. */
static bool write_run(struct drain *drain, struct outlet *outlet, struct ring_run *run)
{
	struct error err;

	run->lost += outlet->unwritable;
	if (!stream_file_append(&outlet->stream, run, &err))
		return true;
	outlet->unwritable += run->count;
	note_error(drain, &err);
	return false;
}

static bool move_run(struct drain *drain, size_t ring, bool flush)
{
	struct ring_reader *reader = &drain->rings->readers[ring];
	struct ring_run run;
	bool is_found = ring_reader_take(reader, flush, drain->scratch, &run);

	if (is_found && (!drain->outlets || write_run(drain, &drain->outlets[ring], &run)))
		drain->recorded += run.count;
	if (is_found && drain->outlets)
		bookmark(drain, ring, reported_by(&drain->outlets[ring]));
	ring_reader_release(reader);
	return is_found;
}

bool drain_step(struct drain *drain)
{
	bool is_busy = false;

	for (size_t ring = 0; is_moving(drain) && ring < drain->rings->count; ring++)
		is_busy |= move_run(drain, ring, false);
	return is_busy;
}

static void flush_ring(struct drain *drain, size_t ring)
{
	const struct ring_reader *reader = &drain->rings->readers[ring];
	uint64_t goal = load_acquire(&ring_reader_ring(reader)->head);
	struct error err;

	/* The second bound holds even if an app has scribbled on the first. */
	for (size_t runs = 0; reader->records < goal && runs <= reader->set->geometry.subbuf_count;
	     runs++)
		if (!move_run(drain, ring, true))
			break;
	if (!drain->outlets)
		return;
	if (stream_file_report_loss(&drain->outlets[ring].stream,
				    ring_reader_lost(reader) + drain->outlets[ring].unwritable,
				    reader->time, &err))
		note_error(drain, &err);
	bookmark(drain, ring, reported_by(&drain->outlets[ring]));
}

void drain_flush(struct drain *drain)
{
	for (size_t ring = 0; is_moving(drain) && ring < drain->rings->count; ring++)
		flush_ring(drain, ring);
}

void drain_send_beacons(struct drain *drain, uint64_t time)
{
	/* The last lane is the least likely to have events, which would let viewers run ahead. */
	for (size_t i = 0; i < drain->outlet_count; i++)
		stream_file_send_beacon(&drain->outlets[i].stream, drain->is_paused ? 0 : time,
					i + 1 == drain->outlet_count);
}

void drain_clear(struct drain *drain)
{
	drain->cleared = (struct losses){ 0 };
	for (size_t ring = 0; ring < drain->rings->count; ring++) {
		struct ring_reader *reader = &drain->rings->readers[ring];
		uint64_t too_large;

		ring_reader_skip(reader);
		bookmark(drain, ring, 0);
		ring_reader_release(reader);
		too_large = load_relaxed(&ring_reader_ring(reader)->lost_too_large);
		drain->cleared.too_large += MIN(too_large, reader->forgotten);
		drain->cleared.buffer_full += reader->forgotten - MIN(too_large, reader->forgotten);
	}
	for (size_t i = 0; i < drain->outlet_count; i++) {
		drain->outlets[i].unwritable = 0;
		stream_file_reset_counts(&drain->outlets[i].stream);
	}
	drain->recorded = 0;
	drain->error.code = 0;
	drain->is_paused = false;
}

uint64_t drain_count_kept(const struct drain *drain)
{
	uint64_t count = 0;

	for (size_t i = 0; drain->keeps_records && i < drain->rings->count; i++) {
		const struct ring_reader *reader = &drain->rings->readers[i];
		uint64_t head = load_relaxed(&ring_reader_ring(reader)->head);

		count += MAX(head, reader->records) - reader->records;
	}
	return count;
}

void drain_add_stats(const struct drain *drain, struct channel_stats *stats)
{
	const struct rings *rings = drain->rings;
	struct losses counted = { 0 };
	uint64_t used = rings_usage(rings);

	stats->recorded += drain->recorded;
	stats->memory_used += used;
	stats->memory_size += MAX(used, rings_resident_size(&rings->set.geometry));
	for (size_t i = 0; i < rings->count; i++) {
		counted.buffer_full += load_relaxed(&rings->set.rings[i].lost_full);
		counted.too_large += load_relaxed(&rings->set.rings[i].lost_too_large);
		stats->lost.overwritten += rings->readers[i].overwritten;
	}
	stats->lost.buffer_full +=
		counted.buffer_full - MIN(counted.buffer_full, drain->cleared.buffer_full);
	stats->lost.too_large +=
		counted.too_large - MIN(counted.too_large, drain->cleared.too_large);
	for (size_t i = 0; i < drain->outlet_count; i++) {
		stats->lost.unwritable += drain->outlets[i].unwritable;
		stats->bytes_written += drain->outlets[i].stream.written;
	}
}
