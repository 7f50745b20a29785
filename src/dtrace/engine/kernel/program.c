/* The main routine of a program: where it is, what the probe's inputs are, and its clauses. */
#include "kernel/engine/program.h"
#include "dtrace/engine/kernel/kernel.h"
#include "kernel/engine/firing.h"

/* R0 = the field's value, or the address of its data. */
static void emit_field(const struct firing *firing, const struct sillage_field *field)
{
	const struct sillage_field *fields = firing->target->event->class.fields;

	emit_value(firing, firing->site->fetches[field - fields].value);
	if (field->shape != SILLAGE_SHAPE_SCALAR)
		return;
	if (field->flags & SILLAGE_FIELD_BIG_ENDIAN)
		ebpf_big_endian(firing->out, R0, field->size);
	if (field->type == SILLAGE_TYPE_SIGNED)
		ebpf_extend_sign(firing->out, R0, field->size);
	else
		ebpf_extend_zero(firing->out, R0, field->size);
}

/* As our own engine has it. The frame's zeros end it. */
static void emit_null_string(struct ebpf_emitter *out, uint32_t to, size_t most)
{
	emit_sum(out, R1, MACHINE_ADDRESS, (int32_t)(D_SLOT_FRAME + to));
	for (size_t i = 0; i < MIN(strlen(CLASS_NULL_STRING), most); i++)
		ebpf_store_imm(out, 1, R1, (int16_t)i, CLASS_NULL_STRING[i]);
}

static void emit_text(const struct firing *firing, const struct sillage_field *field, uint32_t to,
		      uint32_t most)
{
	const struct sillage_field *fields = firing->target->event->class.fields;
	const struct part part = { field, &firing->site->fetches[field - fields] };
	struct ebpf_emitter *out = firing->out;
	struct ebpf_label is_there = ebpf_label_create(out), done = ebpf_label_create(out);
	bool has_length = field->shape == SILLAGE_SHAPE_SEQUENCE && field > fields;

	if (has_length) {
		emit_field(firing, field - 1);
		ebpf_store(out, 8, FRAME, LENGTH_SLOT, R0);
	}
	emit_field(firing, field);
	ebpf_jump_imm(out, BPF_JNE, R0, 0, is_there);
	if (field->shape == SILLAGE_SHAPE_STRING)
		emit_null_string(out, to, most);
	ebpf_goto(out, done);
	ebpf_label_place(out, is_there);
	ebpf_alu(out, BPF_MOV, R3, R0);
	if (has_length) {
		ebpf_load(out, 8, R2, FRAME, LENGTH_SLOT);
		emit_clamp(out, R2, (int32_t)most);
	} else {
		ebpf_set(out, R2,
			 field->shape == SILLAGE_SHAPE_ARRAY ? MIN(field->length, most) : most);
	}
	emit_sum(out, R2, R2, 1);
	emit_sum(out, R1, MACHINE_ADDRESS, (int32_t)(D_SLOT_FRAME + to));
	emit_part_read(firing, &part, true);
	ebpf_label_place(out, done);
}

static void emit_inputs(const struct firing *firing, const struct d_engine *engine,
			const struct enabled_probe *probe)
{
	struct list inputs = { 0 };
	const struct d_input *input;

	probe_inputs(probe, &inputs, &firing->builder->error);
	list_for_each(input, &inputs) {
		const struct sillage_field *field =
			input_field(input, &firing->target->event->class);

		if (field && input->is_text) {
			emit_text(firing, field, input->offset, engine->layout.string_size - 1);
		} else if (field) {
			emit_field(firing, field);
			emit_frame_store(firing->out, input->offset);
		}
	}
	list_release(&inputs, NULL);
}

static int32_t own_frames(const struct kernel_site *site)
{
	if (site->kind == KERNEL_MANUAL)
		return D_KERNEL_STACK_SIZE / 8; /* all of them */
	if (site->kind == KERNEL_RAW_TRACEPOINT || site_is_syscall(site))
		return 3; /* the clause, the main routine, and what runs that */
	return site->kind == KERNEL_TRACEPOINT; /* what fills in the record */
}

static void emit_firing(const struct firing *firing, struct d_engine *engine,
			const struct enabled_probe *probe, struct ebpf_label done)
{
	struct ebpf_emitter *out = firing->out;

	emit_begin(firing->builder, engine, probe_activity(probe), done);
	ebpf_store_imm(out, 8, MACHINE_ADDRESS, IN_MACHINE(own_frames), own_frames(firing->site));
	if (firing->site->kind == KERNEL_SYSCALL_EXIT) {
		ebpf_load(out, 8, R0, CONTEXT, 8);
		ebpf_store(out, 8, MACHINE_ADDRESS, IN_MACHINE(result), R0);
	}
	if (firing->site->is_given_stack)
		ebpf_store_imm(out, 8, MACHINE_ADDRESS, IN_MACHINE(user_stack), D_USER_STACK_GIVEN);
	else if (firing->site->kind == KERNEL_UPROBE && !strcmp(probe->probe->name, "entry"))
		ebpf_store_imm(out, 8, MACHINE_ADDRESS, IN_MACHINE(user_stack),
			       D_USER_STACK_AT_ENTRY);
	if (firing->site->caller) {
		emit_value(firing, firing->site->caller);
		ebpf_store(out, 8, MACHINE_ADDRESS, IN_MACHINE(user_stack), R0);
	}
	emit_inputs(firing, engine, probe);
	emit_clauses(firing->builder, engine, probe);
	emit_end(firing->builder, engine);
}

static void emit_use(struct builder *builder, struct d_engine *engine, const struct place *place,
		     const struct site_use *use)
{
	const struct kernel_target target = { use->event };
	struct ebpf_emitter *out = &builder->emitter;
	const struct firing firing = { builder, out, &target, use->site,
				       .kept_map = &engine->kernel->kept_map };
	struct ebpf_label done = ebpf_label_create(out);

	if (use->site->condition) {
		emit_value(&firing, use->site->condition);
		ebpf_jump_imm(out, BPF_JEQ, R0, 0, done);
	}
	if (use->site->keeps) {
		emit_keeps(&firing);
	} else {
		/* The selector has the first probe's entry, so that other places can share this. */
		if (use->probe == first_use(place)->probe) {
			ebpf_alu(out, BPF_MOV, R2, SELECTOR);
			ebpf_extend_zero(out, R2, 4);
		} else {
			ebpf_set(out, R2, use->probe->entry);
		}
		emit_firing(&firing, engine, use->probe, done);
	}
	ebpf_label_place(out, done);
}

static bool repeats_keeps(const struct place *place, size_t index)
{
	const struct site_use *use = place->uses.items[index], *earlier;

	list_for_each(earlier, &place->uses)
		if (earlier_at < index && earlier->site->keeps == use->site->keeps &&
		    earlier->site->condition == use->site->condition)
			return true;
	return false;
}

void emit_body(struct builder *builder, struct d_engine *engine, const struct place *place)
{
	const struct site_use *use;

	list_for_each(use, &place->uses)
		if (!use->site->keeps)
			emit_use(builder, engine, place, use);
	list_for_each(use, &place->uses)
		if (use->site->keeps && !repeats_keeps(place, use_at))
			emit_use(builder, engine, place, use);
	emit_return(&builder->emitter, program_result(first_use(place)->site->kind));
}

static void emit_syscall_selector(struct builder *builder, const struct batch *batch, bool is_entry)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label absent = ebpf_label_create(out), found = ebpf_label_create(out);

	emit_syscall_key(builder, is_entry, absent);
	ebpf_alu(out, BPF_MOV, R0, R2);
	ebpf_alu_imm(out, BPF_RSH, R0, 32);
	ebpf_alu_imm(out, BPF_AND, R0, 1);
	ebpf_alu_imm(out, BPF_MUL, R0, SYSCALL_ROWS);
	ebpf_extend_zero(out, R2, 4);
	emit_clamp(out, R2, SYSCALL_ROWS - 1);
	ebpf_alu(out, BPF_ADD, R2, R0);
	ebpf_alu_imm(out, BPF_LSH, R2, 3);
	emit_map_address(out, R1, batch->engine->kernel->state_map, batch->table);
	ebpf_alu(out, BPF_ADD, R1, R2);
	ebpf_load(out, 8, SELECTOR, R1, 0);
	ebpf_jump_imm(out, BPF_JNE, SELECTOR, 0, found);
	ebpf_label_place(out, absent);
	emit_return(out, 0);
	ebpf_label_place(out, found);
}

static void emit_selector(struct builder *builder, const struct batch *batch)
{
	const struct place *first = batch->places.items[0];
	const struct kernel_site *site = first_use(first)->site;
	struct ebpf_emitter *out = &builder->emitter;

	if (site_is_syscall(site)) {
		emit_syscall_selector(builder, batch, site->kind == KERNEL_SYSCALL_ENTRY);
	} else if (site->kind == KERNEL_MANUAL) {
		ebpf_load(out, 8, SELECTOR, CONTEXT, 0);
	} else if (batch->places.count == 1) {
		ebpf_set(out, SELECTOR, first->selector);
	} else {
		ebpf_call(out, BPF_FUNC_get_attach_cookie);
		ebpf_alu(out, BPF_MOV, SELECTOR, R0);
	}
}

/* Bodies are numbered from 1, and the one that is wanted is in R0. */
static void emit_search(struct builder *builder, const struct batch *batch, size_t first,
			size_t end)
{
	size_t middle = first + (end - first) / 2;
	struct ebpf_label above;

	if (end - first == 1) {
		emit_body(builder, batch->engine, batch->bodies.items[first]);
		return;
	}
	above = ebpf_label_create(&builder->emitter);
	ebpf_jump_imm(&builder->emitter, BPF_JGT, R0, (int32_t)middle, above);
	emit_search(builder, batch, first, middle);
	ebpf_label_place(&builder->emitter, above);
	emit_search(builder, batch, middle, end);
}

void emit_program(struct builder *builder, const void *subject)
{
	const struct batch *batch = subject;

	ebpf_alu(&builder->emitter, BPF_MOV, CONTEXT, R1);
	emit_selector(builder, batch);
	ebpf_alu(&builder->emitter, BPF_MOV, R0, SELECTOR);
	ebpf_alu_imm(&builder->emitter, BPF_RSH, R0, 32);
	emit_search(builder, batch, 0, batch->bodies.count);
}
