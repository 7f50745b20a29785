/* The aggregating functions. Each describes its aggregator, and gives the weight of a value. */
#include <sys/dtrace.h>

#include "dlang/check/function.h"

/* Of a distribution, with the buckets below and above it. */
#define MAX_BUCKETS (UINT16_MAX + 2)

static struct d_value weight_at(struct d_compiler *compiler, const struct d_invocation *call,
				uint32_t at)
{
	if (call->arguments.count && !d_is_scalar(call->arguments.items[0].type))
		d_fail(compiler, "D_AGG_SCALAR", "%s( ) argument #1 must be an integer, not %s",
		       call->callee->name, call->arguments.items[0].type->name);
	return d_plain(d_basic(compiler, D_TYPE_LONG), d_argument_or(compiler, call, at, 1));
}

/* The `parameter` is its number of words. */
static struct d_value check_fixed(struct d_compiler *compiler, struct d_invocation *call)
{
	call->aggregator.words = (uint32_t)call->callee->parameter;
	return weight_at(compiler, call, 1);
}

/* `tag` is completed by TYPE or VAL. */
static int64_t constant(struct d_compiler *compiler, const struct d_invocation *call, uint32_t at,
			const char *tag, int64_t least, int64_t most)
{
	const struct d_step *step = d_argument_or(compiler, call, at, 1);
	int64_t value = (int64_t)step->number;
	bool is_wrong_type = !d_is_number(step) || (least == 1 && value <= 0);

	if (!is_wrong_type && value >= least && value <= most)
		return value;
	d_fail(compiler, d_text(compiler, "%s%s", tag, is_wrong_type ? "TYPE" : "VAL"),
	       "%s( ) argument #%u must be an integer constant from %lld to %lld",
	       call->callee->name, at + 1, (long long)least, (long long)most);
	return most;
}

static struct d_value check_lquantize(struct d_compiler *compiler, struct d_invocation *call)
{
	struct d_value weight = weight_at(compiler, call, 4);
	int64_t base = constant(compiler, call, 1, "D_LQUANT_BASE", INT32_MIN, INT32_MAX);
	int64_t limit = constant(compiler, call, 2, "D_LQUANT_LIM", INT32_MIN, INT32_MAX);
	int64_t step, levels;

	if (limit <= base)
		d_fail(compiler, "D_LQUANT_MISMATCH",
		       "lquantize( )'s base must be less than its limit");
	step = constant(compiler, call, 3, "D_LQUANT_STEP", 1, UINT16_MAX);
	levels = (limit - base) / step;
	if (!levels)
		d_fail(compiler, "D_LQUANT_STEPLARGE",
		       "lquantize( )'s step is larger than its range");
	if (levels > UINT16_MAX)
		d_fail(compiler, "D_LQUANT_STEPSMALL",
		       "lquantize( )'s step gives more than %d levels", UINT16_MAX);
	call->aggregator.words = (uint32_t)levels + 3;
	call->aggregator.parameters = (uint64_t)step << DTRACE_LQUANTIZE_STEPSHIFT |
				      (uint64_t)levels << DTRACE_LQUANTIZE_LEVELSHIFT |
				      (uint32_t)base;
	return weight;
}

/* Those below and above included; 0 if the highest value does not fit in 63 bits. */
static uint64_t count_buckets(int64_t factor, int64_t low, int64_t high, int64_t steps)
{
	uint64_t buckets = 2;
	int64_t end = 1;

	for (int64_t magnitude = 0; magnitude <= high; magnitude++) {
		if (__builtin_mul_overflow(end, factor, &end))
			return 0;
		if (magnitude >= low)
			buckets += (uint64_t)(MIN(end, steps) - MIN(end, steps) / factor);
	}
	return buckets;
}

static struct d_value check_llquantize(struct d_compiler *compiler, struct d_invocation *call)
{
	struct d_value weight = weight_at(compiler, call, 5);
	int64_t factor = constant(compiler, call, 1, "D_LLQUANT_FACTOR", 2, UINT16_MAX);
	int64_t low = constant(compiler, call, 2, "D_LLQUANT_LMAG", 0, UINT16_MAX);
	int64_t high =
		constant(compiler, call, 3, "D_LLQUANT_HMAG", low == 1 ? 0 : low, UINT16_MAX);
	int64_t steps = constant(compiler, call, 4, "D_LLQUANT_STEP", 1, UINT16_MAX),
		power = factor;
	uint64_t buckets = count_buckets(factor, low, high, steps);

	while (power < steps)
		power *= factor;
	if (high < low || !buckets)
		d_fail(compiler, "D_LLQUANT_HMAGVAL",
		       "llquantize( )'s high magnitude must not be below its low one, nor past 64 bits");
	if (steps % factor || power % steps || buckets > MAX_BUCKETS)
		d_fail(compiler, "D_LLQUANT_STEPVAL",
		       "llquantize( )'s steps must be a multiple of its factor, divide the next power "
		       "of it, and give at most %d buckets",
		       MAX_BUCKETS);
	call->aggregator.words = (uint32_t)buckets + 1;
	call->aggregator.parameters = (uint64_t)factor << DTRACE_LLQUANTIZE_FACTORSHIFT |
				      (uint64_t)low << DTRACE_LLQUANTIZE_LOWSHIFT |
				      (uint64_t)high << DTRACE_LLQUANTIZE_HIGHSHIFT |
				      (uint64_t)steps;
	return weight;
}

/* In the order of enum d_function. */
const struct d_callee d_aggregating_functions[] = {
	{ "count", "", check_fixed, NULL, DTRACEAGG_COUNT, 0, 1 },
	{ "sum", "*", check_fixed, NULL, DTRACEAGG_SUM, 0, 1 },
	{ "min", "*", check_fixed, NULL, DTRACEAGG_MIN, 0, 1 },
	{ "max", "*", check_fixed, NULL, DTRACEAGG_MAX, 0, 1 },
	{ "avg", "*", check_fixed, NULL, DTRACEAGG_AVG, 0, 2 },
	{ "stddev", "*", check_fixed, NULL, DTRACEAGG_STDDEV, 0, 4 },
	{ "quantize", "*[i", check_fixed, NULL, DTRACEAGG_QUANTIZE, 0, DTRACE_QUANTIZE_NBUCKETS },
	{ "lquantize", "*ii[ii", check_lquantize, NULL, DTRACEAGG_LQUANTIZE },
	{ "llquantize", "*iiii[i", check_llquantize, NULL, DTRACEAGG_LLQUANTIZE },
	{ NULL },
};

/* The tag for the first parameter that two uses of a distribution do not share. */
static const char *difference(enum d_function function, uint64_t changed)
{
	if (function == D_LQUANTIZE)
		return DTRACE_LQUANTIZE_BASE(changed)	? "D_LQUANT_MATCHBASE"
		       : DTRACE_LQUANTIZE_STEP(changed) ? "D_LQUANT_MATCHSTEP"
							: "D_LQUANT_MATCHLIM";
	return DTRACE_LLQUANTIZE_FACTOR(changed) ? "D_LLQUANT_MATCHFACTOR"
	       : DTRACE_LLQUANTIZE_LOW(changed)	 ? "D_LLQUANT_MATCHLMAG"
	       : DTRACE_LLQUANTIZE_HIGH(changed) ? "D_LLQUANT_MATCHHMAG"
						 : "D_LLQUANT_MATCHSTEPS";
}

static struct d_symbol *define(struct d_compiler *compiler, const char *name,
			       struct d_aggregator aggregator, struct d_values keys)
{
	struct d_aggregation *aggregation = d_new(compiler, struct d_aggregation);
	struct d_signature signature = { 0 };
	struct d_symbol *symbol;

	d_match_keys(compiler, name, &signature, keys);
	*aggregation = (struct d_aggregation){ (uint32_t)compiler->aggregations.count + 1, name + 1,
					       aggregator, signature.keys, signature.count };
	d_append(compiler, &compiler->aggregations, aggregation);
	symbol = d_symbol_add(compiler, D_SYMBOL_AGGREGATION, name, NULL);
	symbol->aggregation = aggregation;
	symbol->signature = signature;
	return symbol;
}

static void redefine(struct d_compiler *compiler, struct d_symbol *symbol,
		     struct d_aggregator aggregator, struct d_values keys)
{
	struct d_aggregator first = symbol->aggregation->aggregator;
	const char *function = d_aggregating_functions[aggregator.function].name;

	if (first.function != aggregator.function)
		d_fail(compiler, "D_AGG_REDEF",
		       "aggregation redefined: %s is %s( ) here, %s( ) before", symbol->name,
		       function, d_aggregating_functions[first.function].name);
	if (first.parameters != aggregator.parameters)
		d_fail(compiler,
		       difference(first.function, first.parameters ^ aggregator.parameters),
		       "%s( ) has other parameters here than where %s is first used", function,
		       symbol->name);
	d_match_keys(compiler, symbol->name, &symbol->signature, keys);
}

const struct d_step *d_aggregate(struct d_compiler *compiler, const char *name,
				 const struct d_node *keys, const struct d_invocation *call,
				 struct d_value weight)
{
	struct d_values values = d_evaluate_all(compiler, keys);
	struct d_symbol *symbol = d_symbol_find(compiler, name);
	struct d_aggregator aggregator = call->aggregator;
	struct d_needs *needs = &compiler->needs;

	aggregator.function = (uint32_t)(call->callee - d_aggregating_functions);
	if (symbol)
		redefine(compiler, symbol, aggregator, values);
	else
		symbol = define(compiler, name, aggregator, values);
	if (compiler->failed)
		return weight.step;
	call->action->kind = (uint16_t)call->callee->number;
	call->action->aggregation = symbol->aggregation;
	needs->aggregation_value_size =
		MAX(needs->aggregation_value_size, aggregator.words * (uint32_t)sizeof(uint64_t));
	return d_call(compiler, D_AGGREGATE,
		      d_key(compiler, symbol->aggregation->id, false, &symbol->signature, values,
			    &needs->aggregation_key_size),
		      d_reserve_constant(compiler, table_key(aggregator)),
		      d_argument_or(compiler, call, 0, 0), weight.step);
}
