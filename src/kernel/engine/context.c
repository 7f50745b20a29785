#include "kernel/engine/context.h"

#include <stdlib.h>

#include "event/context.h"
#include "kernel/engine/task.h"

/* The kernel's priority of a task that is neither real-time nor nice, and the first that is not. */
#define DEFAULT_PRIORITY 120
#define FIRST_FAIR_PRIORITY 100

static void emit_relative(struct builder *builder, const char *path, int32_t base)
{
	emit_call(builder, (struct routine){ task_member, path });
	emit_sum(&builder->emitter, R0, R0, -base);
	ebpf_exit(&builder->emitter);
}

static void priority(struct builder *builder, const void *path)
{
	emit_relative(builder, path, FIRST_FAIR_PRIORITY);
}

static void niceness(struct builder *builder, const void *path)
{
	emit_relative(builder, path, DEFAULT_PRIORITY);
}

static void cpu(struct builder *builder, const void *unused UNUSED)
{
	ebpf_call(&builder->emitter, BPF_FUNC_get_smp_processor_id);
	ebpf_exit(&builder->emitter);
}

#define CONTEXT(name, emit, path, ...)                                \
	{                                                             \
		name, CONTEXT_PREFIX name, { { name, __VA_ARGS__ } }, \
		{                                                     \
			emit, path                                    \
		}                                                     \
	}
#define INTEGER(name, type, emit, path) \
	CONTEXT(name, emit, path, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_##type, 4)
#define TEXT(name, length, path)                                                               \
	CONTEXT(name, task_member_address, path, SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_TEXT, 1, 0, \
		length)
#define NAMESPACE(name, path) INTEGER(name "_ns", UNSIGNED, task_member, path ".ns.inum")
#define CREDENTIAL(name, mapper)                                   \
	INTEGER(name, UNSIGNED, task_member, "cred." name ".val"), \
		INTEGER("v" name, UNSIGNED, mapper, "cred." name ".val")
#define STACK(side, flags)                                                                \
	{                                                                                 \
		"callstack-" side,                                                        \
			.fields = { { "_callstack_" side "_length", SILLAGE_SHAPE_SCALAR, \
				      SILLAGE_TYPE_UNSIGNED, 4 },                         \
				    { "callstack_" side, SILLAGE_SHAPE_SEQUENCE,          \
				      SILLAGE_TYPE_UNSIGNED, 8, SILLAGE_FIELD_HEX } },    \
			.stack_flags = (flags)                                            \
	}

static const struct pid_paths process_pid = { TASK_PROCESS_PID, "tgid" };
static const struct pid_paths thread_pid = { "thread_pid", "pid" };
static const struct pid_paths parent_pid = { "real_parent." TASK_PROCESS_PID, "real_parent.tgid" };

static const struct context contexts[] = {
	INTEGER("pid", SIGNED, task_member, "tgid"),
	INTEGER("tid", SIGNED, task_member, "pid"),
	INTEGER("ppid", SIGNED, task_member, "real_parent.tgid"),
	INTEGER("vpid", SIGNED, task_virtual_pid, &process_pid),
	INTEGER("vtid", SIGNED, task_virtual_pid, &thread_pid),
	INTEGER("vppid", SIGNED, task_virtual_pid, &parent_pid),
	TEXT("procname", 16, "comm"),
	TEXT("hostname", 65, "nsproxy.uts_ns.name.nodename"),
	INTEGER("prio", SIGNED, priority, "prio"),
	INTEGER("nice", SIGNED, niceness, "static_prio"),
	INTEGER("cpu_id", SIGNED, cpu, NULL),
	NAMESPACE("cgroup", "nsproxy.cgroup_ns"),
	NAMESPACE("ipc", "nsproxy.ipc_ns"),
	NAMESPACE("mnt", "nsproxy.mnt_ns"),
	NAMESPACE("net", "nsproxy.net_ns"),
	INTEGER("pid_ns", UNSIGNED, task_pid_namespace, NULL),
	NAMESPACE("time", "nsproxy.time_ns"),
	NAMESPACE("user", "cred.user_ns"),
	NAMESPACE("uts", "nsproxy.uts_ns"),
	CREDENTIAL("uid", task_virtual_uid),
	CREDENTIAL("euid", task_virtual_uid),
	CREDENTIAL("suid", task_virtual_uid),
	CREDENTIAL("gid", task_virtual_gid),
	CREDENTIAL("egid", task_virtual_gid),
	CREDENTIAL("sgid", task_virtual_gid),
	STACK("kernel", 0),
	STACK("user", BPF_F_USER_STACK),
};

_Static_assert(ARRAY_SIZE(contexts) <= KERNEL_MAX_CONTEXTS, "a target cannot have every context");

size_t kernel_context_count(void)
{
	return ARRAY_SIZE(contexts);
}

const struct context *context_at(size_t number)
{
	return &contexts[number];
}

const char *kernel_context_name(size_t context)
{
	return contexts[context].name;
}

const struct sillage_field *kernel_context_fields(size_t context)
{
	return contexts[context].fields;
}

int kernel_context_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++)
		if (!strcmp(contexts[i].name, name))
			return (int)i;
	return -1;
}

const struct context *context_named(const char *name)
{
	int number = kernel_context_find(name);

	return number < 0 ? NULL : &contexts[number];
}

struct sillage_class *kernel_class_with_contexts(const struct sillage_class *class,
						 struct error *err)
{
	struct sillage_class *whole;
	struct sillage_field *fields;
	size_t count = 0;

	while (class->fields[count].name)
		count++;
	whole = calloc(1, sizeof(*whole) + (count + ARRAY_SIZE(contexts) + 1) * sizeof(*fields));
	if (!whole) {
		error_no_memory(err);
		return NULL;
	}
	fields = memcpy(whole + 1, class->fields, count * sizeof(*fields));
	*whole = *class;
	whole->fields = fields;
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (!contexts[i].routine.emit)
			continue;
		fields[count] = contexts[i].fields[0];
		fields[count++].name = contexts[i].name_in_filters;
	}
	return whole;
}
