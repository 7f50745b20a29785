#include "filter/tree.h"

#include <stdlib.h>

#include "bpf/helpers.h"

const struct operator_info operators[TOKEN_KIND_COUNT] = {
	[TOKEN_PLUS] = { "+", OPERATOR_UNARY },
	[TOKEN_MINUS] = { "-", OPERATOR_UNARY },
	[TOKEN_NOT] = { "!", OPERATOR_UNARY },
	[TOKEN_COMPLEMENT] = { "~", OPERATOR_UNARY },
	[TOKEN_SHIFT_LEFT] = { "<<", OPERATOR_SHIFT, 8, BPF_LSH },
	[TOKEN_SHIFT_RIGHT] = { ">>", OPERATOR_SHIFT, 8, BPF_RSH },
	[TOKEN_BIT_AND] = { "&", OPERATOR_BITWISE, 7, BPF_AND },
	[TOKEN_BIT_XOR] = { "^", OPERATOR_BITWISE, 6, BPF_XOR },
	[TOKEN_BIT_OR] = { "|", OPERATOR_BITWISE, 5, BPF_OR },
	[TOKEN_LESS] = { "<", OPERATOR_COMPARISON, 4, BPF_JSLT, BPF_JSGE, EBPF_LESS },
	[TOKEN_LESS_OR_EQUAL] = { "<=", OPERATOR_COMPARISON, 4, BPF_JSLE, BPF_JSGT,
				  EBPF_LESS | EBPF_EQUAL },
	[TOKEN_GREATER] = { ">", OPERATOR_COMPARISON, 4, BPF_JSGT, BPF_JSLE, EBPF_GREATER },
	[TOKEN_GREATER_OR_EQUAL] = { ">=", OPERATOR_COMPARISON, 4, BPF_JSGE, BPF_JSLT,
				     EBPF_GREATER | EBPF_EQUAL },
	[TOKEN_EQUAL] = { "==", OPERATOR_COMPARISON, 3, BPF_JEQ, BPF_JNE, EBPF_EQUAL },
	[TOKEN_NOT_EQUAL] = { "!=", OPERATOR_COMPARISON, 3, BPF_JNE, BPF_JEQ,
			      EBPF_LESS | EBPF_GREATER | EBPF_UNORDERED },
	[TOKEN_AND] = { "&&", OPERATOR_LOGICAL, 2 },
	[TOKEN_OR] = { "||", OPERATOR_LOGICAL, 1 },
};

void node_attach(struct node *node, struct node *operand)
{
	*(node->last ? &node->last->next : &node->first) = operand;
	node->last = operand;
	node->height = MAX(node->height, operand->height + 1);
	node->weight += operand->weight;
}

/* The operand of a unary operator is both `a` and `b`. */
static uint64_t evaluate(enum token_kind kind, uint64_t a, uint64_t b)
{
	switch (kind) {
	case TOKEN_PLUS:
		return a;
	case TOKEN_MINUS:
		return -a;
	case TOKEN_NOT:
		return !a;
	case TOKEN_COMPLEMENT:
		return ~a;
	case TOKEN_SHIFT_LEFT:
		return a << b;
	case TOKEN_SHIFT_RIGHT:
		return a >> b;
	case TOKEN_BIT_AND:
		return a & b;
	case TOKEN_BIT_XOR:
		return a ^ b;
	case TOKEN_BIT_OR:
		return a | b;
	default:
		return !!(operators[kind].true_when &
			  ebpf_helpers[EBPF_COMPARE_NUMBERS](a, EBPF_INT64, b, EBPF_INT64, 0));
	}
}

void node_fold(struct node *node)
{
	enum operator_family family = operators[node->kind].family;

	/* A shift that is out of range has no value: it makes the filter false if it is reached. */
	if (family == OPERATOR_LOGICAL || node->first->kind != TOKEN_INTEGER ||
	    node->last->kind != TOKEN_INTEGER ||
	    (family == OPERATOR_SHIFT && node->last->value > 63))
		return;
	node->value = evaluate(node->kind, node->first->value, node->last->value);
	node->kind = TOKEN_INTEGER;
	node->first = node->last = NULL;
	node->height = node->weight = 1;
}

void node_free(struct node *node)
{
	buffer_release(&node->pieces);
	free(node);
}
