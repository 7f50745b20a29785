/* What traces and streams do instead of writing files, when their store has a relay. */
#pragma once

#include "output/stream_file.h"

/* These are called with the store's lock. */

/* Sends the metadata from `metadata_written` on; `text` is all of it. */
int remote_describe(struct trace_folder *folder, struct bytes text, struct error *err);
/* Fills in the header's sizes, and queues the packet. */
int remote_send(struct stream_file *stream, struct packet_header *header,
		const struct ring_run *run, struct error *err);
/*
 * A packet that was sent cannot be amended, and viewers hold a stream to its beacons. So this moves
 * the start of the run past both, as far as its first event allows.
 */
int remote_place_run(const struct stream_file *stream, struct ring_run *run, struct error *err);
void remote_send_beacon(struct stream_file *stream, uint64_t time);
