/* The functions that are statements. */
#include <signal.h>
#include <sys/dtrace.h>

#include "dlang/check/function.h"

/* Returns its address. */
static const struct d_step *add_datum(struct d_compiler *compiler, struct d_datum datum)
{
	const struct d_step *address = d_reserve_datum(compiler, &datum);

	buffer_append(&compiler->body->data, &datum, sizeof(datum));
	return address;
}

static struct d_datum datum_for(const struct d_invocation *call, const struct d_type *type)
{
	bool is_for_library = call->action->kind == DTRACEACT_LIBACT;

	return (struct d_datum){ call->action->kind, .type = type,
				 .argument = is_for_library ? call->callee->parameter : 0 };
}

const struct d_step *d_record(struct d_compiler *compiler, struct d_invocation *call,
			      struct d_value value)
{
	struct d_datum datum = datum_for(call, value.type);

	datum.size = d_sizeof(compiler, value.type);
	if (value.action) {
		datum.action = value.action;
		datum.argument = value.argument;
	}
	return d_put(compiler, add_datum(compiler, datum), value.type, value);
}

void d_record_nothing(struct d_compiler *compiler, struct d_invocation *call)
{
	add_datum(compiler, datum_for(call, d_basic(compiler, D_TYPE_VOID)));
}

static struct d_value as_basic(struct d_compiler *compiler, enum d_basic basic,
			       const struct d_step *step)
{
	return d_plain(d_basic(compiler, basic), step);
}

static void check_printable(struct d_compiler *compiler, const struct d_invocation *call,
			    struct d_value value)
{
	bool is_print = call->action->prints_type;

	if (value.form == D_FORM_AGGREGATION)
		d_fail(compiler, is_print ? "D_PRINT_AGG" : "D_TRACE_DYN",
		       "%s( ) may not be applied to an aggregation: use printa( )",
		       call->callee->name);
	else if (!d_sizeof(compiler, value.type))
		d_fail(compiler, is_print ? "D_PRINT_VOID" : "D_TRACE_VOID",
		       "%s( ) may not be applied to %s", call->callee->name, value.type->name);
}

static struct d_value check_trace(struct d_compiler *compiler, struct d_invocation *call)
{
	struct d_value value = call->arguments.items[0];

	check_printable(compiler, call, value);
	if (value.action)
		call->action->kind = value.action;
	return d_void(compiler, d_record(compiler, call, value));
}

static void complete_members(struct d_compiler *compiler, const struct d_type *type)
{
	while (type->kind == D_ARRAY)
		type = type->target;
	if (!d_is_record(type) || !d_complete(compiler, type) || !d_enter(compiler))
		return;
	for (const struct d_member *member = type->origin->members; member; member = member->next)
		complete_members(compiler, member->type);
	d_leave(compiler);
}

/* A pointer to a structure stands for the structure. */
static struct d_value check_print(struct d_compiler *compiler, struct d_invocation *call)
{
	struct d_value value = call->arguments.items[0];

	call->action->prints_type = !value.action;
	if (value.type->kind == D_POINTER && d_is_record(value.type->target))
		value.type = value.type->target;
	complete_members(compiler, value.type);
	call->arguments.items[0] = value;
	return check_trace(compiler, call);
}

static struct d_value check_tracemem(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_value *arguments = call->arguments.items;
	const struct d_step *step;
	struct d_datum shown = { DTRACEACT_TRACEMEM_DYNSIZE, .size = sizeof(uint64_t),
				 .type = d_basic(compiler, D_TYPE_ULONG) };
	const struct d_type *bytes;

	if (!d_is_scalar(arguments[0].type) && !d_points(arguments[0].type))
		d_fail(compiler, "D_TRACEMEM_ADDR",
		       "tracemem( ) argument #1 must be an address, not %s",
		       arguments[0].type->name);
	if (!d_is_constant(arguments[1]) || (int64_t)arguments[1].step->number <= 0)
		d_fail(compiler, "D_TRACEMEM_SIZE",
		       "tracemem( ) argument #2 must be a positive integer constant");
	bytes = d_array(compiler, d_basic(compiler, D_TYPE_UCHAR), arguments[1].step->number);
	step = d_record(compiler, call, d_plain(bytes, arguments[0].step));
	if (call->arguments.count > 2)
		step = d_then(
			compiler, step,
			d_put(compiler, add_datum(compiler, shown), shown.type, arguments[2]));
	return d_void(compiler, step);
}

/* Keeps the first argument for the end of the clause. */
static const struct d_step *keep_for_ending(struct d_compiler *compiler,
					    const struct d_invocation *call,
					    const struct d_step **kept)
{
	const struct d_step *slot = d_reserve_work(compiler, sizeof(uint64_t));

	compiler->body->work_kept = compiler->body->work_used;
	*kept = d_load(compiler, slot, d_basic(compiler, D_TYPE_ULONG));
	return d_store(compiler, slot, sizeof(uint64_t), call->arguments.items[0].step);
}

static struct d_value check_exit(struct d_compiler *compiler, struct d_invocation *call)
{
	struct d_body *body = compiler->body;
	const struct d_step *setup = keep_for_ending(compiler, call, &body->exit_status);

	if (body->deeds & D_DID_SPECULATE)
		d_fail(compiler, "D_EXIT_SPEC", "exit( ) may not follow speculate( )");
	return d_void(compiler,
		      d_then(compiler, setup,
			     d_record(compiler, call,
				      as_basic(compiler, D_TYPE_INT, body->exit_status))));
}

static struct d_value check_speculate(struct d_compiler *compiler, struct d_invocation *call)
{
	struct d_body *body = compiler->body;
	const struct d_step *setup;

	if (body->deeds & D_DID_SPECULATE)
		d_fail(compiler, "D_SPEC_SPEC", "speculate( ) may not follow speculate( )");
	if (body->deeds & D_DID_COMMIT)
		d_fail(compiler, "D_SPEC_COMM", "speculate( ) may not follow commit( )");
	if (body->deeds & D_DID_RECORD)
		d_fail(compiler, "D_SPEC_DREC",
		       "speculate( ) may not follow data-recording actions");
	body->deeds |= D_DID_SPECULATE;
	compiler->needs.uses_speculations = true;
	setup = keep_for_ending(compiler, call, &body->speculation);
	/* With no speculation, the rest of the clause does not run. */
	return d_void(compiler,
		      d_then(compiler, setup,
			     d_choose(compiler, body->speculation, d_number(compiler, 0),
				      d_call(compiler, D_FAIL, d_number(compiler, D_FAULT_DROP)))));
}

/* The routine is the `parameter`. */
static struct d_value check_routine(struct d_compiler *compiler, struct d_invocation *call)
{
	if (DTRACEACT_ISSPECULATIVE(call->action->kind))
		compiler->needs.uses_speculations = true;
	return d_void(compiler, d_call(compiler, call->callee->parameter,
				       d_argument_or(compiler, call, 0, SIGSTOP)));
}

static struct d_value check_commit(struct d_compiler *compiler, struct d_invocation *call)
{
	if (compiler->body->deeds & (D_DID_RECORD | D_DID_SPECULATE))
		d_fail(compiler, "D_COMM_DREC", "commit( ) may not follow data-recording actions");
	compiler->body->deeds |= D_DID_COMMIT;
	return check_routine(compiler, call);
}

static struct d_value refuse(struct d_compiler *compiler, struct d_invocation *call)
{
	d_fail(compiler, "D_FUNC_UNDEF", "%s( ) is not supported: it would stop the kernel",
	       call->callee->name);
	return d_zero(compiler);
}

struct d_value d_aggregation_id(struct d_compiler *compiler, const struct d_invocation *call,
				uint32_t at, const char *tag)
{
	struct d_value value = call->arguments.items[at];

	if (value.form == D_FORM_AGGREGATION)
		return as_basic(compiler, D_TYPE_LONG,
				d_number(compiler, value.symbol->aggregation->id));
	d_fail(compiler, tag,
	       "%s( ) argument #%u is incompatible with prototype:\n"
	       "\tprototype: aggregation\n\t argument: %s",
	       call->callee->name, at + 1, value.type->name);
	return d_zero(compiler);
}

/* clear(), normalize(), denormalize() and trunc(). */
static struct d_value check_reshaping(struct d_compiler *compiler, struct d_invocation *call)
{
	uint64_t action = call->callee->parameter;
	const char *tag = action == D_ACTION_CLEAR   ? "D_CLEAR_AGGARG"
			  : action == D_ACTION_TRUNC ? "D_TRUNC_AGGARG"
						     : "D_NORMALIZE_AGGARG";
	const struct d_step *step =
		d_record(compiler, call, d_aggregation_id(compiler, call, 0, tag));

	if (action == D_ACTION_NORMALIZE || action == D_ACTION_TRUNC)
		step = d_then(compiler, step,
			      d_record(compiler, call,
				       as_basic(compiler, D_TYPE_LONG,
						d_argument_or(compiler, call, 1, 0))));
	return d_void(compiler, step);
}

/* setopt() and ftruncate(): their strings, then nothing in the place of one that is left out. */
static struct d_value check_strings(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_step *step = d_number(compiler, 0);

	for (uint32_t i = 0; i < call->arguments.count; i++)
		step = d_then(
			compiler, step,
			d_record(compiler, call,
				 as_basic(compiler, D_TYPE_STRING, call->arguments.items[i].step)));
	if (call->arguments.count < 2)
		d_record_nothing(compiler, call);
	return d_void(compiler, step);
}

#define DESTRUCTIVE_RECORD (D_RECORDS | D_IS_DESTRUCTIVE)

const struct d_callee d_actions[] = {
	{ "exit", "i", check_exit, NULL, DTRACEACT_EXIT, D_RECORDS },
	{ "print", "*", check_print, NULL, DTRACEACT_DIFEXPR, D_RECORDS },
	{ "printa", "*.", d_check_printa, NULL, DTRACEACT_PRINTA, D_RECORDS },
	{ "printf", "s.", d_check_printf, NULL, DTRACEACT_PRINTF, D_RECORDS },
	{ "trace", "*", check_trace, NULL, DTRACEACT_DIFEXPR, D_RECORDS },
	{ "tracemem", "*i[i", check_tracemem, NULL, DTRACEACT_TRACEMEM, D_RECORDS },

	{ "clear", "*", check_reshaping, NULL, DTRACEACT_LIBACT, D_RECORDS, D_ACTION_CLEAR },
	{ "denormalize", "*", check_reshaping, NULL, DTRACEACT_LIBACT, D_RECORDS,
	  D_ACTION_DENORMALIZE },
	{ "ftruncate", "", check_strings, NULL, DTRACEACT_LIBACT, D_RECORDS, D_ACTION_FTRUNCATE },
	{ "normalize", "*i", check_reshaping, NULL, DTRACEACT_LIBACT, D_RECORDS,
	  D_ACTION_NORMALIZE },
	{ "setopt", "s[s", check_strings, NULL, DTRACEACT_LIBACT, D_RECORDS, D_ACTION_SETOPT },
	{ "trunc", "*[i", check_reshaping, NULL, DTRACEACT_LIBACT, D_RECORDS, D_ACTION_TRUNC },

	{ "commit", "i", check_commit, NULL, DTRACEACT_COMMIT, 0, D_COMMIT },
	{ "discard", "i", check_routine, NULL, DTRACEACT_DISCARD, 0, D_DISCARD },
	{ "speculate", "i", check_speculate, NULL, DTRACEACT_SPECULATE },

	{ "breakpoint", "", refuse, NULL, DTRACEACT_BREAKPOINT, D_IS_DESTRUCTIVE },
	{ "chill", "i", check_routine, NULL, DTRACEACT_CHILL, D_IS_DESTRUCTIVE, D_CHILL },
	{ "freopen", "s.", d_check_printf, NULL, DTRACEACT_FREOPEN, DESTRUCTIVE_RECORD },
	{ "panic", "", refuse, NULL, DTRACEACT_PANIC, D_IS_DESTRUCTIVE },
	{ "raise", "i", check_routine, NULL, DTRACEACT_RAISE, D_IS_DESTRUCTIVE, D_RAISE },
	{ "stop", "", check_routine, NULL, DTRACEACT_STOP, D_IS_DESTRUCTIVE, D_RAISE },
	{ "system", "s.", d_check_printf, NULL, DTRACEACT_SYSTEM, DESTRUCTIVE_RECORD },
	{ NULL },
};
