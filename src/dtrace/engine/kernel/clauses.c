/*
 * Clauses as functions of the kernel's. A program can have 256 functions, so when clauses are many
 * several make one *bundle*:
 *
 *   bundle(machine, the clause's number in its probe, which of the bundle[, context])
 *
 * It returns whether ERROR is to fire. The kernel's stack can only be had with the context, and
 * a function that takes that is verified again at each call.
 */
#include <stdlib.h>

#include "dtrace/engine/kernel/kernel.h"

#define MOST_BUNDLES 96

/* A clause uses no stack, and any register. */
#define SAVED_MACHINE (-8)
#define SAVED_ADDRESS (-16)
#define SAVED_CONTEXT (-24)
#define SAVED_SECOND (-32)
#define SAVED_THIRD (-40)

static bool is_call(const struct bpf_insn *insn, enum d_routine routine)
{
	return insn->code == (BPF_JMP | BPF_CALL) && insn->imm == (int32_t)routine;
}

/* Unless the argument is set to another constant on the straight way to the call. */
static bool asks_for(const struct ebpf_program *code, uint32_t at, enum d_builtin builtin)
{
	if (!is_call(&code->code[at], D_BUILTIN))
		return false;
	while (at-- && BPF_CLASS(code->code[at].code) != BPF_JMP) {
		const struct bpf_insn *insn = &code->code[at];

		if (insn->dst_reg == R2 && BPF_CLASS(insn->code) != BPF_STX)
			return insn->code != (BPF_ALU64 | BPF_MOV | BPF_K) ||
			       insn->imm == (int32_t)builtin;
	}
	return true;
}

bool clause_calls(const struct d_clause *clause, enum d_routine routine)
{
	for (uint32_t at = 0; at < clause->code->count; at++)
		if (is_call(&clause->code->code[at], routine))
			return true;
	return false;
}

bool clause_may_ask_for(const struct d_clause *clause, enum d_builtin builtin)
{
	for (uint32_t at = 0; at < clause->code->count; at++)
		if (asks_for(clause->code, at, builtin))
			return true;
	return false;
}

bool d_clause_reads_user_stack(const struct d_clause *clause)
{
	return clause_calls(clause, D_USTACK) || clause_may_ask_for(clause, D_UCALLER) ||
	       clause_may_ask_for(clause, D_USTACKDEPTH);
}

static bool needs_stack(const struct ebpf_program *code, uint32_t at)
{
	return is_call(&code->code[at], D_STACK) || asks_for(code, at, D_CALLER) ||
	       asks_for(code, at, D_STACKDEPTH);
}

static size_t bundle_end(const struct import *bundle)
{
	return MIN((bundle->number + 1) * bundle->engine->kernel->bundle_size,
		   bundle->engine->clauses->count);
}

static bool reads_stack(const struct import *bundle)
{
	for (size_t i = bundle->number * bundle->engine->kernel->bundle_size;
	     i < bundle_end(bundle); i++) {
		const struct d_clause *clause = bundle->engine->clauses->items[i];

		for (uint32_t at = 0; at < clause->code->count; at++)
			if (needs_stack(clause->code, at))
				return true;
	}
	return false;
}

/* Between the setting of a call's three arguments and the call. */
static void emit_stack_capture(struct ebpf_emitter *out, const struct d_engine *engine,
			       enum d_routine routine)
{
	struct ebpf_label taken = ebpf_label_create(out);

	ebpf_store(out, 8, FRAME, SAVED_SECOND, R2);
	if (routine == D_STACK)
		ebpf_store(out, 8, FRAME, SAVED_THIRD, R3);
	ebpf_load(out, 8, R1, FRAME, SAVED_CONTEXT);
	ebpf_load(out, 8, R2, FRAME, SAVED_ADDRESS);
	emit_sum(out, R2, R2, (int32_t)(engine->layout.slot_size - D_KERNEL_STACK_SIZE));
	ebpf_set(out, R3, D_KERNEL_STACK_SIZE);
	ebpf_set(out, R4, 0);
	ebpf_call(out, BPF_FUNC_get_stack);
	ebpf_jump_imm(out, BPF_JSGE, R0, 0, taken);
	ebpf_set(out, R0, 0);
	ebpf_label_place(out, taken);
	ebpf_load(out, 8, R1, FRAME, SAVED_ADDRESS);
	ebpf_store(out, 8, R1, IN_MACHINE(stack_size), R0);
	ebpf_load(out, 8, R1, FRAME, SAVED_MACHINE);
	ebpf_load(out, 8, R2, FRAME, SAVED_SECOND);
	if (routine == D_STACK)
		ebpf_load(out, 8, R3, FRAME, SAVED_THIRD);
}

static void emit_code(struct builder *builder, const struct d_engine *engine,
		      const struct ebpf_program *code, struct ebpf_label done)
{
	struct ebpf_emitter *out = &builder->emitter;
	uint32_t first_label = done.id + 1;

	/* Labels are numbered in the order of their making: one for each instruction. */
	for (uint32_t at = 0; at < code->count; at++)
		first_label = ebpf_label_create(out).id - at;
	for (uint32_t at = 0; at < code->count; at++) {
		struct bpf_insn insn = code->code[at];

		ebpf_label_place(out, (struct ebpf_label){ first_label + at });
		if (BPF_CLASS(insn.code) != BPF_JMP && BPF_CLASS(insn.code) != BPF_JMP32) {
			ebpf_emit(out, insn);
		} else if (BPF_OP(insn.code) == BPF_EXIT) {
			ebpf_goto(out, done);
		} else if (BPF_OP(insn.code) == BPF_CALL) {
			if (needs_stack(code, at))
				emit_stack_capture(out, engine, insn.imm);
			emit_call(builder, routine_numbered(engine, insn.imm));
		} else {
			struct ebpf_label target = { first_label + at + 1 +
						     ebpf_jump_distance(&insn) };

			if (BPF_OP(insn.code) == BPF_JA)
				ebpf_goto(out, target);
			else
				ebpf_emit_jump(out, insn, target);
		}
	}
}

static void emit_clause(struct builder *builder, const struct d_engine *engine,
			const struct d_clause *clause)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out), has_faulted = ebpf_label_create(out);

	emit_code(builder, engine, clause->code, done);
	ebpf_label_place(out, done);
	ebpf_load(out, 8, R1, FRAME, SAVED_ADDRESS);
	ebpf_load(out, 8, R1, R1, D_SLOT_FRAME + offsetof(struct d_frame, fault));
	ebpf_jump_imm(out, BPF_JNE, R1, D_FAULT_NONE, has_faulted);
	emit_return(out, false);
	ebpf_label_place(out, has_faulted);
	ebpf_load(out, 8, R1, FRAME, SAVED_MACHINE);
	ebpf_alu(out, BPF_MOV, R2, R0);
	emit_call(builder, routine_named(engine, "do_report"));
	ebpf_exit(out);
}

/* An earlier clause may have called exit(). */
static void emit_due_test(struct ebpf_emitter *out, const struct d_engine *engine)
{
	struct ebpf_label is_due = ebpf_label_create(out);

	ebpf_load(out, 4, R0, R5, IN_MACHINE(firing.activity));
	ebpf_jump_imm(out, BPF_JEQ, R0, D_ANY_ACTIVITY, is_due);
	emit_map_address(out, R4, engine->kernel->state_map, offsetof(struct d_control, activity));
	ebpf_load(out, 8, R4, R4, 0);
	ebpf_jump(out, BPF_JEQ, R0, R4, is_due);
	emit_return(out, false);
	ebpf_label_place(out, is_due);
}

static void emit_bundle(struct builder *builder, const void *subject)
{
	const struct import *bundle = subject;
	const struct d_engine *engine = bundle->engine;
	struct ebpf_emitter *out = &builder->emitter;
	size_t first = bundle->number * engine->kernel->bundle_size;

	if (bundle->takes_context)
		ebpf_store(out, 8, FRAME, SAVED_CONTEXT, R4);
	ebpf_store(out, 8, FRAME, SAVED_MACHINE, R1);
	emit_machine_address(engine, out, R5, R1);
	ebpf_store(out, 8, FRAME, SAVED_ADDRESS, R5);
	emit_due_test(out, engine);
	ebpf_store(out, 4, R5, IN_MACHINE(firing.clause), R2);
	ebpf_store_imm(out, 4, R5, IN_MACHINE(firing.scratch_used), 0);
	emit_sum(out, R2, R5, D_SLOT_FRAME);
	for (size_t i = first; i < bundle_end(bundle); i++) {
		struct ebpf_label next = ebpf_label_create(out);

		if (i + 1 < bundle_end(bundle))
			ebpf_jump_imm(out, BPF_JNE, R3, (int32_t)(i - first), next);
		emit_clause(builder, engine, engine->clauses->items[i]);
		ebpf_label_place(out, next);
	}
}

void emit_begin(struct builder *builder, const struct d_engine *engine, enum d_activity activity,
		struct ebpf_label idle)
{
	struct ebpf_emitter *out = &builder->emitter;

	ebpf_set(out, R1, 0);
	ebpf_set(out, R3, activity);
	emit_call(builder, routine_named(engine, "do_begin"));
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, idle);
	ebpf_alu(out, BPF_MOV, MACHINE, R0);
	emit_machine_address(engine, out, MACHINE_ADDRESS, MACHINE);
}

void emit_end(struct builder *builder, const struct d_engine *engine)
{
	ebpf_alu(&builder->emitter, BPF_MOV, R1, MACHINE);
	emit_call(builder, routine_named(engine, "do_end"));
}

void emit_frame_store(struct ebpf_emitter *out, uint32_t offset)
{
	emit_sum(out, R1, MACHINE_ADDRESS, (int32_t)(D_SLOT_FRAME + offset));
	ebpf_store(out, 8, R1, 0, R0);
}

static size_t number_of(const struct d_engine *engine, const struct d_clause *clause)
{
	void **item = table_find(&engine->kernel->clause_numbers, table_key(clause));

	return item ? (size_t)(item - engine->clauses->items) : SIZE_MAX;
}

static const struct import *bundle_of(const struct d_engine *engine, const struct d_clause *clause)
{
	return &engine->kernel->bundles[number_of(engine, clause) / engine->kernel->bundle_size];
}

static bool probe_takes_context(const struct d_engine *engine, const struct enabled_probe *probe)
{
	const struct d_enabling *enabling;

	list_for_each(enabling, &probe->enablings)
		if (number_of(engine, enabling->clause) != SIZE_MAX &&
		    bundle_of(engine, enabling->clause)->takes_context)
			return true;
	return false;
}

static int error_argument(const struct d_input *input)
{
	const struct sillage_field *field = input_field(input, &error_class);

	return field ? (int)(field - error_class.fields) : -1;
}

/* Takes the machine that has faulted, and perhaps the context. ERROR has a slot of its own. */
static void fire_error(struct builder *builder, const void *subject)
{
	struct d_engine *engine = (struct d_engine *)subject;
	const struct enabled_probe *error = engine_find_probe(engine, D_PROBE_ERROR);
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label idle = ebpf_label_create(out);
	const int outer = SELECTOR;
	struct list inputs = { 0 };
	const struct d_input *input;

	if (probe_takes_context(engine, error))
		ebpf_alu(out, BPF_MOV, CONTEXT, R2);
	emit_machine_address(engine, out, outer, R1);
	ebpf_set(out, R2, error->entry);
	emit_begin(builder, engine, D_ANY_ACTIVITY, idle);
	ebpf_store_imm(out, 8, MACHINE_ADDRESS, IN_MACHINE(firing.is_error), true);
	ebpf_load(out, 8, R0, outer, IN_MACHINE(firing.timestamp));
	ebpf_store(out, 8, MACHINE_ADDRESS, IN_MACHINE(firing.timestamp), R0);
	ebpf_load(out, 8, R0, outer, IN_MACHINE(user_stack));
	ebpf_store(out, 8, MACHINE_ADDRESS, IN_MACHINE(user_stack), R0);
	/* This function is one more frame, where the stack starts in the program: 3 becomes 4. */
	ebpf_load(out, 8, R0, outer, IN_MACHINE(own_frames));
	ebpf_alu(out, BPF_MOV, R1, R0);
	ebpf_alu_imm(out, BPF_RSH, R1, 1);
	ebpf_alu(out, BPF_ADD, R0, R1);
	ebpf_store(out, 8, MACHINE_ADDRESS, IN_MACHINE(own_frames), R0);
	probe_inputs(error, &inputs, &builder->error);
	list_for_each(input, &inputs) {
		if (error_argument(input) < 0)
			continue;
		ebpf_load(out, 8, R0, outer,
			  (int16_t)(IN_MACHINE(firing.report) + 8 * error_argument(input)));
		emit_frame_store(out, input->offset);
	}
	list_release(&inputs, NULL);
	emit_clauses(builder, engine, error);
	emit_end(builder, engine);
	ebpf_label_place(out, idle);
	emit_return(out, 0);
}

static void emit_error_call(struct builder *builder, struct d_engine *engine, bool with_context)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label is_fine = ebpf_label_create(out);

	ebpf_jump_imm(out, BPF_JEQ, R0, false, is_fine);
	ebpf_alu(out, BPF_MOV, R1, MACHINE);
	if (with_context)
		ebpf_alu(out, BPF_MOV, R2, CONTEXT);
	emit_call(builder,
		  (struct routine){ fire_error, engine, with_context ? ROUTINE_STATIC : 1 });
	ebpf_label_place(out, is_fine);
}

void emit_clauses(struct builder *builder, struct d_engine *engine,
		  const struct enabled_probe *probe)
{
	const struct enabled_probe *error = engine_find_probe(engine, D_PROBE_ERROR);
	bool error_takes_context = error && probe_takes_context(engine, error);
	struct ebpf_emitter *out = &builder->emitter;
	const struct d_enabling *enabling;

	list_for_each(enabling, &probe->enablings) {
		size_t number = number_of(engine, enabling->clause);
		const struct import *bundle;
		bool with_context;

		if (number == SIZE_MAX) {
			builder_fail(builder, EINVAL, "the clause at line %u was not linked",
				     enabling->clause->line);
			return;
		}
		bundle = bundle_of(engine, enabling->clause);
		with_context = bundle->takes_context;
		ebpf_alu(out, BPF_MOV, R1, MACHINE);
		ebpf_set(out, R2, enabling_at);
		ebpf_set(out, R3, number % engine->kernel->bundle_size);
		if (with_context)
			ebpf_alu(out, BPF_MOV, R4, CONTEXT);
		emit_call(builder, (struct routine){ emit_bundle, bundle,
						     with_context ? ROUTINE_STATIC : 3 });
		if (error && error != probe)
			emit_error_call(builder, engine, error_takes_context);
	}
}

int clauses_prepare(struct d_engine *engine, struct error *err)
{
	struct in_kernel *kernel = engine->kernel;
	const struct d_clause *clause;

	kernel->bundle_size = engine->clauses->count / MOST_BUNDLES + 1;
	kernel->bundles = calloc(MOST_BUNDLES, sizeof(*kernel->bundles));
	if (!kernel->bundles)
		return error_no_memory(err);
	for (size_t i = 0; i < MOST_BUNDLES; i++) {
		kernel->bundles[i] = (struct import){ engine, i };
		kernel->bundles[i].takes_context = reads_stack(&kernel->bundles[i]);
	}
	list_for_each(clause, engine->clauses)
		if (number_of(engine, clause) == SIZE_MAX &&
		    table_add(&kernel->clause_numbers, table_key(clause),
			      &engine->clauses->items[clause_at], err))
			return -1;
	return 0;
}
