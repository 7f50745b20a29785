/* What has become of the events that each channel gave to a relay. */
#pragma once

#include "output/relay/state.h"

struct account {
	struct amount in_transit, lost, removed;
	struct amount told;   /* of the lost, what the latest statistics have */
	uint64_t sent;	      /* the events in transit that have left the queue */
	uint64_t unconfirmed; /* those of the lost that had */
};

/* These are called with the lock. */
int accounts_open(struct relay *relay, uint32_t class_id, struct error *err);
void accounts_clear(struct relay *relay);
/* All that is in transit is lost. */
void accounts_write_off(struct relay *relay);
