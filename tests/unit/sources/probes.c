#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sdt.h>

#include "base/file.h"
#include "watch.h"

#define SELF "/proc/self/exe"
#define LIBRARIES "/usr/lib/x86_64-linux-gnu/"
#define PYTHON "/usr/bin/python3.11"

/* A note with operands as written here, whatever the compiler would choose. */
#define NOTE(name, semaphore, arguments)                     \
	"990: nop\n"                                         \
	".pushsection .note.stapsdt, \"\", \"note\"\n"       \
	".balign 4\n"                                        \
	".4byte 8, 992f - 991f, 3\n"                         \
	".asciz \"stapsdt\"\n"                               \
	"991: .8byte 990b, 0, " semaphore "\n"               \
	".asciz \"test\", \"" name "\", \"" arguments "\"\n" \
	"992: .balign 4\n"                                   \
	".popsection\n"

#define KEPT __attribute__((used))

KEPT static int32_t table[] = { 10, -11, 12, 13 };
KEPT static __thread int32_t per_thread[] = { 70, 71 };
KEPT static volatile uint16_t semaphore __attribute__((section(".probes")));

static const struct kernel_probe *watch_note(const char *binary, const char *provider,
					     const char *name)
{
	return watch_probe(
		name, (struct kernel_location){ KERNEL_LOCATION_USDT, binary, provider, name });
}

/* The breakpoints are in the child alone. */
static void run_probed(void (*work)(void))
{
	struct child child = child_start(work);

	rig.audience.probed_process = child.pid;
	watch_start();
	kernel_scope_add(rig.scope, child.pid, false);
	child_let_go(child);
	child_wait(child);
	watch_read();
}

static void assert_arguments(const struct seen *seen, const int64_t *expected, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "arg%zu", i);
		if (number_of(seen, name) != expected[i])
			fail_msg("%s is %lld", name, (long long)number_of(seen, name));
	}
}

#define assert_all(seen, ...)                                    \
	assert_arguments(seen, (const int64_t[]){ __VA_ARGS__ }, \
			 sizeof((int64_t[]){ __VA_ARGS__ }) / 8)

static void pass_every_form(void)
{
	*(volatile int32_t *)table = 10;
	/* clang-format off */
	__asm__ volatile("mov $-2, %%r9\n"
		NOTE("registers", "0", "8@%%rax -4@%%eax 2@%%ax -1@%%al 1@%%ah -4@%%r9d 1@%%r9b "
		     "1@%%sil %%rcx")
		NOTE("constants", "0", "-4@$-5 1@$-1 8@$0x10 8@$table 8@$table+4")
		NOTE("memory", "0", "4@(%%rdi) -4@4(%%rdi) -4@-4(%%rdi,%%rcx,4) "
		     "4@0x6(%%rdi, %%rcx) 4@(%%rdi,%%rcx,4)")
		NOTE("symbols", "0", "4@table(%%rip) -4@table+4(%%rip) 4@8+table(%%rip) "
		     "4@table+4(,%%rcx,4) 4@table")
		NOTE("threads", "0", "4@%%fs:per_thread@tpoff 4@%%fs:4+per_thread@tpoff")
		: : "a"(0x1fffffe80), "c"(2L), "S"(0x107L), "D"(table) : "r9", "memory");
	/* clang-format on */
}

TEST(every_form_of_operand_is_read)
{
	watch_note(SELF, "test", "registers");
	watch_note(SELF, "test", "constants");
	watch_note(SELF, "test", "memory");
	watch_note(SELF, "test", "symbols");
	watch_note(SELF, "test", "threads");
	run_probed(pass_every_form);
	assert_all(nth("registers", 0), 0x1fffffe80, -0x180, 0xfe80, -128, 0xfe, -2, 0xfe, 7, 2);
	assert_all(nth("constants", 0), -5, 255, 16, (intptr_t)table, (intptr_t)(table + 1));
	assert_all(nth("memory", 0), 10, -11, -11, 12, 12);
	assert_all(nth("symbols", 0), 10, -11, 12, 13, 10);
	assert_all(nth("threads", 0), 70, 71);
}

static void pass_what_the_compiler_chooses(void)
{
	volatile double real = 2.5;
	volatile int8_t small = -3;

	*(volatile int32_t *)table = 10;
	STAP_PROBE4(test, compiled, small, table[1], 42, real);
	STAP_PROBE1(test, twice, small);
	STAP_PROBE1(test, twice, UINT32_MAX);
}

TEST(notes_of_one_name_make_one_event)
{
	watch_note(SELF, "test", "compiled");
	watch_note(SELF, "test", "twice");
	run_probed(pass_what_the_compiler_chooses);
	assert_all(nth("compiled", 0), -3, -11, 42);
	assert_memory_equal(data_of(nth("compiled", 0), "arg3").data, &(double){ 2.5 }, 8);
	assert_all(nth("twice", 0), -3);
	assert_all(nth("twice", 1), UINT32_MAX);
}

static void fire_if_wanted(void)
{
	if (semaphore)
		__asm__ volatile(NOTE("guarded", "semaphore",
				      "8@%%xmm0 4@$1 4@stripped(%%rip) 3@$1 4@(%%rax")
				 :);
}

TEST(a_semaphore_is_raised_and_unreadable_operands_are_named)
{
	const struct kernel_probe *probe = watch_note(SELF, "test", "guarded");

	run_probed(fire_if_wanted);
	assert_int_equal(semaphore, 0);
	assert_int_equal(number_of(nth("guarded", 0), "arg1"), 1);
	assert_string_equal(fields_of("guarded"), "ip arg1");
	assert_non_null(strstr(probe->warning, "arg0 (8@%xmm0), arg2 (4@stripped(%rip)), arg3"));
}

KEPT NOINLINE static long subtract(long a, long b)
{
	return a - b;
}

static void call_subtract(void)
{
	long (*volatile function)(long, long) = subtract;

	require(function(3, 10) == -7);
}

TEST(a_function_has_its_arguments_and_result)
{
	watch_probe("call", (struct kernel_location){ KERNEL_LOCATION_ELF_CALL, SELF,
						      .symbol = "subtract" });
	watch_probe("plain",
		    (struct kernel_location){ KERNEL_LOCATION_ELF, SELF, .symbol = "subtract" });
	run_probed(call_subtract);
	assert_int_equal(rig.records.count, 3);
	assert_int_equal(number_of(nth("plain", 0), "ip"), (uintptr_t)subtract);
	assert_all(nth("call_entry", 0), 3, 10);
	assert_int_equal(number_of(nth("call_exit", 0), "ret"), -7);
}

TEST(returns_are_left_alone_where_a_probe_would_break_them)
{
	const char *const places[][2] = { { SELF, "_start" },
					  { LIBRARIES "libc.so.6", "vfork" },
					  { LIBRARIES "libstdc++.so.6", "_Znwm" } };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const struct kernel_probe *probe = watch_probe(
			"call", (struct kernel_location){ KERNEL_LOCATION_ELF_CALL, places[i][0],
							  .symbol = places[i][1] });

		assert_int_equal(probe->event_count, 1);
		assert_non_null(strstr(probe->warning, "would break"));
	}
}

static void run_python(void)
{
	execl(PYTHON, PYTHON, "-ISc", "import gc; gc.disable(); [gc.collect(1) for _ in range(50)]",
	      NULL);
	require(false);
}

TEST(pythons_notes_fire)
{
	size_t count = 0;

	if (access(PYTHON, X_OK))
		skip();
	watch_note(PYTHON, "python", "gc__start");
	run_probed(run_python);
	for (size_t i = 0; i < count_of("gc__start"); i++)
		count += number_of(nth("gc__start", i), "arg0") == 1;
	assert_in_range(count, 50, 55);
}

TEST(all_notes_of_debians_programs_can_be_read)
{
	const char *const files[] = { PYTHON, LIBRARIES "libstdc++.so.6",
				      "/usr/lib/postgresql/15/bin/postgres" };
	struct error err;
	char *name;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct list names = { 0 };

		if (access(files[i], R_OK))
			continue;
		assert_int_equal(kernel_list_notes(files[i], &names, &err), 0);
		assert_true(names.count >= 3);
		list_for_each(name, &names) {
			const char *provider = strsep(&name, ":");
			const struct kernel_probe *probe = watch_note(files[i], provider, name);

			if (probe->warning)
				fail_msg("%s: %s", name, probe->warning);
		}
		list_release(&names, free);
	}
}

static void assert_refused(struct kernel_location location, int code, const char *words)
{
	struct error err;

	assert_null(kernel_probe_create("probe", &location, &err));
	assert_int_equal(err.code, code);
	if (!strstr(err.message, words))
		fail_msg("%s", err.message);
}

TEST(a_bad_location_is_explained)
{
	const enum kernel_location_kind elf = KERNEL_LOCATION_ELF;

	assert_refused((struct kernel_location){ elf, "/no/such", .symbol = "f" }, ENOENT,
		       "cannot open /no/such");
	assert_refused((struct kernel_location){ elf, "/", .symbol = "f" }, ENOEXEC, "not an ELF");
	assert_refused((struct kernel_location){ elf, SELF, .symbol = "table" }, ENOENT,
		       "no function `table`");
	assert_refused((struct kernel_location){ elf, SELF, .symbol = "execl" }, ENOENT,
		       "probe the library");
	assert_refused((struct kernel_location){ elf, LIBRARIES "libc.so.6", .symbol = "strlen" },
		       EINVAL, "only chooses");
	assert_refused((struct kernel_location){ KERNEL_LOCATION_USDT, SELF, "test", "none" },
		       ENOENT, "no USDT note test:none");
}

TEST(damaged_notes_give_a_probe_or_an_error)
{
	struct buffer file = { 0 };
	int fd = memfd_create("copy", 0), made = 0;
	unsigned int seed = 1;
	struct error err;
	char path[32], text[] = "symbols 4@table";
	off_t start;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_int_equal(file_read(SELF, 1 << 28, &file, &err), 0);
	assert_int_equal(fd_write_all(fd, buffer_bytes(&file)), 0);
	/* Changed here, so that only the note has it. */
	*strchr(text, ' ') = '\0';
	start = (char *)memmem(file.data, file.size, text, sizeof(text) - 1) - file.data;
	for (int i = 0; i < 300; i++) {
		off_t at = start - 60 + rand_r(&seed) % 150;
		struct kernel_probe *probe;

		assert_int_equal(pwrite(fd, &"\0\xff(),%$@-+9 f"[rand_r(&seed) % 13], 1, at), 1);
		probe = kernel_probe_create(
			"probe",
			&(struct kernel_location){ KERNEL_LOCATION_USDT, path, "test", "symbols" },
			&err);
		made += !!probe;
		kernel_probe_destroy(probe);
		assert_int_equal(pwrite(fd, file.data + at, 1, at), 1);
	}
	assert_in_range(made, 1, 299);
	buffer_release(&file);
	close(fd);
}

static void ask_for_parent(void)
{
	getppid();
}

TEST(kernel_functions_are_probed)
{
	struct kernel_location location = { KERNEL_LOCATION_PROBE, .symbol = "__x64_sys_getppid" };
	const struct seen *entry, *exit;

	watch_probe("plain", location);
	location.kind = KERNEL_LOCATION_FUNCTION;
	watch_probe("call", location);
	watch_run(ask_for_parent);
	entry = nth("call_entry", 0);
	exit = nth("call_exit", 0);
	assert_int_equal(number_of(nth("plain", 0), "ip"), number_of(entry, "ip"));
	assert_int_equal(number_of(exit, "ip"), number_of(entry, "ip"));
	assert_true(number_of(exit, "parent_ip") < 0 &&
		    number_of(exit, "parent_ip") != number_of(exit, "ip"));
	assert_int_equal(number_of(exit, "ret"), getpid());
	location.symbol = "no_such_function";
	assert_refused(location, ENOENT, "no function `no_such_function`");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WATCH_TEST(every_form_of_operand_is_read),
		WATCH_TEST(notes_of_one_name_make_one_event),
		WATCH_TEST(a_semaphore_is_raised_and_unreadable_operands_are_named),
		WATCH_TEST(a_function_has_its_arguments_and_result),
		WATCH_TEST(returns_are_left_alone_where_a_probe_would_break_them),
		WATCH_TEST(pythons_notes_fire),
		WATCH_TEST(all_notes_of_debians_programs_can_be_read),
		cmocka_unit_test(a_bad_location_is_explained),
		cmocka_unit_test(damaged_notes_give_a_probe_or_an_error),
		WATCH_TEST(kernel_functions_are_probed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
