#include "../unit.h"

#include <stdlib.h>
#include <string.h>

#include "model/validate.h"

static struct error err;

static bool matches(const struct event_rule *rule, const char *name, int level)
{
	const struct sillage_class class = { .name = name, .level = level };

	return event_rule_matches(rule, &class);
}

TEST(rule_takes_its_pattern_less_its_exclusions)
{
	struct event_rule *rule = event_rule_create("app:*");

	assert_int_equal(event_rule_exclude(rule, "app:tick*", &err), 0);
	assert_true(matches(rule, "app:request", 13));
	assert_false(matches(rule, "app:ticket", 13));
	assert_false(matches(rule, "lib:request", 13));
	schema_free(&event_rule_schema, rule);
}

TEST(lower_levels_are_more_severe)
{
	struct event_rule rule = { .pattern = (char *)"*", .level = 6 };

	rule.level_match = LEVEL_AT_LEAST;
	assert_true(matches(&rule, "a:b", 5) && matches(&rule, "a:b", 6));
	assert_false(matches(&rule, "a:b", 7));
	rule.level_match = LEVEL_EXACTLY;
	assert_true(matches(&rule, "a:b", 6));
	assert_false(matches(&rule, "a:b", 5) || matches(&rule, "a:b", 7));
}

TEST(rules_are_equal_whatever_their_state_and_order_of_exclusions)
{
	struct event_rule *one = event_rule_create("*"), *other = event_rule_create("*");

	for (const char *name = "b\0c\0a\0b\0"; *name; name += 2)
		assert_int_equal(event_rule_exclude(one, name, &err), 0);
	for (const char *name = "a\0b\0c\0"; *name; name += 2) {
		assert_false(schema_equal(&event_rule_schema, one, other));
		assert_int_equal(event_rule_exclude(other, name, &err), 0);
	}
	other->enabled = false;
	assert_true(schema_equal(&event_rule_schema, one, other));
	schema_free(&event_rule_schema, one);
	schema_free(&event_rule_schema, other);
}

TEST(copy_shares_nothing_with_its_original)
{
	struct session *session = session_create("s"), *copy;
	struct channel *channel = channel_create("c");

	channel->stats.lost.too_large = 7;
	assert_int_equal(list_append(&session->channels, channel, &err), 0);
	assert_int_equal(list_append(&channel->rules, event_rule_create("a:*"), &err), 0);
	copy = schema_copy(&session_schema, session, &err);
	assert_true(schema_equal(&session_schema, session, copy));
	channel->subbuf_count = 8;
	assert_false(schema_equal(&session_schema, session, copy));
	session_free(session);

	channel = session_find_channel(copy, DOMAIN_USER, "c");
	assert_int_equal(channel->stats.lost.too_large, 7);
	assert_string_equal(((struct event_rule *)channel->rules.items[0])->pattern, "a:*");
	session_free(copy);
}

/* A member without a row would be silently left out of every copy and message. */
static void assert_covers_its_structure(const struct schema *schema)
{
	size_t end = 0;

	schema_for_each(field, schema) {
		assert_int_equal(field->offset, ROUND_UP(end, MIN(field->size, sizeof(void *))));
		end = field->offset + field->size;
		if (field->schema)
			assert_covers_its_structure(field->schema);
	}
	assert_int_equal(ROUND_UP(end, sizeof(void *)), schema->size);
}

TEST(schemas_leave_no_member_out)
{
	assert_covers_its_structure(&session_schema);
}

TEST(ring_may_reach_its_limit_but_not_pass_it)
{
	struct channel *channel = channel_create("c");

	channel->subbuf_count = CHANNEL_MAX_RING_SIZE / channel->subbuf_size;
	assert_int_equal(channel_validate(channel, &err), 0);
	channel->subbuf_count *= 2;
	assert_int_equal(channel_validate(channel, &err), -1);
	channel->subbuf_size = channel->subbuf_count = 1ULL << 32; /* their product wraps to 0 */
	assert_int_equal(channel_validate(channel, &err), -1);
	assert_int_equal(err.code, ERANGE);
	channel_free(channel);
}

TEST(names_are_utf8_text_that_can_name_a_file)
{
	const char *const wrong[] = { "", "a/b", "a\nb", "\xc2\x9b", "\xff", "\xc3", " a", "a " };
	char longest[SESSION_MAX_NAME + 2] = "";

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(session_name_validate(wrong[i], &err), -1);
	assert_int_equal(session_name_validate("été \"26\" 跡", &err), 0);
	memset(longest, 'a', SESSION_MAX_NAME);
	assert_int_equal(session_name_validate(longest, &err), 0);
	longest[SESSION_MAX_NAME] = 'a';
	assert_int_equal(session_name_validate(longest, &err), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rule_takes_its_pattern_less_its_exclusions),
		cmocka_unit_test(lower_levels_are_more_severe),
		cmocka_unit_test(rules_are_equal_whatever_their_state_and_order_of_exclusions),
		cmocka_unit_test(copy_shares_nothing_with_its_original),
		cmocka_unit_test(schemas_leave_no_member_out),
		cmocka_unit_test(ring_may_reach_its_limit_but_not_pass_it),
		cmocka_unit_test(names_are_utf8_text_that_can_name_a_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
