/* Preloaded, it makes each new thread start late, as on a machine that is short of CPU. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct start {
	void *(*routine)(void *);
	void *argument;
};

static void *start_late(void *argument)
{
	struct start start = *(struct start *)argument;

	free(argument);
	usleep(500000);
	return start.routine(start.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
		   void *argument)
{
	__typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
	struct start *start = malloc(sizeof(*start));

	if (!start)
		return EAGAIN;
	*start = (struct start){ routine, argument };
	return create(thread, attributes, start_late, start);
}
