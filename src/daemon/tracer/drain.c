#include "daemon/tracer/drain.h"

#include <stdlib.h>

struct outlet {
	struct stream_file stream;
	uint64_t unwritable;
};

int drain_init(struct drain *drain, struct rings *rings, struct trace_folder *folder,
	       const char *channel, uint32_t class_id, struct error *err)
{
	const struct ring_geometry *geometry = &rings->set.geometry;

	*drain = (struct drain){ .rings = rings };
	if (geometry->overwrites && !(drain->scratch = malloc(geometry->subbuf_size)))
		return error_no_memory(err);
	if (folder && !(drain->outlets = calloc(rings->count, sizeof(*drain->outlets))))
		return error_no_memory(err);
	for (uint32_t i = 0; folder && i < rings->count; i++) {
		const struct stream_identity identity = { channel, class_id, i,
							  geometry_cpu_of(geometry, i),
							  rings->created };

		drain->outlet_count++;
		if (stream_file_init(&drain->outlets[i].stream, folder, &identity, err))
			return -1;
	}
	return 0;
}

void drain_release(struct drain *drain)
{
	for (size_t i = 0; i < drain->outlet_count; i++)
		stream_file_release(&drain->outlets[i].stream);
	free(drain->outlets);
	free(drain->scratch);
}

static void note_error(struct drain *drain, const struct error *err)
{
	if (!drain->error.code)
		drain->error = *err;
}

void drain_open_streams(struct drain *drain)
{
	struct error err;

	for (size_t i = 0; i < MIN(drain->outlet_count, drain->rings->set.geometry.cpu_count); i++)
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
	ring_reader_release(reader);
	return is_found;
}

bool drain_step(struct drain *drain)
{
	bool is_busy = false;

	for (size_t ring = 0; ring < drain->rings->count; ring++)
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
	if (drain->outlets &&
	    stream_file_report_loss(&drain->outlets[ring].stream,
				    ring_reader_lost(reader) + drain->outlets[ring].unwritable,
				    reader->time, &err))
		note_error(drain, &err);
}

void drain_flush(struct drain *drain)
{
	for (size_t ring = 0; ring < drain->rings->count; ring++)
		flush_ring(drain, ring);
}

void drain_add_stats(const struct drain *drain, struct channel_stats *stats)
{
	const struct rings *rings = drain->rings;
	uint64_t used = shared_file_usage(&rings->file);

	stats->recorded += drain->recorded;
	stats->memory_used += used;
	stats->memory_size += MAX(used, rings_resident_size(&rings->set.geometry));
	for (size_t i = 0; i < rings->count; i++) {
		stats->lost.buffer_full += load_relaxed(&rings->set.rings[i].lost_full);
		stats->lost.too_large += load_relaxed(&rings->set.rings[i].lost_too_large);
		stats->lost.overwritten += rings->readers[i].overwritten;
	}
	for (size_t i = 0; i < drain->outlet_count; i++) {
		stats->lost.unwritable += drain->outlets[i].unwritable;
		stats->bytes_written += drain->outlets[i].stream.size;
	}
}
