/* usage: calls SCENE. Prints what each call gives, which tracing must not change. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>

#include "rendezvous.h"

#define SHOW(call)                                                   \
	do {                                                         \
		int result_ = (errno = EDOM, (call));                \
                                                                     \
		printf("%s: %d, errno %d\n", #call, result_, errno); \
	} while (0)

/* Where the executable is not position-independent, these are the same in every run. */
static pthread_mutex_t mutex;
static pthread_rwlock_t rwlock;
static pthread_cond_t cond;
static struct helper helper;
static const struct timespec past = { 1, 0 }, invalid = { 1, -1 };

static void make_mutex(pthread_mutex_t *place, int type, int robustness, int protocol, int sharing)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, type);
	pthread_mutexattr_setrobust(&attributes, robustness);
	pthread_mutexattr_setprotocol(&attributes, protocol);
	pthread_mutexattr_setpshared(&attributes, sharing);
	SHOW(pthread_mutex_init(place, &attributes));
}

static void pass_through(void *place)
{
	SHOW(pthread_mutex_lock(place));
	SHOW(pthread_mutex_unlock(place));
}

static void contend(pthread_mutex_t *place)
{
	SHOW(pthread_mutex_lock(place));
	helper_start(&helper, pass_through, place, sizeof(*place));
	pthread_mutex_unlock(place);
	helper_join(&helper);
}

static void *echo(void *argument)
{
	return argument;
}

static void threads(void)
{
	void *value;

	SHOW(pthread_create(&helper.thread, NULL, echo, (void *)0x1234));
	SHOW(pthread_join(helper.thread, &value));
	printf("%p\n", value);
}

static void plain(void)
{
	SHOW(pthread_mutex_init(&mutex, NULL));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_trylock(&mutex));
	SHOW(pthread_mutex_timedlock(&mutex, &past));
	SHOW(pthread_mutex_timedlock(&mutex, &invalid));
	SHOW(pthread_mutex_destroy(&mutex));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_trylock(&mutex));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_timedlock(&mutex, &invalid));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &past));
	SHOW(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &past));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_destroy(&mutex));
}

static void contended(void)
{
	contend(&mutex);
}

static void recursive(void)
{
	make_mutex(&mutex, PTHREAD_MUTEX_RECURSIVE, 0, 0, 0);
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_trylock(&mutex));
	for (int i = 0; i < 4; i++)
		SHOW(pthread_mutex_unlock(&mutex));
}

static void checking(void)
{
	make_mutex(&mutex, PTHREAD_MUTEX_ERRORCHECK, 0, 0, 0);
	SHOW(pthread_cond_wait(&cond, &mutex));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_unlock(&mutex));
}

static void *die_holding(void *place)
{
	SHOW(pthread_mutex_lock(place));
	return NULL;
}

static void robust(void)
{
	make_mutex(&mutex, 0, PTHREAD_MUTEX_ROBUST, 0, 0);
	for (int repairs = 1; repairs >= 0; repairs--) {
		pthread_create(&helper.thread, NULL, die_holding, &mutex);
		helper_join(&helper);
		SHOW(pthread_mutex_lock(&mutex));
		if (repairs)
			SHOW(pthread_mutex_consistent(&mutex));
		SHOW(pthread_mutex_unlock(&mutex));
	}
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_lock(&mutex));
}

static void inheriting(void)
{
	make_mutex(&mutex, 0, 0, PTHREAD_PRIO_INHERIT, 0);
	contend(&mutex);
}

static void shared(void)
{
	pthread_mutex_t *place = mmap(NULL, sizeof(*place), PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	make_mutex(place, 0, 0, 0, PTHREAD_PROCESS_SHARED);
	SHOW(pthread_mutex_lock(place));
	fflush(stdout);
	if (!fork()) {
		pass_through(place);
		exit(0);
	}
	while (__atomic_load_n(&place->__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(100);
	pthread_mutex_unlock(place);
	wait(NULL);
}

static void reading_and_writing(void)
{
	SHOW(pthread_rwlock_init(&rwlock, NULL));
	SHOW(pthread_rwlock_rdlock(&rwlock));
	SHOW(pthread_rwlock_tryrdlock(&rwlock));
	SHOW(pthread_rwlock_timedrdlock(&rwlock, &past));
	SHOW(pthread_rwlock_clockrdlock(&rwlock, CLOCK_MONOTONIC, &past));
	SHOW(pthread_rwlock_trywrlock(&rwlock));
	SHOW(pthread_rwlock_timedwrlock(&rwlock, &past));
	for (int i = 0; i < 4; i++)
		SHOW(pthread_rwlock_unlock(&rwlock));
	SHOW(pthread_rwlock_timedwrlock(&rwlock, &invalid));
	SHOW(pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, &past));
	SHOW(pthread_rwlock_unlock(&rwlock));
	SHOW(pthread_rwlock_wrlock(&rwlock));
	SHOW(pthread_rwlock_rdlock(&rwlock));
	SHOW(pthread_rwlock_unlock(&rwlock));
	SHOW(pthread_rwlock_destroy(&rwlock));
}

static void unlock(void *place)
{
	SHOW(pthread_mutex_unlock(place));
}

static void await(void *condition)
{
	pthread_mutex_lock(&mutex);
	pthread_cleanup_push(unlock, &mutex);
	SHOW(pthread_cond_wait(condition, &mutex));
	pthread_cleanup_pop(1);
}

static void conditions(void)
{
	SHOW(pthread_cond_init(&cond, NULL));
	SHOW(pthread_cond_broadcast(&cond));
	helper_start(&helper, await, &cond, sizeof(cond));
	pthread_cond_signal(&cond);
	helper_join(&helper);
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_cond_timedwait(&cond, &mutex, &past));
	SHOW(pthread_cond_timedwait(&cond, &mutex, &invalid));
	SHOW(pthread_cond_clockwait(&cond, &mutex, CLOCK_MONOTONIC, &past));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_cond_destroy(&cond));
}

static void cancelled(void)
{
	make_mutex(&mutex, PTHREAD_MUTEX_ERRORCHECK, 0, 0, 0);
	helper_start(&helper, await, &cond, sizeof(cond));
	pthread_cancel(helper.thread);
	printf("%p\n", helper_join(&helper));
	pass_through(&mutex);
}

static int negate(void *argument)
{
	return -*(int *)argument;
}

static void c11(void)
{
	mtx_t *lock = (mtx_t *)&mutex;
	cnd_t *condition = (cnd_t *)&cond;
	thrd_t thread;
	int value = 7;

	SHOW(thrd_create(&thread, negate, &value));
	SHOW(thrd_join(thread, &value));
	SHOW(value);
	SHOW(mtx_init(lock, mtx_timed));
	SHOW(cnd_init(condition));
	SHOW(mtx_lock(lock));
	SHOW(mtx_trylock(lock));
	SHOW(mtx_timedlock(lock, &past));
	SHOW(cnd_timedwait(condition, lock, &past));
	SHOW(cnd_signal(condition));
	SHOW(cnd_broadcast(condition));
	SHOW(mtx_unlock(lock));
	cnd_destroy(condition);
	mtx_destroy(lock);
}

#ifdef __x86_64__
__typeof__(pthread_cond_init) old_init;
__typeof__(pthread_cond_signal) old_signal, old_destroy;
__typeof__(pthread_cond_timedwait) old_timedwait;
__asm__(".symver old_init, pthread_cond_init@GLIBC_2.2.5\n"
	".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
	".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5\n"
	".symver old_destroy, pthread_cond_destroy@GLIBC_2.2.5");

/* An old condition is one pointer, so the new functions would write past it. */
static void old_version(void)
{
	const unsigned char *bytes = (unsigned char *)&cond;

	memset(&cond, 0x55, sizeof(cond));
	SHOW(old_init(&cond, NULL));
	SHOW(old_signal(&cond));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(old_timedwait(&cond, &mutex, &past));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(old_destroy(&cond));
	for (size_t i = sizeof(void *); i < sizeof(cond); i++)
		printf("%02x", bytes[i]);
}
#endif

int main(int argc, char **argv)
{
	/* clang-format off */
#define SCENE(name) { #name, name }
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		SCENE(threads), SCENE(plain), SCENE(contended), SCENE(recursive), SCENE(checking),
		SCENE(robust), SCENE(inheriting), SCENE(shared), SCENE(reading_and_writing),
		SCENE(conditions), SCENE(cancelled), SCENE(c11),
#ifdef __x86_64__
		SCENE(old_version),
#endif
	};
	/* clang-format on */

	for (int i = 1; i < argc; i++)
		for (size_t j = 0; j < sizeof(scenes) / sizeof(*scenes); j++)
			if (!strcmp(argv[i], scenes[j].name))
				scenes[j].play();
	return 0;
}
