/* Linking the compiled routines, and writing those that depend on the running kernel's types. */
#include <stdlib.h>

#include "druntime/numbering.h"
#include "dtrace/engine/kernel/compiled.h"
#include "dtrace/engine/kernel/kernel.h"
#include "kernel/engine/task.h"

#define MOST_ANCESTORS 64
#define SLOT (-8)
#define KEY_FACTOR 0x4f1bbcde

#define NAME(number, routine) [number] = #routine,
static const char *const routine_names[D_ROUTINE_COUNT] = { D_FOR_EACH_ROUTINE(NAME) };

/* In the first PID namespace, a task has its numbers at hand. */
static void task_number(struct builder *builder, const void *subject)
{
	const char *const *paths = subject;

	if (builder->engine->pid_level)
		task_visible_pid(builder, paths[1]);
	else
		task_member(builder, paths[0]);
}

/* R0 = a number for the current thread, that no earlier one at its address had. */
static void emit_task_key(struct builder *builder)
{
	struct ebpf_emitter *out = &builder->emitter;

	ebpf_call(out, BPF_FUNC_get_current_task_btf);
	ebpf_load(out, 8, R1, R0, (int16_t)kernel_offset(builder, "task_struct", "start_time"));
	ebpf_alu_imm(out, BPF_MUL, R1, KEY_FACTOR);
	emit_forget_type(out, R0);
	ebpf_alu(out, BPF_ADD, R0, R1);
	ebpf_alu_imm(out, BPF_OR, R0, 1);
}

static void task_key(struct builder *builder, const void *unused UNUSED)
{
	emit_task_key(builder);
	ebpf_exit(&builder->emitter);
}

static void task_descends_from(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label again = ebpf_label_create(out), no = ebpf_label_create(out),
			  yes = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R7, R1);
	ebpf_jump_imm(out, BPF_JEQ, R7, 0, yes);
	ebpf_set(out, R9, 0);
	ebpf_call(out, BPF_FUNC_get_current_task_btf);
	ebpf_label_place(out, again);
	ebpf_alu(out, BPF_MOV, R8, R0);
	emit_task_load(builder, TASK_PROCESS_PID, no);
	emit_visible_pid(builder, no);
	ebpf_jump(out, BPF_JEQ, R0, R7, yes);
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, no);
	ebpf_alu(out, BPF_MOV, R0, R8);
	emit_task_load(builder, "real_parent", no);
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, no);
	emit_sum(out, R9, R9, 1);
	ebpf_jump_imm(out, BPF_JLT, R9, MOST_ANCESTORS, again);
	ebpf_label_place(out, no);
	emit_return(out, 0);
	ebpf_label_place(out, yes);
	emit_return(out, 1);
}

/* bpf_find_vma() calls this with the task, the mapping, and where to put the name's address. */
static void note_file_name(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label anonymous = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R0, R2);
	emit_structure_load(builder, "vm_area_struct", "vm_file.f_path.dentry.d_name.name",
			    anonymous);
	ebpf_store(out, 8, R3, 0, R0);
	ebpf_label_place(out, anonymous);
	emit_return(out, 0);
}

static void task_file_name(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;

	ebpf_alu(out, BPF_MOV, R6, R1);
	ebpf_store_imm(out, 8, FRAME, SLOT, 0);
	ebpf_call(out, BPF_FUNC_get_current_task_btf);
	ebpf_alu(out, BPF_MOV, R1, R0);
	ebpf_alu(out, BPF_MOV, R2, R6);
	emit_routine_address(builder, R3, (struct routine){ note_file_name, NULL, ROUTINE_STATIC });
	emit_sum(out, R4, FRAME, SLOT);
	ebpf_set(out, R5, 0);
	ebpf_call(out, BPF_FUNC_find_vma);
	/* Read through the helper: the verifier of Linux 6.1 takes the slot to be still 0. */
	emit_sum(out, R3, FRAME, SLOT);
	emit_peek(out, 8, false, 2 * SLOT);
	ebpf_exit(out);
}

static const struct written {
	const char *name;
	struct routine routine;
} written[] = {
	{ "task_pid", { task_number, (const char *const[]){ "tgid", TASK_PROCESS_PID } } },
	{ "task_tid", { task_number, (const char *const[]){ "pid", "thread_pid" } } },
	{ "task_parent_pid",
	  { task_number,
	    (const char *const[]){ "real_parent.tgid", "real_parent." TASK_PROCESS_PID } } },
	{ "task_key", { task_key } },
	{ "task_descends_from", { task_descends_from, NULL, 1 } },
	{ "task_file_name", { task_file_name, NULL, 1 } },
};

static void emit_compiled(struct builder *builder, const void *subject);

static struct routine routine_at(const struct d_engine *engine, size_t number)
{
	const struct compiled_function *function = &compiled_functions[number];

	for (size_t i = 0; !function->count && i < ARRAY_SIZE(written); i++)
		if (!strcmp(written[i].name, function->name))
			return written[i].routine;
	return (struct routine){ emit_compiled, &engine->kernel->functions[number],
				 function->arguments ? (int)function->arguments : ROUTINE_STATIC };
}

struct routine routine_named(const struct d_engine *engine, const char *name)
{
	size_t number = 0;

	while (number + 1 < compiled_function_count &&
	       strcmp(compiled_functions[number].name, name) != 0)
		number++;
	return routine_at(engine, number);
}

struct routine routine_numbered(const struct d_engine *engine, uint32_t number)
{
	return routine_named(engine, routine_names[number]);
}

/* The commonest take fewer calls, and bring less for the verifier to read. */
void emit_builtin(struct builder *builder, const struct d_engine *engine, int32_t which)
{
	struct ebpf_emitter *out = &builder->emitter;

	if ((which == D_PID || which == D_TID) && !builder->engine->pid_level) {
		ebpf_call(out, BPF_FUNC_get_current_task_btf);
		ebpf_load(out, 4, R0, R0,
			  (int16_t)kernel_offset(builder, "task_struct",
						 which == D_PID ? "tgid" : "pid"));
	} else if (which == D_THREAD_KEY) {
		emit_task_key(builder);
	} else if (which == D_EXECNAME) {
		emit_call(builder, routine_named(engine, "do_execname"));
	} else if (which == D_TIMESTAMP) {
		emit_call(builder, routine_named(engine, "do_timestamp"));
	} else {
		emit_call(builder, routine_named(engine, which >= D_PROBEPROV ? "do_probe_name"
									      : "do_builtin"));
	}
}

static void emit_wide(struct builder *builder, const struct d_engine *engine,
		      const struct bpf_insn *insn)
{
	struct ebpf_emitter *out = &builder->emitter;
	uint64_t value = ebpf_wide_immediate(insn);

	if (insn->src_reg == BPF_PSEUDO_FUNC)
		emit_routine_address(builder, insn->dst_reg, routine_at(engine, insn->imm));
	else if (value == D_MARK_STATE)
		emit_map_address(out, insn->dst_reg, engine->kernel->state_map, 0);
	else if (value == D_MARK_TIMES)
		emit_map(out, insn->dst_reg, engine->kernel->times_map);
	else if (value - D_MARK_LAYOUT < sizeof(struct d_layout))
		ebpf_set_wide(out, insn->dst_reg, 0,
			      ((const uint64_t *)&engine->layout)[(value - D_MARK_LAYOUT) / 8]);
	else
		ebpf_set_wide(out, insn->dst_reg, 0, value);
}

/* Every instruction keeps its place, so jumps are copied as they are. */
static void emit_compiled(struct builder *builder, const void *subject)
{
	const struct import *import = subject;
	const struct compiled_function *function = &compiled_functions[import->number];
	const struct bpf_insn *code = &compiled_code[function->first];

	for (uint32_t i = 0; i < function->count; i++) {
		struct bpf_insn insn = code[i];

		builder->emitter.unreachable = false;
		if (insn.code == (BPF_JMP | BPF_JLE | BPF_K) && insn.imm == D_MARK_LIMIT)
			insn.imm = (int32_t)import->engine->layout.limit;
		if (insn.code == EBPF_LOAD_WIDE)
			emit_wide(builder, import->engine, &code[i++]);
		else if (insn.code == (BPF_JMP | BPF_CALL) && insn.src_reg == BPF_PSEUDO_CALL)
			emit_call(builder, routine_at(import->engine, insn.imm));
		else
			ebpf_emit(&builder->emitter, insn);
	}
	builder->emitter.unreachable = true;
}

void emit_machine_address(const struct d_engine *engine, struct ebpf_emitter *out, int dst,
			  int machine)
{
	const struct d_layout *layout = &engine->layout;
	struct ebpf_label within = ebpf_label_create(out);

	ebpf_jump_imm(out, BPF_JLE, machine,
		      (int32_t)(layout->slots + (layout->slot_count - 1) * layout->slot_size),
		      within);
	emit_return(out, 0);
	ebpf_label_place(out, within);
	emit_map_address(out, dst, engine->kernel->state_map, 0);
	ebpf_alu(out, BPF_ADD, dst, machine);
}

int routines_prepare(struct d_engine *engine, struct error *err)
{
	struct import *functions = calloc(compiled_function_count, sizeof(*functions));

	if (!functions)
		return error_no_memory(err);
	for (size_t i = 0; i < compiled_function_count; i++)
		functions[i] = (struct import){ engine, i };
	engine->kernel->functions = functions;
	return 0;
}
