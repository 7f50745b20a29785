/* D's subroutines, against the C library where it has the same. */
#include <arpa/inet.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "rig.h"

#define ROUNDS 300

static const char *random_text(char *text, size_t most, const char *alphabet)
{
	size_t length = random() % (most + 1);

	for (size_t i = 0; i < length; i++)
		text[i] = alphabet[random() % strlen(alphabet)];
	text[length] = '\0';
	return text;
}

#define EXPECT(...)                                            \
	do {                                                   \
		char wanted[1024];                             \
		snprintf(wanted, sizeof(wanted), __VA_ARGS__); \
		assert_string_equal(rig_drain(), wanted);      \
	} while (0)

static const char *last_match(const char *text, const char *part)
{
	const char *last = NULL;

	for (const char *at = text; (at = strstr(at, part)); at++) {
		last = at;
		if (!*at)
			break;
	}
	return last;
}

TEST(searches_agree_with_libc)
{
	srandom(1);
	rig_start("fire { this->a = args[2]; this->b = copyinstr(arg0);"
		  "trace(strlen(this->a)); trace((this->a > this->b) - (this->a < this->b));"
		  "trace(index(this->a, this->b)); trace(rindex(this->a, this->b));"
		  "trace(strstr(this->a, this->b) != NULL ? strstr(this->a, this->b) : \"-\");"
		  "trace(strrchr(this->a, 'b') != NULL ? strrchr(this->a, 'b') : \"-\"); }");
	for (int i = 0; i < ROUNDS; i++) {
		char a[32], b[32];
		const char *first, *last, *letter;
		int order;

		random_text(a, 20, "aab\xe9");
		random_text(b, i % 2 ? 3 : 20, "aab\xe9");
		order = strcmp(a, b);
		first = strstr(a, b);
		last = last_match(a, b);
		letter = strrchr(a, 'b');
		if (!*a || (first && !*first))
			continue; /* D compares an empty string as it does NULL */
		rig_fire((intptr_t)b, 0, a);
		EXPECT("%zu %d %d %d %s %s ", strlen(a), (order > 0) - (order < 0),
		       first ? (int)(first - a) : -1, last ? (int)(last - a) : -1,
		       first ? first : "-", letter ? letter : "-");
	}
}

TEST(parts_of_paths_agree_with_libc)
{
	srandom(2);
	rig_start("fire { trace(basename(args[2])); trace(dirname(args[2])); }");
	for (int i = 0; i < ROUNDS; i++) {
		char path[16], base[16], folder[16];
		const char *parent;

		random_text(path, 8, "ab.//");
		parent = dirname(memcpy(folder, path, sizeof(path)));
		rig_fire(0, 0, path);
		/* POSIX lets "//" be a root of its own. */
		EXPECT("%s %s ", basename(memcpy(base, path, sizeof(path))),
		       strcmp(parent, "//") != 0 ? parent : "/");
	}
}

TEST(paths_are_cleaned)
{
	static const char *const cases[][2] = {
		{ "", "" },
		{ "/", "/" },
		{ "//usr///lib/", "/usr/lib" },
		{ "./", "." },
		{ "/../..", "/" },
		{ "x/./y/../z", "x/z" },
		{ "x/../..", ".." },
		{ "../../x/..", "../.." },
		{ "/.../..x/x..", "/.../..x/x.." },
		{ "x/..", "." },
	};

	rig_start("fire { trace(cleanpath(args[2])); }");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		rig_fire(0, 0, cases[i][0]);
		EXPECT("%s ", cases[i][1]);
	}
}

TEST(addresses_agree_with_libc)
{
	srandom(3);
	rig_start("fire { trace(inet_ntop(arg0, copyin(arg1, 16))); }");
	for (int i = 0; i < 4 * ROUNDS; i++) {
		static const uint16_t groups[] = { 0, 0, 0, 0, 0, 0xffff, 0x0100, 0xb80d };
		int family = i % 8 ? AF_INET6 : AF_INET;
		char text[INET6_ADDRSTRLEN];
		uint16_t address[8];

		for (size_t group = 0; group < ARRAY_SIZE(address); group++)
			address[group] = groups[random() % ARRAY_SIZE(groups)];
		rig_fire(family, (intptr_t)address, NULL);
		EXPECT("%s ", inet_ntop(family, address, text, sizeof(text)));
	}
}

TEST(numbers_agree_with_c)
{
	static const long long values[] = { 1, -1, 7, -7, 10, 255, INT64_MAX, INT64_MIN + 1 };

	rig_start(
		"fire { trace(args[0] / args[1]); trace(args[0] % args[1]);"
		"trace(lltostr(args[0])); trace(lltostr(args[0], 16)); trace(lltostr(args[0], 8));"
		"trace(strtoll(lltostr(args[0]))); trace(strtoll(lltostr(args[0], 16), 16));"
		"trace(strtoll(toupper(lltostr(args[0], 36)), 36)); }");
	for (size_t i = 0; i < ARRAY_SIZE(values) * ARRAY_SIZE(values); i++) {
		long long a = values[i / ARRAY_SIZE(values)], b = values[i % ARRAY_SIZE(values)];

		rig_fire(a, b, NULL);
		EXPECT("%lld %lld %lld %#llx %#llo %lld %lld %lld ", a / b, a % b, a, a, a, a, a,
		       a);
	}
}

TEST(strings_are_cut_and_joined)
{
	rig.string_size = 9;
	assert_string_equal(
		rig_run("BEGIN { s = \"abcdef\"; trace(substr(s, 2)); trace(substr(s, -2));"
			"trace(substr(s, 1, -2)); trace(substr(s, -8, 3)); trace(substr(s, 9));"
			"trace(strjoin(s, s)); trace(tolower(\"A[Z@\"));"
			"trace(strtok(\",a,;bc\", \",;\")); trace(strtok(NULL, \";,\"));"
			"trace(strtok(NULL, \",\") == NULL); }"),
		"cdef ef bcd a  abcdefab a[z@ a bc 1 ");
}

TEST(copies_may_overlap)
{
	assert_string_equal(
		rig_run("BEGIN { p = (char *)alloca(32); bcopy(\"0123456789ab\", p, 12);"
			"bcopy(p, p + 2, 12); trace(stringof(p));"
			"bcopy(p + 5, p, 10); trace(stringof(p)); }"),
		"010123456789ab 3456789ab ");
}

TEST(string_may_end_where_memory_does)
{
	size_t page = getpagesize();
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *text = memcpy(pages + page - 4, "abc", 4);

	mprotect(pages + page, page, PROT_NONE);
	rig_start("fire { trace(copyinstr(arg0)); } fire { trace(copyinstr(arg0, 2)); }");
	rig_fire((intptr_t)text, 0, NULL);
	EXPECT("abc ab ");
	text[3] = 'd';
	errno = EDOM;
	rig_fire((intptr_t)text, 0, NULL);
	assert_int_equal(errno, EDOM);
	EXPECT("!1@%lx ab ", (unsigned long)text);
	munmap(pages, 2 * page);
}

TEST(fault_ends_its_clause_and_fires_error)
{
	rig.options.scratch_size = 64;
	rig_start("fire { this->kept = 5; } fire { trace(*(int *)arg0); } fire { trace(1 / arg1); }"
		  "fire { alloca(arg0); } fire { trace(this->kept); trace(arg1); }"
		  "ERROR { trace(arg1); trace(arg4); trace(arg5); }");
	rig_fire(72, 0, NULL);
	EXPECT("!1@48 2 1 72 !4@0 3 4 0 !5@0 4 5 0 5 0 ");
	assert_int_equal(rig_drops(D_DROP_DOUBLE_ERROR), 0);
}

TEST(fault_in_error_is_counted)
{
	assert_string_equal(
		rig_run("BEGIN, END { trace(*(int *)8); } ERROR { trace(*(int *)16); }"),
		"!1@8 !1@8 ");
	assert_int_equal(rig_drops(D_DROP_DOUBLE_ERROR), 2);
}

TEST(only_own_memory_is_written)
{
	static char victim = 'v';

	rig_start("fire { *(char *)arg0 = 0; } fire { ((char *)alloca(4))[4 + arg1] = 0; }");
	rig_fire((intptr_t)&victim, 0, NULL);
	EXPECT("!1@%lx !1@%llx ", (unsigned long)&victim, D_ADDRESS(D_REGION_SCRATCH, 4));
	assert_int_equal(victim, 'v');
}

TEST(firing_knows_its_thread_and_probe)
{
	pid_t parent = getppid();
	char name[16];

	prctl(PR_GET_NAME, name);
	rig_start(
		"fire { trace(pid); trace(tid); trace(ppid); trace(uid); trace(execname);"
		"trace(probeprov); trace(probename); trace(id); trace(epid); trace(args[2]);"
		"trace(progenyof(ppid)); trace(progenyof(arg0)); trace(vtimestamp <= vtimestamp); }");
	rig_fire(INT32_MAX, 0, NULL);
	EXPECT("%d %d %d %d %s test fire 4 1 (null) 1 0 1 ", getpid(), gettid(), parent, getuid(),
	       name);
}

/* More than the kernel lets a program have functions. */
TEST(clauses_run_in_order_however_many)
{
	struct buffer program = { 0 }, wanted = { 0 };

	for (int i = 0; i < 400; i++) {
		buffer_printf(&program, "BEGIN { trace(n++ + %d); }\n", i);
		buffer_printf(&wanted, "%d ", 2 * i);
	}
	assert_string_equal(rig_run(program.data), wanted.data);
	buffer_release(&program);
	buffer_release(&wanted);
}

static int keep_stack(const struct d_record *record, void *frames)
{
	memcpy(frames, (char *)record->data + D_RECORD_HEADER_SIZE, 6 * sizeof(uint64_t));
	return 0;
}

static NOINLINE void fire_from(const void **returns, int depth)
{
	returns[depth] = __builtin_return_address(0);
	if (depth)
		fire_from(returns, depth - 1);
	else
		rig_fire(0, 0, NULL);
	__asm__ volatile("" ::: "memory"); /* no tail call */
}

TEST(stack_is_found_without_frame_pointers)
{
	const void *returns[4];
	uint64_t frames[6];
	struct error err;

	rig_start("fire { ustack(5); }");
	fire_from(returns, 3);
	assert_int_equal(d_engine_drain(rig.engine, keep_stack, frames, &err), 0);
	assert_int_equal(frames[0], getpid());
	assert_memory_equal(frames + 2, returns, sizeof(returns));
}

static void fire_in_handler(int signal UNUSED)
{
	rig_fire(0, 0, NULL);
	__asm__ volatile("" ::: "memory");
}

TEST(stack_is_found_through_a_signal_handler)
{
	char wanted[32];

	rig_start("fire { trace(ustackdepth); }");
	rig_fire(0, 0, NULL);
	snprintf(wanted, sizeof(wanted), "%s", rig_drain());
	signal(SIGUSR1, fire_in_handler);
	raise(SIGUSR1);
	/* The handler, the return from it, and at least raise(). */
	assert_true(strtol(rig_drain(), NULL, 10) >= strtol(wanted, NULL, 10) + 3);
}

TEST(signal_is_raised_after_the_clause)
{
	sigset_t awaited;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGUSR2);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	rig_start("fire { raise(arg0); trace(1); }");
	rig_fire(SIGUSR2, 0, NULL);
	assert_int_equal(sigtimedwait(&awaited, NULL, &(struct timespec){ 60 }), SIGUSR2);
	rig_fire(1000, 0, NULL);
	EXPECT("1 !3@0 ");
}

TEST(copies_go_out_to_the_process)
{
	char text[] = "........";

	rig_start("fire { copyoutstr(\"abc\", arg0, arg1); copyout(\"xy\", arg0 + 5, 2); }");
	rig_fire((intptr_t)text, 2, NULL);
	assert_string_equal(text, "ab...xy.");
	rig_fire((intptr_t)text, 8, NULL);
	assert_memory_equal(text, "abc\0.xy.", sizeof(text));
	rig_fire(8, 8, NULL);
	assert_non_null(strstr(rig_drain(), "!1@8 "));
}

TEST(stack_strings_overflow)
{
	rig_start("fire { ustack(1, 64); } fire /arg0/ { ustack(1, 4); }");
	rig_fire(0, 0, NULL);
	assert_int_equal(rig_drops(D_DROP_STACK_STRINGS), 0);
	rig_fire(1, 0, NULL);
	assert_int_equal(rig_drops(D_DROP_STACK_STRINGS), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(searches_agree_with_libc),
		ON_BOTH(parts_of_paths_agree_with_libc),
		ON_BOTH(paths_are_cleaned),
		ON_BOTH(addresses_agree_with_libc),
		ON_BOTH(numbers_agree_with_c),
		ON_BOTH(strings_are_cut_and_joined),
		ON_BOTH(copies_may_overlap),
		ON_BOTH(string_may_end_where_memory_does),
		ON_BOTH(fault_ends_its_clause_and_fires_error),
		ON_BOTH(fault_in_error_is_counted),
		ON_BOTH(only_own_memory_is_written),
		ON_BOTH(firing_knows_its_thread_and_probe),
		ON_BOTH(clauses_run_in_order_however_many),
		ON_OWN(stack_is_found_without_frame_pointers),
		ON_OWN(stack_is_found_through_a_signal_handler),
		ON_BOTH(signal_is_raised_after_the_clause),
		ON_BOTH(copies_go_out_to_the_process),
		ON_BOTH(stack_strings_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
