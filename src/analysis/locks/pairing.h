/* What each event does to the ledger. These return false without memory. */
#pragma once

#include "analysis/locks/ledger.h"

struct occurrence {
	struct ledger *ledger;
	struct thread *thread;
	const struct lock_probe *probe;
	const struct ctf_event *event;
	uint64_t address;
	struct thread *owner; /* of the mutex, for LOCK_BLOCKED */
	bool is_reliable;     /* no event can be missing around it */
};

bool pairing_take(const struct occurrence *occurrence);
/* Gives up all that the thread holds and awaits. */
void pairing_forget(struct ledger *ledger, struct thread *thread);
