#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/raw.h"
#include "kernel/engine/hook.h"
#include "kernel/engine/task.h"

/* A writer that was preempted may wait long for its CPU; a caller does not wait for ever. */
#define MOST_SETTLING_NS NS_PER_S

#ifdef __x86_64__
#define IS_SUPPORTED true
#else
/* Programs count on x86's order of stores, and know how it numbers system calls. */
#define IS_SUPPORTED false
#endif

static int add_signature(struct btf *types, int word, int arguments)
{
	int prototype = btf__add_func_proto(types, word);
	char name[] = "a";

	for (int i = 0; arguments != ROUTINE_STATIC && i < arguments; i++, name[0]++)
		if (btf__add_func_param(types, name, word))
			return -1;
	return btf__add_func(types, "sillage",
			     arguments == ROUTINE_STATIC ? BTF_FUNC_STATIC : BTF_FUNC_GLOBAL,
			     prototype);
}

static int load_types(struct kernel_engine *engine, struct error *err)
{
	int word;

	engine->kernel_types = btf__load_vmlinux_btf();
	if (!engine->kernel_types)
		return error_set(err, ENOTSUP,
				 "cannot read the kernel's types in /sys/kernel/btf/vmlinux\n"
				 "Kernel tracing takes a kernel built with CONFIG_DEBUG_INFO_BTF.");
	task_find_structures(engine);
	engine->routine_types = btf__new_empty();
	if (!engine->routine_types)
		return error_no_memory(err);
	word = btf__add_int(engine->routine_types, "long", sizeof(uint64_t), BTF_INT_SIGNED);
	for (int i = 0; i <= ROUTINE_STATIC; i++) {
		engine->signatures[i] = add_signature(engine->routine_types, word, i);
		if (engine->signatures[i] < 0)
			return error_no_memory(err);
	}
	return btf__load_into_kernel(engine->routine_types) ? error_refused(err, "load eBPF types")
							    : 0;
}

static struct scratch *scratch_at(const struct kernel_engine *engine, size_t slot)
{
	return (struct scratch *)(engine->scratch.address + slot * SCRATCH_SIZE);
}

static int make_scratch(struct kernel_engine *engine, struct error *err)
{
	int cpus = libbpf_num_possible_cpus();
	size_t size = (size_t)cpus * SCRATCH_LEVELS * SCRATCH_SIZE;

	if (cpus < 0)
		return error_errno(err, "cannot count the CPUs");
	engine->cpu_count = cpus;
	engine->scratch_map =
		array_create_mapped("sillage_scratch", size, &engine->scratch, size, err);
	if (engine->scratch_map < 0)
		return -1;
	for (size_t cpu = 0; cpu < engine->cpu_count; cpu++) {
		const struct ring_geometry geometry = { engine->cpu_count };

		scratch_at(engine, cpu * SCRATCH_LEVELS)->ring = cpu;
		for (size_t lane = 0; lane < RING_LANES_PER_CPU; lane++)
			scratch_at(engine, cpu * SCRATCH_LEVELS + 1 + lane)->ring =
				geometry_lane(&geometry, cpu, lane);
	}
	return 0;
}

/* Runs a routine once, in this thread. */
static int ask(const struct kernel_engine *engine, struct routine routine, uint32_t *answer,
	       struct error *err)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);
	int fd =
		routine_load(routine, engine, (struct program_kind){ BPF_PROG_TYPE_RAW_TRACEPOINT },
			     "finding our PID namespace", err);
	int result;

	if (fd < 0)
		return -1;
	result = bpf_prog_test_run_opts(fd, &run) ? error_refused(err, "run an eBPF program") : 0;
	close(fd);
	*answer = run.retval;
	return result;
}

static int start(struct kernel_engine *engine, const char *log_folder, struct error *err)
{
	const struct routine level = { task_member, "thread_pid.level", ROUTINE_STATIC };
	const struct routine namespace = { task_pid_namespace, NULL, ROUTINE_STATIC };

	if (!IS_SUPPORTED)
		return error_set(err, ENOTSUP, "kernel tracing is only for x86-64");
	engine->log_folder = strdup(log_folder ? log_folder : folder_for_scratch());
	if (!engine->log_folder)
		return error_no_memory(err);
	libbpf_set_print(NULL);
	if (make_scratch(engine, err) || load_types(engine, err) ||
	    ask(engine, level, &engine->pid_level, err))
		return -1;
	engine->can_sleep = hook_can_sleep(engine);
	return engine->pid_level ? ask(engine, namespace, &engine->pid_namespace, err) : 0;
}

struct kernel_engine *kernel_engine_create(const char *log_folder, struct error *err)
{
	struct kernel_engine *engine = malloc(sizeof(*engine));

	if (!engine) {
		error_no_memory(err);
		return NULL;
	}
	*engine = (struct kernel_engine){ .scratch_map = -1 };
	if (!start(engine, log_folder, err))
		return engine;
	kernel_engine_destroy(engine);
	return NULL;
}

void kernel_engine_destroy(struct kernel_engine *engine)
{
	if (!engine)
		return;
	window_release(&engine->scratch);
	descriptor_close(engine->scratch_map);
	btf__free(engine->routine_types);
	btf__free(engine->kernel_types);
	free(engine->log_folder);
	free(engine);
}

void kernel_engine_settle(const struct kernel_engine *engine)
{
	uint64_t deadline = monotonic_ns() + MOST_SETTLING_NS;

	/* A writer sees that its ring is closed, or we see that it holds its slot. */
	fence_full();
	for (size_t slot = 0; slot < (size_t)engine->cpu_count * SCRATCH_LEVELS; slot++)
		while (load_acquire(&scratch_at(engine, slot)->is_held) &&
		       monotonic_ns() < deadline)
			sched_yield();
}
