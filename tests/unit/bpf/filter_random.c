/*
 * Random filters on random events. An expression is written and evaluated in the same walk, by
 * code that shares nothing with the compiler. All data ends at a page that cannot be read.
 */
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bpf/helpers.h"
#include "engines.h"
#include "event/context.h"
#include "filter/filter.h"
#include "random.h"

#define FIELDS 12
#define MAX_LENGTH 4
#define UNARY 9 /* a precedence */

/* A field as the evaluator knows it. */
struct variable {
	const struct sillage_field *field;
	unsigned length;
	long double numbers[MAX_LENGTH]; /* wide enough for any 64-bit integer */
	char text[8];
};

struct result {
	long double number;
	bool is_float;
	bool faults; /* an index or a shift was out of range */
};

static struct sillage_field fields[2 * FIELDS + 1];
static struct variable variables[FIELDS];
static struct firing_context context;
static struct buffer image, text;
static char *pages;

/* Slot 0 to FIELDS. */
static void *against_guard(int slot, const void *data, size_t size)
{
	return memcpy(pages + (2L * slot + 1) * getpagesize() - size, data, size);
}

static double random_float(void)
{
	static const double floats[] = { 0,	 -0.0, 0.5,	 -0.5,	    0.1, 1e-40,
					 5e-324, 1e30, INFINITY, -INFINITY, NAN };

	return one_in(2) ? RANDOM_ITEM(floats) : (double)(int64_t)random_integer();
}

static void append_bits(struct buffer *out, const struct sillage_field *field, uint64_t bits)
{
	bool is_big = (field->flags & SILLAGE_FIELD_BIG_ENDIAN) || BYTE_ORDER == BIG_ENDIAN;

	for (int i = 0; i < field->size; i++)
		buffer_append(out, &(uint8_t){ bits >> 8 * (is_big ? field->size - 1 - i : i) }, 1);
}

static long double append_number(struct buffer *out, const struct sillage_field *field)
{
	union {
		double wide;
		float narrow;
		uint64_t u64;
		uint32_t u32;
	} value = { .wide = random_float() };
	int unused = 64 - 8 * field->size;

	if (field->type == SILLAGE_TYPE_FLOAT && field->size == 4) {
		value.narrow = (float)value.wide;
		append_bits(out, field, value.u32);
		return value.narrow;
	}
	if (field->type != SILLAGE_TYPE_FLOAT)
		value.u64 = random_integer();
	append_bits(out, field, value.u64);
	if (field->type == SILLAGE_TYPE_FLOAT)
		return value.wide;
	if (field->type == SILLAGE_TYPE_SIGNED)
		return (int64_t)(value.u64 << unused) >> unused;
	return (int64_t)(value.u64 << unused >> unused);
}

static void append_text(struct buffer *out, struct variable *variable)
{
	unsigned length = random_below(variable->length + 1);

	for (unsigned i = 0; i < length; i++)
		variable->text[i] = "aab*\\\xe9"[random_below(6)];
	/* A text that fills its array has no NUL; one that does not has nothing after it. */
	buffer_append(out, variable->text,
		      length + (length < variable->length ||
				variable->field->shape == SILLAGE_SHAPE_STRING));
}

static void append_pointer(struct variable *variable)
{
	struct buffer data = { 0 };
	const void *pointer = NULL;

	if (!one_in(8)) {
		if (field_is_text(variable->field))
			append_text(&data, variable);
		for (unsigned i = 0; i < variable->length && !field_is_text(variable->field); i++)
			variable->numbers[i] = append_number(&data, variable->field);
		pointer =
			against_guard(variable - variables, data.size ? data.data : "", data.size);
	} else if (variable->field->shape == SILLAGE_SHAPE_STRING) {
		memcpy(variable->text, "(null)", sizeof("(null)"));
	}
	buffer_append(&image, &pointer, sizeof(pointer));
	buffer_release(&data);
}

/* Adds a field, with its length before it if it needs one, and returns the next free place. */
static struct sillage_field *add_field(struct sillage_field *field, int number)
{
	static const char *const names[FIELDS] = { "a", "b", "c", "d", "e", "f",
						   "g", "h", "i", "j", "k", "L" };
	static const uint8_t types[] = { SILLAGE_TYPE_SIGNED, SILLAGE_TYPE_UNSIGNED,
					 SILLAGE_TYPE_FLOAT, SILLAGE_TYPE_BLOB };
	static const uint8_t shapes[] = { SILLAGE_SHAPE_ARRAY, SILLAGE_SHAPE_SEQUENCE };
	struct variable *variable = &variables[number];
	bool is_text = number < 3;
	uint8_t type = is_text ? SILLAGE_TYPE_TEXT : RANDOM_ITEM(types),
		shape = RANDOM_ITEM(shapes);
	bool is_bytes = is_text || type == SILLAGE_TYPE_BLOB;
	unsigned length = shape == SILLAGE_SHAPE_ARRAY ? MAX_LENGTH : random_below(MAX_LENGTH + 1);

	if (type != SILLAGE_TYPE_BLOB && one_in(2))
		shape = is_text ? SILLAGE_SHAPE_STRING : SILLAGE_SHAPE_SCALAR;
	if (shape == SILLAGE_SHAPE_SEQUENCE) {
		*field = (struct sillage_field){ "_length", .size = 1 << random_below(4) };
		append_bits(&image, field++, length);
	}
	*field = (struct sillage_field){
		names[number], shape, type, 1, random_below(8), MAX_LENGTH
	};
	if (!is_bytes)
		field->size =
			type == SILLAGE_TYPE_FLOAT ? 4 << random_below(2) : 1 << random_below(4);
	*variable = (struct variable){ field, shape == SILLAGE_SHAPE_SCALAR ? 1 : length };
	if (shape == SILLAGE_SHAPE_SCALAR)
		variable->numbers[0] = append_number(&image, field);
	else
		append_pointer(variable);
	return field + 1;
}

static const void *random_event(void)
{
	struct sillage_field *field = fields;

	buffer_truncate(&image, 0);
	for (int i = 0; i < FIELDS; i++)
		field = add_field(field, i);
	field->name = NULL;
	context = (struct firing_context){ .vtid = (int32_t)random_integer(), .procname = "ab" };
	return against_guard(FIELDS, image.data, image.size);
}

static struct result write_leaf(bool may_be_float)
{
	static const char *const formats[] = { "%" PRIu64, "%#" PRIx64 "UL", "%#" PRIo64 };
	const struct variable *variable = &variables[3 + random_below(FIELDS - 3)];
	bool is_float = variable->field->type == SILLAGE_TYPE_FLOAT;
	double real = fabs(random_float());
	uint64_t integer = random_integer();
	unsigned index = 0;

	if (may_be_float && isfinite(real) && one_in(8)) {
		buffer_printf(&text, one_in(2) ? "%a" : "%.17e", real);
		return (struct result){ real, true };
	}
	if (one_in(3) || (is_float && !may_be_float)) {
		buffer_printf(&text, RANDOM_ITEM(formats), integer);
		return (struct result){ (int64_t)integer };
	}
	if (one_in(16)) {
		buffer_puts(&text, "$ctx.vtid");
		return (struct result){ context.vtid };
	}
	buffer_puts(&text, variable->field->name);
	if (variable->field->shape != SILLAGE_SHAPE_SCALAR) {
		index = random_below(1 + random_below(MAX_LENGTH));
		buffer_printf(&text, "[%u]", index);
	}
	return (struct result){ variable->numbers[index], is_float, index >= variable->length };
}

static const struct {
	const char *text;
	int precedence;
} binary[] = { { "==", 3 }, { "!=", 3 }, { "<", 4 },  { "<=", 4 }, { ">", 4 },
	       { ">=", 4 }, { "||", 1 }, { "&&", 2 }, { "|", 5 },  { "^", 6 },
	       { "&", 7 },  { "<<", 8 }, { ">>", 8 } };

static bool compare(unsigned op, long double a, long double b)
{
	const bool outcomes[] = { a == b, a != b, (a < b), a <= b, (a > b), a >= b };

	return outcomes[op];
}

static const char *write_text_field(void)
{
	const struct variable *variable = &variables[random_below(3)];
	bool is_context = one_in(8);

	buffer_puts(&text, is_context ? "$ctx.procname" : variable->field->name);
	return is_context ? context.procname : variable->text;
}

/* These escapes mean the same to fnmatch(). */
static const char *write_pattern(void)
{
	static const char *const parts[] = { "a", "a", "b", "*", "*", "\\*", "\\\\", "(null)" };
	static char pattern[64];
	char *end = pattern;

	*end = '\0';
	for (int count = random_below(5); count; count--)
		end = stpcpy(end, RANDOM_ITEM(parts));
	buffer_printf(&text, "\"%s\"", pattern);
	return pattern;
}

static struct result write_text_comparison(void)
{
	unsigned form = random_below(3), op = random_below(form ? 2 : 6);
	const char *left, *right;
	int order;

	buffer_puts(&text, "(");
	left = form == 1 ? write_pattern() : write_text_field();
	buffer_puts(&text, binary[op].text);
	right = form == 2 ? write_pattern() : write_text_field();
	buffer_puts(&text, ")");
	if (form)
		order = form == 1 ? fnmatch(left, right, 0) : fnmatch(right, left, 0);
	else
		order = strcmp(left, right);
	return (struct result){ compare(op, order, 0) };
}

static struct result apply(unsigned op, struct result a, struct result b)
{
	const char *name = binary[op].text;
	struct result result = { .faults = a.faults || b.faults };
	uint64_t x, y;

	if (binary[op].precedence <= 2) {
		if ((a.number != 0) == (*name == '|'))
			return (struct result){ a.number != 0, false, a.faults };
		result.number = b.number != 0;
		return result;
	}
	if (binary[op].precedence <= 4) {
		result.number = compare(op, a.number, b.number);
		return result;
	}
	x = (int64_t)a.number;
	y = (int64_t)b.number;
	if (binary[op].precedence == 8) {
		result.faults |= y > 63;
		result.number = (int64_t)(*name == '<' ? x << y % 64 : x >> y % 64);
	} else {
		result.number = (int64_t)(*name == '&' ? x & y : *name == '|' ? x | y : x ^ y);
	}
	return result;
}

static struct result write_expression(int depth, int lowest, bool may_be_float);

static struct result write_unary(int depth, bool may_be_float)
{
	char op = "+-!~"[random_below(4)];
	struct result result;

	buffer_append(&text, &op, 1);
	result = write_expression(depth, UNARY, op == '!' || (may_be_float && op != '~'));
	if (op == '!')
		return (struct result){ result.number == 0, false, result.faults };
	if (op == '~')
		result.number = ~(int64_t)result.number;
	if (op == '-')
		result.number = result.is_float ? -result.number
						: (int64_t)(0 - (uint64_t)(int64_t)result.number);
	return result;
}

/* Has parentheses only where precedence asks for them, or by chance. */
static struct result write_expression(int depth, int lowest, bool may_be_float)
{
	unsigned op = random_below(ARRAY_SIZE(binary));
	int precedence = binary[op].precedence;
	bool is_grouped = precedence < lowest || one_in(10);
	struct result left, right;

	if (!depth || one_in(6))
		return one_in(6) ? write_text_comparison() : write_leaf(may_be_float);
	if (one_in(6))
		return write_unary(depth - 1, may_be_float);
	buffer_puts(&text, is_grouped ? "(" : "");
	left = write_expression(depth - 1, precedence, precedence <= 4);
	buffer_printf(&text, one_in(2) ? " %s " : "%s", binary[op].text);
	if (precedence == 8 && !one_in(4)) {
		right = (struct result){ random_below(64) };
		buffer_printf(&text, "%d", (int)right.number);
	} else {
		right = write_expression(depth - 1, precedence + 1, precedence <= 4);
	}
	buffer_puts(&text, is_grouped ? ")" : "");
	return apply(op, left, right);
}

static struct filter *random_filter(bool *is_true)
{
	size_t start = text.size;
	struct filter *filter;
	struct result result;
	struct error err;

	/* Asking for the exact value finds more than asking whether it is zero. */
	buffer_puts(&text, "(");
	result = write_expression(random_below(5), 0, true);
	buffer_puts(&text, ")");
	if (!result.is_float && one_in(2)) {
		buffer_printf(&text, "==%" PRId64, (int64_t)result.number);
		result.number = 1;
	}
	*is_true |= result.number != 0 && !result.faults;
	filter = filter_parse(text.data + start, FILTER_APP, &err);
	if (!filter)
		fail_msg("%s", err.message);
	buffer_puts(&text, "\n");
	return filter;
}

static bool check_seed(unsigned seed)
{
	const struct sillage_class class = { "test:event", fields };
	size_t count = seed % 8 ? 1 : 3;
	struct filter_program program;
	struct filter *filters[3];
	bool expected = false, got;
	const void *event;
	struct error err;

	random_state = seed;
	event = random_event();
	buffer_truncate(&text, 0);
	for (size_t i = 0; i < count; i++)
		filters[i] = random_filter(&expected);
	if (filter_compile((const struct filter **)filters, count, &class, &program, &err))
		fail_msg("%s", err.message);
	got = program.code &&
	      run_on_both(program.code, event, program.members ? &context : NULL, ebpf_helpers);
	if (got != expected)
		fail_msg("seed %u: expected %d of %s", seed, expected, text.data);
	free(program.code);
	for (size_t i = 0; i < count; i++)
		filter_free(filters[i]);
	return got;
}

TEST(compiled_filters_agree_with_direct_evaluation)
{
	const size_t page = getpagesize(), size = 2 * (FIELDS + 1) * page;
	const unsigned seeds = 50000;
	unsigned accepted = 0;

	pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t at = 0; at < size; at += 2 * page)
		assert_return_code(mprotect(pages + at, page, PROT_READ | PROT_WRITE), errno);
	for (unsigned seed = 0; seed < seeds; seed++)
		accepted += check_seed(seed);
	assert_in_range(accepted, seeds / 5, seeds * 4 / 5);
	munmap(pages, size);
	buffer_release(&image);
	buffer_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compiled_filters_agree_with_direct_evaluation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
