/* What records and notices hold. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/raw.h"
#include "filter/capture.h"
#include "kernel/engine/state.h"
#include "rig.h"

#define BINARY(operation, a, b) VALUE(KERNEL_##operation, .left = (a), .right = (b))
#define ARRAY(name, type, size, length)                                         \
	{                                                                       \
		name, SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_##type, size, 0, length \
	}
#define SEQUENCE(name, size)                                              \
	{                                                                 \
		name, SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_UNSIGNED, size \
	}

static long arguments[3];
static uint16_t numbers[3000];
static char long_text[5000];

static void carry(void)
{
	syscall(SYS_getppid, arguments[0], arguments[1], arguments[2]);
}

static struct bytes fire(const struct kernel_target *target, long first, const void *second,
			 const void *third)
{
	memcpy(arguments, (long[]){ first, (long)second, (long)third }, sizeof(arguments));
	list_release(&rig.records, free);
	rig_set(target, 1);
	rig_run(carry);
	rig_read(target, 1);
	return rig.records.count ? seen_bytes(rig_record(0)) : (struct bytes){ 0 };
}

/* Written at the start: a child has no page of a file until it touches it. */
static char hello[6];

TEST(values_are_computed)
{
	const struct kernel_value *x = REGISTER(rdi);
	const struct {
		const struct kernel_value *value;
		int64_t expected;
	} cases[] = {
		{ CONSTANT(1LL << 40), 1LL << 40 },
		{ VALUE(KERNEL_ARGUMENT, .number = 1), SYS_getppid },
		{ VALUE(KERNEL_CAST, 1, true, .left = x), -0x10 },
		{ VALUE(KERNEL_CAST, 1, false, .left = x), 0xf0 },
		{ VALUE(KERNEL_REGISTER, 1, .number = x->number + 1), 0x12 },
		{ VALUE(KERNEL_LOAD_USER, 2, .number = 1, .left = REGISTER(rsi)), 'e' | 'l' << 8 },
		{ VALUE(KERNEL_LOAD_USER, .left = CONSTANT(0)), 0 },
		{ VALUE(KERNEL_LOAD, .number = x->number, .left = VALUE(KERNEL_ARGUMENT)), 0x12f0 },
		{ BINARY(SUBTRACT, CONSTANT(1), BINARY(ADD, x, BINARY(MULTIPLY, x, x))),
		  1 - 0x12f0 * 0x12f1 },
		{ BINARY(DIVIDE, x, CONSTANT(16)), 0x12f },
		{ BINARY(DIVIDE, x, CONSTANT(0)), 0 },
		{ BINARY(OR, BINARY(SHIFT_LEFT, x, CONSTANT(32)),
			 BINARY(SHIFT_RIGHT, x, CONSTANT(8))),
		  0x12f000000012 },
		{ BINARY(XOR, BINARY(AND, x, CONSTANT(0xff)), CONSTANT(1)), 0xf1 },
		{ VALUE(KERNEL_CHOOSE, .left = CONSTANT(5), CONSTANT(6),
			BINARY(EQUAL, x, CONSTANT(0x12f0))),
		  5 },
		{ VALUE(KERNEL_CHOOSE, .left = CONSTANT(5), CONSTANT(6),
			BINARY(LESS, CONSTANT(-1), x)),
		  6 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct kernel_event event =
			EVENT("e", FIELDS(SCALAR("v", SIGNED, 8)), ENTRY(getppid),
			      .fetches = FETCHES({ cases[i].value }));
		const struct kernel_target target = recording(&event, 0);
		struct bytes data = fire(&target, 0x12f0, hello, NULL);

		assert_int_equal(take(&data, 8), cases[i].expected);
	}
}

static const struct kernel_event shapes = EVENT(
	"shapes",
	FIELDS(STRING("string"), ARRAY("text", TEXT, 1, 200), ARRAY("pair", UNSIGNED, 2, 2),
	       SCALAR("hidden", UNSIGNED, 8, SILLAGE_FIELD_NO_WRITE), SCALAR("length", UNSIGNED, 4),
	       SEQUENCE("numbers", 2), SCALAR("last", UNSIGNED, 1)),
	ENTRY(getppid),
	.fetches = FETCHES({ REGISTER(rsi), true }, { REGISTER(rsi), true },
			   { REGISTER(rdx), true }, { REGISTER(rdi) }, { REGISTER(rdi) },
			   { REGISTER(rdx), true }, { CONSTANT(9) }));

static void check_shapes(struct bytes data, const char *string, size_t length, const void *expected)
{
	char text[201] = "";

	strncpy(text, string, 200);
	assert_string_equal(take_string(&data), string);
	assert_memory_equal(bytes_take(&data, 200), text, 200);
	assert_memory_equal(bytes_take(&data, 4), expected, 4);
	assert_int_equal(take(&data, 4), length);
	assert_memory_equal(bytes_take(&data, 2 * length), expected, 2 * length);
	assert_int_equal(take(&data, 1), 9);
	assert_int_equal(data.size, 0);
}

TEST(long_data_is_cut_and_unreadable_data_is_empty)
{
	const struct kernel_target target = recording(&shapes, 0);

	check_shapes(fire(&target, 3000, long_text, numbers),
		     long_text + sizeof(long_text) - KERNEL_MAX_TEXT, KERNEL_MAX_TEXT / 2, numbers);
	check_shapes(fire(&target, 3, hello, numbers), "hello", 3, numbers);
	check_shapes(fire(&target, 0, hello + 5, numbers), "", 0, numbers);
	check_shapes(fire(&target, 2, NULL, NULL), "", 2, (char[4]){ 0 });
}

TEST(string_in_untouched_pages_is_read_where_programs_may_sleep)
{
	const struct kernel_target target = recording(&shapes, 0);
	const size_t size = 4 << 20, middle = size / 2;
	int fd = memfd_create("text", 0);
	char *pages = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	assert_int_equal(pwrite(fd, "hello", 6, (off_t)middle - 2), 6);
	/* Apart, so that a fault in one does not bring in the other. */
	assert_int_equal(mprotect(pages + middle, middle, PROT_READ | PROT_WRITE), 0);
	check_shapes(fire(&target, 0, pages + middle - 2, numbers),
		     rig.engine->can_sleep ? "hello" : "", 0, numbers);
	if (!rig.engine->can_sleep)
		skip();
}

static size_t open_descriptors(void)
{
	size_t count = 0;

	for (int fd = 0; fd < 1024; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

TEST(final_targets_hook_nothing_for_strings_that_they_do_not_read)
{
	const struct kernel_target plain = recording(&carrier, 0), text = recording(&shapes, 0);
	size_t held;

	rig.audience.is_final = true;
	rig_set(&plain, 1);
	held = open_descriptors();
	rig_set(&text, 1);
	assert_int_equal(open_descriptors() > held, rig.engine->can_sleep);
}

TEST(too_large_a_record_is_counted)
{
	const struct kernel_fetch text = { REGISTER(rsi), true };
	const struct kernel_event event =
		EVENT("e",
		      FIELDS(STRING("a"), STRING("b"), STRING("c"), STRING("d"), STRING("e"),
			     STRING("f")),
		      ENTRY(getppid), .fetches = FETCHES(text, text, text, text, text, text));
	const struct kernel_target target = recording(&event, 0);
	uint64_t lost = 0;

	assert_int_equal(fire(&target, 0, long_text + 2500, NULL).size, 6 * 2500);
	assert_int_equal(fire(&target, 0, long_text, NULL).size, 0);
	for (size_t i = 0; i < geometry_ring_count(&rig.set.geometry); i++)
		lost += rig.set.rings[i].lost_too_large;
	assert_int_equal(lost, 1);
}

static void carry_many(void)
{
	for (int i = 0; i < 5000; i++)
		carry();
}

TEST(notices_hold_captures_and_count_their_losses)
{
	const char *const texts[] = { "hidden", "$ctx.procname", "length", "numbers", "string" };
	struct field_location captures[ARRAY_SIZE(texts)];
	struct kernel_target target;
	struct sillage_class *class;
	struct error err;
	struct bytes data;
	char name[16] = "";

	class = kernel_class_with_contexts(&shapes.class, &err);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct field_path *path = capture_parse(texts[i], &err);

		assert_int_equal(field_locate(path, class, &captures[i], &err), 0);
		field_path_free(path);
	}
	rig_make_rings(4096, 2, false);
	target = (struct kernel_target){ &shapes,
					 KERNEL_ACTION_NOTIFY,
					 4,
					 .rings = rig.rings,
					 rig.counters,
					 8,
					 .captures = captures,
					 ARRAY_SIZE(captures) };
	data = fire(&target, 2, hello, numbers);
	prctl(PR_GET_NAME, name);
	assert_int_equal(take(&data, 4), 8 + 16 + 4 + 4 + 6);
	assert_int_equal(take(&data, 8), 2);
	assert_memory_equal(bytes_take(&data, 16), name, 16);
	assert_int_equal(take(&data, 4), 2);
	assert_memory_equal(bytes_take(&data, 4), numbers, 4);
	assert_string_equal(take_string(&data), "hello");

	rig_run(carry_many);
	rig_read(&target, 1);
	assert_true(rig_count(8) > 0);
	assert_int_equal(rig.records.count + rig_count(8), 5001);
	free(class);
}

/* What a child knows of itself, for each context. */
static struct truth {
	uint64_t numbers[KERNEL_MAX_CONTEXTS];
	char texts[KERNEL_MAX_CONTEXTS][65];
} * truth;

static void tell(const char *context, uint32_t number)
{
	truth->numbers[kernel_context_find(context)] = number;
}

static void tell_namespaces(void)
{
	for (size_t i = 0; i < kernel_context_count(); i++) {
		const char *name = kernel_context_name(i), *end = strstr(name, "_ns");
		struct stat status;
		char path[64];

		if (!end)
			continue;
		snprintf(path, sizeof(path), "/proc/self/ns/%.*s", (int)(end - name), name);
		require(!stat(path, &status));
		truth->numbers[i] = status.st_ino;
	}
}

static void tell_all(void)
{
	static const char *const names[] = { "uid", "euid", "suid", "gid", "egid", "sgid" };
	int cpu = sched_getcpu();
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus) && !setpriority(PRIO_PROCESS, 0, 19));
	tell_namespaces();
	require(!setresgid(4, 5, 6) && !setresuid(1, 2, 3) && !prctl(PR_SET_NAME, "a child"));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char virtual[8];

		snprintf(virtual, sizeof(virtual), "v%s", names[i]);
		tell(names[i], i + 1);
		tell(virtual, i + 1);
	}
	tell("vpid", getpid());
	tell("vtid", gettid());
	tell("cpu_id", cpu);
	tell("nice", 19);
	tell("prio", 39);
	strcpy(truth->texts[kernel_context_find("procname")], "a child");
	gethostname(truth->texts[kernel_context_find("hostname")], 65);
	carry();
}

static void check_stack(struct bytes *data, bool is_kernel)
{
	size_t length = take(data, 4);

	assert_in_range(length, 1, 127);
	for (size_t i = 0; i < length; i++) {
		uint64_t address = take(data, 8);

		if (is_kernel)
			assert_true(address >> 63);
		else if (!i)
			assert_in_range(address - (uintptr_t)dlsym(dlopen("libc.so.6", RTLD_LAZY),
								   "syscall"),
					1, 100);
	}
}

TEST(contexts_are_what_the_process_knows)
{
	struct kernel_target target = recording(&carrier, 0);
	struct bytes data;
	struct stat ours;
	pid_t child;

	truth = mmap(NULL, sizeof(*truth), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	for (; target.context_count < kernel_context_count(); target.context_count++)
		target.contexts[target.context_count] = target.context_count;
	rig_set(&target, 1);
	child = rig_run(tell_all);
	tell("pid", child);
	tell("tid", child);
	tell("ppid", getpid());
	tell("vppid", getpid());
	assert_int_equal(stat("/proc/self/ns/pid", &ours), 0);
	rig_read(&target, 1);
	data = seen_bytes(rig_record(0));
	for (size_t i = 0; i < kernel_context_count(); i++) {
		const struct sillage_field *field = kernel_context_fields(i);

		if (field[1].name)
			check_stack(&data, strstr(field->name, "kernel"));
		else if (field->length)
			assert_memory_equal(bytes_take(&data, field->length), truth->texts[i],
					    field->length);
		else if (i <= (size_t)kernel_context_find("ppid") &&
			 ours.st_ino != INITIAL_PID_NAMESPACE)
			take(&data, field->size); /* nothing in a container knows these */
		else
			assert_int_equal(take(&data, field->size), truth->numbers[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(values_are_computed),
		RIG_TEST(long_data_is_cut_and_unreadable_data_is_empty),
		RIG_TEST(string_in_untouched_pages_is_read_where_programs_may_sleep),
		RIG_TEST(final_targets_hook_nothing_for_strings_that_they_do_not_read),
		RIG_TEST(too_large_a_record_is_counted),
		RIG_TEST(notices_hold_captures_and_count_their_losses),
		RIG_TEST(contexts_are_what_the_process_knows),
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		numbers[i] = i + 1;
	memset(long_text, 'x', sizeof(long_text) - 1);
	strcpy(hello, "hello");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
