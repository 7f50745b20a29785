#include "../unit.h"
#include "ring/calibrator.h"

TEST(scaled_ticks_stay_within_a_microsecond_of_the_kernel)
{
	struct calibrator calibrator = { 0 };
	struct clock_factors factors = { 0 };

	if (!calibrator_is_usable())
		skip();
	/* Through every period, from the first to the longest. */
	while (calibrator.period < 100 * NS_PER_MS) {
		uint64_t before, scaled;

		calibrator_run(&calibrator, &factors);
		before = monotonic_ns();
		if (clock_try_read(&factors, &scaled))
			assert_in_range(scaled, before - 1000, monotonic_ns() + 1000);
	}
	assert_true(factors.span > 0);
}

TEST(stale_factors_give_way_to_the_kernel)
{
	const struct clock_factors stale = { .span = 1, .ticks = 1, .scale = 1 };
	uint64_t before = monotonic_ns(), now = clock_read(&stale);

	assert_in_range(now, before, monotonic_ns());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scaled_ticks_stay_within_a_microsecond_of_the_kernel),
		cmocka_unit_test(stale_factors_give_way_to_the_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
