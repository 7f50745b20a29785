#include "analysis/text/digits.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "../unit.h"

#define ROUNDS 200000

static uint64_t next_random(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

/* `call` writes at `text`, and must agree with printf(). */
#define assert_as_printf(call, ...)                                \
	do {                                                       \
		char text[DIGITS_ROOM + 1], expected[DIGITS_ROOM]; \
                                                                   \
		*(call) = '\0';                                    \
		snprintf(expected, sizeof(expected), __VA_ARGS__); \
		assert_string_equal(text, expected);               \
	} while (0)

static void check_integer(uint64_t value)
{
	assert_as_printf(put_unsigned(text, value), "%" PRIu64, value);
	assert_as_printf(put_signed(text, (int64_t)value), "%" PRId64, (int64_t)value);
	assert_as_printf(put_padded(text, value, 12), "%012" PRIu64, value);
	assert_as_printf(put_radix(text, value, 4, 1), "%" PRIX64, value);
	assert_as_printf(put_radix(text, value, 3, 1), "%" PRIo64, value);
	assert_as_printf(put_nanoseconds(text, value % NS_PER_S), "%09llu", value % NS_PER_S);
}

static void check_real(double value)
{
	assert_as_printf(put_real(text, value), "%g", value);
	assert_as_printf(put_real(text, -nextafter(value, 0)), "%g", -nextafter(value, 0));
	assert_as_printf(put_real(text, nextafter(value, INFINITY)), "%g",
			 nextafter(value, INFINITY));
}

TEST(integers_are_written_as_printf_does)
{
	uint64_t random = 1, power = 1;

	for (int i = 0; i < 20; i++, power *= 10) {
		check_integer(power - 1);
		check_integer(power);
		check_integer(-power);
	}
	check_integer(INT64_MIN);
	for (int i = 0; i < ROUNDS; i++)
		check_integer(next_random(&random) >> i % 64);
}

TEST(reals_are_written_as_printf_does)
{
	static const double special[] = { 0, NAN, INFINITY, 0x1p-1074, 0x1p1023, 999999.5, 0.0001 };
	uint64_t random = 1;

	for (size_t i = 0; i < ARRAY_SIZE(special); i++)
		check_real(special[i]);
	for (int exponent = -100; exponent <= 100; exponent++) {
		check_real(pow(10, exponent));
		check_real(ldexp(1, exponent));
		check_real(0.9999995 * pow(10, exponent));
	}
	for (int i = 0; i < ROUNDS; i++)
		check_real(ldexp((double)next_random(&random), i % 160 - 125));
}

TEST(reals_halfway_between_two_texts_are_rounded_as_printf_does)
{
	uint64_t random = 1;

	for (int i = 0; i < ROUNDS; i++)
		check_real((double)(next_random(&random) % 1000000 * 10 + 5) *
			   pow(10, i % 44 - 23));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_written_as_printf_does),
		cmocka_unit_test(reals_are_written_as_printf_does),
		cmocka_unit_test(reals_halfway_between_two_texts_are_rounded_as_printf_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
