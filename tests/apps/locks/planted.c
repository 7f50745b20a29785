/* usage: planted SCENE [COUNT]. Faults for the lock report to find; tests know lines by comments.
 */
#include <string.h>

#include "rendezvous.h"

#define MS 1000

pthread_mutex_t hot, warm, cold, first, second, third, guard;
pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t ready;
static struct helper helper, other_helper;
static long count;

static NOINLINE void withdraw(pthread_mutex_t *lock)
{
	pthread_mutex_lock(lock); /* waits */
	pthread_mutex_unlock(lock);
}

static NOINLINE void serve(void *lock)
{
	withdraw(lock); /* serves */
	NO_TAIL_CALL();
}

static NOINLINE void audit(pthread_mutex_t *lock, int ms)
{
	pthread_mutex_lock(lock); /* holds */
	helper_start(&helper, serve, lock, sizeof(*lock));
	usleep(ms * MS);
	pthread_mutex_unlock(lock);
	helper_join(&helper);
}

static void contention(void)
{
	for (int i = 0; i < 100; i++)
		withdraw(&cold);
	audit(&warm, 0);
	for (int i = 0; i < 3; i++)
		audit(&hot, 20);
}

static NOINLINE void look_up(void *lock)
{
	pthread_rwlock_rdlock(lock);
	pthread_rwlock_unlock(lock);
	NO_TAIL_CALL();
}

static void await(void *condition)
{
	pthread_mutex_lock(&cold);
	pthread_cond_wait(condition, &cold);
	pthread_mutex_unlock(&cold);
}

static void sides(void)
{
	pthread_rwlock_wrlock(&table);
	helper_start(&helper, look_up, &table, sizeof(table));
	helper_start(&other_helper, await, &ready, sizeof(ready));
	usleep(10 * MS);
	pthread_rwlock_unlock(&table);
	pthread_cond_signal(&ready);
	helper_join(&helper);
	helper_join(&other_helper);
	look_up(&table);
}

static NOINLINE void heap(void)
{
	pthread_mutex_t *locks = calloc(2, sizeof(pthread_mutex_t));

	pthread_mutex_init(locks, NULL); /* one life */
	withdraw(locks);
	pthread_mutex_destroy(locks);
	pthread_mutex_init(locks, NULL); /* another life */
	withdraw(locks);
	withdraw(locks);
	withdraw(locks + 1);
	free(locks);
}

static NOINLINE void nest(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
	pthread_mutex_lock(outer);
	withdraw(inner);
	pthread_mutex_unlock(outer);
}

static NOINLINE void inversion(void)
{
	nest(&first, &second);
	pthread_mutex_lock(&second); /* takes the second */
	pthread_mutex_lock(&first);  /* then the first */
	pthread_mutex_unlock(&first);
	pthread_mutex_unlock(&second);
}

static void triangle(void)
{
	nest(&first, &second);
	nest(&second, &third);
	nest(&third, &first);
}

/* Neither a try nor an order that changes under a common lock can deadlock. */
static void harmless(void)
{
	nest(&hot, &warm);
	pthread_mutex_lock(&warm);
	if (!pthread_mutex_trylock(&hot))
		pthread_mutex_unlock(&hot);
	pthread_mutex_unlock(&warm);
	pthread_mutex_lock(&guard);
	inversion();
	pthread_mutex_unlock(&guard);
}

static void cross(void *lock)
{
	nest(&second, lock);
}

static void *announce(void *unused)
{
	while (!sleeps_on(getpid(), &second, sizeof(second)))
		usleep(100);
	printf("%d %d\n", getpid(), helper.id);
	fflush(stdout);
	return unused;
}

static NOINLINE void deadlock(void)
{
	pthread_mutex_lock(&first); /* is the cause */
	helper_start(&helper, cross, &first, sizeof(first));
	pthread_create(&other_helper.thread, NULL, announce, NULL);
	pthread_mutex_lock(&second); /* hangs */
	NO_TAIL_CALL();
}

static void *hammer(void *unused)
{
	for (long i = 0; i < count; i++)
		withdraw(&hot);
	return unused;
}

static void flood(void)
{
	pthread_create(&helper.thread, NULL, hammer, NULL);
	hammer(NULL);
	helper_join(&helper);
}

int main(int argc, char **argv)
{
	/* clang-format off */
#define SCENE(name) { #name, name }
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		SCENE(contention), SCENE(sides), SCENE(heap), SCENE(inversion), SCENE(triangle),
		SCENE(harmless), SCENE(deadlock), SCENE(flood),
	};
	/* clang-format on */

	count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name))
			scenes[i].play();
	return 0;
}
