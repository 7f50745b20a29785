/* Scopes and trackers. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "rig.h"

static void *carry(void *unused)
{
	syscall(SYS_getppid);
	return unused;
}

static void carry_once(void)
{
	carry(NULL);
}

static void count_calls(void)
{
	const struct kernel_target target = counting(&carrier, 1, NULL);

	rig_set(&target, 1);
}

static void in_a_child(void (*work)(void))
{
	pid_t child = fork();
	int status;

	if (!child) {
		work();
		_exit(0);
	}
	require(waitpid(child, &status, 0) == child && !status);
}

static void carry_with_family(void)
{
	pthread_t thread;

	carry_once();
	require(!pthread_create(&thread, NULL, carry, NULL) && !pthread_join(thread, NULL));
	require(!unshare(CLONE_NEWPID));
	in_a_child(carry_once);
}

static void carry_and_exec(void)
{
	carry_once();
	in_a_child(carry_once);
	execl("/proc/self/exe", "audience", "family", NULL);
	require(false);
}

TEST(scope_has_threads_and_descendants_from_exec_and_nobody_else)
{
	struct child stranger = child_start(carry_with_family), child = child_start(carry_and_exec);

	count_calls();
	kernel_scope_add(rig.scope, child.pid, true);
	child_let_go(child);
	child_let_go(stranger);
	child_wait(child);
	child_wait(stranger);
	assert_int_equal(rig_count(1), 3);
}

/* In a namespace of its own, where the numbers of new processes are known. */
static void trace_in_a_container(void)
{
	struct child child;

	rig_set_up(NULL);
	count_calls();
	kernel_scope_add(rig.scope, 2, false); /* as if it had ended */
	child = child_start(carry_once);
	require(child.pid == 2);
	child_let_go(child);
	child_wait(child);
	require(rig_count(1) == 0);
	rig_run(carry_with_family);
	require(rig_count(1) == 3);
}

static void make_a_container(void)
{
	require(!unshare(CLONE_NEWPID));
	in_a_child(trace_in_a_container);
}

TEST(scope_works_in_a_container_and_forgets_reused_numbers)
{
	rig_run(make_a_container);
}

static uint64_t count_with(enum kernel_tracked attribute, uint32_t id, size_t others,
			   struct child child)
{
	uint64_t before = rig_count(1);
	uint32_t ids[100];

	for (size_t i = 0; i < others; i++)
		ids[i] = 0xf0000000 + i;
	ids[others] = id;
	rig.audience.trackers[attribute] = (struct kernel_tracker){ true, ids, others + 1 };
	count_calls();
	count_calls();
	rig.audience.trackers[attribute].restricts = false;
	kernel_scope_add(rig.scope, child.pid, false);
	child_let_go(child);
	child_wait(child);
	return rig_count(1) - before;
}

static void carry_as_another(void)
{
	require(!setgid(22) && !setuid(11));
	carry_once();
}

TEST(trackers_admit_only_their_ids)
{
	struct stat namespace;

	assert_int_equal(stat("/proc/self/ns/pid", &namespace), 0);
	for (enum kernel_tracked attribute = namespace.st_ino == INITIAL_PID_NAMESPACE
						     ? KERNEL_TRACKED_PID
						     : KERNEL_TRACKED_VPID;
	     attribute < KERNEL_TRACKED_COUNT; attribute++) {
		for (size_t round = 0; round < 4; round++) {
			struct child child = child_start(carry_as_another);
			const uint32_t ids[] = { child.pid, child.pid, 11, 11, 22, 22 };
			bool is_right = round % 2;

			assert_int_equal(count_with(attribute, ids[attribute] + !is_right,
						    round / 2 * 99, child),
					 is_right);
		}
	}
}

TEST(empty_tracker_admits_nobody)
{
	rig.audience.trackers[KERNEL_TRACKED_UID].restricts = true;
	count_calls();
	rig_run(carry_once);
	assert_int_equal(rig_count(1), 0);
}

/* Stops until its parent has given it a map. */
static void carry_in_user_namespace(void)
{
	require(!setuid(11) && !unshare(CLONE_NEWUSER));
	raise(SIGSTOP);
	carry_once();
}

static void give_map(pid_t child, const char *map)
{
	char path[64];
	int fd;

	assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
	snprintf(path, sizeof(path), "/proc/%d/uid_map", child);
	fd = open(path, O_WRONLY);
	assert_int_equal(write(fd, map, strlen(map)), strlen(map));
	close(fd);
	kill(child, SIGCONT);
}

TEST(virtual_ids_follow_short_and_long_maps)
{
	const char *const maps[] = { "500 10 5",
				     "1 1 1\n2 2 1\n3 3 1\n4 4 1\n5 5 1\n600 9 3\n7 7 1", "0 0 1" };
	const struct kernel_target targets[] = { counting(&carrier, 1,
							  "$ctx.vuid == 501 && $ctx.uid == 11"),
						 counting(&carrier, 2, "$ctx.vuid == 602"),
						 counting(&carrier, 3, "$ctx.vuid == 65534") };

	rig_set(targets, ARRAY_SIZE(targets));
	for (size_t i = 0; i < ARRAY_SIZE(maps); i++) {
		struct child child = child_start(carry_in_user_namespace);

		kernel_scope_add(rig.scope, child.pid, false);
		child_let_go(child);
		give_map(child.pid, maps[i]);
		child_wait(child);
		for (size_t counter = 1; counter <= ARRAY_SIZE(maps); counter++)
			assert_int_equal(rig_count(counter), counter <= i + 1);
	}
}

int main(int argc, char **argv UNUSED)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(scope_has_threads_and_descendants_from_exec_and_nobody_else),
		RIG_TEST(scope_works_in_a_container_and_forgets_reused_numbers),
		RIG_TEST(trackers_admit_only_their_ids),
		RIG_TEST(empty_tracker_admits_nobody),
		RIG_TEST(virtual_ids_follow_short_and_long_maps),
	};

	if (argc == 1)
		return cmocka_run_group_tests(tests, NULL, NULL);
	carry_with_family();
	_exit(0);
}
