/* How full a channel's rings are. It does not ask the consumer, which may be why they are full. */
#include "daemon/tracer/state.h"
#include "daemon/tracer/triggers.h"

static uint64_t ring_usage(const struct ring_reader *reader, uint64_t capacity)
{
	const struct ring_geometry *geometry = &reader->set->geometry;
	const struct ring *ring = ring_reader_ring(reader);
	uint64_t position = load_acquire(&ring->slots[load_acquire(&ring->head) & 1].position);
	int32_t ahead = (int32_t)(position_sequence(position) - load_relaxed(&reader->sequence));
	size_t place =
		position_offset(position) / geometry->subbuf_size % geometry_places(geometry);
	const struct ring_mark *mark = &ring_set_marks(reader->set, reader->index)[place];
	int64_t used = (int64_t)ahead * geometry->subbuf_size +
		       position_offset(position) % geometry->subbuf_size -
		       load_relaxed(&reader->offset);

	/* No sub-buffer is filled to its last byte: a ring is full when it turns records away. */
	if (ahead == (int32_t)geometry->subbuf_count - 1 &&
	    load_relaxed(&mark->lost) !=
		    load_relaxed(&ring->lost_full) + load_relaxed(&ring->lost_too_large))
		return capacity;
	return MIN((uint64_t)MAX(used, 0), capacity);
}

static void sample(const struct rings *rings, struct evaluation *evaluation)
{
	const struct ring_geometry *geometry = &rings->set.geometry;

	evaluation->buffer_size = (uint64_t)geometry->subbuf_size * geometry->subbuf_count;
	for (size_t i = 0; i < rings->count; i++) {
		uint64_t used = ring_usage(&rings->readers[i], evaluation->buffer_size);

		evaluation->buffer_use = MAX(evaluation->buffer_use, used);
	}
}

bool tracer_read_usage(struct tracer *tracer, struct session *session,
		       const struct channel *channel, struct evaluation *evaluation)
{
	const struct recording *recording = tracer_recording(tracer, session);
	const struct channel_buffer *buffer;

	evaluation->buffer_use = evaluation->buffer_size = 0;
	tracer_lock(tracer);
	list_for_each(buffer, &recording->buffers)
		if (buffer->setting.channel == channel)
			sample(&buffer->rings, evaluation);
	tracer_unlock(tracer);
	return evaluation->buffer_size;
}
