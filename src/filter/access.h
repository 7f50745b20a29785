/*
 * The only part of the compiler that knows where an event's values are: here, in the image and the
 * context that an app passes in R1 and R2. Another source of events needs these three functions.
 *
 * They may use R5, and keep what they need in R1 and R2 or, if helpers are called, in R6 and R7.
 */
#pragma once

#include "bpf/emit.h"
#include "filter/path.h"

struct access {
	struct ebpf_emitter *emitter;
	int image, context; /* registers */
	uint32_t members;   /* the enum firing_member read so far */
};

void access_begin(struct access *access, struct ebpf_emitter *emitter, bool calls_helpers);
/* An integer extended to 64 bits, or a float's bits. Jumps to `absent` if there is no such element.
 */
void access_number(struct access *access, const struct field_location *location, int dst,
		   struct ebpf_label absent);
/* A text as the helpers take it: its address in `dst`, and its limit in the next register. */
void access_text(struct access *access, const struct field_location *location, int dst);
