#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "watch.h"

#define THREAD "lttng_statedump_process_state"
#define AWKWARD_NAME "a) R 1\n(b"
#define STATUS_ZOMBIE 4

static int ready[2];

static void *stay(void *unused)
{
	pause();
	return unused;
}

/* Two threads, and a child that has ended. */
static void make_a_family(void)
{
	pthread_t thread;
	siginfo_t about;
	pid_t child;

	require(!prctl(PR_SET_NAME, AWKWARD_NAME));
	child = fork();
	if (!child)
		_exit(0);
	require(!waitid(P_PID, child, &about, WEXITED | WNOWAIT));
	require(!pthread_create(&thread, NULL, stay, NULL) && write(ready[1], "", 1) == 1);
	stay(NULL);
}

static pid_t start_family(void)
{
	struct child child;
	char byte;

	watch_tracepoints("lttng_statedump_*");
	assert_int_equal(pipe(ready), 0);
	child = child_start(make_a_family);
	close(ready[1]);
	child_let_go(child);
	assert_int_equal(read(ready[0], &byte, 1), 1);
	close(ready[0]);
	return child.pid;
}

static void dump_and_end(pid_t root, pid_t family)
{
	struct error err;

	watch_start();
	assert_int_equal(kernel_state_dump(rig.probes, &rig.audience, root, &err), 0);
	kill(family, SIGKILL);
	waitpid(family, NULL, 0);
	watch_read();
	assert_ptr_equal(nth("lttng_statedump_start", 0), rig_record(0));
	assert_ptr_equal(nth("lttng_statedump_end", 0), rig_record(rig.records.count - 1));
}

TEST(a_dump_has_the_threads_of_a_process_and_its_descendants)
{
	pid_t family = start_family();

	dump_and_end(family, family);
	assert_int_equal(count_of(THREAD), 3);
	for (size_t i = 0; i < 3; i++) {
		const struct seen *thread = nth(THREAD, i);
		bool is_child = number_of(thread, "pid") != family;

		assert_string_equal(text_of(thread, "name"), AWKWARD_NAME);
		assert_int_equal(number_of(thread, "ppid"), is_child ? family : getpid());
		assert_int_equal(number_of(thread, "status") == STATUS_ZOMBIE, is_child);
		assert_int_equal(number_of(thread, "type"), 0);
	}
}

static void track(enum kernel_tracked kind, const uint32_t *id)
{
	rig.audience.trackers[kind] = (struct kernel_tracker){ true, id, 1 };
}

TEST(a_dump_has_only_what_the_trackers_admit)
{
	const uint32_t family = start_family(), user = getuid(), group = getgid();

	track(KERNEL_TRACKED_VPID, &family);
	track(KERNEL_TRACKED_VUID, &user);
	track(KERNEL_TRACKED_GID, &group);
	dump_and_end(0, (pid_t)family);
	assert_int_equal(count_of(THREAD), 2);
	assert_int_equal(number_of(nth(THREAD, 0), "tid"), family);
	assert_int_not_equal(number_of(nth(THREAD, 1), "tid"), family);
	assert_int_equal(number_of(nth(THREAD, 1), "pid"), family);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WATCH_TEST(a_dump_has_the_threads_of_a_process_and_its_descendants),
		WATCH_TEST(a_dump_has_only_what_the_trackers_admit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
