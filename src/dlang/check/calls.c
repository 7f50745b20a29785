/* Finds what a call names, and checks its arguments and its place in the clause. */
#include <string.h>
#include <sys/dtrace.h>

#include "dlang/check/check.h"
#include "dlang/check/function.h"

static const struct d_callee *find(const struct d_callee *table, const char *name)
{
	while (table->name && strcmp(table->name, name) != 0)
		table++;
	return table->name ? table : NULL;
}

bool d_is_builtin(const char *name)
{
	return d_is_builtin_variable(name) || find(d_subroutines, name) || find(d_actions, name) ||
	       find(d_aggregating_functions, name);
}

static const char *callee_name(const struct d_node *node)
{
	return node->kind == D_NODE_CALL && node->left->kind == D_NODE_NAME &&
			       node->left->number == D_SCOPE_GLOBAL
		       ? node->left->text
		       : "";
}

/* What the letter stands for, if the value is not that; else NULL. */
static const char *mismatch(char letter, struct d_value value)
{
	switch (letter) {
	case 'i':
		return d_is_integer(value.type) ? NULL : "integer";
	case 'a':
		return d_is_scalar(value.type) ? NULL : "uintptr_t";
	case 'p':
		return d_points(value.type) || d_is_null(value) ? NULL : "pointer";
	case 's':
		return d_is_textual(value.type) || d_is_null(value) ? NULL : "string";
	default:
		return NULL;
	}
}

static void check_arguments(struct d_compiler *compiler, const struct d_callee *callee,
			    struct d_values arguments)
{
	const char *letter = callee->signature;
	size_t least = strcspn(letter, "[."), most = strlen(letter) - !!strchr(letter, '[');

	if (arguments.count < least || (arguments.count > most && !strchr(letter, '.')))
		d_fail(compiler, "D_PROTO_LEN",
		       "%s( ) prototype mismatch: %u arg%s passed, %s%zu expected", callee->name,
		       arguments.count, arguments.count == 1 ? "" : "s",
		       least == most		 ? ""
		       : arguments.count < least ? "at least "
						 : "at most ",
		       arguments.count < least ? least : most);
	for (uint32_t i = 0; i < arguments.count && *letter != '.' && !compiler->failed; i++) {
		const char *wanted;

		letter += *letter == '[';
		wanted = mismatch(*letter++, arguments.items[i]);
		if (wanted)
			d_fail(compiler, "D_PROTO_ARG",
			       "%s( ) argument #%u is incompatible with prototype:\n"
			       "\tprototype: %s\n\t argument: %s",
			       callee->name, i + 1, wanted, arguments.items[i].type->name);
	}
}

static struct d_value invoke(struct d_compiler *compiler, const struct d_node *node,
			     struct d_invocation *call)
{
	struct d_body *body = compiler->body;

	call->arguments = d_evaluate_all(compiler, node->right);
	check_arguments(compiler, call->callee, call->arguments);
	if (call->callee->flags & D_IS_DESTRUCTIVE) {
		body->clause.is_destructive = true;
		if (body->deeds & D_DID_SPECULATE)
			d_fail(compiler, "D_ACT_SPEC",
			       "destructive actions may not follow speculate( )");
	}
	return compiler->failed ? d_zero(compiler) : call->callee->check(compiler, call);
}

struct d_value d_check_call(struct d_compiler *compiler, const struct d_node *node)
{
	const char *name = callee_name(node);
	struct d_invocation call = { find(d_subroutines, name) };

	if (call.callee)
		return invoke(compiler, node, &call);
	call.callee = find(d_actions, name) ?: find(d_aggregating_functions, name);
	if (!name[0])
		d_fail(compiler, "D_FUNC_IDENT", "only the name of a function can be called");
	else if (!call.callee)
		d_fail(compiler, "D_FUNC_UNDEF", "undefined function name: %s", name);
	else
		check_arguments(compiler, call.callee, d_evaluate_all(compiler, node->right));
	/* Whatever uses the void has the better message; the statement fails if nothing does. */
	compiler->body->misplaced = name;
	return d_void(compiler, d_number(compiler, 0));
}

const struct d_step *d_argument_or(struct d_compiler *compiler, const struct d_invocation *call,
				   uint32_t at, uint64_t absent)
{
	return at < call->arguments.count ? call->arguments.items[at].step
					  : d_number(compiler, absent);
}

static const struct d_step *check_aggregation(struct d_compiler *compiler,
					      const struct d_node *node, struct d_action *action)
{
	const struct d_node *target = node->left, *keys = NULL;
	struct d_invocation call = { find(d_aggregating_functions, callee_name(node->right)),
				     .action = action };

	if (target->kind == D_NODE_INDEX) {
		keys = target->right;
		target = target->left;
	}
	if (target->kind == D_NODE_INDEX && target->left->kind == D_NODE_AGGREGATION)
		d_fail(compiler, "D_AGG_MDIM", "%s takes its keys in one pair of brackets",
		       target->left->text);
	if (target->kind != D_NODE_AGGREGATION)
		return NULL;
	if (!call.callee) {
		/* It may have a fault of its own, which says more. */
		d_check(compiler, node->right);
		return NULL;
	}
	if (compiler->body->deeds & D_DID_SPECULATE)
		d_fail(compiler, "D_AGG_SPEC", "aggregating actions may not follow speculate( )");
	if (compiler->body->deeds & D_DID_COMMIT)
		d_fail(compiler, "D_AGG_COMM", "aggregating actions may not follow commit( )");
	return d_aggregate(compiler, target->text, keys, &call,
			   invoke(compiler, node->right, &call));
}

static void note_record(struct d_compiler *compiler)
{
	if (compiler->body->deeds & D_DID_COMMIT)
		d_fail(compiler, "D_DREC_COMM", "data-recording actions may not follow commit( )");
	compiler->body->deeds |= D_DID_RECORD;
}

/* stack(), sym() and their like are values in a key or a printf(), and actions by themselves. */
static const struct d_step *check_opaque(struct d_compiler *compiler, const struct d_node *node,
					 struct d_action *action)
{
	struct d_value value = d_check(compiler, node);

	if (!value.action)
		return d_read(compiler, value).step;
	action->kind = value.action;
	note_record(compiler);
	return d_record(compiler, &(struct d_invocation){ .action = action }, value);
}

const struct d_step *d_check_action(struct d_compiler *compiler, const struct d_node *node,
				    struct d_action *action)
{
	struct d_invocation call = { find(d_actions, callee_name(node)), .action = action };
	const struct d_node *target = node->kind == D_NODE_INDEX ? node->left : node;
	const struct d_step *step = NULL;

	*action = (struct d_action){ DTRACEACT_DIFEXPR, .line = node->position.line };
	if (call.callee) {
		action->kind = (uint16_t)call.callee->number;
		step = invoke(compiler, node, &call).step;
		if (call.callee->flags & D_RECORDS)
			note_record(compiler);
	} else if (node->kind == D_NODE_ASSIGN && !strcmp(node->text, "=")) {
		step = check_aggregation(compiler, node, action);
	} else if (target->kind == D_NODE_AGGREGATION) {
		if (target == node)
			d_check(compiler, node);
		d_fail(compiler, "D_AGG_NULL", "%s must be assigned an aggregating function",
		       target->text);
	}
	return step ? step : check_opaque(compiler, node, action);
}
