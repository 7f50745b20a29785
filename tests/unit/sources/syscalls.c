#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "watch.h"

#define NO_SUCH_CALL 9999

static void open_and_read(void)
{
	char path[] = "/dev/zero", missing[] = "/no/such/file", data[7];
	int ends[2] = { -1, -1 };

	require(dup2(open(path, O_RDONLY | O_NOCTTY), 77) == 77 && read(77, data, 7) == 7);
	require(open(missing, O_RDONLY) < 0 && !pipe2(ends, O_CLOEXEC));
	require(pwrite(ends[1], data, ends[0], 1LL << 40) < 0);
}

TEST(calls_have_named_arguments_paths_and_results)
{
	const struct seen *written;
	int ends[2];

	watch_syscalls("*");
	watch_run(open_and_read);
	assert_string_equal(fields_of("syscall_entry_read"), "fd count");
	assert_string_equal(fields_of("syscall_exit_read"), "ret buf");
	assert_int_equal(number_of(nth("syscall_entry_openat", 0), "dfd"), AT_FDCWD);
	assert_string_equal(text_of(nth("syscall_entry_openat", 0), "filename"), "/dev/zero");
	assert_int_equal(number_of(nth("syscall_entry_openat", 0), "flags"), O_NOCTTY);
	assert_int_equal(number_of(nth("syscall_exit_openat", 0), "ret"),
			 number_of(nth("syscall_entry_dup2", 0), "oldfd"));
	assert_int_equal(number_of(nth("syscall_exit_openat", 1), "ret"), -ENOENT);
	memcpy(ends, data_of(nth("syscall_exit_pipe2", 0), "fildes").data, sizeof(ends));
	written = nth("syscall_entry_pwrite64", 0);
	assert_int_equal(number_of(written, "fd"), ends[1]);
	assert_int_equal(number_of(written, "count"), ends[0]);
	assert_int_equal(number_of(written, "pos"), 1LL << 40);
	assert_int_equal(count_of("syscall_entry_unknown"), 0);
}

/* With no socket, so that nothing is sent. */
static void connect_nothing(void)
{
	struct sockaddr_in v4 = { AF_INET, htons(8080), { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_in6 v6 = { AF_INET6, htons(443), .sin6_addr = IN6ADDR_LOOPBACK_INIT };

	require(connect(-1, (struct sockaddr *)&v4, sizeof(v4)) &&
		connect(-1, (struct sockaddr *)&v6, sizeof(v6)));
}

TEST(connect_has_its_address)
{
	const struct seen *v4, *v6;

	watch_syscalls("connect");
	watch_run(connect_nothing);
	v4 = nth("syscall_entry_connect", 0);
	v6 = nth("syscall_entry_connect", 1);
	assert_int_equal(number_of(v4, "dport"), htons(8080));
	assert_memory_equal(data_of(v4, "v4addr").data, "\x7f\0\0\1", 4);
	assert_int_equal(data_of(v4, "v6addr").size, 0);
	assert_int_equal(data_of(v6, "v4addr").size, 0);
	assert_memory_equal(data_of(v6, "v6addr").data, &in6addr_loopback, 16);
}

static void call_nothing(void)
{
	syscall(NO_SUCH_CALL, 1L, 2L, 3L, 4L, 5L, 6L);
	syscall(SYS_tuxcall);
}

TEST(a_call_with_no_name_has_its_number)
{
	watch_syscalls("unknown");
	watch_run(call_nothing);
	assert_int_equal(rig.records.count, 4);
	assert_int_equal(number_of(nth("syscall_entry_unknown", 0), "id"), NO_SUCH_CALL);
	assert_int_equal(number_of(nth("syscall_entry_unknown", 0), "arg5"), 6);
	assert_int_equal(number_of(nth("syscall_exit_unknown", 1), "id"), SYS_tuxcall);
	assert_int_equal(number_of(nth("syscall_exit_unknown", 1), "ret"), -ENOSYS);
}

static void leave(int signal UNUSED)
{
	_exit(0);
}

static void call_as_32_bit(void)
{
	long number = 180; /* pread64 */

	signal(SIGSEGV, leave);
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(999), "c"(0), "d"(5), "S"(7), "D"(3)
			 : "r8", "r9", "r10", "r11", "memory");
}

TEST(calls_of_32_bit_programs_have_their_own_numbers_and_registers)
{
	watch_syscalls("pread64");
	watch_tracepoints("signal_deliver");
	watch_run(call_as_32_bit);
	if (count_of("signal_deliver"))
		skip(); /* This kernel runs no 32-bit programs. */
	assert_int_equal(number_of(nth("compat_syscall_entry_pread64", 0), "fd"), 999);
	assert_int_equal(number_of(nth("compat_syscall_entry_pread64", 0), "pos"), 3LL << 32 | 7);
	assert_int_equal(number_of(nth("compat_syscall_exit_pread64", 0), "ret"), -EBADF);
}

TEST(patterns_find_bare_names_and_those_of_the_manual)
{
	struct error err;

	assert_int_equal(kernel_catalog_syscalls(watch.catalog, "umount2", KERNEL_AT_EXIT,
						 &watch.events, &err),
			 0);
	assert_int_equal(watch.events.count, 2);
	assert_string_equal(kernel_syscall_name(watch.events.items[1]), "umount");
	assert_string_equal(fields_of("syscall_exit_umount"), "ret");
	watch_syscalls("syscall_*");
	assert_int_equal(watch.events.count, 2);
	assert_null(kernel_syscall_name(
		&(struct kernel_event)EVENT("syscall_entry_x", NULL, KERNEL_UPROBE)));
}

TEST(numbers_are_those_of_the_kernels_headers)
{
	FILE *header = fopen("/usr/include/x86_64-linux-gnu/asm/unistd_64.h", "re");
	size_t compared = 0;
	char line[256];

	if (!header)
		skip();
	while (header && fgets(line, sizeof(line), header)) {
		char *name = strstr(line, "__NR_"), *number = name ? strchr(name, ' ') : NULL;
		const struct kernel_event *event;

		if (!number)
			continue;
		*number++ = '\0';
		watch.events.count = 0;
		watch_syscalls(name + strlen("__NR_"));
		event = watch.events.count ? watch.events.items[0] : NULL;
		if (event && !event->sites->is_compat) {
			assert_int_equal(event->sites->first, strtol(number, NULL, 10));
			compared++;
		}
	}
	fclose(header);
	assert_true(compared > 320);
}

static void check_without_privileges(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { 0 };
	struct error err;

	require(!syscall(SYS_capset, &header, none));
	require(kernel_check(KERNEL_SOURCE_SYSCALLS, &err) && err.code == EPERM);
	require(strstr(err.message, "lacks CAP_BPF and CAP_PERFMON\nRun as root"));
}

TEST(missing_privileges_are_named)
{
	struct error err;

	assert_int_equal(kernel_check(KERNEL_SOURCE_SYSCALLS, &err), 0);
	rig_run(check_without_privileges);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WATCH_TEST(calls_have_named_arguments_paths_and_results),
		WATCH_TEST(connect_has_its_address),
		WATCH_TEST(a_call_with_no_name_has_its_number),
		WATCH_TEST(calls_of_32_bit_programs_have_their_own_numbers_and_registers),
		WATCH_TEST(patterns_find_bare_names_and_those_of_the_manual),
		WATCH_TEST(numbers_are_those_of_the_kernels_headers),
		WATCH_TEST(missing_privileges_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
