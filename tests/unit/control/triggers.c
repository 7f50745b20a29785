#include "../unit.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/tracer/maps/keys.h"
#include "daemon/tracer/notices/captures.h"
#include "filter/capture.h"
#include "model/key_template.h"

static struct error err;

TEST(template_gives_its_key)
{
	static const char *const cases[][2] = {
		{ "plain", "plain" },
		{ "{provider_name}/{event_name}:count", "app/app:tick:count" },
		{ "{{{provider_name}}}", "{app}" },
		{ "{{event_name}}", "{event_name}" },
		{ "}}\n\"é", "}\n\"é" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct buffer key = { 0 };

		assert_int_equal(key_template_validate(cases[i][0], true, &err), 0);
		key_template_expand(cases[i][0], "app:tick", NULL, &key);
		assert_string_equal(key.data, cases[i][1]);
		buffer_release(&key);
	}
}

TEST(bad_template_is_refused_with_its_cause)
{
	static const char *const cases[][2] = {
		{ "", "empty" },
		{ "{nope}", "placeholder `{nope}`" },
		{ "{}", "placeholder `{}`" },
		{ "{event_name", "unmatched `{`" },
		{ "a}b", "unmatched `}`" },
		{ "{{event_name}", "unmatched `}`" },
		{ "{event_name}", "needs an event" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(key_template_validate(cases[i][0], false, &err), -1);
		assert_non_null(strstr(err.message, cases[i][1]));
	}
}

static uint32_t intern(struct keys *keys, unsigned int number)
{
	struct buffer text = { 0 };
	struct key key;

	buffer_printf(&text, "key%u", number);
	assert_int_equal(keys_intern(keys, &text, &key, &err), 0);
	buffer_release(&text);
	return key.index;
}

TEST(keys_keep_their_places_as_they_grow_to_the_limit)
{
	struct keys keys = { .limit = 200000 };

	for (unsigned int i = 0; i < keys.limit; i++)
		assert_int_equal(intern(&keys, i), i);
	assert_false(keys.is_full);
	assert_int_equal(intern(&keys, keys.limit), KEY_REFUSED);
	assert_true(keys.is_full);
	for (unsigned int i = 0; i < keys.limit; i++)
		assert_int_equal(intern(&keys, i), i);
	assert_memory_equal(keys.text.data, "key0\0key1", 10);
	keys_release(&keys);
}

static const struct sillage_field fields[] = {
	{ "text", SILLAGE_SHAPE_STRING },
	{ "count", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8 },
	{ "items", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_SIGNED, 2 },
	{ "name", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_TEXT, 1, .length = 3 },
	{ NULL },
};
static const struct sillage_class class = { "app:event", fields };

/* What an app sends for the captures below: "hi", two items, and a name that fills its array. */
static const char sent[] = "hi\0\2\0\0\0\0\0\0\0\xff\xff\5\0abc";

static void make_layout(struct capture_layout *layout)
{
	static const char *const texts[] = { "text", "items[1]", "name", "items" };
	struct list paths = { 0 };
	struct field_path *path;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_int_equal(list_append(&paths, capture_parse(texts[i], &err), &err), 0);
	assert_int_equal(capture_layout_init(layout, &paths, &class, 0, &err), 0);
	list_for_each(path, &paths)
		field_path_free(path);
	list_release(&paths, NULL);
}

/* From a block of just that size, so that a sanitizer sees any read past it. */
static size_t count_available(const struct capture_layout *layout, const char *data, size_t size)
{
	const struct captured_value *value;
	char *copy = malloc(MAX(size, 1));
	struct list values = { 0 };
	size_t count = 0;

	memcpy(copy, data, size);
	assert_int_equal(captures_read(layout, (struct bytes){ copy, size }, &values, &err), 0);
	assert_int_equal(values.count, layout->capture_count);
	list_for_each(value, &values)
		count += value->kind != CAPTURED_UNAVAILABLE;
	schema_release_list(&captured_value_schema, &values);
	free(copy);
	return count;
}

TEST(captures_that_are_cut_short_or_too_long_are_unavailable)
{
	const size_t whole = sizeof(sent) - 1;
	struct capture_layout layout;
	char false_length[sizeof(sent)];

	make_layout(&layout);
	for (size_t size = 0; size <= whole; size++)
		assert_int_equal(count_available(&layout, sent, size),
				 (size >= 3) + 2 * (size >= 15) + (size == whole));
	for (size_t place = 3; place < 11; place++) {
		memcpy(false_length, sent, sizeof(sent));
		false_length[place] = (char)0x80;
		assert_int_equal(count_available(&layout, false_length, whole), 1);
	}
	capture_layout_release(&layout);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(template_gives_its_key),
		cmocka_unit_test(bad_template_is_refused_with_its_cause),
		cmocka_unit_test(keys_keep_their_places_as_they_grow_to_the_limit),
		cmocka_unit_test(captures_that_are_cut_short_or_too_long_are_unavailable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
