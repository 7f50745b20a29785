/*
 * A traced program that does what each argument says or, with none, each line of its input.
 * An order is a word and up to two numbers, and is answered by one line.
 */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST_THREADS 256

/* The numbers of the current order. */
static long arguments[2];

static long handled;
static int is_done;

static void check(int holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	exit(99);
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static __attribute__((noinline)) void tick(long n)
{
	sillage_trace(test, tick, n);
}

/* Answers with the longest that a firing took, in microseconds. */
static long ticks(long count, long first)
{
	long longest = 0;

	for (long n = first; n < first + count; n++) {
		long start = now_ns(), took;

		errno = EDOM;
		tick(n);
		check(errno == EDOM, "errno has changed");
		took = now_ns() - start;
		longest = took > longest ? took : longest;
	}
	return longest / 1000;
}

static long emit(void)
{
	return ticks(arguments[0], arguments[1]);
}

/* Every other event has a string, so that both ways of writing are used. */
static void *work(void *count)
{
	for (long n = 0; n < *(long *)count; n++) {
		if (n % 2)
			sillage_trace(test, word, n, (text, "a word or two"));
		else
			tick(n);
	}
	return NULL;
}

static long threads(void)
{
	long thread_count = arguments[0], count = arguments[1];
	pthread_t workers[MOST_THREADS];

	for (long i = 0; i < thread_count; i++)
		check(!pthread_create(&workers[i], NULL, work, &count), "pthread_create");
	for (long i = 0; i < thread_count; i++)
		pthread_join(workers[i], NULL);
	return thread_count * count;
}

static void on_alarm(int number)
{
	sillage_trace(test, handler, number);
	__atomic_fetch_add(&handled, 1, __ATOMIC_RELAXED);
}

/* Threads under a 10 kHz signal. Answers with all that was fired. */
static long storm(void)
{
	long thread_count = arguments[0], count = arguments[1];
	struct itimerval often = { { 0, 100 }, { 0, 100 } }, never = { { 0, 0 }, { 0, 0 } };
	pthread_t workers[MOST_THREADS];
	sigset_t alarm_only;

	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	for (long i = 0; i < thread_count; i++)
		check(!pthread_create(&workers[i], NULL, work, &count), "pthread_create");
	pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
	for (long i = 0; i < thread_count; i++)
		pthread_join(workers[i], NULL);
	setitimer(ITIMER_REAL, &never, NULL);
	return thread_count * count + __atomic_load_n(&handled, __ATOMIC_RELAXED);
}

static void *fire_for_ever(void *pause)
{
	for (long n = 0; !__atomic_load_n(&is_done, __ATOMIC_RELAXED); n++) {
		sillage_trace(test, noise, n, (text, "never mind this"));
		if (*(long *)pause && n % *(long *)pause == 0)
			usleep(1);
	}
	return NULL;
}

/* Leaves threads firing in the background, with a pause every so many events unless that is 0. */
static long flood(void)
{
	long thread_count = arguments[0], events_between_pauses = arguments[1];
	static long pause;
	pthread_t worker;

	pause = events_between_pauses;
	sillage_trace(test, noise, (n, -1L), (text, ""));
	for (long i = 0; i < thread_count; i++)
		check(!pthread_create(&worker, NULL, fire_for_ever, &pause), "pthread_create");
	return 0;
}

/* Answers with the child's id. `raw` goes around libc, and so around its fork handlers. */
static long fork_and_emit(void)
{
	long count = arguments[0], raw = arguments[1];
	pid_t child = raw ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
	int status;

	if (!child) {
		ticks(count, 100);
		_exit(0);
	}
	check(waitpid(child, &status, 0) == child && !status, "child");
	return child;
}

static long detach(void)
{
	long count = arguments[0], delay_ms = arguments[1];

	check(!daemon(1, 1), "daemon");
	usleep((useconds_t)delay_ms * 1000);
	return ticks(count, 200);
}

static void *fire_cancelled(void *unused)
{
	pthread_cancel(pthread_self());
	tick(300);
	tick(301);
	pthread_testcancel();
	return unused;
}

static long cancel(void)
{
	pthread_t worker;
	void *result;

	check(!pthread_create(&worker, NULL, fire_cancelled, NULL), "pthread_create");
	pthread_join(worker, &result);
	return (result == PTHREAD_CANCELED);
}

static long entries_in(const char *path)
{
	DIR *folder = opendir(path);
	long count = -2;

	check(folder != NULL, path);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static long descriptors(void)
{
	return entries_in("/proc/self/fd") - 1;
}

static long close_all(void)
{
	closefrom(3);
	return 0;
}

static long limit_descriptors(void)
{
	long most = arguments[0];
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = (rlim_t)most;
	return setrlimit(RLIMIT_NOFILE, &limit);
}

static long new_user_namespace(void)
{
	return unshare(CLONE_NEWUSER) ? errno : 0;
}

static long lock_memory(void)
{
	return syscall(SYS_mlockall, MCL_FUTURE) ? errno : 0;
}

static long become(void)
{
	long uid = arguments[0];

	return setuid((uid_t)uid) ? errno : 0;
}

static long blob(void)
{
	long size = arguments[0];
	char *bytes = calloc(1, (size_t)size + 1);

	sillage_trace(test, blob, sillage_blob(bytes, bytes, size, "application/octet-stream"));
	free(bytes);
	return 0;
}

/* An event that holds the time at which it is fired, after a pause. */
static long stamp(void)
{
	long pause_ms = arguments[0];

	usleep((useconds_t)pause_ms * 1000);
	sillage_trace(test, stamp, (before, now_ns()));
	return now_ns();
}

static char shifting[] = "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz";

static void *shift(void *unused)
{
	for (unsigned i = 0; !__atomic_load_n(&is_done, __ATOMIC_RELAXED); i += 7) {
		volatile char *place = &shifting[i % (sizeof(shifting) - 1)];

		*place = '\0';
		*place = 'x';
	}
	return unused;
}

static long shifting_strings(void)
{
	long count = arguments[0];
	pthread_t shifter;

	check(!pthread_create(&shifter, NULL, shift, NULL), "pthread_create");
	for (long n = 0; n < count; n++)
		sillage_trace(test, shifting, (text, shifting), n);
	__atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
	pthread_join(shifter, NULL);
	return 0;
}

static long awkward(void)
{
	const char *nothing = NULL;

	sillage_trace(test, awkward, nothing, (event, 1), (struct, 2), (Bool, 3), (_under, 4),
		      (id, 5), (timestamp, 6), (align, 7));
	return 0;
}

static long die(void)
{
	long number = arguments[0];

	return raise((int)number);
}

static const struct order {
	const char *word;
	long (*obey)(void);
} orders[] = {
	{ "awkward", awkward },
	{ "become", become },
	{ "blob", blob },
	{ "cancel", cancel },
	{ "closefrom", close_all },
	{ "descriptors", descriptors },
	{ "detach", detach },
	{ "die", die },
	{ "emit", emit },
	{ "flood", flood },
	{ "fork", fork_and_emit },
	{ "limit-descriptors", limit_descriptors },
	{ "mlockall", lock_memory },
	{ "shifting", shifting_strings },
	{ "stamp", stamp },
	{ "storm", storm },
	{ "threads", threads },
	{ "unshare", new_user_namespace },
};

static void obey(char *line)
{
	size_t length = strcspn(line, " \n");
	char *rest = line + length;

	arguments[0] = strtol(rest, &rest, 10);
	arguments[1] = strtol(rest, NULL, 10);
	line[length] = '\0';
	for (size_t i = 0; i < sizeof(orders) / sizeof(orders[0]); i++) {
		if (!strcmp(orders[i].word, line)) {
			printf("%ld\n", orders[i].obey());
			fflush(stdout);
			return;
		}
	}
	check(0, line);
}

int main(int argc, char **argv)
{
	char line[128];

	for (int i = 1; i < argc; i++)
		obey(argv[i]);
	while (argc == 1 && fgets(line, sizeof(line), stdin))
		obey(line);
	return 0;
}
