#include "kernel/engine/task.h"

#include "kernel/engine/member.h"

#define SLOT (-8)
/* Of <linux/user_namespace.h>. */
#define INLINE_EXTENTS 5
#define MOST_EXTENTS 340
#define UNMAPPED_ID 65534

static const char *const structure_names[KNOWN_STRUCTURES] = {
	"task_struct", "pid", "upid", "pid_namespace", "uid_gid_map", "pt_regs", "vm_area_struct"
};

void task_find_structures(struct kernel_engine *engine)
{
	for (size_t i = 0; i < KNOWN_STRUCTURES; i++)
		engine->structures[i] = btf__find_by_name_kind(engine->kernel_types,
							       structure_names[i], BTF_KIND_STRUCT);
}

static int find_structure(const struct builder *builder, const char *name)
{
	for (size_t i = 0; i < KNOWN_STRUCTURES; i++)
		if (!strcmp(structure_names[i], name))
			return builder->engine->structures[i];
	return -1;
}

/* Loads each pointer on the way into R0, and gives the place of the last member from there. */
static struct member walk(struct builder *builder, const char *structure, const char *path,
			  struct ebpf_label absent)
{
	const struct btf *types = builder->engine->kernel_types;
	struct member at = { 0, find_structure(builder, structure) };

	for (const char *name = path; *name; name += *name == '.') {
		const struct btf_type *type = type_resolve(types, at.type);
		size_t length = strcspn(name, ".");

		if (type && btf_is_ptr(type)) {
			ebpf_load(&builder->emitter, 8, R0, R0, (int16_t)at.offset);
			ebpf_jump_imm(&builder->emitter, BPF_JEQ, R0, 0, absent);
			at = (struct member){ 0, (int)type->type };
		}
		if (!member_enter(types, &at, name, length)) {
			builder_fail(builder, ENOTSUP, "this kernel's `struct %s` has no `%s`",
				     structure, path);
			break;
		}
		name += length;
	}
	return at;
}

int32_t kernel_offset(struct builder *builder, const char *structure, const char *path)
{
	return (int32_t)walk(builder, structure, path, (struct ebpf_label){ UINT32_MAX }).offset;
}

static int32_t kernel_size(const struct builder *builder, int type)
{
	return (int32_t)btf__resolve_size(builder->engine->kernel_types, type);
}

void emit_structure_load(struct builder *builder, const char *structure, const char *path,
			 struct ebpf_label absent)
{
	struct member at = walk(builder, structure, path, absent);

	ebpf_load(&builder->emitter, kernel_size(builder, at.type), R0, R0, (int16_t)at.offset);
}

void emit_task_load(struct builder *builder, const char *path, struct ebpf_label absent)
{
	emit_structure_load(builder, "task_struct", path, absent);
}

static struct ebpf_label begin(struct ebpf_emitter *out)
{
	ebpf_call(out, BPF_FUNC_get_current_task_btf);
	return ebpf_label_create(out);
}

static void end(struct ebpf_emitter *out, struct ebpf_label absent)
{
	ebpf_exit(out);
	ebpf_label_place(out, absent);
	emit_return(out, 0);
}

void task_member(struct builder *builder, const void *path)
{
	struct ebpf_label absent = begin(&builder->emitter);

	emit_task_load(builder, path, absent);
	end(&builder->emitter, absent);
}

static void emit_member_address(struct builder *builder, const char *path, struct ebpf_label absent)
{
	struct member at = walk(builder, "task_struct", path, absent);

	emit_forget_type(&builder->emitter, R0);
	emit_sum(&builder->emitter, R0, R0, (int32_t)at.offset);
}

void task_member_address(struct builder *builder, const void *path)
{
	struct ebpf_label absent = begin(&builder->emitter);

	emit_member_address(builder, path, absent);
	end(&builder->emitter, absent);
}

static void emit_peek_member(struct builder *builder, int base, const char *structure,
			     const char *path, unsigned size)
{
	emit_sum(&builder->emitter, R3, base, kernel_offset(builder, structure, path));
	emit_peek(&builder->emitter, size, false, SLOT);
}

static void emit_pid_level(struct builder *builder, struct ebpf_label absent)
{
	ebpf_jump_imm(&builder->emitter, BPF_JEQ, R0, 0, absent);
	ebpf_load(&builder->emitter, 4, R1, R0, (int16_t)kernel_offset(builder, "pid", "level"));
}

/* R6 = the address of the struct upid of level R1, in the struct pid at R0. */
static void emit_upid(struct builder *builder)
{
	struct ebpf_emitter *out = &builder->emitter;

	emit_forget_type(out, R0);
	emit_sum(out, R6, R0, kernel_offset(builder, "pid", "numbers"));
	ebpf_alu_imm(out, BPF_MUL, R1, kernel_size(builder, find_structure(builder, "upid")));
	ebpf_alu(out, BPF_ADD, R6, R1);
}

static void emit_upid_namespace(struct builder *builder)
{
	emit_peek_member(builder, R6, "upid", "ns", 8);
	emit_peek_member(builder, R0, "pid_namespace", "ns.inum", 4);
}

void task_virtual_pid(struct builder *builder, const void *subject)
{
	const struct pid_paths *paths = subject;
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label absent = begin(out), is_nested = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R6, R0);
	emit_task_load(builder, paths->pid, absent);
	emit_pid_level(builder, absent);
	ebpf_jump_imm(out, BPF_JNE, R1, 0, is_nested);
	ebpf_alu(out, BPF_MOV, R0, R6);
	emit_task_load(builder, paths->on_host, absent);
	ebpf_exit(out);
	ebpf_label_place(out, is_nested);
	emit_upid(builder);
	emit_peek_member(builder, R6, "upid", "nr", 4);
	end(&builder->emitter, absent);
}

void task_pid_namespace(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_label absent = begin(&builder->emitter);

	emit_task_load(builder, "thread_pid", absent);
	emit_pid_level(builder, absent);
	emit_upid(builder);
	emit_upid_namespace(builder);
	end(&builder->emitter, absent);
}

void emit_visible_pid(struct builder *builder, struct ebpf_label absent)
{
	const struct kernel_engine *engine = builder->engine;
	struct ebpf_emitter *out = &builder->emitter;

	emit_pid_level(builder, absent);
	ebpf_jump_imm(out, BPF_JLT, R1, (int32_t)engine->pid_level, absent);
	ebpf_set(out, R1, engine->pid_level);
	emit_upid(builder);
	if (engine->pid_level) {
		emit_upid_namespace(builder);
		ebpf_set(out, R1, engine->pid_namespace);
		ebpf_jump(out, BPF_JNE, R0, R1, absent);
	}
	emit_peek_member(builder, R6, "upid", "nr", 4);
}

void task_visible_pid(struct builder *builder, const void *path)
{
	struct ebpf_label absent = begin(&builder->emitter);

	emit_task_load(builder, path, absent);
	emit_visible_pid(builder, absent);
	end(&builder->emitter, absent);
}

/* Looks for the id R9 in the R7 extents at R6. Each is: the first inside, outside, and a count. */
static void emit_extent_search(struct builder *builder)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label again = ebpf_label_create(out), found = ebpf_label_create(out),
			  unmapped = ebpf_label_create(out);
	const int16_t extent = -16, extent_size = 3 * sizeof(uint32_t);

	ebpf_set(out, R8, 0);
	ebpf_label_place(out, again);
	ebpf_jump_imm(out, BPF_JEQ, R7, 0, unmapped);
	emit_sum(out, R1, FRAME, extent);
	ebpf_set(out, R2, extent_size);
	ebpf_alu(out, BPF_MOV, R3, R6);
	ebpf_call(out, BPF_FUNC_probe_read_kernel);
	ebpf_alu(out, BPF_MOV, R0, R9);
	ebpf_load(out, 4, R1, FRAME, extent + 4);
	ebpf_alu(out, BPF_SUB, R0, R1);
	ebpf_load(out, 4, R1, FRAME, extent + 8);
	ebpf_jump(out, BPF_JLT, R0, R1, found);
	emit_sum(out, R6, R6, extent_size);
	emit_sum(out, R7, R7, -1);
	emit_sum(out, R8, R8, 1);
	ebpf_jump_imm(out, BPF_JLT, R8, MOST_EXTENTS, again);
	ebpf_label_place(out, unmapped);
	emit_return(out, UNMAPPED_ID);
	ebpf_label_place(out, found);
	ebpf_load(out, 4, R1, FRAME, extent);
	ebpf_alu(out, BPF_ADD, R0, R1);
}

static void emit_virtual_id(struct builder *builder, const char *path, const char *map)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label absent = begin(out), is_inline = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R6, R0);
	emit_task_load(builder, path, absent);
	ebpf_alu(out, BPF_MOV, R9, R0);
	ebpf_alu(out, BPF_MOV, R0, R6);
	emit_member_address(builder, map, absent);
	ebpf_alu(out, BPF_MOV, R8, R0);
	emit_peek_member(builder, R8, "uid_gid_map", "nr_extents", 4);
	ebpf_alu(out, BPF_MOV, R7, R0);
	emit_sum(out, R6, R8, kernel_offset(builder, "uid_gid_map", "extent"));
	ebpf_jump_imm(out, BPF_JLE, R7, INLINE_EXTENTS, is_inline);
	emit_peek_member(builder, R8, "uid_gid_map", "forward", 8);
	ebpf_alu(out, BPF_MOV, R6, R0);
	ebpf_label_place(out, is_inline);
	emit_extent_search(builder);
	end(out, absent);
}

void task_virtual_uid(struct builder *builder, const void *path)
{
	emit_virtual_id(builder, path, "cred.user_ns.uid_map");
}

void task_virtual_gid(struct builder *builder, const void *path)
{
	emit_virtual_id(builder, path, "cred.user_ns.gid_map");
}
