/* A precheck agrees with the compiled filter, at the edges of every type and every range. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bpf/helpers.h"
#include "engines.h"
#include "filter/filter.h"
#include "random.h"

static const struct sillage_field fields[] = {
	{ "tiny", .type = SILLAGE_TYPE_SIGNED, .size = 1 },
	{ "i32", .type = SILLAGE_TYPE_SIGNED, .size = 4 },
	{ "u32", .type = SILLAGE_TYPE_UNSIGNED, .size = 4 },
	{ "i64", .type = SILLAGE_TYPE_SIGNED, .size = 8 },
	{ "u64", .type = SILLAGE_TYPE_UNSIGNED, .size = 8 },
	{ "net", .type = SILLAGE_TYPE_UNSIGNED, .size = 4, .flags = SILLAGE_FIELD_BIG_ENDIAN },
	{ "real", .type = SILLAGE_TYPE_FLOAT, .size = 4 },
	{ NULL },
};

struct __attribute__((packed)) image {
	int8_t tiny;
	int32_t i32;
	uint32_t u32;
	int64_t i64;
	uint64_t u64;
	uint32_t net;
	float real;
};

static int64_t near_an_edge(void)
{
	static const int64_t edges[] = { 0, 500, INT32_MIN, INT32_MAX, UINT32_MAX, INT64_MIN };

	return (int64_t)((uint64_t)RANDOM_ITEM(edges) + random_below(5) - 2);
}

static struct filter_program compile(const char *text)
{
	const struct sillage_class class = { "test:event", fields };
	struct filter_program program;
	struct error err;
	struct filter *filter = filter_parse(text, FILTER_APP, &err);

	assert_non_null(filter);
	assert_false(filter_compile((const struct filter **)&filter, 1, &class, &program, &err));
	filter_free(filter);
	return program;
}

static void write_filter(struct buffer *text)
{
	static const char *const comparisons[] = { "==", "!=", "<", "<=", ">", ">=" };

	buffer_truncate(text, 0);
	for (unsigned left = 1 + random_below(3); left--;) {
		const char *name = fields[random_below(ARRAY_SIZE(fields) - 1)].name;
		const char *comparison = RANDOM_ITEM(comparisons);

		if (one_in(2))
			buffer_printf(text, "%s %s %" PRId64, name, comparison, near_an_edge());
		else
			buffer_printf(text, "%" PRId64 " %s %s", near_an_edge(), comparison, name);
		buffer_puts(text, !left ? "" : one_in(5) ? " || " : " && ");
	}
}

TEST(precheck_rejects_only_what_the_filter_does)
{
	struct buffer text = { 0 };
	unsigned checked = 0;

	for (unsigned seed = 0; seed < 20000; seed++) {
		struct filter_program program;

		random_state = seed;
		write_filter(&text);
		program = compile(text.data);
		for (int i = 0; program.precheck.is_set && i < 40; i++, checked++) {
			const struct image image = {
				near_an_edge(), near_an_edge(), near_an_edge(),
				near_an_edge(), near_an_edge(), near_an_edge()
			};
			bool passes = ebpf_interpret(program.code, &image, NULL, ebpf_helpers);

			if (precheck_rejects(&program.precheck, &image)
				    ? passes
				    : !passes && program.precheck.is_whole)
				fail_msg("seed %u: %s", seed, text.data);
		}
		free(program.code);
	}
	assert_true(checked > 100000);
	buffer_release(&text);
}

TEST(usual_filters_have_a_precheck)
{
	static const struct {
		const char *text;
		bool is_set, is_whole;
	} cases[] = {
		{ "i32 >= 500", true, true },
		{ "i64 >= 0 && i32 == 500", true, true },
		{ "u32 == 1 && -7 != u64", true, true },
		{ "real > 0.5 && u32 == 1", true, false },
		{ "i32 > 0 && i32 < 9 && u32 == 1", true, false },
		{ "i32 > 0 || u32 == 1" },
		{ "$ctx.vpid == 1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct filter_program program = compile(cases[i].text);

		assert_int_equal(program.precheck.is_set, cases[i].is_set);
		assert_int_equal(program.precheck.is_whole, cases[i].is_whole);
		free(program.code);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(precheck_rejects_only_what_the_filter_does),
		cmocka_unit_test(usual_filters_have_a_precheck),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
