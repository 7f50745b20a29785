#include <stdlib.h>
#include <string.h>

#include "../unit.h"
#include "event/encoding.h"

static const struct sillage_enum_entry colours[] = {
	{ "red", .is_automatic = 1 },
	{ "warm", 5, 9 },
	{ "next", .is_automatic = 1 },
	{ NULL },
};

static const struct sillage_field fields[] = {
	{ "colour", .type = SILLAGE_TYPE_SIGNED, .size = 2, .entries = colours },
	{ "_photo_length", .size = 4 },
	{ "photo", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_BLOB, 1, .media_type = "image/png" },
	{ NULL },
};

static const struct sillage_class sample = { "app:sample", fields, 6 };
static char bytes[512];

static struct sillage_class *round_trip(const struct sillage_class *class, struct error *err)
{
	return class_decode((struct bytes){ bytes, class_encode(class, bytes) }, err);
}

TEST(class_comes_back_with_automatic_values_worked_out)
{
	struct error err;
	struct sillage_class *class = round_trip(&sample, &err);

	assert_non_null(class);
	assert_string_equal(class->name, "app:sample");
	assert_int_equal(class->level, 6);
	assert_int_equal(class->fields[0].entries[0].first, 0);
	assert_int_equal(class->fields[0].entries[2].last, 10);
	assert_null(class->fields[0].entries[3].label);
	assert_string_equal(class->fields[2].media_type, "image/png");
	assert_null(class->fields[3].name);
	free(class);
}

TEST(class_that_would_spoil_metadata_is_refused)
{
	const struct sillage_field twice[] = { { "a", .size = 1 }, { "a", .size = 1 }, { NULL } };
	const struct sillage_field odd[] = { { "a", .size = 3 }, { NULL } };
	struct error err;

	assert_null(round_trip(&(struct sillage_class){ "x:y", twice }, &err));
	assert_string_equal(err.message, "field 2 of `x:y` is there twice");
	assert_null(round_trip(&(struct sillage_class){ "x:y", odd }, &err));
	assert_string_equal(err.message, "field 1 of `x:y` has an unknown type");
	assert_null(round_trip(&(struct sillage_class){ "x:y", fields + 2 }, &err));
	assert_string_equal(err.message, "field 1 of `x:y` has no length before it");
}

TEST(damaged_class_is_refused_or_means_what_it_says)
{
	unsigned seed = 1, refused = 0;
	struct error err;

	for (int round = 0; round < 20000; round++) {
		size_t size = class_encode(&sample, bytes);
		struct sillage_class *class;

		assert_null(class_decode((struct bytes){ bytes, (size_t)round % size }, &err));
		bytes[(size_t)rand_r(&seed) % size] = (char)(rand_r(&seed) >> rand_r(&seed) % 32);
		class = class_decode((struct bytes){ bytes, size }, &err);
		if (class)
			assert_int_equal(class_encode(class, NULL), size);
		refused += !class;
		free(class);
	}
	assert_in_range(refused, 1000, 19000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(class_comes_back_with_automatic_values_worked_out),
		cmocka_unit_test(class_that_would_spoil_metadata_is_refused),
		cmocka_unit_test(damaged_class_is_refused_or_means_what_it_says),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
