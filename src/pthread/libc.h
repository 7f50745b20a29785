/* The functions that ours stand in front of: libc's, or another preloaded library's. */
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

/* clang-format off */
#define LIBC_FUNCTIONS(X) \
	X(pthread_mutex_lock) X(pthread_mutex_trylock) X(pthread_mutex_unlock) \
	X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
	X(pthread_mutex_init) X(pthread_mutex_destroy) X(mtx_init) \
	X(pthread_rwlock_init) X(pthread_rwlock_destroy) X(pthread_rwlock_unlock) \
	X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) \
	X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock) \
	X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) \
	X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock) \
	X(pthread_create) X(pthread_join) X(pthread_tryjoin_np) \
	X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(thrd_create) \
	X(pthread_cond_clockwait) X(dlclose)
#define COND_FUNCTIONS(X) \
	X(pthread_cond_init) X(pthread_cond_destroy) X(pthread_cond_signal) \
	X(pthread_cond_broadcast) X(pthread_cond_wait) X(pthread_cond_timedwait)
/* clang-format on */

#define LIBC_POINTER(name) __typeof__(name) *(name);

struct cond_functions {
	COND_FUNCTIONS(LIBC_POINTER)
};

extern __attribute__((visibility("hidden"))) struct libc {
	LIBC_FUNCTIONS(LIBC_POINTER)
	/* Programs from before glibc 2.3.2 have conditions of another layout. */
	struct cond_functions cond, old_cond;
} libc;

/* Any number of threads may call it, any number of times. */
void libc_find(void);

/* What a function of <threads.h> returns for the error of the one that it is made of. */
int c11_result(int error);
