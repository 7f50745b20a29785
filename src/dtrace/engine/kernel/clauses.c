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

#define FEW_BUNDLES 96
/* Jumps are kept shorter than this, since older kernels have no long ones. */
#define NEAR 4096
/* The verifier puts off one way of each branch until the other has ended, 8,192 at most. */
#define MOST_BRANCHES 8000
#define MOST_CLAUSES 4096

/* A clause uses no stack, and any register. */
#define SAVED_MACHINE (-8)
#define SAVED_ADDRESS (-16)
#define SAVED_CONTEXT (-24)
#define SAVED_SECOND (-32)
#define SAVED_THIRD (-40)

struct bundle {
	const struct d_engine *engine;
	size_t first, count; /* among the engine's clauses */
	size_t instructions;
	bool takes_context;
};

struct member_clause {
	const struct bundle *bundle;
	size_t number;
};

static bool is_call(const struct bpf_insn *insn, enum d_routine routine)
{
	return insn->code == (BPF_JMP | BPF_CALL) && insn->imm == (int32_t)routine;
}

/* What a call of D_BUILTIN is given, if that is set to a constant on the straight way to it. */
static int32_t builtin_asked(const struct ebpf_program *code, uint32_t at)
{
	while (at-- && BPF_CLASS(code->code[at].code) != BPF_JMP) {
		const struct bpf_insn *insn = &code->code[at];

		if (insn->dst_reg == R2 && BPF_CLASS(insn->code) != BPF_STX)
			return insn->code == (BPF_ALU64 | BPF_MOV | BPF_K) ? insn->imm : -1;
	}
	return -1;
}

static bool asks_for(const struct ebpf_program *code, uint32_t at, enum d_builtin builtin)
{
	return is_call(&code->code[at], D_BUILTIN) &&
	       (builtin_asked(code, at) < 0 || builtin_asked(code, at) == (int32_t)builtin);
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

static bool reads_stack(const struct ebpf_program *code)
{
	for (uint32_t at = 0; at < code->count; at++)
		if (needs_stack(code, at))
			return true;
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

/* Where the clause's exits go, with the place in R0. */
static void emit_ending(struct builder *builder, const struct d_engine *engine,
			struct ebpf_label done)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label has_faulted = ebpf_label_create(out);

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

static void emit_clause(struct builder *builder, const struct d_engine *engine,
			const struct ebpf_program *code)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out);
	uint32_t first_label = 0, first_exit = UINT32_MAX; /* of those that go to `done` */

	/* Labels are numbered in the order of their making: one for each instruction. */
	for (uint32_t at = 0; at < code->count; at++)
		first_label = ebpf_label_create(out).id - at;
	for (uint32_t at = 0; at < code->count; at++) {
		struct bpf_insn insn = code->code[at];

		/* An instruction with no code is the second half of a wide one. */
		if (first_exit != UINT32_MAX && at - first_exit > NEAR && insn.code) {
			ebpf_goto(out, (struct ebpf_label){ first_label + at });
			emit_ending(builder, engine, done);
			done = ebpf_label_create(out);
			first_exit = UINT32_MAX;
		}
		ebpf_label_place(out, (struct ebpf_label){ first_label + at });
		if (BPF_CLASS(insn.code) != BPF_JMP && BPF_CLASS(insn.code) != BPF_JMP32) {
			ebpf_emit(out, insn);
		} else if (BPF_OP(insn.code) == BPF_EXIT) {
			ebpf_goto(out, done);
			first_exit = MIN(first_exit, at);
		} else if (BPF_OP(insn.code) == BPF_CALL) {
			if (needs_stack(code, at))
				emit_stack_capture(out, engine, insn.imm);
			if (insn.imm == D_BUILTIN)
				emit_builtin(builder, engine, builtin_asked(code, at));
			else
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
	emit_ending(builder, engine, done);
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
	const struct bundle *bundle = subject;
	const struct d_engine *engine = bundle->engine;
	struct ebpf_emitter *out = &builder->emitter;

	if (bundle->takes_context)
		ebpf_store(out, 8, FRAME, SAVED_CONTEXT, R4);
	ebpf_store(out, 8, FRAME, SAVED_MACHINE, R1);
	emit_machine_address(engine, out, R5, R1);
	ebpf_store(out, 8, FRAME, SAVED_ADDRESS, R5);
	emit_due_test(out, engine);
	ebpf_store(out, 4, R5, IN_MACHINE(firing.clause), R2);
	ebpf_store_imm(out, 4, R5, IN_MACHINE(firing.scratch_used), 0);
	emit_sum(out, R2, R5, D_SLOT_FRAME);
	for (size_t i = 0; i < bundle->count; i++) {
		const struct d_clause *clause = engine->clauses->items[bundle->first + i];
		struct ebpf_label next = ebpf_label_create(out);

		if (i + 1 < bundle->count)
			ebpf_jump_imm(out, BPF_JNE, R3, (int32_t)i, next);
		emit_clause(builder, engine, clause->code);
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
	struct ebpf_emitter *out = &builder->emitter;

	ebpf_load(out, 8, R0, MACHINE_ADDRESS, IN_MACHINE(claim));
	emit_clamp(out, R0, (int32_t)engine->layout.slots);
	emit_map_address(out, R1, engine->kernel->state_map, 0);
	ebpf_alu(out, BPF_ADD, R1, R0);
	ebpf_store_imm(out, 8, R1, offsetof(struct d_claim, half), 0);
	ebpf_store_imm(out, 8, R1, offsetof(struct d_claim, owner), 0);
}

void emit_frame_store(struct ebpf_emitter *out, uint32_t offset)
{
	emit_sum(out, R1, MACHINE_ADDRESS, (int32_t)(D_SLOT_FRAME + offset));
	ebpf_store(out, 8, R1, 0, R0);
}

static const struct member_clause *find_member(const struct d_engine *engine,
					       const struct d_clause *clause)
{
	return table_find(&engine->kernel->members, table_key(clause));
}

static bool probe_takes_context(const struct d_engine *engine, const struct enabled_probe *probe)
{
	const struct d_enabling *enabling;

	list_for_each(enabling, &probe->enablings) {
		const struct member_clause *member = find_member(engine, enabling->clause);

		if (member && member->bundle->takes_context)
			return true;
	}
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

	if (probe->enablings.count > MOST_CLAUSES)
		builder_fail(builder, EFBIG, "`%s` has %zu clauses, and in the kernel can have %d",
			     probe->probe->name, probe->enablings.count, MOST_CLAUSES);
	list_for_each(enabling, &probe->enablings) {
		const struct member_clause *member = find_member(engine, enabling->clause);

		if (!member) {
			builder_fail(builder, EINVAL, "the clause at line %u was not linked",
				     enabling->clause->line);
			return;
		}
		ebpf_alu(out, BPF_MOV, R1, MACHINE);
		ebpf_set(out, R2, enabling_at);
		ebpf_set(out, R3, member->number);
		if (member->bundle->takes_context)
			ebpf_alu(out, BPF_MOV, R4, CONTEXT);
		emit_call(builder,
			  (struct routine){ emit_bundle, member->bundle,
					    member->bundle->takes_context ? ROUTINE_STATIC : 3 });
		if (error && error != probe)
			emit_error_call(builder, engine, error_takes_context);
	}
}

static bool is_exit(const struct ebpf_program *code, uint32_t at)
{
	return at < code->count && code->code[at].code == (BPF_JMP | BPF_EXIT);
}

/* Those that only go round the setting of a result and an exit are over at once. */
static int check_branches(const struct d_clause *clause, struct error *err)
{
	const struct ebpf_program *code = clause->code;
	uint32_t count = 0;

	for (uint32_t at = 0; at < code->count; at++) {
		uint8_t operation = BPF_OP(code->code[at].code);

		count += BPF_CLASS(code->code[at].code) == BPF_JMP && operation != BPF_JA &&
			 operation != BPF_CALL && operation != BPF_EXIT && !is_exit(code, at + 2) &&
			 !is_exit(code, at + 3);
	}
	if (count > MOST_BRANCHES)
		return error_set(
			err, EFBIG,
			"line %u: the clause has %u conditions, and in the kernel can have %d: "
			"divide it in two",
			clause->line, count, MOST_BRANCHES);
	return 0;
}

static int add_member(struct d_engine *engine, const struct d_clause *clause, struct bundle *bundle,
		      struct error *err)
{
	struct member_clause *member;

	bundle->count++;
	bundle->instructions += clause->code->count;
	bundle->takes_context |= reads_stack(clause->code);
	if (find_member(engine, clause))
		return 0;
	member = malloc(sizeof(*member));
	if (!member || table_add(&engine->kernel->members, table_key(clause), member, err)) {
		free(member);
		return error_no_memory(err);
	}
	*member = (struct member_clause){ bundle, bundle->count - 1 };
	return check_branches(clause, err);
}

int clauses_prepare(struct d_engine *engine, struct error *err)
{
	size_t most_members = engine->clauses->count / FEW_BUNDLES + 1;
	struct bundle *bundle = calloc(engine->clauses->count + 1, sizeof(*bundle));
	const struct d_clause *clause;

	engine->kernel->bundles = bundle;
	if (!bundle)
		return error_no_memory(err);
	list_for_each(clause, engine->clauses) {
		if (bundle->count == most_members ||
		    (bundle->count && bundle->instructions + clause->code->count > 2 * NEAR))
			bundle++;
		if (!bundle->count)
			*bundle = (struct bundle){ engine, clause_at };
		if (add_member(engine, clause, bundle, err))
			return -1;
	}
	return 0;
}
