/* Stands in for a glibc that was built with its USDT notes. Its locks never wait. */
#include <pthread.h>
#include <sys/sdt.h>

int __pthread_mutex_lock(pthread_mutex_t *mutex); /* NOLINT: glibc's name */

/* The notes give another address than the argument, so that a trace shows which was read. */
int __pthread_mutex_lock(pthread_mutex_t *mutex) /* NOLINT */
{
	volatile char frame[64] = { 0 };

	STAP_PROBE1(libpthread, mutex_entry, mutex + 1);
	STAP_PROBE1(libpthread, mutex_acquired, mutex + 1);
	return frame[0];
}

int pthread_mutex_lock(pthread_mutex_t *mutex) __attribute__((alias("__pthread_mutex_lock")));

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	STAP_PROBE1(libpthread, mutex_release, mutex + 1);
	return 0;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	return mutex->__data.__lock;
}
