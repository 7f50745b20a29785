/*
 * Compares texts, which are first copied to the scratch slot. A literal or a prefix is compared by
 * words, in line. Anything else goes a byte at a time through bpf_loop(), whose state is in the
 * slot, so that the verifier has one step to check whatever the lengths.
 */
#include "kernel/engine/firing.h"

#define LEFT SCRATCH_DATA
#define RIGHT (LEFT + 2 * KERNEL_MAX_TEXT)
#define STATE(member) ((int)offsetof(struct scratch, comparison.member))

/* Matching takes up to a step for each byte of the pattern, times each byte of the text. */
#define LONGEST_PATTERN 256
#define MOST_STEPS ((LONGEST_PATTERN + 1) * KERNEL_MAX_TEXT)

#define SLOT R6 /* in the routines */

enum {
	GO_ON,
	STOP
};

static void store_literal(struct ebpf_emitter *out, struct bytes text, int at)
{
	for (size_t done = 0; done < MIN(text.size, KERNEL_MAX_TEXT); done += 4) {
		int32_t word = 0;

		memcpy(&word, (const char *)text.data + done, MIN(text.size - done, 4));
		ebpf_store_imm(out, 4, SCRATCH, (int16_t)(at + done), word);
	}
}

/* Takes at most `room` bytes, the last of them a NUL. */
static void store_text(const struct firing *firing, const struct filter_text *text, int at,
		       size_t room)
{
	struct ebpf_emitter *out = firing->out;
	struct part part;

	if (!text->location) {
		store_literal(out, text->pieces, at);
		return;
	}
	part = part_find(firing, text->location->field->name);
	if (part.field->shape == SILLAGE_SHAPE_ARRAY)
		room = MIN(room, (size_t)part.field->length + 1);
	if (part.field->shape == SILLAGE_SHAPE_SEQUENCE) {
		emit_part(firing, &(struct part){ part.field - 1, part.fetch - 1 });
		ebpf_extend_zero(out, R0, part.field[-1].size);
		ebpf_store(out, 8, FRAME, LENGTH_SLOT, R0);
	}
	emit_part(firing, &part);
	ebpf_alu(out, BPF_MOV, R3, R0);
	emit_sum(out, R1, SCRATCH, at);
	if (part.field->shape == SILLAGE_SHAPE_SEQUENCE) {
		ebpf_load(out, 8, R2, FRAME, LENGTH_SLOT);
		emit_clamp(out, R2, (int32_t)room - 1);
		emit_sum(out, R2, R2, 1);
	} else {
		ebpf_set(out, R2, room);
	}
	emit_part_read(firing, &part, true);
}

/* In network order, words sort as their bytes do. A shorter text differs before what is stale. */
static void compare_words(struct ebpf_emitter *out, struct bytes literal, bool is_pattern)
{
	struct ebpf_label differs = ebpf_label_create(out), done = ebpf_label_create(out);

	for (size_t at = 0; at < literal.size; at += 8) {
		size_t size = MIN(literal.size - at, 8);
		int unused_bits = (int)(64 - 8 * size);
		uint64_t word = 0;

		memcpy(&word, (const char *)literal.data + at, size);
		ebpf_load(out, 8, R1, SCRATCH, (int16_t)(LEFT + at));
		ebpf_big_endian(out, R1, 8);
		ebpf_alu_imm(out, BPF_RSH, R1, unused_bits);
		ebpf_set(out, R2, __builtin_bswap64(word) >> unused_bits);
		ebpf_jump(out, BPF_JNE, R1, R2, differs);
	}
	ebpf_set(out, R0, EBPF_EQUAL);
	ebpf_goto(out, done);
	ebpf_label_place(out, differs);
	ebpf_set(out, R0, is_pattern ? EBPF_UNORDERED : EBPF_LESS);
	if (!is_pattern) {
		ebpf_jump(out, BPF_JLT, R1, R2, done);
		ebpf_set(out, R0, EBPF_GREATER);
	}
	ebpf_label_place(out, done);
}

static void load_byte(struct ebpf_emitter *out, int dst, int text, int index,
		      struct ebpf_label stop)
{
	ebpf_jump_imm(out, BPF_JGE, index, KERNEL_MAX_TEXT, stop);
	ebpf_alu(out, BPF_MOV, dst, SLOT);
	ebpf_alu(out, BPF_ADD, dst, index);
	ebpf_load(out, 1, dst, dst, (int16_t)text);
}

/* R1 and R2 = where the two texts are being read; R3 and R4 = their bytes there. */
static struct ebpf_label begin_step(struct builder *builder)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label stop = ebpf_label_create(out);

	ebpf_load(out, 8, R2, R2, 0);
	emit_scratch_address(builder, SLOT, R2, stop);
	ebpf_load(out, 4, R1, SLOT, STATE(left_at));
	ebpf_load(out, 4, R2, SLOT, STATE(right_at));
	load_byte(out, R3, LEFT, R1, stop);
	load_byte(out, R4, RIGHT, R2, stop);
	return stop;
}

static void go_on(struct ebpf_emitter *out, int left_by, int right_by)
{
	emit_sum(out, R1, R1, left_by);
	emit_sum(out, R2, R2, right_by);
	ebpf_store(out, 4, SLOT, STATE(left_at), R1);
	ebpf_store(out, 4, SLOT, STATE(right_at), R2);
	emit_return(out, GO_ON);
}

static void conclude(struct ebpf_emitter *out, struct ebpf_label label, enum ebpf_order order)
{
	ebpf_label_place(out, label);
	ebpf_store_imm(out, 4, SLOT, STATE(order), order);
	emit_return(out, STOP);
}

static void comparing_step(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label stop = begin_step(builder), less = ebpf_label_create(out),
			  greater = ebpf_label_create(out), equal = ebpf_label_create(out);

	ebpf_jump(out, BPF_JLT, R3, R4, less);
	ebpf_jump(out, BPF_JGT, R3, R4, greater);
	ebpf_jump_imm(out, BPF_JEQ, R3, 0, equal);
	go_on(out, 1, 1);
	conclude(out, less, EBPF_LESS);
	conclude(out, greater, EBPF_GREATER);
	conclude(out, equal, EBPF_EQUAL);
	ebpf_label_place(out, stop);
	emit_return(out, STOP);
}

/* In the pattern, a NUL before the end is a star. At a mismatch the last star takes one more byte.
 */
static void matching_step(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label stop = begin_step(builder), at_end = ebpf_label_create(out),
			  at_star = ebpf_label_create(out), mismatch = ebpf_label_create(out),
			  matches = ebpf_label_create(out);

	ebpf_load(out, 4, R5, SLOT, STATE(right_size));
	ebpf_jump(out, BPF_JEQ, R2, R5, at_end);
	ebpf_jump_imm(out, BPF_JEQ, R4, 0, at_star);
	ebpf_jump(out, BPF_JNE, R3, R4, mismatch);
	go_on(out, 1, 1);

	ebpf_label_place(out, at_star);
	emit_sum(out, R2, R2, 1);
	ebpf_jump(out, BPF_JEQ, R2, R5, matches);
	ebpf_store(out, 4, SLOT, STATE(left_retry), R1);
	ebpf_store(out, 4, SLOT, STATE(right_retry), R2);
	go_on(out, 0, 0);

	ebpf_label_place(out, at_end);
	ebpf_jump_imm(out, BPF_JEQ, R3, 0, matches);
	ebpf_label_place(out, mismatch);
	ebpf_jump_imm(out, BPF_JEQ, R3, 0, stop);
	ebpf_load(out, 4, R2, SLOT, STATE(right_retry));
	ebpf_jump_imm(out, BPF_JEQ, R2, 0, stop);
	ebpf_load(out, 4, R1, SLOT, STATE(left_retry));
	emit_sum(out, R1, R1, 1);
	ebpf_store(out, 4, SLOT, STATE(left_retry), R1);
	go_on(out, 0, 0);

	conclude(out, matches, EBPF_EQUAL);
	ebpf_label_place(out, stop);
	emit_return(out, STOP);
}

static const struct routine comparing = { comparing_step, NULL, ROUTINE_STATIC };
static const struct routine matching = { matching_step, NULL, ROUTINE_STATIC };

/* Takes the offset of the slot, and returns the order. */
static void run_steps(struct builder *builder, const void *step)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label invalid = ebpf_label_create(out);

	ebpf_store(out, 8, FRAME, -8, R1);
	emit_scratch_address(builder, SLOT, R1, invalid);
	ebpf_store_imm(out, 4, SLOT, STATE(left_at), 0);
	ebpf_store_imm(out, 4, SLOT, STATE(right_at), 0);
	ebpf_store_imm(out, 4, SLOT, STATE(right_retry), 0);
	ebpf_store_imm(out, 4, SLOT, STATE(order), EBPF_UNORDERED);
	ebpf_set(out, R1, MOST_STEPS);
	emit_routine_address(builder, R2, *(const struct routine *)step);
	emit_sum(out, R3, FRAME, -8);
	ebpf_set(out, R4, 0);
	ebpf_call(out, BPF_FUNC_loop);
	ebpf_load(out, 4, R0, SLOT, STATE(order));
	ebpf_exit(out);
	ebpf_label_place(out, invalid);
	emit_return(out, EBPF_UNORDERED);
}

static void compare_by_steps(const struct firing *firing, const struct filter_text *left,
			     const struct filter_text *right)
{
	if (right->stars && right->pieces.size - 1 > LONGEST_PATTERN)
		builder_fail(
			firing->builder, E2BIG,
			"in a kernel filter, a string with `*` before its end has at most %d bytes",
			LONGEST_PATTERN);
	store_text(firing, left, LEFT, KERNEL_MAX_TEXT);
	store_text(firing, right, RIGHT, KERNEL_MAX_TEXT);
	ebpf_store_imm(firing->out, 4, SCRATCH, STATE(right_size), (int32_t)right->pieces.size - 1);
	ebpf_alu(firing->out, BPF_MOV, R1, SCRATCH_OFFSET);
	emit_call(firing->builder,
		  (struct routine){ run_steps, right->stars ? &matching : &comparing, 1 });
}

/* The bytes that a text must start with to be equal, if that is all there is to it. */
static bool find_start(const struct filter_text *text, struct bytes *start)
{
	if (text->location || text->stars > 1)
		return false;
	*start = (struct bytes){ text->pieces.data, strlen(text->pieces.data) + !text->stars };
	return start->size < KERNEL_MAX_TEXT &&
	       (!text->stars || start->size + 2 == text->pieces.size);
}

void emit_text_comparison(const struct firing *firing, const struct filter_text *left,
			  const struct filter_text *right)
{
	struct bytes start;

	emit_scratch_take(firing);
	if (find_start(right, &start)) {
		store_text(firing, left, LEFT, start.size + 1);
		compare_words(firing->out, start, right->stars);
	} else {
		compare_by_steps(firing, left, right);
	}
	emit_scratch_release(firing->out, SCRATCH);
}
