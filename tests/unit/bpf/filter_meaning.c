/* Filters and captures on one known event. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/helpers.h"
#include "engines.h"
#include "event/context.h"
#include "filter/capture.h"
#include "filter/matcher.h"

static const struct sillage_field fields[] = {
	{ "id", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 4 },
	{ "size", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8 },
	{ "all_ones", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8 },
	{ "ratio", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 4 },
	{ "nan", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 8 },
	{ "path", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "odd", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "pair", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_SIGNED, 2, 0, 2 },
	{ "_blob_length", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 4 },
	{ "blob", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_BLOB, 1 },
	{ NULL }
};
static const struct sillage_class class = { "app:event", fields };

static const struct __attribute__((packed)) image {
	int32_t id;
	uint64_t size, all_ones;
	float ratio;
	double nan;
	const char *path, *odd;
	const int16_t *pair;
	uint32_t blob_length;
	const char *blob;
} image = { 23,	 2048,	       UINT64_MAX,   0.5F,
	    NAN, "/var/a.log", "*\\\"'\t\n", (const int16_t[]){ -1, 7 },
	    2,	 "\xff\xd8" };

static const struct firing_context context = {
	.vpid = 10, .vtid = 11, .procname = "server", .pthread_id = 12, .ip = 13, .cpu_id = 2
};

static struct filter *parse(const char *text, enum filter_subject subject)
{
	struct error err;
	struct filter *filter = filter_parse(text, subject, &err);

	if (!filter)
		fail_msg("%s", err.message);
	return filter;
}

/* `other` may be NULL. */
static struct filter_program compile(const char *text, const char *other)
{
	struct filter *filters[] = { parse(text, FILTER_APP),
				     other ? parse(other, FILTER_APP) : NULL };
	struct filter_program program;
	struct error err;

	assert_int_equal(filter_compile((const struct filter **)filters, other ? 2 : 1, &class,
					&program, &err),
			 0);
	filter_free(filters[0]);
	filter_free(filters[1]);
	return program;
}

static bool passes(const char *text, const char *other)
{
	struct filter_program program = compile(text, other);
	bool result = program.code && run_on_both(program.code, &image, &context, ebpf_helpers);

	free(program.code);
	return result;
}

static void assert_all(bool expected, const char *const *texts)
{
	for (; *texts; texts++) {
		if (passes(*texts, NULL) != expected)
			fail_msg("should be %s: %s", expected ? "true" : "false", *texts);
	}
}

#define ASSERT_ALL(expected, ...) assert_all(expected, (const char *const[]){ __VA_ARGS__, NULL })

TEST(bit_operators_bind_tighter_than_comparisons)
{
	ASSERT_ALL(true, "2 & 2 == 2", "id & 0xf0 == 0x10 && size >> 8 <= 8",
		   "1 | 2 ^ 3 & 1 << 1 == 1", "1 || 0 && 0", "0 == 1 > 2", "!(id == 1) == 1");
}

TEST(literals_take_every_form)
{
	ASSERT_ALL(true, "id == 23u", "id == 027", "id == 0X17LL", "id == 23.", "id == .23e2f",
		   "id == 2.3E+1L", "id == 0x1.7p4", "id == 0x17.", "id == 023e0",
		   "path == '/var/*'", "path == L\"/var/a.log\"", "odd == \"\\*\\\\\\\"\\'\\t\\n\"",
		   "\xef\xbb\xbfid /* x */ == // y\r\n 23\r\n");
}

TEST(integers_are_signed_64_bits_and_shift_as_unsigned)
{
	ASSERT_ALL(true, "all_ones == -1", "all_ones == 0xffffffffffffffff", "all_ones < 0",
		   "pair[0] == -1", "pair[0] >> 63 == 1", "-9223372036854775808 < 0");
}

TEST(floats_compare_exactly_and_are_true_unless_zero)
{
	ASSERT_ALL(true, "ratio", "ratio && id", "ratio == .5", "-ratio < 0", "nan != nan", "nan",
		   "9007199254740993 > 9007199254740992.");
	ASSERT_ALL(false, "!ratio", "nan < 1", "nan >= 1", "nan == nan", "-0.");
}

TEST(floats_leave_the_floating_point_flags_alone)
{
	struct filter_program program = compile("nan < 1 || 9007199254740993 < ratio", NULL);

	feclearexcept(FE_ALL_EXCEPT);
	assert_false(run_on_both(program.code, &image, NULL, ebpf_helpers));
	assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
	free(program.code);
}

TEST(strings_match_whole)
{
	ASSERT_ALL(true, "path == \"*.log\"", "\"/*/*.*\" == path", "path != odd", "path < \"/w\"");
	ASSERT_ALL(false, "path == \"/var\"", "path == \"*.lo\"", "path == \"/var/\\*\"",
		   "path == \"/var/a.log*g\"", "path == \"*log*g\"", "path == \"*a*a*a*\"");
}

TEST(fault_makes_the_whole_filter_false_only_if_reached)
{
	ASSERT_ALL(true, "blob[0] == 0xff && _blob_length == 2", "id == 23 || blob[2]");
	ASSERT_ALL(false, "blob[2] || 1", "!blob[2]", "blob[0xffffffffffffffff] || 1",
		   "id << 64 || 1", "!(id >> -1)", "1 << size || 1");
}

TEST(filter_that_does_not_fit_the_class_is_false_and_says_why)
{
	static const struct {
		const char *text;
		int code;
		const char *why;
	} cases[] = {
		{ "1 || statu == 1", ENOENT, "there is no field `statu`" },
		{ "!$ctx.prio", ENOENT, "there is no field `$ctx.prio`" },
		{ "$app.a:b != 1", ENOENT, "there is no field `$app.a:b`" },
		{ "id.x", ENOENT, "there is no field `id.x`" },
		{ "1 || pair[2]", EINVAL, "`pair[2]` is past the end of an array of 2" },
		{ "id[0]", EINVAL, "`id` is a number, which has no elements" },
		{ "path[0]", EINVAL, "`path` is a string, which has no elements" },
		{ "path != 1", EINVAL, "`path` (a string) cannot be compared with an integer" },
		{ "blob != 1", EINVAL, "`!=` does not apply to `blob` (an array)" },
		{ "ratio | 1", EINVAL, "`|` does not apply to `ratio` (a float)" },
		{ "path", EINVAL, "`path` (a string) is neither true nor false" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct filter *filter = parse(cases[i].text, FILTER_APP);
		struct error err;

		assert_int_equal(filter_check(filter, &class, &err), -1);
		assert_int_equal(err.code, cases[i].code);
		assert_string_equal(err.message, cases[i].why);
		assert_null(compile(cases[i].text, NULL).code);
		filter_free(filter);
	}
}

TEST(one_true_filter_of_several_is_enough)
{
	assert_true(passes("missing", "id == 23"));
	assert_true(passes("blob[9]", "path == \"/*\""));
	assert_true(passes("id == 23", "0"));
	assert_false(passes("id == 1", "size == 1"));
	assert_null(compile("id == 23 && 1 > 2", "missing").code);
}

TEST(program_names_the_context_members_that_it_reads)
{
	struct filter_program program =
		compile("$ctx.vtid == 1 || 0 && $ctx.ip", "$ctx.procname == \"a\"");

	assert_int_equal(program.members, FIRING_VTID | FIRING_PROCNAME);
	free(program.code);
	ASSERT_ALL(true, "$ctx.vpid == 10", "$ctx.vtid == 11", "$ctx.pthread_id == 12",
		   "$ctx.ip == 13", "$ctx.cpu_id == 2", "$ctx.procname == \"ser*\"");
}

TEST(largest_filters_compile)
{
	struct buffer text = { 0 };

	while (text.size < FILTER_MAX_LENGTH - 30)
		buffer_puts(&text, "blob[1]<.1||");
	buffer_puts(&text, "id==23");
	assert_true(passes(text.data, NULL));

	buffer_truncate(&text, 0);
	for (int i = 1; i < FILTER_MAX_NESTING; i++)
		buffer_puts(&text, "~id^(");
	buffer_puts(&text, "~id");
	for (int i = 1; i < FILTER_MAX_NESTING; i++)
		buffer_puts(&text, ")");
	assert_false(passes(text.data, NULL));
	buffer_release(&text);
}

TEST(two_integer_terms_need_no_frame)
{
	struct filter_program program = compile("id == 23 && size >= 2048", NULL);
	struct buffer code = { 0 };
	struct error err;

	assert_int_equal(program.code->count, 8);
	assert_int_equal(ebpf_jit(program.code, &code, &err), 0);
	assert_in_range(code.size, 1, 44); /* a push and its pops would be 3 more */
	buffer_release(&code);
	free(program.code);
}

static bool matches(const char *text, const struct sillage_field *only, const void *value)
{
	const struct sillage_field list[] = { *only, { NULL } };
	struct filter *filter = parse(text, FILTER_TRACE);
	struct error err;
	struct filter_matcher *matcher =
		filter_matcher_create(filter, &(struct sillage_class){ "e", list }, &err);
	bool result = filter_matcher_accepts(matcher, value);

	filter_matcher_free(matcher);
	filter_free(filter);
	return result;
}

TEST(subnormal_float_equals_the_same_double)
{
	const struct sillage_field field = { "x", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 4 };

	assert_true(matches("x == 0x3p-149", &field, &(float){ 0x3p-149F }));
}

TEST(element_may_be_further_than_an_instruction_reaches)
{
	static const uint64_t many[10000] = { [9999] = 7 };
	const struct sillage_field field = { "x", SILLAGE_SHAPE_ARRAY, .size = 8, .length = 10000 };

	assert_true(matches("x[9999] == 7 && !x[4096]", &field, &(const void *){ many }));
}

TEST(matcher_finds_any_path_among_the_fields_of_its_class)
{
	static const struct sillage_field made_up[] = {
		{ "$ctx.vuid", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 8 },
		{ "a.b[1]", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 8 },
		{ NULL }
	};
	static const char *const texts[] = { "$ctx.vuid == 5 && a.b[1] == 6", "$ctx.vpid || 1" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct filter *filter = parse(texts[i], FILTER_TRACE);
		struct error err;
		struct filter_matcher *matcher = filter_matcher_create(
			filter, &(struct sillage_class){ "e", made_up }, &err);

		filter_free(filter);
		assert_int_equal(filter_matcher_accepts(matcher, (int64_t[]){ 5, 6 }), i == 0);
		assert_false(filter_matcher_accepts(matcher, (int64_t[]){ 5, 7 }));
		filter_matcher_free(matcher);
	}
}

static int locate(const char *text, struct field_location *location)
{
	struct error err;
	struct field_path *path = capture_parse(text, &err);
	int result = field_locate(path, &class, location, &err);

	field_path_free(path);
	return result;
}

TEST(capture_resolves_to_a_place_or_is_unavailable)
{
	struct field_location at;

	assert_int_equal(locate("blob[5]", &at), 0);
	assert_string_equal(at.field->name, "blob");
	assert_int_equal(at.offset, offsetof(struct image, blob));
	assert_true(at.is_element && at.index == 5 && !at.member);

	assert_int_equal(locate("pair", &at), 0);
	assert_false(at.is_element);

	assert_int_equal(locate("$ctx.cpu_id", &at), 0);
	assert_int_equal(at.member, FIRING_CPU_ID);
	assert_int_equal(at.offset, offsetof(struct firing_context, cpu_id));

	assert_int_equal(locate("pair[2]", &at), -1);
	assert_int_equal(locate("$ctx.prio", &at), -1);
	assert_int_equal(locate("$app.a:b", &at), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bit_operators_bind_tighter_than_comparisons),
		cmocka_unit_test(literals_take_every_form),
		cmocka_unit_test(integers_are_signed_64_bits_and_shift_as_unsigned),
		cmocka_unit_test(floats_compare_exactly_and_are_true_unless_zero),
		cmocka_unit_test(floats_leave_the_floating_point_flags_alone),
		cmocka_unit_test(strings_match_whole),
		cmocka_unit_test(fault_makes_the_whole_filter_false_only_if_reached),
		cmocka_unit_test(filter_that_does_not_fit_the_class_is_false_and_says_why),
		cmocka_unit_test(one_true_filter_of_several_is_enough),
		cmocka_unit_test(program_names_the_context_members_that_it_reads),
		cmocka_unit_test(largest_filters_compile),
		cmocka_unit_test(two_integer_terms_need_no_frame),
		cmocka_unit_test(subnormal_float_equals_the_same_double),
		cmocka_unit_test(element_may_be_further_than_an_instruction_reaches),
		cmocka_unit_test(matcher_finds_any_path_among_the_fields_of_its_class),
		cmocka_unit_test(capture_resolves_to_a_place_or_is_unavailable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
