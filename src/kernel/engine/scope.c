/*
 * A scope is one byte for each process number of our PID namespace. Every new task takes the byte
 * of the process that makes it, which also wipes what a dead process has left under that number.
 */
#include <bpf/bpf.h>
#include <stdlib.h>

#include "kernel/engine/audience.h"
#include "kernel/engine/task.h"

#define PID_LIMIT (4 << 20)

enum membership {
	OUTSIDE,
	AWAITS_EXEC,
	INSIDE,
	HAS_EXECUTED /* and is still inside */
};

static void on_fork(struct builder *builder, const void *scope);
static void on_exec(struct builder *builder, const void *scope);

/*
 * The kernel skips a program while another run of it is preempted on the same CPU, and here that
 * would lose a whole process. So each is attached twice: running both does no harm.
 */
static const struct watcher {
	const char *tracepoint;
	void (*emit)(struct builder *builder, const void *scope);
} watchers[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
	{ "sched_process_exec", on_exec },
};

struct kernel_scope {
	struct window members;
	int map;
	int links[ARRAY_SIZE(watchers)];
	size_t link_count;
};

/* R1 = the address of the byte for the number in R0. That of 0, for strangers, stays OUTSIDE. */
static void emit_byte_address(struct ebpf_emitter *out, const struct kernel_scope *scope)
{
	ebpf_alu_imm(out, BPF_AND, R0, PID_LIMIT - 1);
	emit_map_address(out, R1, scope->map, 0);
	ebpf_alu(out, BPF_ADD, R1, R0);
}

/* R0 = the current process's byte, and R1 = its address. */
static void emit_membership(struct builder *builder, const struct kernel_scope *scope)
{
	struct ebpf_emitter *out = &builder->emitter;

	if (builder->engine->pid_level) {
		emit_call(builder, (struct routine){ task_visible_pid, TASK_PROCESS_PID });
	} else {
		/* Newer kernels inline this helper, and not the one that gives the number. */
		ebpf_call(out, BPF_FUNC_get_current_task_btf);
		ebpf_load(out, 4, R0, R0, (int16_t)kernel_offset(builder, "task_struct", "tgid"));
	}
	emit_byte_address(out, scope);
	ebpf_load(out, 1, R0, R1, 0);
}

void emit_scope_test(struct builder *builder, const struct kernel_scope *scope,
		     struct ebpf_label refused)
{
	emit_membership(builder, scope);
	ebpf_jump_imm(&builder->emitter, BPF_JLT, R0, INSIDE, refused);
}

static void on_fork(struct builder *builder, const void *scope)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out);

	ebpf_load(out, 8, R0, R1, 8); /* the child */
	emit_task_load(builder, "thread_pid", done);
	emit_visible_pid(builder, done);
	ebpf_alu(out, BPF_MOV, R6, R0);
	emit_membership(builder, scope);
	ebpf_alu(out, BPF_MOV, R2, R0);
	ebpf_alu(out, BPF_MOV, R0, R6);
	emit_byte_address(out, scope);
	ebpf_store(out, 1, R1, 0, R2);
	ebpf_label_place(out, done);
	emit_return(out, 0);
}

static void on_exec(struct builder *builder, const void *scope)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out);

	emit_membership(builder, scope);
	ebpf_jump_imm(out, BPF_JEQ, R0, OUTSIDE, done);
	ebpf_store_imm(out, 1, R1, 0, HAS_EXECUTED);
	ebpf_label_place(out, done);
	emit_return(out, 0);
}

static int watch(struct kernel_scope *scope, const struct kernel_engine *engine,
		 const struct watcher *watcher, struct error *err)
{
	const struct program_kind kind = { BPF_PROG_TYPE_TRACING, watcher->tracepoint };
	int program = routine_load((struct routine){ watcher->emit, scope, ROUTINE_STATIC }, engine,
				   kind, "following processes", err);
	int link;

	if (program < 0)
		return -1;
	link = bpf_raw_tracepoint_open(NULL, program);
	if (link < 0)
		error_refused(err, "follow processes");
	else
		scope->links[scope->link_count++] = link;
	close(program);
	return link < 0 ? -1 : 0;
}

static int start(struct kernel_scope *scope, const struct kernel_engine *engine, struct error *err)
{
	scope->map =
		array_create_mapped("sillage_scope", PID_LIMIT, &scope->members, PID_LIMIT, err);
	if (scope->map < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(watchers); i++)
		if (watch(scope, engine, &watchers[i], err))
			return -1;
	return 0;
}

struct kernel_scope *kernel_scope_create(struct kernel_engine *engine, struct error *err)
{
	struct kernel_scope *scope = calloc(1, sizeof(*scope));

	if (!scope) {
		error_no_memory(err);
		return NULL;
	}
	if (!start(scope, engine, err))
		return scope;
	kernel_scope_destroy(scope);
	return NULL;
}

void kernel_scope_destroy(struct kernel_scope *scope)
{
	if (!scope)
		return;
	for (size_t i = 0; i < scope->link_count; i++)
		close(scope->links[i]);
	window_release(&scope->members);
	descriptor_close(scope->map);
	free(scope);
}

void kernel_scope_add(struct kernel_scope *scope, pid_t pid, bool from_exec)
{
	if (pid > 0 && pid < PID_LIMIT)
		exchange(&scope->members.address[pid], from_exec ? AWAITS_EXEC : INSIDE);
}

bool kernel_scope_saw_exec(const struct kernel_scope *scope, pid_t pid)
{
	return pid > 0 && pid < PID_LIMIT &&
	       load_relaxed(&scope->members.address[pid]) == HAS_EXECUTED;
}
