/* Makes traces of the stored buffers that a crash has left. It changes none of their files. */
#pragma once

#include "model/storage.h"

struct recovery {
	/* Told of each buffer that cannot be read; the others are recovered all the same. */
	void (*on_damage)(const struct error *damage);

	size_t buffer_count, damaged_count;
	struct snapshot totals; /* with no path */
};

/* Finds buffers at any depth under `source`, and writes each at the same place under `target`. */
int recovery_run(struct recovery *recovery, const char *source, const char *target,
		 struct error *err);
