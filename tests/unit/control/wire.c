#include "../unit.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/control/message.h"
#include "protocol/control/wire.h"

/* The bytes of a literal, without the NUL that C adds. */
#define LITERAL(text) ((struct bytes){ text, sizeof(text) - 1 })

static struct error err;
static unsigned int seed = 1;

static unsigned int pick(unsigned int count)
{
	return (unsigned int)rand_r(&seed) % count;
}

static void fill(const struct schema *schema, void *object);

static void fill_slot(const struct schema_field *field, void *slot)
{
	unsigned int choice_count = 1;

	switch (field->kind) {
	case SCHEMA_BOOL:
		*(bool *)slot = true;
		break;
	case SCHEMA_NUMBER:
		for (size_t i = 0; i < field->size; i++)
			((unsigned char *)slot)[i] = pick(256);
		break;
	case SCHEMA_CHOICE:
		while (field->choices[choice_count])
			choice_count++;
		*(unsigned int *)slot = pick(choice_count);
		break;
	case SCHEMA_TEXT:
		*(char **)slot = strndup("na\xff\n*me", pick(8));
		break;
	case SCHEMA_BYTES:
		buffer_append(slot, "a\0b", 3);
		break;
	case SCHEMA_OBJECT:
		*(void **)slot = calloc(1, field->schema->size);
		fill(field->schema, *(void **)slot);
		break;
	case SCHEMA_INLINE:
		fill(field->schema, slot);
		break;
	}
}

static void fill(const struct schema *schema, void *object)
{
	schema_for_each(field, schema) {
		void *member = (char *)object + field->offset;

		for (unsigned int left = field->is_list ? pick(3) : 0; left; left--) {
			void *item = NULL;

			fill_slot(field, &item);
			assert_int_equal(list_append(member, item, &err), 0);
		}
		if (!field->is_list && (field->is_required || pick(4)))
			fill_slot(field, member);
	}
}

static void assert_survives_the_wire(const struct schema *schema)
{
	void *sent = calloc(1, schema->size), *received = calloc(1, schema->size);
	struct buffer first = { 0 }, second = { 0 };

	fill(schema, sent);
	wire_encode(schema, sent, &first);
	assert_int_equal(wire_decode(schema, buffer_bytes(&first), received, &err), 0);
	assert_true(schema_equal(schema, sent, received));
	/* This covers the state too, which comparisons skip. */
	wire_encode(schema, received, &second);
	assert_int_equal(first.size, second.size);
	assert_memory_equal(first.data, second.data, first.size);
	buffer_release(&first);
	buffer_release(&second);
	schema_free(schema, sent);
	schema_free(schema, received);
}

TEST(random_messages_survive_the_wire)
{
	for (int i = 0; i < 500; i++) {
		assert_survives_the_wire(&request_schema);
		assert_survives_the_wire(&reply_schema);
	}
}

/* From a block of just its size, so that the sanitizer sees any read past the end. */
static int decode_request(struct bytes input)
{
	void *exact = memcpy(malloc(MAX(input.size, 1)), input.data, input.size);
	struct request request = { 0 };
	int result =
		wire_decode(&request_schema, (struct bytes){ exact, input.size }, &request, &err);

	if (!result)
		schema_release(&request_schema, &request);
	else
		assert_int_equal(err.code, EPROTO);
	free(exact);
	return result;
}

TEST(cut_requests_are_refused_and_damaged_ones_do_no_harm)
{
	for (int i = 0; i < 40; i++) {
		struct request request = { 0 };
		struct buffer encoded = { 0 };

		fill(&request_schema, &request);
		wire_encode(&request_schema, &request, &encoded);
		for (size_t at = 0; at < encoded.size; at++) {
			char original = encoded.data[at];

			assert_int_equal(decode_request((struct bytes){ encoded.data, at }), -1);
			encoded.data[at] = (char)pick(256);
			decode_request(buffer_bytes(&encoded));
			encoded.data[at] = original;
		}
		buffer_release(&encoded);
		schema_release(&request_schema, &request);
	}
}

TEST(refusals_name_their_cause)
{
	const struct {
		struct bytes input;
		const char *cause;
	} cases[] = {
		{ LITERAL("colour\0\0"), "`colour` is not a known part of a request" },
		{ LITERAL("command\0dance\0\0"), "`dance` is not a known command" },
		{ LITERAL("with_fields\0with_fields\0\0"), "`with_fields` is there twice" },
		{ LITERAL("session\0\0\0"), "a session has no name" },
		{ LITERAL("names\0\xff\xff\xff\xff\0"), "`names` has a wrong length" },
		{ LITERAL("\0\0"), "bytes follow its end" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(decode_request(cases[i].input), -1);
		assert_non_null(strstr(err.message, cases[i].cause));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_messages_survive_the_wire),
		cmocka_unit_test(cut_requests_are_refused_and_damaged_ones_do_no_harm),
		cmocka_unit_test(refusals_name_their_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
