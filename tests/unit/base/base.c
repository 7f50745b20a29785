#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../unit.h"
#include "base/background.h"
#include "base/glob.h"
#include "base/mapped.h"
#include "base/proc.h"
#include "base/table.h"
#include "base/units.h"

TEST(star_matches_any_text_unless_escaped)
{
	assert_true(glob_match("*", ""));
	assert_true(glob_match("app:*_end", "app:a_end_b_end"));
	assert_false(glob_match("app:*_end", "app:a_end_b"));
	assert_true(glob_match("a\\*b", "a*b"));
	assert_false(glob_match("a\\*b", "axb"));
	assert_false(glob_match("a?", "ab"));
	assert_true(glob_has_wildcard("a\\\\*"));
	assert_false(glob_has_wildcard("a\\*"));
}

TEST(sizes_take_suffixes_and_refuse_the_rest)
{
	static const char *const wrong[] = { "", "k", "-1", "4 k", "1.5M", "99999999999G" };
	struct error err;
	uint64_t value;

	assert_int_equal(parse_size("64k", &value, &err), 0);
	assert_int_equal(value, 65536);
	assert_int_equal(parse_duration("2m", &value, &err), 0);
	assert_int_equal(value, 120000000);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		assert_int_equal(parse_size(wrong[i], &value, &err), -1);
		assert_non_null(strstr(err.message, wrong[i]));
	}
}

TEST(numbers_print_for_people)
{
	assert_string_equal(format_count(999).text, "999");
	assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(format_size(512).text, "512 B");
	assert_string_equal(format_size(1536).text, "1.50 KiB");
}

TEST(errors_gather_their_causes)
{
	struct error err;

	errno = ENOSPC;
	assert_int_equal(error_errno(&err, "cannot write %s", "x"), -1);
	error_prefix(&err, "cannot stop");
	assert_string_equal(err.message, "cannot stop: cannot write x: No space left on device");
	assert_int_equal(err.code, ENOSPC);
}

TEST(buffer_grows_around_formatted_text)
{
	struct buffer buffer = { 0 };

	buffer_printf(&buffer, "%500d", 7);
	buffer_puts(&buffer, "!");
	assert_int_equal(buffer.size, 501);
	assert_string_equal(buffer.data + 499, "7!");
	buffer_release(&buffer);
}

TEST(table_finds_what_was_added_and_not_removed)
{
	static int values[100];
	struct table table = { 0 };
	struct error err;

	for (int i = 0; i < 100; i++)
		assert_int_equal(table_add(&table, table_key(i), &values[i], &err), 0);
	for (int i = 0; i < 100; i += 2)
		table_remove(&table, table_key(i));
	for (int i = 0; i < 100; i++)
		assert_ptr_equal(table_find(&table, table_key(i)), i % 2 ? &values[i] : NULL);
	table_release(&table, NULL);
}

TEST(no_name_of_a_process_passes_for_one_of_its_numbers)
{
	const char *status = "Name:\tUid:\t7\nUid:\t1\t4294967294\t3\nNStgid:\t90\t5\n"
			     "VmLib:\t    2048 kB\nGroups:\t\n";

	assert_int_equal(proc_status_number(status, "Uid", 0), 1);
	assert_int_equal(proc_status_number(status, "Uid", 1), 4294967294);
	assert_int_equal(proc_status_number(status, "NStgid", PROC_LAST_COLUMN), 5);
	assert_int_equal(proc_status_number(status, "VmLib", 0), 2048);
	assert_int_equal(proc_status_number(status, "Groups", 0), -1);
	assert_int_equal(proc_status_number(status, "NS", 0), -1);
	assert_memory_equal(proc_status_text(status, "Name"), "Uid:\t7\n", 7);
	assert_int_equal(proc_stat_number("12 (a) S 9 (b) R 34 56\n", 4), 34);
	assert_int_equal(proc_stat_number("12 (a) S 9 (b) R 34 56\n", 6), -1);
}

TEST(mapped_path_keeps_its_spaces_and_loses_its_mark)
{
	char line[] = "7f00-8f00 r-xp 00001000 08:01 4242     /my apps/a.so (deleted)\n",
	     none[] = "";
	const struct mapped mapped = mapped_parse(line);

	assert_true(mapped.start == 0x7f00 && mapped.end == 0x8f00 && mapped.offset == 0x1000);
	assert_true(mapped.inode == 4242 && mapped.is_code && mapped.is_deleted);
	assert_string_equal(mapped.path, "/my apps/a.so");
	assert_string_equal(mapped_parse(none).path, "");
}

static void *read_blocked_signals(void *mask)
{
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, mask, sizeof(uint64_t));
	return NULL;
}

TEST(background_thread_takes_only_its_faults_and_the_signals_of_glibc)
{
	const int set_id_signal = 33;
	uint64_t blocked = 0;
	pthread_t thread;

	assert_int_equal(background_start(&thread, read_blocked_signals, &blocked), 0);
	pthread_join(thread, NULL);
	assert_true(blocked >> (SIGINT - 1) & 1 && blocked >> (SIGPIPE - 1) & 1);
	assert_false(blocked >> (SIGBUS - 1) & 1 || blocked >> (set_id_signal - 1) & 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(star_matches_any_text_unless_escaped),
		cmocka_unit_test(sizes_take_suffixes_and_refuse_the_rest),
		cmocka_unit_test(numbers_print_for_people),
		cmocka_unit_test(errors_gather_their_causes),
		cmocka_unit_test(buffer_grows_around_formatted_text),
		cmocka_unit_test(table_finds_what_was_added_and_not_removed),
		cmocka_unit_test(no_name_of_a_process_passes_for_one_of_its_numbers),
		cmocka_unit_test(mapped_path_keeps_its_spaces_and_loses_its_mark),
		cmocka_unit_test(background_thread_takes_only_its_faults_and_the_signals_of_glibc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
