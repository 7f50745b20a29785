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

/* Returns false if the record was lost. */
bool ring_write(const struct ring_writer *writer, const struct record *record);
/* For a record that cannot wait for its sub-buffer to fill: call this after writing it. */
void ring_ask_for_reading(const struct ring_writer *writer);

/* Returns false if ring_try_write() cannot write such records. The steps must stay. */
bool ring_recipe_init(struct ring_recipe *recipe, uint32_t id, const struct step *steps,
		      size_t step_count);

/*
 * The fast path, for an image and a context that can both be read 16 bytes past their end. It
 * handles only what is usual: on false, nothing was done, and ring_write() will do it.
 */
static ALWAYS_INLINE bool ring_try_write(const struct ring_writer *writer,
					 const struct ring_recipe *recipe, uint64_t now,
					 const void *image, const void *context)
{
	return rseq_append_steps(&writer->set, recipe, now, image, context);
}
