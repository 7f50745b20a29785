/*
 * Clauses and their statements. A record has one layout, so a clause with `if` is cut into pieces,
 * each a clause to the engines. A hidden clause-local variable holds the number of the piece that
 * runs next; a fault leaves it as it was, and so skips the rest.
 */
#include <dtrace.h>
#include <string.h>

#include "dlang/check/check.h"
#include "dlang/check/parts.h"

struct cutter {
	struct d_compiler *compiler;
	struct d_program *program;
	const struct d_node *clause;
	const struct d_step *next_piece; /* its address, or NULL before the first `if` */
	uint64_t piece_count;
};

static void add_action(struct d_compiler *compiler, struct d_action action,
		       const struct d_step *step)
{
	struct d_body *body = compiler->body;

	if (body->misplaced)
		d_fail(compiler, "D_CG_EXPR", "%s( ) cannot be used within an expression",
		       body->misplaced);
	action.datum_count = (uint32_t)(body->data.size / sizeof(struct d_datum));
	action.data = d_copy_buffer(compiler, &body->data);
	buffer_append(&body->actions, &action, sizeof(action));
	if (body->actions.failed)
		d_fail_for_memory(compiler);
	d_append(compiler, &body->steps, step);
	body->work_used = body->work_kept;
}

static const struct d_step *submission(struct d_compiler *compiler, const struct d_body *body)
{
	uint32_t size = body->clause.record_size;
	const struct d_step *record =
		d_span(compiler, d_address(compiler, D_AREA_RECORD, 0, size), size);

	if (body->speculation)
		return d_call(compiler, D_SUBMIT_SPECULATIVE, record, body->speculation);
	record = d_call(compiler, D_SUBMIT, record);
	if (body->exit_status)
		return d_then(compiler, record, d_call(compiler, D_EXIT, body->exit_status));
	return record;
}

static void finish_piece(struct cutter *cutter)
{
	struct d_compiler *compiler = cutter->compiler;
	struct d_body *body = compiler->body;
	struct d_clause *clause = &body->clause;
	/* The default action, which can be speculated like any other. */
	bool is_default = body->steps.count == (body->speculation ? 1 : 0);

	if (compiler->failed || (!body->steps.count && cutter->next_piece))
		return;
	clause->descriptions = cutter->clause->descriptions;
	clause->description_count = (uint32_t)cutter->clause->number;
	clause->actions = (const struct d_action *)body->actions.data;
	clause->action_count = (uint32_t)body->steps.count;
	clause->record_size =
		is_default ? D_RECORD_HEADER_SIZE : ROUND_UP(body->record_size, sizeof(uint64_t));
	if (clause->record_size)
		body->ending = submission(compiler, body);
	d_append(compiler, &cutter->program->clauses, clause);
}

/* Ends the current piece by choosing the next to run, and starts the one numbered `piece`. */
static void cut(struct cutter *cutter, const struct d_step *chosen, uint64_t piece)
{
	struct d_compiler *compiler = cutter->compiler;
	const struct d_type *word = d_basic(compiler, D_TYPE_ULONG);
	struct d_body *body;

	add_action(compiler,
		   (struct d_action){ DTRACEACT_DIFEXPR, .line = compiler->position.line },
		   d_store(compiler, cutter->next_piece, word->size, chosen));
	finish_piece(cutter);
	body = d_body_start(compiler);
	body->predicate = d_compare(compiler, BPF_JEQ, d_load(compiler, cutter->next_piece, word),
				    d_number(compiler, piece));
}

static void check_block(struct cutter *cutter, const struct d_node *statement);

static void check_if(struct cutter *cutter, const struct d_node *node)
{
	struct d_compiler *compiler = cutter->compiler;
	uint64_t yes = ++cutter->piece_count, after = ++cutter->piece_count;
	uint64_t no = node->right ? ++cutter->piece_count : after;

	if (compiler->body->speculation)
		d_fail(compiler, "D_ACT_SPEC",
		       "if may not follow speculate( ): speculate in each branch");
	if (!cutter->next_piece)
		cutter->next_piece = d_reserve_local(compiler, sizeof(uint64_t));
	cut(cutter,
	    d_choose(compiler,
		     d_condition(compiler, node->condition, "D_PRED_SCALAR", "a condition"),
		     d_number(compiler, yes), d_number(compiler, no)),
	    yes);
	check_block(cutter, node->left);
	if (node->right) {
		cut(cutter, d_number(compiler, after), no);
		check_block(cutter, node->right);
	}
	cut(cutter, d_number(compiler, after), after);
}

static void check_block(struct cutter *cutter, const struct d_node *statement)
{
	struct d_compiler *compiler = cutter->compiler;

	for (; statement && d_enter(compiler); statement = statement->next) {
		d_move_to(compiler, statement->position);
		if (statement->kind == D_NODE_IF) {
			check_if(cutter, statement);
		} else {
			struct d_action action;
			const struct d_step *step = d_check_action(compiler, statement, &action);

			add_action(compiler, action, step);
		}
		d_leave(compiler);
	}
}

static void check_predicate(struct d_compiler *compiler, struct d_body *body,
			    const struct d_node *predicate)
{
	compiler->body = body;
	compiler->region = "in predicate";
	d_move_to(compiler, predicate->position);
	body->predicate = d_condition(compiler, predicate, "D_PRED_SCALAR", "a predicate");
	if (body->misplaced)
		d_fail(compiler, "D_CG_EXPR", "%s( ) cannot be used in a predicate",
		       body->misplaced);
	body->work_used = body->work_kept;
}

static void match_probes(struct d_compiler *compiler, const struct d_node *clause,
			 struct list *probes)
{
	for (uint64_t i = 0; i < clause->number && !compiler->failed; i++) {
		const struct d_description *at = &clause->descriptions[i];
		size_t before = probes->count;
		struct error err;

		if (compiler->host->match(compiler->host, at, probes, &err))
			d_fail(compiler, "D_PDESC_INVAL", "probe description %s:%s:%s:%s: %s",
			       at->provider, at->module, at->function, at->name, err.message);
		else if (probes->count == before && !(compiler->host->flags & DTRACE_C_ZDEFS))
			d_fail(compiler, "D_PDESC_ZERO",
			       "probe description %s:%s:%s:%s does not match any probes",
			       at->provider, at->module, at->function, at->name);
	}
}

static bool is_for_want_of_a_variable(const struct d_compiler *compiler)
{
	return compiler->failed && (!strcmp(compiler->diagnosis.tag, "D_IDENT_UNDEF") ||
				    !strcmp(compiler->diagnosis.tag, "D_VAR_UNDEF"));
}

static void check_clause(struct d_compiler *compiler, const struct d_node *node,
			 struct d_program *program)
{
	struct cutter cutter = { compiler, program, node };
	struct d_body *first = compiler->body;
	struct list probes = { 0 };
	bool is_predicate_last;

	match_probes(compiler, node, &probes);
	compiler->probes = &probes;
	if (node->condition)
		check_predicate(compiler, first, node->condition);
	/* A predicate may test a variable that only its own clause assigns. */
	is_predicate_last = node->condition && is_for_want_of_a_variable(compiler);
	compiler->failed &= !is_predicate_last;
	compiler->region = "in action list";
	check_block(&cutter, node->left);
	finish_piece(&cutter);
	if (is_predicate_last)
		check_predicate(compiler, first, node->condition);
	compiler->region = NULL;
	compiler->probes = NULL;
	list_release(&probes, NULL);
}

void d_check_program(struct d_compiler *compiler, const struct d_node *nodes,
		     struct d_program *program)
{
	for (const struct d_node *node = nodes; node && !compiler->failed; node = node->next) {
		d_move_to(compiler, node->position);
		d_body_start(compiler);
		if (node->kind == D_NODE_INLINE)
			d_check_inline(compiler, node->symbol);
		else if (node->kind == D_NODE_TRANSLATOR)
			d_check_translator(compiler, node->translator);
		else
			check_clause(compiler, node, program);
	}
}
