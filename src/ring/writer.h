/*
 * Appending records, from any thread or signal handler. Every record offered to an open ring
 * is either committed or counted in that ring's losses. errno is kept.
 */
#pragma once

#include "ring/rseq.h"

#define WAIT_FOREVER UINT64_MAX

struct ring_writer {
	struct ring_set set;
	const struct clock_factors *clock;
	struct ring_hub *hub;
	uint64_t patience_ns; /* how long to wait for room */
	uint32_t app;	      /* what marks the lanes that this process holds */
	bool wakes_consumer;  /* false when the consumer looks on a timer */
};

void ring_write(const struct ring_writer *writer, const struct record *record);

/*
 * The fast path, for a record whose context and payload can both be read 16 bytes past their
 * end. It handles only what is usual: on false, nothing was done, and ring_write() will do it.
 */
static ALWAYS_INLINE bool ring_try_write(const struct ring_writer *writer, uint32_t id,
					 const void *context, uint32_t context_size,
					 const void *payload, uint32_t payload_size)
{
	const struct ring_set *set = &writer->set;
	uint32_t cpu = rseq_cpu(), offset;
	size_t header_size, size;
	uint64_t head, header, now;
	struct ring_slot last;
	struct ring *ring;

	if (unlikely(cpu >= set->geometry.cpu_count))
		return false;
	ring = &set->rings[cpu];
	head = load_acquire(&ring->head);
	if (unlikely(!clock_try_read(writer->clock, &now)))
		return false;
	last.time = load_relaxed(&ring->slots[head & 1].time);
	last.position = load_relaxed(&ring->slots[head & 1].position);

	/* A time before the last one looks like a long gap, and is left to ring_write() too. */
	header_size = header_short(id, now, last.time, &header);
	size = header_size + context_size + payload_size;
	offset = position_offset(last.position);
	if (unlikely(!header_size || !load_relaxed(&ring->is_open) || offset >= set->ring_size ||
		     (offset & (set->geometry.subbuf_size - 1)) + size + RING_SLACK >
			     set->geometry.subbuf_size))
		return false;
	return rseq_append_small(ring, cpu, head, (struct ring_slot){ now, last.position + size },
				 ring_set_data(set, cpu) + offset, header, header_size, context,
				 context_size, payload, payload_size);
}
