/* The values of an event's fields. Each is computed in R0. */
#include "event/context.h"
#include "kernel/engine/firing.h"

/* The kernel puts a pointer of its own over the fields that all records have. */
#define RECORD_COMMON_SIZE 8

struct depth {
	int nodes, spills;
};

static void compute(const struct firing *firing, const struct kernel_value *value,
		    struct depth depth);

static unsigned size_of(const struct kernel_value *value)
{
	return value->size ? value->size : 8;
}

static bool is_immediate(const struct kernel_value *value)
{
	return value->operation == KERNEL_CONSTANT && size_of(value) == 8 &&
	       value->number == (int32_t)value->number;
}

static void load_register(const struct firing *firing, int64_t offset)
{
	int registers = SITE_CONTEXT;

	if (site_is_syscall(firing->site)) {
		ebpf_load(firing->out, 8, R0, SITE_CONTEXT, 0);
		registers = R0;
	}
	ebpf_load(firing->out, 8, R0, registers, (int16_t)(offset - offset % 8));
	if (offset % 8)
		ebpf_alu_imm(firing->out, BPF_RSH, R0, (int32_t)(offset % 8 * 8));
}

static void record_address(struct ebpf_emitter *out, int dst, int64_t offset)
{
	ebpf_alu(out, BPF_MOV, dst, SITE_CONTEXT);
	emit_forget_type(out, dst);
	emit_sum(out, dst, dst, (int32_t)offset);
}

static void load_from_record(struct ebpf_emitter *out, const struct kernel_value *value)
{
	if (value->number >= RECORD_COMMON_SIZE && value->number % size_of(value) == 0) {
		ebpf_load(out, size_of(value), R0, SITE_CONTEXT, (int16_t)value->number);
		return;
	}
	record_address(out, R3, value->number);
	emit_peek(out, size_of(value), false, PEEK_SLOT);
}

static void load_from_memory(const struct firing *firing, const struct kernel_value *value,
			     struct depth depth)
{
	compute(firing, value->left, depth);
	ebpf_set(firing->out, R3, value->number);
	ebpf_alu(firing->out, BPF_ADD, R3, R0);
	emit_peek(firing->out, size_of(value), value->operation == KERNEL_LOAD_USER, PEEK_SLOT);
}

static void choose(const struct firing *firing, const struct kernel_value *value,
		   struct depth depth)
{
	struct ebpf_emitter *out = firing->out;
	struct ebpf_label otherwise = ebpf_label_create(out), done = ebpf_label_create(out);

	compute(firing, value->condition, depth);
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, otherwise);
	compute(firing, value->left, depth);
	ebpf_goto(out, done);
	ebpf_label_place(out, otherwise);
	compute(firing, value->right, depth);
	ebpf_label_place(out, done);
}

/* The left in R0 and the right in R1. */
static void compute_operands(const struct firing *firing, const struct kernel_value *value,
			     struct depth depth)
{
	int16_t slot = (int16_t)(PEEK_SLOT - 8 * (depth.spills + 1));

	compute(firing, value->left, depth);
	if (is_immediate(value->right)) {
		ebpf_set(firing->out, R1, value->right->number);
		return;
	}
	ebpf_store(firing->out, 8, FRAME, slot, R0);
	depth.spills++;
	compute(firing, value->right, depth);
	ebpf_alu(firing->out, BPF_MOV, R1, R0);
	ebpf_load(firing->out, 8, R0, FRAME, slot);
}

static void compare(struct ebpf_emitter *out, int jump)
{
	struct ebpf_label done = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R2, R0);
	ebpf_set(out, R0, 1);
	ebpf_jump(out, jump, R2, R1, done);
	ebpf_set(out, R0, 0);
	ebpf_label_place(out, done);
}

static void combine(const struct firing *firing, const struct kernel_value *value,
		    struct depth depth)
{
	static const uint8_t codes[] = {
		[KERNEL_ADD] = BPF_ADD,		[KERNEL_SUBTRACT] = BPF_SUB,
		[KERNEL_MULTIPLY] = BPF_MUL,	[KERNEL_DIVIDE] = BPF_DIV,
		[KERNEL_AND] = BPF_AND,		[KERNEL_OR] = BPF_OR,
		[KERNEL_XOR] = BPF_XOR,		[KERNEL_SHIFT_LEFT] = BPF_LSH,
		[KERNEL_SHIFT_RIGHT] = BPF_RSH, [KERNEL_EQUAL] = BPF_JEQ,
		[KERNEL_LESS] = BPF_JLT,
	};

	compute_operands(firing, value, depth);
	if (value->operation == KERNEL_EQUAL || value->operation == KERNEL_LESS)
		compare(firing->out, codes[value->operation]);
	else
		ebpf_alu(firing->out, codes[value->operation], R0, R1);
}

static void operate(const struct firing *firing, const struct kernel_value *value,
		    struct depth depth)
{
	struct ebpf_emitter *out = firing->out;

	switch (value->operation) {
	case KERNEL_CONSTANT:
		ebpf_set(out, R0, value->number);
		break;
	case KERNEL_ARGUMENT:
		ebpf_load(out, 8, R0, SITE_CONTEXT, (int16_t)(value->number * 8));
		if (site_is_syscall(firing->site) && !value->number)
			emit_forget_type(out, R0);
		break;
	case KERNEL_REGISTER:
		load_register(firing, value->number);
		break;
	case KERNEL_RECORD:
		load_from_record(out, value);
		break;
	case KERNEL_RECORD_ADDRESS:
		record_address(out, R0, value->number);
		break;
	case KERNEL_CURRENT_TASK:
		ebpf_call(out, BPF_FUNC_get_current_task);
		break;
	case KERNEL_KEPT:
		emit_kept(firing, (uint32_t)value->number);
		break;
	case KERNEL_LOAD:
	case KERNEL_LOAD_USER:
		load_from_memory(firing, value, depth);
		break;
	case KERNEL_CAST:
		compute(firing, value->left, depth);
		break;
	case KERNEL_CHOOSE:
		choose(firing, value, depth);
		break;
	default:
		combine(firing, value, depth);
	}
}

static void compute(const struct firing *firing, const struct kernel_value *value,
		    struct depth depth)
{
	if (++depth.nodes > KERNEL_MAX_DEPTH || depth.spills >= MOST_SPILLS) {
		builder_fail(firing->builder, E2BIG, "a field of `%s` is nested too deeply",
			     firing->target->event->class.name);
		return;
	}
	operate(firing, value, depth);
	if (value->is_signed)
		ebpf_extend_sign(firing->out, R0, size_of(value));
	else
		ebpf_extend_zero(firing->out, R0, size_of(value));
}

void emit_value(const struct firing *firing, const struct kernel_value *value)
{
	compute(firing, value, (struct depth){ 0 });
}

struct part part_find(const struct firing *firing, const char *name)
{
	const struct sillage_class *class = &firing->target->event->class;
	const struct context *context = NULL;

	class_for_each_field(field, class)
		if (!strcmp(field->name, name))
			return (struct part){ field,
					      &firing->site->fetches[field - class->fields] };
	if (!strncmp(name, CONTEXT_PREFIX, strlen(CONTEXT_PREFIX)))
		context = context_named(name + strlen(CONTEXT_PREFIX));
	if (!context || !context->routine.emit) {
		builder_fail(firing->builder, ENOENT, "`%s` has no field `%s`", class->name, name);
		context = context_at(0);
	}
	return (struct part){ context->fields, .context = context };
}

void emit_part(const struct firing *firing, const struct part *part)
{
	if (part->fetch)
		emit_value(firing, part->fetch->value);
	else
		emit_call(firing->builder, part->context->routine);
}

void emit_part_read(const struct firing *firing, const struct part *part, bool stops_at_nul)
{
	static const int32_t helpers[2][2] = {
		{ BPF_FUNC_probe_read_kernel, BPF_FUNC_probe_read_kernel_str },
		{ BPF_FUNC_probe_read_user, BPF_FUNC_probe_read_user_str },
	};

	ebpf_call(firing->out, helpers[part_is_user(part)][stops_at_nul]);
}
