/* Sums, rates and exports of counters that no test could wait to count up to. */
#include "../unit.h"

#include <math.h>
#include <string.h>

#include "analysis/maps/export.h"
#include "analysis/maps/rates.h"

static struct error err;

/* A 32-bit channel with the keys `b` and `a`; one user has counted `b` on two CPUs. */
static struct map_reading read_at(uint64_t seconds, struct map_value first, struct map_value second)
{
	struct map_partition cpus[] = { { { (char *)&first, sizeof(first) } },
					{ { (char *)&second, sizeof(second) } } };
	struct map_group user = {
		MAP_GROUP_USER, 7, NULL, MAP_VALUE_32, { (void *[]){ &cpus[0], &cpus[1] }, 2 }
	};
	const struct map_contents contents = {
		{ (char *)"m", MAP_VALUE_32, .stats.key_count = 2 },
		{ (char *)"b\0a", sizeof("b\0a") },
		{ (void *[]){ &user }, 1 },
	};
	struct map_reading reading = { .time_ns = seconds * NS_PER_S };

	assert_non_null(schema_append(&map_contents_schema, &reading.maps, &contents, &err));
	return reading;
}

static struct rated_row row_after(int64_t before, int64_t after, bool has_overflow)
{
	const struct map_value steady = { .value = 10 };
	struct map_reading old = read_at(1, steady, (struct map_value){ .value = before });
	struct map_reading new = read_at(3, steady, (struct map_value){ 0, has_overflow, after });
	const struct map_query all = { 0 };
	struct rated_row row;

	assert_int_equal(map_reading_rate(&old, &(struct map_reading){ 0 }, &all, &err), 0);
	assert_true(isnan(old.rows[1].rate));
	assert_int_equal(map_reading_rate(&new, &old, &all, &err), 0);
	assert_string_equal(new.rows[1].key, "b");
	assert_true(new.rows[0].rate == 0);
	row = new.rows[1];
	map_reading_release(&old);
	map_reading_release(&new);
	return row;
}

TEST(rate_is_growth_over_time)
{
	assert_true(row_after(100, 105, false).rate == 2.5);
}

TEST(rate_goes_on_through_a_wrap_around)
{
	const struct rated_row row = row_after(INT32_MAX - 1, INT32_MIN + 4, true);

	assert_true(row.rate == 3 && row.has_overflow);
	assert_int_equal(row.value, INT32_MIN + 14);
}

TEST(value_that_went_down_has_no_rate)
{
	assert_true(isnan(row_after(100, 3, false).rate));
	assert_true(isnan(row_after(100, 3, true).rate));
}

TEST(sum_that_does_not_fit_is_marked)
{
	assert_true(row_after(0, INT64_MAX, false).has_overflow);
}

TEST(exports_mark_an_overflow_on_its_own_cpu)
{
	static const char *const rows[][2] = {
		[MAPS_SQLITE] = { "VALUES (1, 0, 1, 5, 0);", "VALUES (1, 1, 1, -2147483648, 1);" },
		[MAPS_JSON] = { "0,\"key\":\"b\",\"value\":5,\"has_overflow\":false}",
				"1,\"key\":\"b\",\"value\":-2147483648,\"has_overflow\":true}" },
		[MAPS_CSV] = { ",7,,\"signed-int-32\",0,\"b\",5,0\n", ",1,\"b\",-2147483648,1\n" },
	};
	struct map_reading reading =
		read_at(1, (struct map_value){ .value = 5 }, (struct map_value){ 0, 1, INT32_MIN });

	for (size_t format = 0; format < ARRAY_SIZE(rows); format++) {
		struct outlet outlet = { 0 };

		assert_int_equal(maps_export(&reading.maps, format, &outlet, &err), 0);
		assert_non_null(strstr(outlet.text.data, rows[format][0]));
		assert_non_null(strstr(outlet.text.data, rows[format][1]));
		outlet_release(&outlet);
	}
	map_reading_release(&reading);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rate_is_growth_over_time),
		cmocka_unit_test(rate_goes_on_through_a_wrap_around),
		cmocka_unit_test(value_that_went_down_has_no_rate),
		cmocka_unit_test(sum_that_does_not_fit_is_marked),
		cmocka_unit_test(exports_mark_an_overflow_on_its_own_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
