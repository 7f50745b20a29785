/* What a condition wait, which releases a mutex and takes it again, needs to know of one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Whether a release by this thread is bound to be refused. */
bool mutex_is_anothers(const pthread_mutex_t *mutex);
/* fire_wake(), if the mutex is marked as having waiters. */
bool mutex_fire_wake(const pthread_mutex_t *mutex, const void *caller);
