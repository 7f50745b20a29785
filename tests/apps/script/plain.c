/*
 * A program with no tracepoints, that does what each argument says or, with none, each line of its
 * input. An order is a word and an operand; one from the input is answered by a line.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define THREADS 3

__attribute__((section(".probes"))) volatile unsigned short plain_job__done_semaphore;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static const char *operand;
static long count;

__attribute__((noinline)) long weigh(long a, long b, long c, long d, long e, long f, long g, long h)
{
	return a + b + c + d + e + f + g + h;
}

static long call(void)
{
	long sum = 0;

	for (long i = 0; i < count; i++)
		sum += weigh(i, 2, 3, 4, 5, 6, 7, 8);
	return sum;
}

static long note(void)
{
	char name[] = "a job";

	for (long i = 0; i < count && plain_job__done_semaphore; i++)
		DTRACE_PROBE2(plain, job__done, -i, (const char *)name);
	return plain_job__done_semaphore;
}

static long parents(void)
{
	for (long i = 0; i < count; i++)
		getppid();
	return 0;
}

static long open_file(void)
{
	int fd = open(operand, O_RDONLY);

	return fd < 0 ? fd : lseek(fd, 3, SEEK_SET) + close(fd);
}

static long write_through(void)
{
	static _Alignas(4096) char block[8192];
	int fd = open(operand, O_WRONLY | O_CREAT | O_DIRECT, 0600);

	return fd < 0 ? fd : write(fd, block, sizeof(block)) + close(fd);
}

static long naps(void)
{
	for (long i = 0; i < count; i++)
		usleep(2000);
	return 0;
}

static void on_signal(int number)
{
	(void)number;
}

static long signals(void)
{
	signal(SIGUSR1, on_signal);
	signal(SIGUSR2, SIG_IGN);
	return raise(SIGUSR1) + raise(SIGUSR2);
}

/* The child fails to run one program, then runs another. */
static long spawn(void)
{
	pid_t child = fork();

	if (!child) {
		char absent[] = "/nowhere"; /* in a page that the child has touched */

		execl(absent, "nowhere", NULL);
		execl(operand, "child", "one", "two", NULL);
		_exit(1);
	}
	return waitpid(child, NULL, 0);
}

static void *take_locks(void *unused)
{
	for (long i = 0; i < count; i++) {
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
	}
	pthread_rwlock_wrlock(&rwlock);
	pthread_rwlock_unlock(&rwlock);
	return unused;
}

/* Answers with the address of the mutex. */
static long locks(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, take_locks, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return (long)&mutex;
}

/* Each gives up after a sleep, as the main thread has both locks. */
static void *wait_in_vain(void *unused)
{
	const struct timespec past = { 1, 0 };

	pthread_mutex_timedlock(&mutex, &past);
	pthread_rwlock_timedrdlock(&rwlock, &past);
	return unused;
}

static long contend(void)
{
	pthread_t thread;

	pthread_mutex_lock(&mutex);
	pthread_rwlock_wrlock(&rwlock);
	pthread_create(&thread, NULL, wait_in_vain, NULL);
	return pthread_join(thread, NULL);
}

/* A writer that is turned away, by a try and after a sleep. */
static long share(void)
{
	const struct timespec past = { 1, 0 };

	pthread_rwlock_rdlock(&rwlock);
	pthread_rwlock_trywrlock(&rwlock);
	pthread_rwlock_timedwrlock(&rwlock, &past);
	return pthread_rwlock_unlock(&rwlock);
}

static void *take_mutex(void *unused)
{
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	return unused;
}

/* A mutex that has a waiter is 2, and the waiter is then bound to call futex(). */
static long hand_over(void)
{
	pthread_t thread;

	pthread_mutex_lock(&mutex);
	pthread_create(&thread, NULL, take_mutex, NULL);
	while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(100);
	pthread_mutex_unlock(&mutex);
	return pthread_join(thread, NULL);
}

const long constant = 1;
long zeros[4096];

/* Constants, data, zeros pages past the end of the file, a library's data, and no variable. */
static long show(void)
{
	long local = 0;

	return weigh((long)&constant, (long)&plain_job__done_semaphore, (long)&zeros[4000],
		     (long)stdout, (long)&local, 0, 0, 0);
}

static long cube_root(void)
{
	double (*function)(double) =
		(double (*)(double))dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt");

	return (long)function((double)count);
}

static const struct order {
	const char *word;
	long (*obey)(void);
} orders[] = {
	{ "call", call },      { "contend", contend },	   { "cbrt", cube_root },
	{ "locks", locks },    { "naps", naps },	   { "note", note },
	{ "open", open_file }, { "parents", parents },	   { "signals", signals },
	{ "spawn", spawn },    { "write", write_through }, { "share", share },
	{ "hand", hand_over }, { "show", show },
};

static long obey(char *line)
{
	const char *word = strsep(&line, " \n");

	operand = line ? strsep(&line, "\n") : "";
	count = strtol(operand, NULL, 10);
	for (size_t i = 0; i < sizeof(orders) / sizeof(orders[0]); i++)
		if (!strcmp(orders[i].word, word))
			return orders[i].obey();
	abort();
}

int main(int argc, char **argv)
{
	char line[256];

	for (int i = 1; i < argc; i++)
		obey(argv[i]);
	while (argc == 1 && fgets(line, sizeof(line), stdin)) {
		printf("%ld\n", obey(line));
		fflush(stdout);
	}
	return 0;
}
