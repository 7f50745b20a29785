/*
 * Conditions become jumps, and values are computed in R0 with the other operand in R3. The stack
 * is used only where both operands of an operator are themselves operations, so the usual filter
 * is a load, a comparison and a jump for each term.
 */
#include <stdlib.h>

#include "filter/access.h"
#include "filter/check.h"
#include "filter/ranges.h"

#define VALUE BPF_REG_0
#define OPERAND BPF_REG_3

struct compiler {
	struct ebpf_emitter *emitter;
	struct filter_source *source;
	const struct typing *typing;
	struct ebpf_label reject; /* this filter is false */
	int spills;		  /* values waiting on the stack */
};

static const enum ebpf_number number_kinds[] = {
	[TYPE_INTEGER] = EBPF_INT64,
	[TYPE_FLOAT32] = EBPF_FLOAT32,
	[TYPE_FLOAT64] = EBPF_FLOAT64,
};

static void compute(struct compiler *compiler, const struct node *node);
static void branch(struct compiler *compiler, const struct node *node, bool when,
		   struct ebpf_label target);

static bool is_immediate(const struct node *node)
{
	return node->kind == TOKEN_INTEGER && (int64_t)node->value == (int32_t)node->value;
}

static int sign_bit(enum value_type type)
{
	return type == TYPE_FLOAT32 ? 31 : 63;
}

static void load_leaf(const struct compiler *compiler, const struct node *node, int dst, int kept)
{
	if (node->kind == TOKEN_NAME)
		compiler->source->load_number(compiler->source,
					      &compiler->typing->locations[node->value], dst, kept,
					      compiler->reject);
	else
		ebpf_set(compiler->emitter, dst, node->value);
}

/* Operands have no effects, so they can be computed in either order. */
static void compute_pair(struct compiler *compiler, const struct node *left,
			 const struct node *right)
{
	struct ebpf_emitter *emitter = compiler->emitter;
	/* With the heavier first, a tree of n nodes needs no more than log2(n) slots. */
	bool left_first = left->weight >= right->weight;
	int16_t slot = -8 * (compiler->spills + 1);

	compute(compiler, left_first ? left : right);
	if (!right->first) {
		load_leaf(compiler, right, OPERAND, VALUE);
	} else if (!left->first) {
		ebpf_alu(emitter, BPF_MOV, OPERAND, VALUE);
		load_leaf(compiler, left, VALUE, OPERAND);
	} else {
		ebpf_store(emitter, 8, BPF_REG_10, slot, VALUE);
		compiler->spills++;
		compute(compiler, left_first ? right : left);
		compiler->spills--;
		if (left_first)
			ebpf_alu(emitter, BPF_MOV, OPERAND, VALUE);
		ebpf_load(emitter, 8, left_first ? VALUE : OPERAND, BPF_REG_10, slot);
	}
}

static void compute_bits(struct compiler *compiler, const struct node *node)
{
	const struct operator_info *info = &operators[node->kind];
	bool is_shift = info->family == OPERATOR_SHIFT;

	if (is_immediate(node->last) && !(is_shift && node->last->value > 63)) {
		compute(compiler, node->first);
		ebpf_alu_imm(compiler->emitter, info->code, VALUE, (int32_t)node->last->value);
		return;
	}
	compute_pair(compiler, node->first, node->last);
	if (is_shift)
		ebpf_jump_imm(compiler->emitter, BPF_JGT, OPERAND, 63, compiler->reject);
	ebpf_alu(compiler->emitter, info->code, VALUE, OPERAND);
}

static void compute_unary(struct compiler *compiler, const struct node *node)
{
	struct ebpf_emitter *emitter = compiler->emitter;
	enum value_type type = type_of(compiler->typing, node);

	compute(compiler, node->first);
	if (node->kind == TOKEN_COMPLEMENT) {
		ebpf_alu_imm(emitter, BPF_XOR, VALUE, -1);
	} else if (node->kind == TOKEN_MINUS && type == TYPE_INTEGER) {
		ebpf_alu_imm(emitter, BPF_NEG, VALUE, 0);
	} else if (node->kind == TOKEN_MINUS) {
		ebpf_set(emitter, OPERAND, 1ULL << sign_bit(type));
		ebpf_alu(emitter, BPF_XOR, VALUE, OPERAND);
	}
}

static void compute_truth(struct compiler *compiler, const struct node *node)
{
	struct ebpf_emitter *emitter = compiler->emitter;
	struct ebpf_label is_false = ebpf_label_create(emitter), done = ebpf_label_create(emitter);

	branch(compiler, node, false, is_false);
	ebpf_set(emitter, VALUE, 1);
	ebpf_goto(emitter, done);
	ebpf_label_place(emitter, is_false);
	ebpf_set(emitter, VALUE, 0);
	ebpf_label_place(emitter, done);
}

static void compute(struct compiler *compiler, const struct node *node)
{
	enum operator_family family = operators[node->kind].family;

	if (family == OPERATOR_NONE)
		load_leaf(compiler, node, VALUE, NO_REGISTER);
	else if (family == OPERATOR_SHIFT || family == OPERATOR_BITWISE)
		compute_bits(compiler, node);
	else if (family == OPERATOR_UNARY && node->kind != TOKEN_NOT)
		compute_unary(compiler, node);
	else
		compute_truth(compiler, node);
}

static struct filter_text text_of(const struct compiler *compiler, const struct node *node)
{
	if (node->kind == TOKEN_NAME)
		return (struct filter_text){ &compiler->typing->locations[node->value] };
	return (struct filter_text){ NULL, buffer_bytes(&node->pieces), node->stars };
}

/* Leaves an enum ebpf_order in R0. */
static void call_comparison(struct compiler *compiler, const struct node *left,
			    const struct node *right)
{
	struct filter_source *source = compiler->source;
	enum value_type left_type = type_of(compiler->typing, left);

	if (type_is_text(left_type)) {
		const struct filter_text text = text_of(compiler, left->stars ? right : left);
		const struct filter_text other = text_of(compiler, left->stars ? left : right);

		source->compare_texts(source, &text, &other);
		return;
	}
	compute_pair(compiler, left, right);
	ebpf_alu(compiler->emitter, BPF_MOV, BPF_REG_1, VALUE);
	source->compare_numbers(source, number_kinds[left_type],
				number_kinds[type_of(compiler->typing, right)]);
}

static void branch_on_comparison(struct compiler *compiler, const struct node *node, bool when,
				 struct ebpf_label target)
{
	const struct operator_info *info = &operators[node->kind];
	const struct node *left = node->first, *right = node->last;
	int jump = when ? info->code : info->opposite;

	if (type_of(compiler->typing, left) != TYPE_INTEGER ||
	    type_of(compiler->typing, right) != TYPE_INTEGER) {
		call_comparison(compiler, left, right);
		ebpf_jump_imm(compiler->emitter, BPF_JSET, VALUE,
			      when ? info->true_when : ~info->true_when, target);
	} else if (is_immediate(right)) {
		compute(compiler, left);
		ebpf_jump_imm(compiler->emitter, jump, VALUE, (int32_t)right->value, target);
	} else {
		compute_pair(compiler, left, right);
		ebpf_jump(compiler->emitter, jump, VALUE, OPERAND, target);
	}
}

static void branch_on_list(struct compiler *compiler, const struct node *node, bool when,
			   struct ebpf_label target)
{
	bool decisive = node->kind == TOKEN_OR; /* an operand with this value ends the list */
	struct ebpf_label after = ebpf_label_create(compiler->emitter);

	for (const struct node *operand = node->first; operand->next; operand = operand->next)
		branch(compiler, operand, decisive, decisive == when ? target : after);
	branch(compiler, node->last, when, target);
	ebpf_label_place(compiler->emitter, after);
}

static void branch_on_value(struct compiler *compiler, const struct node *node, bool when,
			    struct ebpf_label target)
{
	enum value_type type = type_of(compiler->typing, node);

	compute(compiler, node);
	if (type != TYPE_INTEGER) /* minus zero is false too */
		ebpf_alu_imm(compiler->emitter, BPF_LSH, VALUE, 64 - sign_bit(type));
	ebpf_jump_imm(compiler->emitter, when ? BPF_JNE : BPF_JEQ, VALUE, 0, target);
}

/* Jumps to `target` if the truth of the node is `when`, and otherwise goes on. */
static void branch(struct compiler *compiler, const struct node *node, bool when,
		   struct ebpf_label target)
{
	enum operator_family family = operators[node->kind].family;

	if (node->kind == TOKEN_NOT)
		branch(compiler, node->first, !when, target);
	else if (family == OPERATOR_LOGICAL)
		branch_on_list(compiler, node, when, target);
	else if (family == OPERATOR_COMPARISON)
		branch_on_comparison(compiler, node, when, target);
	else if (node->kind != TOKEN_INTEGER)
		branch_on_value(compiler, node, when, target);
	else if ((node->value != 0) == when)
		ebpf_goto(compiler->emitter, target);
}

static void give_verdict(struct ebpf_emitter *emitter, bool verdict)
{
	ebpf_set(emitter, BPF_REG_0, verdict);
	ebpf_exit(emitter);
}

/* Rejection is what has to be cheap, so it is the way that takes no jump. */
static void emit_filter(struct filter_source *source, const struct filter *filter,
			const struct typing *typing, struct ebpf_label accept)
{
	struct ebpf_emitter *emitter = source->emitter;
	struct compiler compiler = { emitter, source, typing, ebpf_label_create(emitter) };

	branch(&compiler, filter->root, true, accept);
	ebpf_label_place(emitter, compiler.reject);
}

int filter_emit(const struct filter *filter, const struct sillage_class *class,
		struct filter_source *source, struct ebpf_label accept, struct error *err)
{
	struct typing typing;

	if (check_class(filter, class, &typing, err))
		return err->code == ENOMEM ? -1 : 0;
	emit_filter(source, filter, &typing, accept);
	free(typing.locations);
	return 0;
}

/* A filter that does not apply to the class has no locations. */
static int emit_program(const struct filter *const *filters, const struct typing *typings,
			size_t count, struct filter_program *program, struct error *err)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_label accept = ebpf_label_create(&emitter);
	bool calls_helpers = false, can_accept;
	struct access access;

	for (size_t i = 0; i < count; i++)
		calls_helpers |= typings[i].locations && typings[i].calls_helpers;
	access_begin(&access, &emitter, calls_helpers);
	for (size_t i = 0; i < count; i++) {
		if (typings[i].locations)
			emit_filter(&access.source, filters[i], &typings[i], accept);
	}
	give_verdict(&emitter, false);
	ebpf_label_place(&emitter, accept);
	can_accept = !emitter.unreachable;
	give_verdict(&emitter, true);
	program->code = ebpf_finish(&emitter, err);
	if (!program->code)
		return -1;
	program->members = access.members;
	if (!can_accept) {
		free(program->code);
		*program = (struct filter_program){ 0 };
	}
	return 0;
}

int filter_compile(const struct filter *const *filters, size_t count,
		   const struct sillage_class *class, struct filter_program *program,
		   struct error *err)
{
	struct typing *typings = calloc(count + 1, sizeof(*typings));
	int result = 0;

	*program = (struct filter_program){ 0 };
	if (!typings)
		return error_no_memory(err);
	for (size_t i = 0; i < count && !result; i++) {
		if (check_class(filters[i], class, &typings[i], err) && err->code == ENOMEM)
			result = -1;
	}
	if (!result)
		result = emit_program(filters, typings, count, program, err);
	if (program->code && count == 1)
		program->precheck = ranges_find(filters[0], &typings[0]);
	for (size_t i = 0; i < count; i++)
		free(typings[i].locations);
	free(typings);
	return result;
}
