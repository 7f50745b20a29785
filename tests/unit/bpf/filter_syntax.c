/* What the parsers of filters and captures refuse, and how they say it. */
#include <stdlib.h>
#include <string.h>

#include "../unit.h"
#include "base/buffer.h"
#include "filter/capture.h"
#include "filter/filter.h"

static const char *refusal(const char *text)
{
	static struct error err;

	if (filter_parse(text, FILTER_APP, &err))
		fail_msg("accepted: %s", text);
	assert_int_equal(err.code, EINVAL);
	return err.message;
}

static void assert_fault(const char *message, const char *text, int column, const char *cause)
{
	struct buffer ending = { 0 };

	buffer_printf(&ending, "\n%s\n%*s^", text, column, "");
	assert_string_equal(strchr(message, '\n'), ending.data);
	if (!memmem(message, strcspn(message, "\n"), cause, strlen(cause)))
		fail_msg("no \"%s\" in: %s", cause, message);
	buffer_release(&ending);
}

struct mistake {
	const char *text;
	int column;
	const char *cause;
};

TEST(bad_filter_is_refused_with_a_caret_under_the_fault)
{
	static const struct mistake mistakes[] = {
		{ "", 0, "expected a field" },
		{ "status >", 8, "found nothing more" },
		{ "id + 1 == 2", 3, "operator `+` is not supported" },
		{ "(id % 2) == 0", 4, "operator `%` is not supported" },
		{ "id = 2", 3, "`==`" },
		{ "a == 1 and b == 2", 7, "expected an operator, but found `and`" },
		{ "a && (b || c", 5, "not closed" },
		{ "(a b)", 3, "`)`" },
		{ "a)", 1, "found `)`" },
		{ "a # b", 2, "`#`" },
		{ "a /* b", 2, "comment" },
		{ "s == \"abc", 5, "no closing quote" },
		{ "s == \"abc\\", 5, "no closing quote" },
		{ "s == \"a\\d\"", 7, "escape" },
		{ "a == 18446744073709551616", 5, "64 bits" },
		{ "a == 09", 5, "octal" },
		{ "a == 10ms", 5, "`10ms` is not a number" },
		{ "a == 0x", 5, "not a number" },
		{ "a == 1e", 5, "not a number" },
		{ "ip == 10.0.0.1", 6, "`10.0.0.1` is not a number" },
		{ "a < 1e999", 4, "too large" },
		{ "a[-1]", 2, "constant index" },
		{ "a[i]", 2, "constant index" },
		{ "a[1", 3, "`]`" },
		{ "a.", 2, "a name" },
		{ "$env.x", 0, "`$ctx` or `$app`" },
		{ "$ctx == 1", 5, "a dot" },
		{ "1 && $ctx.perf:cs == 0", 5, "`$ctx.perf:cs` is not supported" },
		{ "$ctx.perf:thread:cycles", 0, "`$ctx.perf:thread:cycles` is not supported" },
		{ "\"text\"", 0, "neither true nor false" },
		{ "a && \"b\"", 5, "`&&` does not apply to a string" },
		{ "-\"b\" == a", 1, "`-` does not apply to a string" },
		{ "a & 1.5", 4, "`&` does not apply to a float" },
		{ "~-1.5", 1, "`~` does not apply to a float" },
		{ "1 == \"1\"", 2, "an integer cannot be compared with a string" },
		{ "a < \"b*\"", 2, "only `==` and `!=`" },
		{ "\"a*\" == \"*b\"", 5, "two strings with `*`" },
	};

	for (const struct mistake *m = mistakes; m < mistakes + ARRAY_SIZE(mistakes); m++)
		assert_fault(refusal(m->text), m->text, m->column, m->cause);
}

TEST(caret_counts_columns_and_the_text_cannot_drive_a_terminal)
{
	assert_fault(refusal("s == \"é日本\" +"), "s == \"é日本\" +", 13, "`+`");
	assert_fault(refusal("s == “a”"), "s == “a”", 5, "ASCII");
	assert_fault(refusal("a &&\r\nb +"), "a &&  b +", 8, "`+`");
	assert_fault(refusal("\"\033[2J\xff\xc2\x9b\" +"), "\"?[2J??\" +", 9, "`+`");
	assert_string_equal(strchr(refusal("a\t&&\t+"), '\n'), "\na\t&&\t+\n \t  \t ^");
}

static char *repeat(const char *before, int count, const char *middle, const char *after)
{
	static struct buffer text;

	buffer_truncate(&text, 0);
	for (int i = 0; i < count; i++)
		buffer_puts(&text, before);
	buffer_puts(&text, middle);
	for (int i = 0; i < count; i++)
		buffer_puts(&text, after);
	return text.data;
}

TEST(long_expression_is_shown_around_its_fault)
{
	const char *line = strchr(refusal(repeat("a==1||", 2000, "#", "||b")), '\n') + 1;
	const char *caret = strchr(line, '\n') + 1;

	assert_memory_equal(line, "...", 3);
	assert_memory_equal(caret - 4, "...", 3);
	assert_int_equal(line[strchr(caret, '^') - caret], '#');
}

TEST(limits_of_length_and_nesting_are_exact)
{
	static const struct {
		const char *before, *after;
		int limit;
		const char *cause;
	} limits[] = {
		{ "(", ")", FILTER_MAX_NESTING, "nested more than 256" },
		{ "!", "", FILTER_MAX_NESTING, "nested more than 256" },
		{ "a|", "", FILTER_MAX_NESTING, "nested more than 256" },
		{ " ", "", FILTER_MAX_LENGTH - 1, "longer than 65535" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		const char *before = limits[i].before, *after = limits[i].after;
		struct error err;
		struct filter *filter =
			filter_parse(repeat(before, limits[i].limit, "a", after), FILTER_APP, &err);

		assert_non_null(filter);
		filter_free(filter);
		assert_non_null(strstr(refusal(repeat(before, limits[i].limit + 1, "a", after)),
				       limits[i].cause));
	}
}

TEST(paths_are_listed_once_in_canonical_form)
{
	static const char *const expected[] = { "a", "m.u[1].d[16]", "$ctx.vuid", "$app.p:n" };
	struct error err;
	struct filter *filter = filter_parse(
		"a && m->u[ 1 ].d[0x10] || $ctx . vuid == a && $app.p:n", FILTER_TRACE, &err);
	const struct field_path *path;
	size_t count = 0;

	assert_int_equal(filter_paths(filter)->count, ARRAY_SIZE(expected));
	for (; count < ARRAY_SIZE(expected); count++) {
		path = filter_paths(filter)->items[count];
		assert_string_equal(path->text, expected[count]);
		assert_string_equal(path->base ? path->base : "none",
				    count == 1 ? "m.u[1].d" : "none");
	}
	filter_free(filter);
}

TEST(capture_is_one_field_and_prints_canonically)
{
	static const char *const forms[][2] = { { " path ", "path" },
						{ "payload [ 0x02 ]", "payload[2]" },
						{ "$ctx.vpid", "$ctx.vpid" },
						{ "$app.server:user[1]", "$app.server:user[1]" } };
	static const struct mistake mistakes[] = {
		{ "", 0, "the name of a field" }, { "3", 0, "the name of a field" },
		{ "a == 1", 2, "one field" },	  { "a.b", 1, "member of a structure" },
		{ "a[b]", 2, "constant index" },  { "$ctx.perf:cs", 0, "not supported" },
	};
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct field_path *path = capture_parse(forms[i][0], &err);

		assert_string_equal(path->text, forms[i][1]);
		field_path_free(path);
	}
	for (const struct mistake *m = mistakes; m < mistakes + ARRAY_SIZE(mistakes); m++) {
		assert_null(capture_parse(m->text, &err));
		assert_fault(err.message, m->text, m->column, m->cause);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_filter_is_refused_with_a_caret_under_the_fault),
		cmocka_unit_test(caret_counts_columns_and_the_text_cannot_drive_a_terminal),
		cmocka_unit_test(long_expression_is_shown_around_its_fault),
		cmocka_unit_test(limits_of_length_and_nesting_are_exact),
		cmocka_unit_test(paths_are_listed_once_in_canonical_form),
		cmocka_unit_test(capture_is_one_field_and_prints_canonically),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
