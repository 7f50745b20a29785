#include "base/background.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/atomic.h"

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

void background_pledge(struct pledge *pledge, uint32_t *word)
{
	/* The list is ours alone; only the word that it points at is where apps can write. */
	pledge->entry.next = &pledge->head.list;
	pledge->head = (struct robust_list_head){
		.list = { &pledge->entry },
		.futex_offset = (long)((uintptr_t)word - (uintptr_t)&pledge->entry),
	};
	syscall(SYS_set_robust_list, &pledge->head, sizeof(pledge->head));
	store_release(word, (uint32_t)gettid());
}
