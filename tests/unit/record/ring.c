#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "../unit.h"
#include "hooked_writer.h"
#include "ring/reader.h"

#define SUBBUF_SIZE 4096
#define HANDLER_ID 7
#define TEXT_SIZE 700

/* One CPU's rings, a writer, and a reader on the ring that the writer will use. */
static struct {
	struct ring_hub hub;
	void *memory;
	struct ring_writer writer;
	struct ring_reader reader;
	char scratch[SUBBUF_SIZE];
	struct buffer drained; /* each record's id, in a byte, then its payload */
	uint64_t drained_count;
	volatile int traps;
} rig;

static char text[TEXT_SIZE];

static void rig_init(uint32_t overwrites)
{
	uint32_t cpu = (uint32_t)sched_getcpu();
	struct ring_geometry geometry = { cpu + 1, SUBBUF_SIZE, 4, overwrites };
	cpu_set_t just_this;

	CPU_ZERO(&just_this);
	CPU_SET(cpu, &just_this);
	assert_int_equal(sched_setaffinity(0, sizeof(just_this), &just_this), 0);
	free(rig.memory);
	buffer_release(&rig.drained);
	memset(&rig, 0, sizeof(rig));
	rig.memory = aligned_alloc(RING_PAGE, geometry_file_size(&geometry));
	memset(rig.memory, 0, geometry_file_size(&geometry));
	/* A clock that stands still makes every header the compact one. */
	rig.hub.clock = (struct clock_factors){ .span = UINT64_MAX, .ns = 1000 };
	rig.writer = (struct ring_writer){ ring_set_at(rig.memory, &geometry), &rig.hub.clock,
					   &rig.hub, .app = 1 };
	ring_reader_init(&rig.reader, &rig.writer.set,
			 rseq_cpu() == cpu ? cpu : geometry_lane(&geometry, cpu, 0), 1000);
	rig.writer.set.rings[rig.reader.index].is_open = true;
}

/* A payload that says its own size, in its first two bytes. */
static void write_sized(uint32_t id, const char *data, size_t size)
{
	uint16_t total = (uint16_t)(sizeof(total) + size + 3);
	struct piece pieces[] = { { 0 }, { &total, sizeof(total) }, { data, size, 3 } };

	ring_write(&rig.writer, &(struct record){ id, pieces, ARRAY_SIZE(pieces), total });
}

static void expect_sized(struct buffer *expected, uint8_t id, const char *data, size_t size)
{
	uint16_t total = (uint16_t)(sizeof(total) + size + 3);

	buffer_append(expected, &id, 1);
	buffer_append(expected, &total, sizeof(total));
	buffer_append(expected, data, size);
	buffer_append(expected, "\0\0\0", 3);
}

static void drain(void)
{
	struct ring_run run;

	while (ring_reader_take(&rig.reader, true, rig.scratch, &run)) {
		for (; run.records.size; run.count--, rig.drained_count++) {
			const char *header = bytes_take(&run.records, 4);
			uint16_t size;

			memcpy(&size, run.records.data, sizeof(size));
			assert_in_range(size, sizeof(size), run.records.size);
			buffer_append(&rig.drained, header, 1);
			buffer_append(&rig.drained, bytes_take(&run.records, size), size);
		}
		assert_int_equal(run.count, 0);
		ring_reader_release(&rig.reader);
	}
}

static void assert_drains(struct buffer *expected)
{
	drain();
	assert_int_equal(rig.drained.size, expected->size);
	assert_memory_equal(rig.drained.data, expected->data, expected->size);
	buffer_truncate(&rig.drained, 0);
	buffer_release(expected);
}

static void on_trap(int number UNUSED)
{
	rig.traps++;
	write_sized(HANDLER_ID, "from a handler", 14);
}

/* Calls `write` with a trap at each step in turn, and returns how many steps it has. */
static int abort_at_every_step(void (*write)(void), size_t size, size_t filled)
{
	for (int step = 1;; step++) {
		struct buffer expected = { 0 };

		rig_init(false);
		if (rseq_cpu() >= rig.writer.set.geometry.cpu_count)
			skip();
		for (size_t i = 0; i < filled; i++) {
			write_sized(2, text, 640);
			expect_sized(&expected, 2, text, 640);
		}
		signal(SIGTRAP, on_trap);
		steps_until_trap = step;
		write();
		steps_until_trap = 0;
		if (rig.traps)
			expect_sized(&expected, HANDLER_ID, "from a handler", 14);
		expect_sized(&expected, 1, text, size);
		assert_drains(&expected);
		if (!rig.traps)
			return step - 1;
	}
}

/* What write_sized() would write, from a context, a string and scalars. */
static bool try_write_string(const char *string, size_t scalars)
{
	const struct step steps[] = {
		{ STEP_CONTEXT, .count = 2 },
		{ STEP_SCALARS, .offset = sizeof(string), .count = (uint32_t)scalars },
		{ STEP_STRING },
		{ STEP_CONTEXT, .offset = 2, .count = 2 },
	};
	uint16_t context[16] = { (uint16_t)(2 + scalars + strlen(string) + 3) };
	struct {
		const char *string;
		char scalars[64];
	} image = { string };
	struct ring_recipe recipe;

	memcpy(image.scalars, text, scalars);
	assert_true(ring_recipe_init(&recipe, 1, steps, ARRAY_SIZE(steps)));
	return hooked_try_write(&rig.writer, &recipe, &image, context);
}

static void write_small(void)
{
	_Alignas(64) char string[64] = { 0 };

	memcpy(string, text + 40, 40);
	while (!try_write_string(string, 40))
		;
}

static void write_medium(void)
{
	write_sized(1, text, 100);
}

static void write_large(void)
{
	write_sized(1, text, TEXT_SIZE);
}

TEST(abort_at_any_step_leaves_each_record_once_and_whole)
{
	/* Six records of 640 bytes leave no room for a seventh, which opens a sub-buffer. */
	int within = abort_at_every_step(write_large, TEXT_SIZE, 0);
	int opening = abort_at_every_step(write_large, TEXT_SIZE, 6);

	assert_true(within >= 10);
	assert_true(opening > within);
	assert_true(abort_at_every_step(write_medium, 100, 0) >= 15);
	assert_true(abort_at_every_step(write_small, 80, 0) >= 14);
}

TEST(pieces_that_end_at_an_unreadable_page_are_copied_exactly)
{
	char *pages = raw_allocate(2 * RING_PAGE), *end = pages + RING_PAGE;

	rig_init(false);
	assert_int_equal(mprotect(end, RING_PAGE, PROT_NONE), 0);
	memcpy(end - TEXT_SIZE, text, TEXT_SIZE);
	for (size_t size = 0; size <= TEXT_SIZE; size++) {
		struct buffer expected = { 0 };

		write_sized(1, end - size, size);
		expect_sized(&expected, 1, end - size, size);
		assert_drains(&expected);
	}
	munmap(pages, 2 * RING_PAGE);
}

TEST(strings_of_any_length_and_place_are_whole_or_left_to_the_slow_path)
{
	char *pages = raw_allocate(2 * RING_PAGE), *end = pages + RING_PAGE;
	size_t quick = 0, tries = 0;

	rig_init(false);
	if (rseq_cpu() >= rig.writer.set.geometry.cpu_count)
		skip();
	assert_int_equal(mprotect(end, RING_PAGE, PROT_NONE), 0);
	for (size_t size = 0; size < 200; size++) {
		for (size_t gap = 1; gap <= 33; gap++, tries++) {
			struct buffer expected = { 0 };
			char *string = memcpy(end - gap - size, text + 1, size);

			string[size] = '\0';
			if (try_write_string(string, 1))
				quick++;
			else
				write_sized(1, text, 1 + size);
			expect_sized(&expected, 1, text, 1 + size);
			assert_drains(&expected);
		}
	}
	assert_in_range(quick, tries * 3 / 4, tries - 1);
	munmap(pages, 2 * RING_PAGE);
}

TEST(nul_that_appears_in_a_string_is_patched)
{
	uint16_t total = 2 + 20 + 1;
	struct piece pieces[] = {
		{ 0 },
		{ &total, sizeof(total) },
		{ "012\000456789abcdefg\0ij", 20, 1, PIECE_STRING_PATCH },
	};

	rig_init(false);
	ring_write(&rig.writer, &(struct record){ 1, pieces, ARRAY_SIZE(pieces), total });
	drain();
	assert_string_equal(rig.drained.data + 3, "012#456789abcdefg#ij");
}

TEST(every_record_is_drained_or_counted)
{
	for (uint32_t overwrites = 0; overwrites <= 1; overwrites++) {
		unsigned seed = 42;
		uint64_t written = 0;

		rig_init(overwrites);
		for (int round = 0; round < 2000; round++) {
			for (int left = rand_r(&seed) % 80; left; left--, written++)
				write_sized(1, text, (size_t)rand_r(&seed) % TEXT_SIZE);
			drain();
			buffer_truncate(&rig.drained, 0);
			assert_int_equal(rig.drained_count + ring_reader_lost(&rig.reader),
					 written);
		}
		assert_true(ring_reader_lost(&rig.reader) > 0);
		assert_int_equal(rig.reader.overwritten > 0, overwrites);
	}
}

TEST(scribbled_control_words_keep_both_sides_in_bounds)
{
	unsigned seed = 7;

	for (int round = 0; round < 20000; round++) {
		const struct ring_set *set = &rig.writer.set;
		uint32_t *words;
		struct ring_run run;

		if (round % 100 == 0)
			rig_init(round / 100 % 2);
		words = rand_r(&seed) % 2 ? (uint32_t *)ring_reader_ring(&rig.reader)
					  : (uint32_t *)ring_set_marks(set, rig.reader.index);
		words[rand_r(&seed) % 10] = (uint32_t)rand_r(&seed) >> rand_r(&seed) % 32;
		write_sized(1, text, TEXT_SIZE);
		if (!ring_reader_take(&rig.reader, true, rig.scratch, &run))
			continue;
		assert_in_range(run.records.size, 1, SUBBUF_SIZE - RING_SLACK);
		assert_true(run.begin <= run.end);
		if (run.records.data != rig.scratch)
			assert_in_range((char *)run.records.data -
						ring_set_data(set, rig.reader.index),
					0, set->ring_size - run.records.size);
		ring_reader_release(&rig.reader);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(abort_at_any_step_leaves_each_record_once_and_whole),
		cmocka_unit_test(pieces_that_end_at_an_unreadable_page_are_copied_exactly),
		cmocka_unit_test(
			strings_of_any_length_and_place_are_whole_or_left_to_the_slow_path),
		cmocka_unit_test(nul_that_appears_in_a_string_is_patched),
		cmocka_unit_test(every_record_is_drained_or_counted),
		cmocka_unit_test(scribbled_control_words_keep_both_sides_in_bounds),
	};

	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = (char)(i * 7 % 255 + 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
