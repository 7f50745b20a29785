#include "ctf/read/reader.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../unit.h"
#include "base/file.h"

#define PACKETS 40
#define PACKET_EVENTS 500
#define EVENTS (PACKETS * PACKET_EVENTS)
#define STEP 3000 /* nanoseconds between events, so that their 16-bit timestamps wrap often */
#define ORIGIN ((int64_t)(5 * NS_PER_S))

enum {
	TICK,
	NOTE,
	IMAGE
};

static const char metadata_text[] =
	"typealias integer { size = 8; base = 16; } := u8;\n"
	"typealias integer { size = 16; } := u16;\n"
	"typealias integer { size = 32; } := u32;\n"
	"trace { byte_order = le; };\n"
	"clock { name = c; offset_s = 5; };\n"
	"stream {\n"
	"  packet.context := struct { u32 timestamp_begin, timestamp_end, packet_size; u8 _cpu; };\n"
	"  event.header := struct { u8 id; u16 timestamp; };\n"
	"  event.context := struct { u8 _thread; };\n"
	"};\n"
	"event { name = tick; id = 0; loglevel = 6; fields := struct { u32 _n; }; };\n"
	"event { name = note; id = 1; fields := struct { string _text; }; };\n"
	"event { name = image; id = 2; fields := struct {\n"
	"  u8 _size;\n"
	"  /* sillage:blob \"image/\\052\" */ u8 _ours[_size];\n"
	"  // static length BLOB field with `image/png` media type\n"
	"  u8 _theirs[0];\n"
	"  u8 _plain[0];\n"
	"}; };\n";

static char folder[] = "/tmp/sillage-test-XXXXXX";
static char *metadata_path, *stream_path;

static void append_integer(struct buffer *out, uint64_t value, size_t size)
{
	value = htole64(value);
	buffer_append(out, &value, size);
}

static uint32_t class_of(size_t n)
{
	return n % 7 % 3;
}

static uint32_t size_of(size_t n)
{
	return 4 + (class_of(n) == TICK ? 4 : 1 + n % 5);
}

static void append_record(struct buffer *out, size_t n)
{
	append_integer(out, class_of(n), 1);
	append_integer(out, n * STEP, 2);
	append_integer(out, 9, 1);
	if (class_of(n) == TICK)
		append_integer(out, n, 4);
	if (class_of(n) == IMAGE)
		append_integer(out, n % 5, 1);
	if (class_of(n) != TICK)
		buffer_append(out, "abcd", n % 5);
	if (class_of(n) == NOTE)
		append_integer(out, 0, 1);
}

static int write_trace(void **state UNUSED)
{
	struct buffer stream = { 0 }, records = { 0 };
	struct error err;
	int result;

	for (size_t first = 0; first < EVENTS; first += PACKET_EVENTS) {
		buffer_truncate(&records, 0);
		for (size_t n = first; n < first + PACKET_EVENTS; n++)
			append_record(&records, n);
		append_integer(&stream, first * STEP, 4);
		append_integer(&stream, (first + PACKET_EVENTS) * STEP, 4);
		append_integer(&stream, 8 * (13 + records.size), 4);
		append_integer(&stream, 3, 1);
		buffer_append(&stream, records.data, records.size);
	}
	metadata_path = text_format("%s/metadata", mkdtemp(folder));
	stream_path = text_format("%s/stream", folder);
	result = file_replace(metadata_path, (struct bytes){ metadata_text, strlen(metadata_text) },
			      0600, &err) ||
		 file_replace(stream_path, buffer_bytes(&stream), 0600, &err);
	buffer_release(&stream);
	buffer_release(&records);
	return result;
}

static int remove_trace(void **state UNUSED)
{
	int result = unlink(metadata_path) || unlink(stream_path) || rmdir(folder);

	free(metadata_path);
	free(stream_path);
	return result;
}

static void refuse_loss(void *context UNUSED, const struct ctf_loss *loss UNUSED)
{
	fail_msg("%s", "a loss was reported");
}

static void refuse_damage(void *context UNUSED, const struct error *damage)
{
	fail_msg("%s", damage->message);
}

static struct ctf_reader *open_trace(void)
{
	static const char *const paths[] = { folder };
	struct error err;
	struct ctf_reader *reader = ctf_reader_open(
		&(struct ctf_source){ paths, 1, false, refuse_loss, refuse_damage }, &err);

	assert_non_null(reader);
	return reader;
}

static bool is_no_note(void *context UNUSED, const struct ctf_event_class *class)
{
	return class->id != NOTE;
}

/* The next record, through one way of reading or the other. */
static bool read_record(struct ctf_reader *reader, bool skims, struct ctf_record *record)
{
	static struct ctf_record batch[100];
	static ssize_t count, taken;
	const struct ctf_event *event;
	struct error err;

	if (!skims) {
		if (ctf_reader_next(reader, &event, &err) <= 0)
			return false;
		*record = (struct ctf_record){ event->time, event->class->index, event->size };
		return true;
	}
	if (taken == count) {
		count = ctf_reader_skim(reader, batch, ARRAY_SIZE(batch), &err);
		taken = 0;
	}
	if (count > 0)
		*record = batch[taken++];
	return count > 0;
}

static void check_selection(size_t first, size_t last, bool with_notes)
{
	const struct ctf_selection selection = {
		{ ORIGIN + (int64_t)first * STEP, ORIGIN + (int64_t)last * STEP },
		with_notes ? NULL : is_no_note,
	};

	for (int skims = 0; skims < 2; skims++) {
		struct ctf_reader *reader = open_trace();
		struct ctf_record record = { 0 };

		ctf_reader_select(reader, &selection);
		for (size_t n = first; n <= last; n++) {
			if (!with_notes && class_of(n) == NOTE)
				continue;
			assert_true(read_record(reader, skims, &record));
			assert_int_equal(record.time, ORIGIN + n * STEP);
			assert_int_equal(record.class_index, class_of(n));
			assert_int_equal(record.size, size_of(n));
		}
		assert_false(read_record(reader, skims, &record));
		ctf_reader_close(reader);
	}
}

TEST(skimming_and_decoding_both_give_the_selected_records)
{
	check_selection(0, EVENTS - 1, true);
	check_selection(0, EVENTS - 1, false);
	check_selection(1234, 15678, true);
	check_selection(PACKET_EVENTS, 2 * PACKET_EVENTS, false);
}

TEST(span_is_known_before_reading_and_progress_ends_complete)
{
	struct ctf_reader *reader = open_trace();
	struct ctf_progress progress = ctf_reader_progress(reader);
	struct ctf_record record;
	struct ctf_span span;

	assert_true(ctf_reader_span(reader, &span));
	assert_int_equal(span.begin, ORIGIN);
	assert_int_equal(span.end, ORIGIN + EVENTS * STEP);
	assert_int_equal(progress.done, 0);
	assert_true(progress.total > EVENTS);
	while (read_record(reader, true, &record))
		;
	assert_int_equal(ctf_reader_progress(reader).done, progress.total);
	ctf_reader_close(reader);
}

TEST(places_lead_to_fields_and_contexts)
{
	struct ctf_reader *reader = open_trace();
	const struct ctf_event_class *tick = ctf_reader_classes(reader)->items[TICK];
	const struct ctf_event *event;
	struct error err;

	for (int n = 0; n <= 3; n++)
		assert_int_equal(ctf_reader_next(reader, &event, &err), 1);
	assert_ptr_equal(event->class, tick);
	assert_int_equal(tick->level, 6);
	assert_int_equal(ctf_event_field(event, ctf_place_in(tick, CTF_PAYLOAD, "n"))->u, 3);
	assert_int_equal(ctf_event_field(event, ctf_place_in_contexts(tick, "thread"))->u, 9);
	assert_int_equal(ctf_event_field(event, ctf_place_in_contexts(tick, "cpu"))->u, 3);
	assert_null(ctf_place_in_contexts(tick, "n").type);
	ctf_reader_close(reader);
}

TEST(comments_make_blobs_of_the_arrays_that_follow_them)
{
	struct ctf_reader *reader = open_trace();
	const struct ctf_event *event;
	const struct ctf_value *fields;
	struct error err;

	for (int n = 0; n <= 2; n++)
		assert_int_equal(ctf_reader_next(reader, &event, &err), 1);
	fields = event->scopes[CTF_PAYLOAD]->items;
	assert_int_equal(fields[1].type->kind, CTF_BLOB);
	assert_string_equal(fields[1].type->media_type, "image/*");
	assert_int_equal(fields[1].count, 2);
	assert_memory_equal(fields[1].data, "ab", 2);
	assert_string_equal(fields[2].type->media_type, "image/png");
	assert_int_equal(fields[3].type->kind, CTF_ARRAY);
	ctf_reader_close(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skimming_and_decoding_both_give_the_selected_records),
		cmocka_unit_test(span_is_known_before_reading_and_progress_ends_complete),
		cmocka_unit_test(places_lead_to_fields_and_contexts),
		cmocka_unit_test(comments_make_blobs_of_the_arrays_that_follow_them),
	};

	return cmocka_run_group_tests(tests, write_trace, remove_trace);
}
