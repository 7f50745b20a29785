/*
 * All system calls pass through one program, which finds its case by a binary search. Cases are
 * put in routines of a few dozen, since older kernels have no long jumps.
 */
#include "kernel/engine/program.h"

#include <stdlib.h>

#include "kernel/engine/firing.h"
#include "kernel/engine/task.h"

#define CASES_PER_GROUP 32
/* How much of a string is made sure of; the stack has no room for more. */
#define TOUCHED_SIZE 256
/* In the status of a thread that is in a 32-bit system call. */
#define TS_COMPAT 2

/* A call's number, with the next bit set for a 32-bit one. */
#define KEY R2

/* The keys from one case's to the next's have the same uses, which may be none. */
struct dispatch {
	const struct program_order *order;
	uint64_t *cases;
	size_t case_count;
	struct group {
		const struct dispatch *dispatch;
		size_t first;
	} * groups;
};

static void emit_increment(struct builder *builder, const struct kernel_target *target,
			   uint32_t counter)
{
	if (counter >= target->counters->geometry.capacity)
		builder_fail(builder, EINVAL, "there is no counter %u", counter);
	ebpf_set(&builder->emitter, R1, counter);
	emit_call(builder, (struct routine){ counters_increment, target->counters, 1 });
}

static void emit_write(const struct firing *firing)
{
	emit_scratch_take(firing);
	emit_record(firing);
	ebpf_alu(firing->out, BPF_MOV, R1, SCRATCH_OFFSET);
	ebpf_set(firing->out, R2, firing->target->id);
	emit_call(firing->builder, (struct routine){ rings_append, firing->target->rings, 3 });
}

static struct firing firing_of(struct builder *builder, const struct program_order *order,
			       const struct use *use)
{
	return (struct firing){ builder,
				&builder->emitter,
				use->target,
				use->site,
				ebpf_label_create(&builder->emitter),
				order->kept_map };
}

static void emit_condition(const struct firing *firing, struct ebpf_label unmet)
{
	if (!firing->site->condition)
		return;
	emit_value(firing, firing->site->condition);
	ebpf_jump_imm(firing->out, BPF_JEQ, R0, 0, unmet);
}

static void emit_use(struct builder *builder, const struct program_order *order,
		     const struct use *use)
{
	const struct kernel_target *target = use->target;
	struct ebpf_emitter *out = &builder->emitter;
	const struct firing firing = firing_of(builder, order, use);
	struct ebpf_label done = ebpf_label_create(out);

	emit_condition(&firing, done);
	emit_filters(&firing, order->filters, done);
	if (target->action == KERNEL_ACTION_COUNT)
		emit_increment(builder, target, target->id);
	else
		emit_write(&firing);
	if (target->action == KERNEL_ACTION_NOTIFY) {
		ebpf_jump_imm(out, BPF_JEQ, R0, 0, done);
		emit_increment(builder, target, target->loss_counter);
	}
	ebpf_goto(out, done);

	ebpf_label_place(out, firing.no_scratch);
	if (target->action == KERNEL_ACTION_RECORD)
		emit_call(builder, (struct routine){ rings_lose, target->rings });
	else
		emit_increment(builder, target, target->loss_counter);
	ebpf_label_place(out, done);
}

static void emit_keeping(struct builder *builder, const struct program_order *order,
			 const struct use *use)
{
	const struct firing firing = firing_of(builder, order, use);
	struct ebpf_label done = ebpf_label_create(firing.out);

	for (const struct use *earlier = order->uses; earlier < use; earlier++)
		if (earlier->site->keeps == use->site->keeps &&
		    earlier->site->condition == use->site->condition)
			return;
	emit_condition(&firing, done);
	emit_keeps(&firing);
	ebpf_label_place(firing.out, done);
}

static void emit_string_test(struct ebpf_emitter *out, struct ebpf_label is_there)
{
	emit_sum(out, R1, FRAME, -TOUCHED_SIZE);
	ebpf_set(out, R2, TOUCHED_SIZE);
	ebpf_alu(out, BPF_MOV, R3, R6);
	ebpf_call(out, BPF_FUNC_probe_read_user_str);
	ebpf_jump_imm(out, BPF_JSGE, R0, 0, is_there);
}

static void emit_touch(struct ebpf_emitter *out)
{
	emit_sum(out, R1, FRAME, -8);
	ebpf_set(out, R2, 1);
	ebpf_call(out, BPF_FUNC_copy_from_user);
}

/* Takes a string's address. It touches no page that the system call is not about to. */
static void touch_string(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R6, R1);
	ebpf_jump_imm(out, BPF_JEQ, R6, 0, done);
	emit_string_test(out, done);
	ebpf_alu(out, BPF_MOV, R3, R6);
	emit_touch(out);
	ebpf_jump_imm(out, BPF_JNE, R0, 0, done);
	emit_string_test(out, done);
	emit_sum(out, R3, R6, TOUCHED_SIZE - 1);
	emit_touch(out);
	ebpf_label_place(out, done);
	emit_return(out, 0);
}

static void emit_touches(struct builder *builder, const struct program_order *order,
			 const struct use *use)
{
	const struct firing firing = firing_of(builder, order, use);
	const struct sillage_class *class = &use->target->event->class;

	class_for_each_field(field, class) {
		const struct part part = { field, &use->site->fetches[field - class->fields] };

		if (field->shape != SILLAGE_SHAPE_STRING || !part_is_user(&part))
			continue;
		emit_part(&firing, &part);
		ebpf_alu(firing.out, BPF_MOV, R1, R0);
		emit_call(builder, (struct routine){ touch_string, NULL, 1 });
	}
}

static uint64_t key_of(const struct kernel_site *site, uint32_t number)
{
	return (uint64_t)site->is_compat << 32 | number;
}

static bool is_in_case(const struct kernel_site *site, uint64_t key)
{
	return !site_is_syscall(site) ||
	       (key >= key_of(site, site->first) && key <= key_of(site, site->last));
}

/* `key` is that of a case, if the place is a system call. */
static void emit_uses(struct builder *builder, const struct program_order *order, uint64_t key)
{
	const struct use *end = order->uses + order->use_count;

	for (const struct use *use = order->uses; use < end; use++)
		if (!use->site->keeps && is_in_case(use->site, key))
			(order->only_touches ? emit_touches : emit_use)(builder, order, use);
	for (const struct use *use = order->uses; use < end; use++)
		if (use->site->keeps && is_in_case(use->site, key) && !order->only_touches)
			emit_keeping(builder, order, use);
}

static void emit_group(struct builder *builder, const void *subject);

/* Finds a case or, with a `step` of CASES_PER_GROUP, its group. */
static void emit_search(struct builder *builder, const struct dispatch *dispatch, size_t first,
			size_t end, size_t step)
{
	struct ebpf_emitter *out = &builder->emitter;
	size_t middle = first + ROUND_UP((end - first) / 2, step);
	struct ebpf_label above;

	if (end - first <= step) {
		if (step == 1)
			emit_uses(builder, dispatch->order, dispatch->cases[first]);
		else
			emit_call(builder,
				  (struct routine){ emit_group, &dispatch->groups[first / step],
						    ROUTINE_STATIC });
		emit_return(out, 0);
		return;
	}
	above = ebpf_label_create(out);
	if (dispatch->cases[middle] <= INT32_MAX) {
		ebpf_jump_imm(out, BPF_JGE, KEY, (int32_t)dispatch->cases[middle], above);
	} else {
		ebpf_set(out, R0, dispatch->cases[middle]);
		ebpf_jump(out, BPF_JGE, KEY, R0, above);
	}
	emit_search(builder, dispatch, first, middle, step);
	ebpf_label_place(out, above);
	emit_search(builder, dispatch, middle, end, step);
}

static void emit_group(struct builder *builder, const void *subject)
{
	const struct group *group = subject;

	ebpf_alu(&builder->emitter, BPF_MOV, SITE_CONTEXT, R1);
	emit_search(builder, group->dispatch, group->first,
		    MIN(group->first + CASES_PER_GROUP, group->dispatch->case_count), 1);
}

void emit_syscall_key(struct builder *builder, bool is_entry, struct ebpf_label absent)
{
	struct ebpf_emitter *out = &builder->emitter;

	ebpf_call(out, BPF_FUNC_get_current_task_btf);
	emit_task_load(builder, "thread_info.status", absent);
	ebpf_alu_imm(out, BPF_AND, R0, TS_COMPAT);
	ebpf_alu_imm(out, BPF_LSH, R0, 32 - __builtin_ctz(TS_COMPAT));
	ebpf_load(out, 8, KEY, SITE_CONTEXT, is_entry ? 8 : 0);
	if (!is_entry)
		ebpf_load(out, 8, KEY, KEY, (int16_t)kernel_offset(builder, "pt_regs", "orig_ax"));
	ebpf_extend_zero(out, KEY, 4);
	ebpf_alu(out, BPF_OR, KEY, R0);
}

static void emit_main(struct builder *builder, const void *subject)
{
	const struct dispatch *dispatch = subject;
	const struct program_order *order = dispatch->order;
	enum kernel_site_kind kind = order->uses->site->kind;
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, SITE_CONTEXT, R1);
	if (kind != KERNEL_MANUAL)
		emit_gate(builder, order->gate, done);
	if (dispatch->cases) {
		emit_syscall_key(builder, kind == KERNEL_SYSCALL_ENTRY, done);
		ebpf_alu(out, BPF_MOV, R1, SITE_CONTEXT);
		emit_search(builder, dispatch, 0, dispatch->case_count,
			    dispatch->case_count > CASES_PER_GROUP ? CASES_PER_GROUP : 1);
	} else {
		emit_uses(builder, order, 0);
	}
	ebpf_label_place(out, done);
	emit_return(out, program_result(kind));
}

static int compare_keys(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static int find_cases(struct dispatch *dispatch, struct error *err)
{
	const struct program_order *order = dispatch->order;
	size_t count = 1 + 2 * order->use_count;
	uint64_t *cases = calloc(count, sizeof(*cases));

	dispatch->cases = cases;
	dispatch->groups = calloc(count / CASES_PER_GROUP + 1, sizeof(*dispatch->groups));
	if (!cases || !dispatch->groups)
		return error_no_memory(err);
	for (size_t i = 0; i < order->use_count; i++) {
		const struct kernel_site *site = order->uses[i].site;

		cases[2 * i + 1] = key_of(site, site->first);
		cases[2 * i + 2] = key_of(site, site->last) + 1;
	}
	qsort(cases, count, sizeof(*cases), compare_keys);
	for (size_t i = 0; i < count; i++)
		if (!i || cases[i] != cases[dispatch->case_count - 1])
			cases[dispatch->case_count++] = cases[i];
	for (size_t first = 0; first < dispatch->case_count; first += CASES_PER_GROUP)
		dispatch->groups[first / CASES_PER_GROUP] = (struct group){ dispatch, first };
	return 0;
}

int program_build(struct code *code, const struct kernel_engine *engine,
		  const struct program_order *order, struct error *err)
{
	struct dispatch dispatch = { order };
	int result = 0;

	*code = (struct code){ 0 };
	if (site_is_syscall(order->uses->site))
		result = find_cases(&dispatch, err);
	if (!result)
		result = code_build(code, engine,
				    (struct routine){ emit_main, &dispatch, ROUTINE_STATIC }, err);
	free(dispatch.cases);
	free(dispatch.groups);
	return result;
}
