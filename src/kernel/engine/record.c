/*
 * Builds a record in the scratch slot. Fields are at fixed offsets from CURSOR, which moves only
 * past one whose size varies.
 */
#include "kernel/engine/firing.h"
#include "protocol/plan.h"

#define SIZE_SO_FAR ((int)offsetof(struct scratch, size))
/* What the kernel allows unless it is told otherwise. */
#define MOST_FRAMES 127
#define MOST_INLINE_ZEROS 128
#define LARGEST_ARRAY (SCRATCH_MARGIN - 16)

struct writer {
	const struct firing *firing;
	struct ebpf_emitter *out;
	struct ebpf_label too_large;
	bool has_moved;
	int32_t offset; /* of the next field, from the cursor */
};

static int16_t place(const struct writer *writer)
{
	return (int16_t)(SCRATCH_DATA + writer->offset);
}

static void emit_size(const struct writer *writer, int dst)
{
	if (!writer->has_moved) {
		ebpf_set(writer->out, dst, writer->offset);
		return;
	}
	ebpf_load(writer->out, 4, dst, SCRATCH, SIZE_SO_FAR);
	emit_sum(writer->out, dst, dst, writer->offset);
}

/*
 * Moves the cursor R0 bytes past the next field's place. The size goes through memory, where the
 * verifier loses track of it: all the ways here then look the same, and it follows only one.
 */
static void move_cursor(struct writer *writer)
{
	struct ebpf_emitter *out = writer->out;

	emit_size(writer, R1);
	ebpf_alu(out, BPF_ADD, R1, R0);
	ebpf_store(out, 4, SCRATCH, SIZE_SO_FAR, R1);
	writer->has_moved = true;
	writer->offset = 0;
	emit_size(writer, R3);
	ebpf_jump_imm(out, BPF_JGT, R3, KERNEL_MAX_RECORD, writer->too_large);
	ebpf_alu(out, BPF_MOV, CURSOR, SCRATCH);
	ebpf_alu(out, BPF_ADD, CURSOR, R3);
}

static void make_room(struct writer *writer, size_t size)
{
	if (writer->offset + size + 16 <= SCRATCH_MARGIN)
		return;
	ebpf_set(writer->out, R0, 0);
	move_cursor(writer);
}

static void aim_read(const struct writer *writer, const struct part *part)
{
	emit_part(writer->firing, part);
	ebpf_alu(writer->out, BPF_MOV, R3, R0);
	emit_sum(writer->out, R1, CURSOR, place(writer));
}

/* R0 = `instead`, unless a helper has left a size there. */
static void replace_failure(struct ebpf_emitter *out, int32_t instead)
{
	struct ebpf_label done = ebpf_label_create(out);

	ebpf_jump_imm(out, BPF_JSGT, R0, 0, done);
	ebpf_set(out, R0, instead);
	ebpf_label_place(out, done);
}

static int32_t most_elements(const struct sillage_field *sequence)
{
	return KERNEL_MAX_TEXT / sequence->size;
}

static void write_scalar(struct writer *writer, const struct part *part,
			 const struct sillage_field *next)
{
	unsigned size = part->field->size;

	make_room(writer, size);
	emit_part(writer->firing, part);
	if (next && next->shape == SILLAGE_SHAPE_SEQUENCE) {
		ebpf_extend_zero(writer->out, R0, size);
		emit_clamp(writer->out, R0, most_elements(next));
		ebpf_store(writer->out, 8, FRAME, LENGTH_SLOT, R0);
	}
	ebpf_store(writer->out, size, CURSOR, place(writer), R0);
	writer->offset += (int32_t)size;
}

/* A helper that fails fills what it was given with zeros. */
static void write_string(struct writer *writer, const struct part *part)
{
	make_room(writer, KERNEL_MAX_TEXT);
	aim_read(writer, part);
	ebpf_set(writer->out, R2, KERNEL_MAX_TEXT);
	emit_part_read(writer->firing, part, true);
	replace_failure(writer->out, 1);
	move_cursor(writer);
}

static void write_zeros(const struct writer *writer, size_t size)
{
	if (size <= MOST_INLINE_ZEROS) {
		for (size_t at = 0; at < size; at += 8)
			ebpf_store_imm(writer->out, 8, CURSOR, (int16_t)(place(writer) + at), 0);
		return;
	}
	emit_sum(writer->out, R1, CURSOR, place(writer));
	ebpf_set(writer->out, R2, size);
	ebpf_set(writer->out, R3, 0);
	ebpf_call(writer->out, BPF_FUNC_probe_read_kernel);
}

/* What follows the NUL of a text would be some other record's. */
static void write_array(struct writer *writer, const struct part *part)
{
	size_t size = (size_t)part->field->size * part->field->length;
	bool is_text = part->field->type == SILLAGE_TYPE_TEXT;

	if (size > LARGEST_ARRAY) {
		ebpf_set(writer->out, R3, KERNEL_MAX_RECORD + 1);
		ebpf_goto(writer->out, writer->too_large);
		return;
	}
	make_room(writer, size);
	if (is_text)
		write_zeros(writer, size);
	aim_read(writer, part);
	ebpf_set(writer->out, R2, size + is_text);
	emit_part_read(writer->firing, part, is_text);
	writer->offset += (int32_t)size;
}

static void write_sequence(struct writer *writer, const struct part *part)
{
	struct ebpf_emitter *out = writer->out;

	make_room(writer, KERNEL_MAX_TEXT);
	aim_read(writer, part);
	ebpf_load(out, 8, R2, FRAME, LENGTH_SLOT);
	emit_clamp(out, R2, most_elements(part->field));
	ebpf_alu_imm(out, BPF_MUL, R2, part->field->size);
	ebpf_store(out, 8, FRAME, LENGTH_SLOT, R2);
	emit_part_read(writer->firing, part, false);
	ebpf_load(out, 8, R0, FRAME, LENGTH_SLOT);
	move_cursor(writer);
}

static void write_part(struct writer *writer, struct part part, const struct sillage_field *next)
{
	if (part.field->shape == SILLAGE_SHAPE_SCALAR)
		write_scalar(writer, &part, next);
	else if (part.field->shape == SILLAGE_SHAPE_STRING)
		write_string(writer, &part);
	else if (part.field->shape == SILLAGE_SHAPE_ARRAY)
		write_array(writer, &part);
	else
		write_sequence(writer, &part);
}

static void write_call_stack(struct writer *writer, uint64_t flags)
{
	struct ebpf_emitter *out = writer->out;

	make_room(writer, sizeof(uint32_t) + MOST_FRAMES * sizeof(uint64_t));
	ebpf_alu(out, BPF_MOV, R1, SITE_CONTEXT);
	emit_sum(out, R2, CURSOR, place(writer) + (int)sizeof(uint32_t));
	ebpf_set(out, R3, MOST_FRAMES * sizeof(uint64_t));
	ebpf_set(out, R4, flags);
	ebpf_call(out, BPF_FUNC_get_stack);
	replace_failure(out, 0);
	ebpf_alu(out, BPF_MOV, R1, R0);
	ebpf_alu_imm(out, BPF_RSH, R1, 3);
	ebpf_store(out, 4, CURSOR, place(writer), R1);
	writer->offset += sizeof(uint32_t);
	move_cursor(writer);
}

static void write_event(struct writer *writer)
{
	const struct kernel_target *target = writer->firing->target;
	const struct sillage_class *class = &target->event->class;
	const struct kernel_fetch *fetches = writer->firing->site->fetches;

	for (size_t i = 0; i < target->context_count; i++) {
		const struct context *context = context_at(target->contexts[i]);

		if (context->routine.emit)
			write_part(writer, (struct part){ context->fields, .context = context },
				   NULL);
		else
			write_call_stack(writer, context->stack_flags);
	}
	class_for_each_field(field, class)
		if (field_is_written(field))
			write_part(writer, (struct part){ field, &fetches[field - class->fields] },
				   field + 1);
}

static void write_notice(struct writer *writer)
{
	const struct kernel_target *target = writer->firing->target;
	const struct field_location *captures = target->captures;

	writer->offset = sizeof(struct plan_notice);
	for (size_t i = 0; i < target->capture_count; i++)
		write_part(writer, part_find(writer->firing, captures[i].field->name),
			   i + 1 < target->capture_count ? captures[i + 1].field : NULL);
	emit_size(writer, R1);
	emit_sum(writer->out, R1, R1, -(int)sizeof(struct plan_notice));
	ebpf_store(writer->out, sizeof(struct plan_notice), SCRATCH, SCRATCH_DATA, R1);
}

void emit_record(const struct firing *firing)
{
	struct writer writer = { firing, firing->out, ebpf_label_create(firing->out) };

	ebpf_alu(firing->out, BPF_MOV, CURSOR, SCRATCH);
	if (firing->target->action == KERNEL_ACTION_NOTIFY)
		write_notice(&writer);
	else
		write_event(&writer);
	emit_size(&writer, R3);
	ebpf_label_place(firing->out, writer.too_large);
}
