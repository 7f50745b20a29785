/* Gathers the values of the field that a user names as EVENT.FIELD. */
#pragma once

#include "analysis/stats/distribution.h"
#include "ctf/read/reader.h"

struct measure {
	const char *name;
	struct distribution distribution;
	unsigned real_bits; /* of the widest floating-point field; 0 if all are integers */
	bool has_integers;

	struct field_path **by_class; /* NULL for a class without the field */
	size_t class_count;
};

/* Release it even after a failure. The error for a name that fits nothing lists what exists. */
int measure_init(struct measure *measure, const char *name, const struct list *classes,
		 size_t exact_limit, struct error *err);
int measure_add(struct measure *measure, const struct ctf_event *event, struct error *err);
void measure_release(struct measure *measure);
