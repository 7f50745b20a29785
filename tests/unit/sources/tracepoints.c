#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "watch.h"

#define TASK_INTERRUPTIBLE 1
#define RWBS_WRITE 1
#define RWBS_SYNC 32
#define BLOCK_SIZE 4096

static bool has_record(const char *event, const char *field, int64_t value)
{
	for (size_t i = 0; i < count_of(event); i++)
		if (number_of(nth(event, i), field) == value)
			return true;
	return false;
}

static void nap(void)
{
	require(!prctl(PR_SET_NAME, "napper") && !setpriority(PRIO_PROCESS, 0, 19));
	for (int i = 0; i < 5; i++)
		usleep(2000);
}

TEST(a_switch_has_lttngs_fields)
{
	const struct seen *seen = NULL;
	pid_t child;

	watch_tracepoints("sched_switch");
	child = watch_run(nap);
	assert_string_equal(fields_of("sched_switch"),
			    "prev_comm prev_tid prev_prio prev_state next_comm next_tid next_prio");
	assert_int_equal(watch.targets->event->sites->kind, KERNEL_RAW_TRACEPOINT);
	for (size_t i = 0; i < count_of("sched_switch"); i++)
		if (number_of(nth("sched_switch", i), "prev_state") == TASK_INTERRUPTIBLE)
			seen = nth("sched_switch", i);
	assert_non_null(seen);
	assert_string_equal(text_of(seen, "prev_comm"), "napper");
	assert_int_equal(number_of(seen, "prev_prio"), 39);
	if (sees_all_processes())
		assert_int_equal(number_of(seen, "prev_tid"), child);
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void start_thread_then_exec(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, do_nothing, NULL) && !pthread_join(thread, NULL));
	execl("/bin/true", "true", NULL);
	require(false);
}

TEST(a_fork_tells_threads_from_processes)
{
	const struct seen *fork;
	struct stat namespace;

	watch_tracepoints("sched_process_*");
	watch_run(start_thread_then_exec);
	fork = nth("sched_process_fork", 0);
	assert_int_equal(number_of(fork, "parent_tid"), number_of(fork, "parent_pid"));
	assert_int_equal(number_of(fork, "child_pid"), number_of(fork, "parent_pid"));
	assert_int_not_equal(number_of(fork, "child_tid"), number_of(fork, "child_pid"));
	assert_int_equal(stat("/proc/self/ns/pid", &namespace), 0);
	assert_int_equal(number_of(fork, "child_ns_inum"), namespace.st_ino);
	if (sees_all_processes())
		assert_int_equal(number_of(fork, "child_vtid"), number_of(fork, "child_tid"));
	assert_true(has_record("sched_process_exit", "tid", number_of(fork, "child_tid")));
	assert_string_equal(text_of(nth("sched_process_exec", 0), "filename"), "/bin/true");
	assert_int_equal(number_of(nth("sched_process_exec", 0), "old_tid"),
			 number_of(fork, "parent_tid"));
}

static void sleep_until_a_known_time(void)
{
	require(!clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){ 1, 234 },
				 NULL));
}

TEST(timers_have_lttngs_names)
{
	watch_tracepoints("timer_hrtimer_*");
	watch_run(sleep_until_a_known_time);
	assert_true(has_record("timer_hrtimer_init", "clockid", CLOCK_MONOTONIC));
	assert_true(has_record("timer_hrtimer_start", "softexpires", NS_PER_S + 234));
}

static void send_to_self(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	char data[100] = "";

	require(!bind(fd, (struct sockaddr *)&address, sizeof(address)));
	require(!getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }));
	require(sendto(fd, data, sizeof(data), 0, (struct sockaddr *)&address, sizeof(address)) ==
		sizeof(data));
}

TEST(a_packet_shows_in_network_and_interrupt_events)
{
	watch_tracepoints("net_dev_queue");
	watch_tracepoints("net_if_rx");
	watch_tracepoints("irq_softirq_raise");
	watch_run(send_to_self);
	assert_string_equal(text_of(nth("net_if_rx", 0), "name"), "lo");
	assert_true(has_record("net_dev_queue", "len", 14 + 20 + 8 + 100));
	assert_true(has_record("irq_softirq_raise", "vec", 3));
	assert_true(has_record("irq_softirq_raise", "name", 3));
}

static int direct_file;

static void write_a_block(void)
{
	static char block[BLOCK_SIZE] __attribute__((aligned(BLOCK_SIZE)));

	require(!prctl(PR_SET_NAME, "writer") &&
		write(direct_file, block, sizeof(block)) == sizeof(block));
}

TEST(block_requests_have_bits_and_a_thread)
{
	const struct seen *last;
	pid_t child;

	watch_tracepoints("block_bio_queue");
	assert_string_equal(fields_of("block_bio_queue"), "dev sector nr_sector rwbs tid comm");
	direct_file = open(".", O_TMPFILE | O_WRONLY | O_DIRECT, 0600);
	if (direct_file < 0)
		skip();
	child = watch_run(write_a_block);
	close(direct_file);
	if (!count_of("block_bio_queue"))
		skip(); /* No disk is under this folder. */
	assert_true(has_record("block_bio_queue", "rwbs", RWBS_WRITE | RWBS_SYNC));
	last = nth("block_bio_queue", count_of("block_bio_queue") - 1);
	assert_string_equal(text_of(last, "comm"), "writer");
	if (sees_all_processes())
		assert_int_equal(number_of(last, "tid"), child);
}

static void signal_self(void)
{
	signal(SIGUSR1, SIG_IGN);
	require(!prctl(PR_SET_NAME, "renamed") && !kill(getpid(), SIGUSR1));
	syscall(SYS_getppid, 1L, 2L, 3L, 4L, 5L, -6L);
}

TEST(other_tracepoints_have_the_kernels_fields)
{
	const uint64_t arguments[] = { 1, 2, 3, 4, 5, -6 };
	size_t at = 0;

	watch_tracepoints("signal:*_generate");
	watch_tracepoints("sys_enter");
	watch_run(signal_self);
	assert_int_equal(watch.events.count, 2);
	assert_int_equal(number_of(nth("signal_generate", 0), "sig"), SIGUSR1);
	assert_string_equal(text_of(nth("signal_generate", 0), "comm"), "renamed");
	while (number_of(nth("raw_syscalls_sys_enter", at), "id") != SYS_getppid)
		at++;
	assert_memory_equal(data_of(nth("raw_syscalls_sys_enter", at), "args").data, arguments,
			    sizeof(arguments));
}

static void check_class(const struct sillage_class *class)
{
	class_for_each_field(field, class) {
		assert_in_set(field->size, ((LargestIntegralType[]){ 1, 2, 4, 8 }), 4);
		assert_true(field->shape != SILLAGE_SHAPE_ARRAY || field->length);
		for (const struct sillage_field *other = class->fields; other < field; other++)
			if (!strcmp(other->name, field->name))
				fail_msg("%s has %s twice", class->name, field->name);
	}
}

TEST(every_tracepoint_is_described_under_a_name_of_its_own)
{
	struct kernel_event *event, *other;

	watch_tracepoints("*");
	assert_true(watch.events.count > 100);
	list_for_each(event, &watch.events) {
		check_class(&event->class);
		list_for_each(other, &watch.events)
			if (other != event && !strcmp(other->class.name, event->class.name))
				fail_msg("two events are named %s", event->class.name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WATCH_TEST(a_switch_has_lttngs_fields),
		WATCH_TEST(a_fork_tells_threads_from_processes),
		WATCH_TEST(timers_have_lttngs_names),
		WATCH_TEST(a_packet_shows_in_network_and_interrupt_events),
		WATCH_TEST(block_requests_have_bits_and_a_thread),
		WATCH_TEST(other_tracepoints_have_the_kernels_fields),
		WATCH_TEST(every_tracepoint_is_described_under_a_name_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
