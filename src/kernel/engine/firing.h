/*
 * The code for one target at one site. These registers and places on the stack are the same
 * throughout; R0 to R5 are anyone's.
 */
#pragma once

#include "base/table.h"
#include "filter/source.h"
#include "kernel/engine/context.h"

#define SITE_CONTEXT R6 /* what the kernel passes to the program */
#define SCRATCH R7
#define CURSOR R8
#define SCRATCH_OFFSET R9 /* of SCRATCH in its map: what routines are given */

#define KEPT_SLOT (-FILTER_STACK_SIZE - 8)
#define LENGTH_SLOT (KEPT_SLOT - 8)
#define PEEK_SLOT (LENGTH_SLOT - 8)
#define MOST_SPILLS 16 /* below that */

#define SCRATCH_DATA ((int)offsetof(struct scratch, data))

struct firing {
	struct builder *builder;
	struct ebpf_emitter *out;
	const struct kernel_target *target;
	const struct kernel_site *site;
	struct ebpf_label no_scratch;
	const int *kept_map;
};

/* A field, and where it comes from: the site or a context. */
struct part {
	const struct sillage_field *field;
	const struct kernel_fetch *fetch;
	const struct context *context;
};

/* By its name in kernel_class_with_contexts(). */
struct part part_find(const struct firing *firing, const char *name);
/* R0 = the value. */
void emit_value(const struct firing *firing, const struct kernel_value *value);
/* R0 = the scalar, in its low bytes, or the address of the data. */
void emit_part(const struct firing *firing, const struct part *part);
/* Copies at most R2 bytes of the part's data from R3 to R1. */
void emit_part_read(const struct firing *firing, const struct part *part, bool stops_at_nul);

static inline bool part_is_user(const struct part *part)
{
	return part->fetch && part->fetch->is_user;
}

/* R0 = a word that the thread has kept. */
void emit_kept(const struct firing *firing, uint32_t word);
/* Sets the words that the site keeps. */
void emit_keeps(const struct firing *firing);

/* Sets SCRATCH and SCRATCH_OFFSET, or jumps to `no_scratch`. */
void emit_scratch_take(const struct firing *firing);
void emit_scratch_release(struct ebpf_emitter *out, int scratch);
/* dst = the slot whose offset is in `offset`. The verifier wants somewhere to go if it is none. */
void emit_scratch_address(struct builder *builder, int dst, int offset, struct ebpf_label invalid);

/* Goes on if the target's filters let the event pass. `parsed` keeps struct filter by text. */
void emit_filters(const struct firing *firing, struct table *parsed, struct ebpf_label rejected);
/* R0 = the enum ebpf_order of two texts. */
void emit_text_comparison(const struct firing *firing, const struct filter_text *left,
			  const struct filter_text *right);
/* The same for the numbers in R1 and R3. */
void emit_number_comparison(struct builder *builder, enum ebpf_number left, enum ebpf_number right);

/* Builds the record or the notice in SCRATCH; R3 = its size, which may be too large. */
void emit_record(const struct firing *firing);

/*
 * Routines, whose subjects are the rings and the counters.
 *
 * rings_append(scratch offset, id, size) releases the slot, and returns 1 if the record is lost.
 * rings_lose() is for a record that could not be built, and returns the same.
 */
void rings_append(struct builder *builder, const void *rings);
void rings_lose(struct builder *builder, const void *rings);
void counters_increment(struct builder *builder, const void *counters);
