/* The actions that take a format. */
#include <string.h>
#include <sys/dtrace.h>

#include "dlang/check/function.h"
#include "dlang/format.h"

/* Goes through a format's conversions, and the values that they print. */
struct matcher {
	struct d_compiler *compiler;
	const char *function;
	struct d_values values;
	uint32_t taken;
	bool is_printa; /* the values are the keys */
};

static const char *mismatch(enum d_format_operand operand, struct d_value value)
{
	uint16_t action = value.action;
	bool is_address = !action && (d_is_scalar(value.type) || d_points(value.type));

	switch (operand) {
	case D_FORMAT_INTEGER:
		return d_is_integer(value.type) ? NULL : "an integer";
	case D_FORMAT_FLOAT:
		return value.type->kind == D_FLOAT ? NULL : "a float or a double";
	case D_FORMAT_STRING:
		return d_is_textual(value.type) ? NULL : "a string";
	case D_FORMAT_SYMBOL:
		return is_address || action == DTRACEACT_SYM || action == DTRACEACT_MOD
			       ? NULL
			       : "an address, sym( ) or mod( )";
	case D_FORMAT_USYMBOL:
		return is_address || action == DTRACEACT_USYM || action == DTRACEACT_UMOD ||
				       action == DTRACEACT_UADDR
			       ? NULL
			       : "an address, usym( ), umod( ) or uaddr( )";
	case D_FORMAT_STACK:
		return action == DTRACEACT_STACK || action == DTRACEACT_USTACK ||
				       action == DTRACEACT_JSTACK
			       ? NULL
			       : "a stack";
	default:
		return d_is_scalar(value.type) ? NULL : "an integer or a pointer";
	}
}

static void match_value(struct matcher *matcher, uint32_t number, char letter,
			enum d_format_operand operand, bool is_star)
{
	struct d_compiler *compiler = matcher->compiler;
	const char *noun = matcher->is_printa ? "key" : "argument", *wanted;
	struct d_value *value = &matcher->values.items[matcher->taken];

	if (matcher->taken == matcher->values.count) {
		d_fail(compiler, is_star ? "D_PRINTF_DYN_PROTO" : "D_PRINTF_ARG_PROTO",
		       "%s( ) prototype mismatch: conversion #%u (%%%c) is missing its %s%s",
		       matcher->function, number, letter, is_star ? "* " : "", noun);
		return;
	}
	matcher->taken++;
	wanted = mismatch(operand, *value);
	if (wanted)
		d_fail(compiler, is_star ? "D_PRINTF_DYN_TYPE" : "D_PRINTF_ARG_TYPE",
		       "%s( ) %s #%u is incompatible with conversion #%u (%%%c): it must be %s, not %s",
		       matcher->function, noun, matcher->taken + !matcher->is_printa, number,
		       letter, wanted, value->type->name);
	else if (operand == D_FORMAT_STRING)
		value->type = d_basic(compiler, D_TYPE_STRING);
	else if (!value->action && d_points(value->type))
		value->type = d_basic(compiler, D_TYPE_ULONG);
}

static void match_conversion(struct matcher *matcher, uint32_t number,
			     const struct d_conversion *conversion)
{
	if (conversion->has_width_argument)
		match_value(matcher, number, conversion->letter, D_FORMAT_INTEGER, true);
	if (conversion->has_precision_argument)
		match_value(matcher, number, conversion->letter, D_FORMAT_INTEGER, true);
	if (!conversion->is_aggregation)
		match_value(matcher, number, conversion->letter, conversion->operand, false);
	else if (!matcher->is_printa)
		d_fail(matcher->compiler, "D_PRINTF_AGG_CONV",
		       "%%@ prints an aggregation, and is only for printa( )");
	else if (mismatch(conversion->operand, d_zero(matcher->compiler)))
		d_fail(matcher->compiler, "D_PRINTF_ARG_TYPE",
		       "conversion #%u (%%@%c) cannot print an aggregation's value, which is an integer",
		       number, conversion->letter);
}

static void match_format(struct matcher *matcher, struct d_invocation *call)
{
	struct d_compiler *compiler = matcher->compiler;
	const char *text = call->arguments.items[0].literal;
	const struct d_format *format;
	uint32_t number = 0;
	struct error err;

	if (!text) {
		d_fail(compiler, "D_PRINTF_ARG_FMT",
		       "the format of %s( ) must be a string constant", matcher->function);
		return;
	}
	/* To freopen(), nothing is the file that it started with. */
	if (!text[0] && call->action->kind != DTRACEACT_FREOPEN)
		d_fail(compiler, "D_PRINTF_FMT_EMPTY", "the format of %s( ) is empty",
		       matcher->function);
	if (!strcmp(text, ".") && call->action->kind == DTRACEACT_FREOPEN)
		d_fail(compiler, "D_FREOPEN_INVALID", "freopen( ) cannot write to \".\"");
	format = call->action->format = d_format_parse(text, &compiler->arena, &err);
	if (!format)
		d_fail(compiler, "D_SYNTAX", "%s", err.message);
	for (uint32_t i = 0; format && i < format->conversion_count && !compiler->failed; i++) {
		if (format->conversions[i].operand != D_FORMAT_NOTHING)
			match_conversion(matcher, ++number, &format->conversions[i]);
	}
}

struct d_value d_check_printf(struct d_compiler *compiler, struct d_invocation *call)
{
	struct matcher matcher = { compiler,
				   call->callee->name,
				   { call->arguments.items + 1, call->arguments.count - 1 } };
	const struct d_step *step = d_number(compiler, 0);

	match_format(&matcher, call);
	if (matcher.taken < matcher.values.count)
		d_fail(compiler, "D_PRINTF_ARG_EXTRA",
		       "%s( ) prototype mismatch: only %u arguments required by this format string",
		       matcher.function, matcher.taken + 1);
	for (uint32_t i = 0; i < matcher.taken && !compiler->failed; i++)
		step = d_then(compiler, step, d_record(compiler, call, matcher.values.items[i]));
	if (!matcher.taken)
		d_record_nothing(compiler, call);
	return d_void(compiler, step);
}

static struct d_value key_value(struct d_compiler *compiler, const struct d_datum *key)
{
	struct d_value value = d_plain(key->type, d_number(compiler, 1));

	value.action = key->type->kind == D_OPAQUE ? key->action : 0;
	return value;
}

static void match_aggregations(struct d_compiler *compiler, const struct d_symbol *first,
			       const struct d_symbol *other)
{
	if (first->signature.count != other->signature.count)
		d_fail(compiler, "D_PRINTA_AGGKEY", "printa( ): %s has %u keys, and %s has %u",
		       first->name, first->signature.count, other->name, other->signature.count);
	for (uint32_t i = 0; i < first->signature.count && !compiler->failed; i++) {
		const struct d_datum *left = &first->signature.keys[i],
				     *right = &other->signature.keys[i];

		if (left->action != right->action ||
		    (left->type->kind != D_OPAQUE &&
		     !d_suits(left->type, key_value(compiler, right))))
			d_fail(compiler, "D_PRINTA_AGGPROTO",
			       "printa( ): key #%u is %s in %s, and %s in %s", i + 1,
			       left->type->name, first->name, right->type->name, other->name);
	}
}

static void match_keys(struct d_compiler *compiler, struct d_invocation *call,
		       const struct d_signature *keys)
{
	struct matcher matcher = { compiler, "printa", .is_printa = true };

	matcher.values.items = d_allocate(compiler, keys->count * sizeof(struct d_value));
	for (; matcher.values.items && matcher.values.count < keys->count; matcher.values.count++)
		matcher.values.items[matcher.values.count] =
			key_value(compiler, &keys->keys[matcher.values.count]);
	match_format(&matcher, call);
}

struct d_value d_check_printa(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_value *arguments = call->arguments.items;
	uint32_t first = arguments[0].type->kind == D_STRING;
	const struct d_step *step = d_number(compiler, 0);

	if (first == call->arguments.count)
		d_fail(compiler, "D_PRINTA_PROTO",
		       "printa( ) needs an aggregation after its format");
	for (uint32_t i = first; i < call->arguments.count && !compiler->failed; i++) {
		struct d_value id = d_aggregation_id(compiler, call, i, "D_PRINTA_AGGARG");

		if (compiler->failed)
			break;
		match_aggregations(compiler, arguments[first].symbol, arguments[i].symbol);
		step = d_then(compiler, step, d_record(compiler, call, id));
	}
	if (first && !compiler->failed)
		match_keys(compiler, call, &arguments[first].symbol->signature);
	return d_void(compiler, step);
}
