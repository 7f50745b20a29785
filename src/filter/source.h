/*
 * What a filter's code needs from a source of events: the only part of the compiler that knows
 * where an event's values are. The compiler itself uses R0 to R5, and the top of the stack.
 */
#pragma once

#include "bpf/emit.h"
#include "bpf/helpers.h"
#include "filter/filter.h"

#define FILTER_STACK_SIZE 136
#define NO_REGISTER (-1)

/* A field, or else a literal: the pieces around its stars, each ended by a NUL. */
struct filter_text {
	const struct field_location *location;
	struct bytes pieces;
	uint32_t stars;
};

struct filter_source {
	struct ebpf_emitter *emitter;
	/*
	 * Puts in `dst` an integer extended to 64 bits, or a float's bits, and leaves the register
	 * `kept` alone. Jumps to `absent` if there is no such element.
	 */
	void (*load_number)(struct filter_source *source, const struct field_location *location,
			    int dst, int kept, struct ebpf_label absent);
	/* These leave an enum ebpf_order in R0. The numbers are in R1 and R3. */
	void (*compare_numbers)(struct filter_source *source, enum ebpf_number left,
				enum ebpf_number right);
	/* Only `right` may have stars. */
	void (*compare_texts)(struct filter_source *source, const struct filter_text *left,
			      const struct filter_text *right);
};

/* Emits code that jumps to `accept` if the filter is true. One that fails filter_check() is not. */
int filter_emit(const struct filter *filter, const struct sillage_class *class,
		struct filter_source *source, struct ebpf_label accept, struct error *err);
