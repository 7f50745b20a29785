/* The manual's ./server: two threads that share a lock. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t hot = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *nothing)
{
	for (int i = 0; i < 3; i++) {
		pthread_mutex_lock(&hot);
		usleep(1000);
		pthread_mutex_unlock(&hot);
	}
	return nothing;
}

int main(void)
{
	pthread_t other;

	if (pthread_create(&other, NULL, work, NULL))
		abort();
	work(NULL);
	return pthread_join(other, NULL);
}
