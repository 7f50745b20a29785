#include "base/background.h"

#include <errno.h>
#include <signal.h>

int background_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t blocked;
	int failure;

	/* This leaves out glibc's own, without which setuid() in another thread would hang. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGSYS);
	sigdelset(&blocked, SIGTRAP);
	pthread_attr_init(&attributes);
	failure = pthread_attr_setsigmask_np(&attributes, &blocked);
	if (!failure)
		failure = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	errno = failure;
	return failure ? -1 : 0;
}
