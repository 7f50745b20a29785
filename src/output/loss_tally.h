/*
 * How a trace says that its oldest files were removed. A stream cannot: readers take the count
 * of discarded events in its first packet for zero. So each channel's count is the only content
 * of a stream of its own, in the excerpt ust/overwritten or kernel.overwritten, and is rewritten in
 * place.
 */
#pragma once

#include "output/trace_folder.h"

struct loss_tally {
	int fd;		/* -1 while the current chunk has no file for it */
	uint64_t count; /* the events that were removed, and the losses that only they reported */
	uint64_t time;	/* of the latest of them */
};

/* With the store's lock. */
int loss_tally_write(struct loss_tally *tally, struct trace_store *store,
		     const struct channel *channel, uint32_t class_id, struct error *err);
/* Closes the file, and starts from nothing. */
void loss_tally_reset(struct loss_tally *tally);
