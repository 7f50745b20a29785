/*
 * A raw tracepoint is quicker to run and to detach. It also runs where it interrupts another eBPF
 * program, which one that takes a record does not.
 */
#include <stdio.h>

#include "base/glob.h"
#include "base/text.h"
#include "kernel/engine/member.h"
#include "kernel/sources/tracepoint.h"

#define MOST_FIELDS 16

/* Of <linux/sched.h>. */
#define TASK_UNINTERRUPTIBLE 0x2
#define EXIT_STATES 0x30
#define TASK_REPORT 0x7f
#define TASK_REPORT_IDLE 0x80
#define TASK_REPORT_MAX 0x100
#define TASK_IDLE 0x402
#define TASK_RTLOCK_WAIT 0x1000
#define TASK_FROZEN 0x8000

#define TASK "comm=0.comm pid=0.pid prio=0.prio "

/* For each field that some kernel's record has, its path; `*` follows a pointer if there is one. */
static const struct recipe {
	const char *system, *pattern, *paths;
} recipes[] = {
	{ "sched", "sched_switch",
	  "prev_comm=1.comm prev_pid=1.pid prev_prio=1.prio prev_state=3 next_comm=2.comm next_pid=2.pid next_prio=2.prio" },
	{ "sched", "sched_waking", TASK "target_cpu=0.thread_info.cpu" },
	{ "sched", "sched_wakeup*", TASK "target_cpu=0.thread_info.cpu" },
	{ "sched", "sched_migrate_task", TASK "orig_cpu=0.thread_info.cpu dest_cpu=1" },
	{ "sched", "sched_wait_task", TASK },
	{ "sched", "sched_process_free", TASK },
	{ "sched", "sched_process_exit", TASK "group_dead=1" },
	{ "sched", "sched_process_exec", "filename=2.filename pid=0.pid old_pid=1" },
	{ "sched", "sched_process_fork",
	  "parent_comm=0.comm parent_pid=0.pid child_comm=1.comm child_pid=1.pid" },
	{ "sched", "sched_stat_*", TASK "delay=1 runtime=1 vruntime=2" },
	{ "irq", "irq_handler_*", "irq=0 name=1.name ret=2" },
	{ "irq", "softirq_*", "vec=0" },
	{ "irq_vectors", "*_entry", "vector=0" },
	{ "irq_vectors", "*_exit", "vector=0" },
	{ "timer", "hrtimer_expire_*", "hrtimer=0 now=1* function=0.function" },
	{ "timer", "hrtimer_cancel", "hrtimer=0" },
	{ "timer", "hrtimer_start",
	  "hrtimer=0 function=0.function expires=0.node.expires softexpires=0._softexpires mode=1 was_armed=2" },
	{ "timer", "timer_init", "timer=0" },
	{ "timer", "timer_cancel", "timer=0" },
	{ "timer", "timer_expire_exit", "timer=0" },
};

/* The type of an argument, or 0. The function's first parameter is not one of them. */
static int argument_type(const struct tracepoint *tracepoint, int argument)
{
	const struct btf *types = tracepoint->index->types;
	const struct btf_type *type;
	char name[CLASS_MAX_NAME];

	snprintf(name, sizeof(name), "btf_trace_%s", tracepoint->name);
	type = table_find(&tracepoint->index->by_name, text_bytes(name));
	if (!type)
		return 0;
	type = btf__type_by_id(types, type_resolve(types, (int)type->type)->type);
	return argument + 1 < btf_vlen(type) ? (int)btf_params(type)[argument + 1].type : 0;
}

static const struct kernel_value *load(struct tracepoint *tracepoint,
				       const struct kernel_value *base, struct member at)
{
	const struct btf *types = tracepoint->index->types;
	const struct btf_type *type = type_resolve(types, at.type);
	int64_t size = btf__resolve_size(types, at.type);

	if (btf_is_array(type) || !is_integer_size(size))
		return value_with(&tracepoint->draft, KERNEL_ADD, base, at.offset);
	return value_of(&tracepoint->draft, KERNEL_LOAD, size,
			btf_is_int(type) && btf_int_encoding(type) & BTF_INT_SIGNED, at.offset,
			base);
}

const struct kernel_value *tracepoint_path(struct tracepoint *tracepoint, const char *path)
{
	const struct btf *types = tracepoint->index->types;
	bool is_in_memory = *path == 'c'; /* `at` is then a place, from the address `value` */
	struct member at = { 0, is_in_memory ? btf__find_by_name_kind(types, "task_struct",
								      BTF_KIND_STRUCT)
					     : argument_type(tracepoint, *path - '0') };
	const struct kernel_value *value =
		is_in_memory ? value_of(&tracepoint->draft, KERNEL_CURRENT_TASK)
			     : value_of(&tracepoint->draft, KERNEL_ARGUMENT, .number = *path - '0');

	if (at.type <= 0)
		return NULL;
	for (path += strcspn(path, ".* "); *path == '.' || *path == '*';) {
		const struct btf_type *type = type_resolve(types, at.type);
		size_t length = strcspn(++path, ".* ");

		if (btf_is_ptr(type)) {
			if (is_in_memory)
				value = load(tracepoint, value, at);
			at = (struct member){ 0, (int)type->type };
			is_in_memory = true;
		}
		if (length && !member_enter(types, &at, path, length))
			return NULL;
		path += length;
	}
	return is_in_memory ? load(tracepoint, value, at) : value;
}

static const struct kernel_value *find_field(struct tracepoint *tracepoint, const char *paths,
					     const char *name)
{
	for (const char *at = paths; *at; at += strcspn(at, " "), at += *at == ' ')
		if (starts_with(at, name) && at[strlen(name)] == '=')
			return tracepoint_path(tracepoint, at + strlen(name) + 1);
	return NULL;
}

/* What the kernel reports of a task that is switched out: the highest bit that users know of. */
static const struct kernel_value *reported_state(struct tracepoint *tracepoint,
						 const struct kernel_value *state)
{
	struct draft *draft = &tracepoint->draft;
	const struct kernel_value *exit = tracepoint_path(tracepoint, "1.exit_state");
	const struct kernel_value *bits, *result = value_constant(draft, 0);

	if (!exit)
		return NULL;
	bits = value_pair(draft, KERNEL_OR, state, exit);
	for (int bit = 1; bit & TASK_REPORT; bit <<= 1)
		result = value_choose(
			draft, value_with(draft, KERNEL_AND, bit & EXIT_STATES ? bits : state, bit),
			value_constant(draft, bit), result);
	result =
		value_choose(draft,
			     value_with(draft, KERNEL_EQUAL,
					value_with(draft, KERNEL_AND, state, TASK_IDLE), TASK_IDLE),
			     value_constant(draft, TASK_REPORT_IDLE), result);
	result = value_choose(draft,
			      value_with(draft, KERNEL_AND, state, TASK_RTLOCK_WAIT | TASK_FROZEN),
			      value_constant(draft, TASK_UNINTERRUPTIBLE), result);
	return value_choose(draft, tracepoint_path(tracepoint, "0"),
			    value_constant(draft, TASK_REPORT_MAX), result);
}

static void apply(struct tracepoint *tracepoint, const char *paths)
{
	const struct kernel_value *values[MOST_FIELDS];
	size_t count = draft_count(&tracepoint->draft);

	if (count > MOST_FIELDS)
		return;
	for (size_t i = 0; i < count; i++) {
		const char *name = draft_at(&tracepoint->draft, i)->field.name;

		values[i] = find_field(tracepoint, paths, name);
		if (values[i] && !strcmp(name, "prev_state"))
			values[i] = reported_state(tracepoint, values[i]);
		if (!values[i])
			return;
	}
	for (size_t i = 0; i < count; i++)
		draft_at(&tracepoint->draft, i)->fetch.value = values[i];
	tracepoint->site =
		(struct kernel_site){ KERNEL_RAW_TRACEPOINT,
				      draft_text(&tracepoint->draft, "%s", tracepoint->name) };
}

void tracepoint_make_raw(struct tracepoint *tracepoint)
{
	for (const struct recipe *recipe = recipes; recipe < recipes + ARRAY_SIZE(recipes);
	     recipe++)
		if (!strcmp(recipe->system, tracepoint->system) &&
		    glob_match(recipe->pattern, tracepoint->name))
			apply(tracepoint, recipe->paths);
}
