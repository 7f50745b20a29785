/* A parsed filter, as the passes of this folder share it. */
#pragma once

#include "filter/filter.h"
#include "filter/lexer.h"

enum operator_family {
	OPERATOR_NONE,
	OPERATOR_UNARY,
	OPERATOR_SHIFT,
	OPERATOR_BITWISE,
	OPERATOR_COMPARISON,
	OPERATOR_LOGICAL
};

struct operator_info {
	const char *text;
	enum operator_family family;
	int precedence;	    /* of a binary operator; the highest binds first */
	int code;	    /* the eBPF operation or, for a comparison, jump */
	int opposite;	    /* the jump that is taken when the comparison is false */
	unsigned true_when; /* the enum ebpf_order bits for which the comparison is true */
};

extern const struct operator_info operators[TOKEN_KIND_COUNT];

/*
 * A leaf or an operator, according to the token that it came from. `&&` and `||` have any number
 * of operands, so that a long list of alternatives is not a deep tree.
 */
struct node {
	enum token_kind kind;
	uint32_t position;	   /* in the text */
	uint32_t height, weight;   /* how many nodes on the longest way down, and in all */
	struct node *first, *last; /* operands */
	struct node *next;	   /* operand of the same operator */
	uint64_t value;		   /* an integer, a double's bits, or the number of a path */
	struct buffer pieces;	   /* of a string: see token_split_string() */
	uint32_t stars;
};

struct filter {
	struct node *root;
	struct list nodes, paths;
};

/* Gives an operator one more operand. */
void node_attach(struct node *node, struct node *operand);
/* Makes a constant of an operator whose operands are constant integers. */
void node_fold(struct node *node);
void node_free(struct node *node);
