/*
 * An app as a source of events: it passes an image and a context in R1 and R2. They stay there or,
 * if helpers are called, in R6 and R7.
 */
#pragma once

#include "filter/source.h"

struct access {
	struct filter_source source;
	int image, context; /* registers */
	uint32_t members;   /* the enum firing_member read so far */
};

void access_begin(struct access *access, struct ebpf_emitter *emitter, bool calls_helpers);
