/* A filter means in the kernel what it means in an app, whose engine is the reference here. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "../bpf/random.h"
#include "bpf/helpers.h"
#include "bpf/interpret.h"
#include "filter/filter.h"
#include "rig.h"

#define ROUNDS 60
#define FILTERS 150

#define LOAD(member, size)                                                              \
	{                                                                               \
		VALUE(KERNEL_LOAD_USER, size, .number = offsetof(struct image, member), \
		      .left = REGISTER(rdi)),                                           \
			true                                                            \
	}

static struct __attribute__((packed)) image {
	int64_t wide;
	int8_t narrow;
	uint16_t port;
	double real;
	float single;
	const char *text, *other, *fixed;
	uint32_t length;
	const int16_t *list;
	uint8_t size;
	const char *counted;
} image;

static const struct kernel_event event =
	EVENT("e",
	      FIELDS(SCALAR("wide", SIGNED, 8), SCALAR("narrow", SIGNED, 1),
		     SCALAR("port", UNSIGNED, 2, SILLAGE_FIELD_BIG_ENDIAN),
		     SCALAR("real", FLOAT, 8), SCALAR("single", FLOAT, 4), STRING("text"),
		     STRING("other"), { "fixed", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_TEXT, 1, 0, 3 },
		     SCALAR("length", UNSIGNED, 4),
		     { "list", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_SIGNED, 2 },
		     SCALAR("size", UNSIGNED, 1),
		     { "counted", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_TEXT, 1 }),
	      ENTRY(getppid),
	      .fetches = FETCHES(LOAD(wide, 8), LOAD(narrow, 1), LOAD(port, 2), LOAD(real, 8),
				 LOAD(single, 4), LOAD(text, 8), LOAD(other, 8), LOAD(fixed, 8),
				 LOAD(length, 4), LOAD(list, 8), LOAD(size, 1), LOAD(counted, 8)));

#define PICK(...) RANDOM_ITEM(((const char *const[]){ __VA_ARGS__ }))
#define COMPARISON PICK("==", "!=", "<", "<=", ">", ">=")

static char texts[][24] = { "",	       "a",	"ab",	    "abc",	 "abab",
			    "ba",      "aabab", "abcdefgh", "abcdefghi", "abcdefghijklmnopq",
			    "\xc3\xa9" };

static const char *integer(void)
{
	return PICK("wide", "narrow", "port", "list[0]", "list[2]", "1", "-2", "256", "(wide & 3)",
		    "(1 | narrow)", "(narrow ^ (port >> length))");
}

static const char *number(void)
{
	return one_in(2) ? integer()
			 : PICK("real", "single", "-real", "1.5", "0.0", "-2.0",
				"9007199254740992.0", "1e300");
}

static void add_term(struct buffer *filter)
{
	const char *field = PICK("text", "other", "fixed", "counted");

	switch (random_below(6)) {
	case 0:
		buffer_printf(filter, "%s %s \"%s\"", field, COMPARISON, RANDOM_ITEM(texts));
		break;
	case 1:
		buffer_printf(filter, "%s %s %s",
			      PICK("text", "counted", "\"ab\"", "\"abcdefghi\""), COMPARISON,
			      field);
		break;
	case 2:
		buffer_printf(filter, "%s %s \"%s\"", field, PICK("==", "!="),
			      PICK("*", "a*", "abcdefgh*", "*b", "*ab", "a*b", "*b*", "a*a*b",
				   "**a", "*ba*b", "a\\*"));
		break;
	default:
		buffer_printf(filter, "%s %s %s", number(), COMPARISON, number());
	}
}

static void shuffle_image(void)
{
	static const int64_t integers[] = { 0,	      1,	 -2,	    256,
					    3,	      INT64_MIN, INT64_MAX, (1LL << 53) + 1,
					    1LL << 53 };
	static const double reals[] = { 0,	  -0.0,	    1,	       1.5,	-2,
					256,	  0x1p53,   0x1p63,    -0x1p63, 0x1p-1074,
					0x1p-149, INFINITY, -INFINITY, NAN };
	static int16_t list[3];

	for (size_t i = 0; i < ARRAY_SIZE(list); i++)
		list[i] = (int16_t)RANDOM_ITEM(integers);
	image = (struct image){ RANDOM_ITEM(integers),
				(int8_t)RANDOM_ITEM(integers),
				(uint16_t)RANDOM_ITEM(integers),
				RANDOM_ITEM(reals),
				(float)RANDOM_ITEM(reals),
				RANDOM_ITEM(texts),
				RANDOM_ITEM(texts),
				RANDOM_ITEM(texts),
				random_below(4),
				list,
				random_below(10),
				RANDOM_ITEM(texts) };
}

static struct ebpf_program *compile(const char *text)
{
	struct filter_program program = { 0 };
	struct error err;
	struct filter *filter = filter_parse(text, FILTER_TRACE, &err);

	if (!filter ||
	    filter_compile((const struct filter *[]){ filter }, 1, &event.class, &program, &err))
		fail_msg("%s", err.message);
	filter_free(filter);
	return program.code;
}

static void carry_image(void)
{
	syscall(SYS_getppid, &image);
}

TEST(random_filters_agree_with_an_app)
{
	struct buffer filters[FILTERS] = { 0 };
	struct kernel_target targets[FILTERS];
	struct ebpf_program *programs[FILTERS];
	uint64_t expected[FILTERS] = { 0 };

	store_relaxed(&texts[0][0], 0); /* a child has the pages that were written */
	store_relaxed(&texts[ARRAY_SIZE(texts) - 1][23], 0);
	for (size_t i = 0; i < FILTERS; i++) {
		for (add_term(&filters[i]); one_in(3); add_term(&filters[i]))
			buffer_puts(&filters[i], PICK(" && ", " || "));
		targets[i] = counting(&event, i + 1, filters[i].data);
		programs[i] = compile(filters[i].data);
	}
	rig_set(targets, FILTERS);
	for (size_t round = 0; round < ROUNDS; round++) {
		shuffle_image();
		rig_run(carry_image);
		for (size_t i = 0; i < FILTERS; i++) {
			expected[i] += programs[i] &&
				       ebpf_interpret(programs[i], &image, NULL, ebpf_helpers);
			if (rig_count(i + 1) != expected[i])
				fail_msg("in round %zu: %s", round, filters[i].data);
		}
	}
	for (size_t i = 0; i < FILTERS; i++) {
		buffer_release(&filters[i]);
		free(programs[i]);
	}
}

static void carry_three(void)
{
	prctl(PR_SET_NAME, "a child");
	for (long i = 1; i <= 3; i++)
		syscall(SYS_getppid, i);
}

TEST(filters_see_contexts_and_any_of_several_lets_pass)
{
	static const char several[] = "value == 1\0missing == 1\0value > 2\0value == 3";
	struct kernel_target targets[] = {
		counting(&carrier, 1,
			 "$ctx.procname == \"a ch*\" && $ctx.vpid == $ctx.vtid && value != 2"),
		counting(&carrier, 2, "$ctx.procname == \"a\" || $ctx.vppid == $ctx.vpid"),
		counting(&carrier, 3, "$ctx.missing == 0"),
		counting(&carrier, 4, NULL),
	};

	targets[3].filters = (struct bytes){ several, sizeof(several) };
	rig_set(targets, ARRAY_SIZE(targets));
	rig_run(carry_three);
	assert_int_equal(rig_count(1), 2);
	assert_int_equal(rig_count(2), 0);
	assert_int_equal(rig_count(3), 0);
	assert_int_equal(rig_count(4), 2);
}

TEST(long_filters_load_and_long_patterns_are_refused)
{
	struct buffer text = { 0 };
	struct kernel_target target;
	struct error err;

	for (int i = 3; i < 500; i++)
		buffer_printf(&text, "$ctx.procname == \"%d\" || value == %d || ", i, i);
	buffer_puts(&text, "0");
	target = counting(&carrier, 1, text.data);
	rig_set(&target, 1);
	rig_run(carry_three);
	assert_int_equal(rig_count(1), 1);

	buffer_truncate(&text, 0);
	buffer_printf(&text, "$ctx.procname == \"*%0256d\"", 0);
	target = counting(&carrier, 1, text.data);
	assert_int_equal(kernel_probes_set(rig.probes, &target, 1, &rig.audience, &err), -1);
	assert_non_null(strstr(err.message, "at most 256 bytes"));
	buffer_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(random_filters_agree_with_an_app),
		RIG_TEST(filters_see_contexts_and_any_of_several_lets_pass),
		RIG_TEST(long_filters_load_and_long_patterns_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
