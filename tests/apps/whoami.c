/* Fires events whose fields say what their contexts should be. */
#include <pthread.h>
#include <sched.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES 100
#define PAGE_SIZE 4096

static void *introduce(void *name)
{
	pthread_setname_np(pthread_self(), name);
	sillage_trace(who, am_i, (pid, getpid()), (tid, gettid()), (name, (const char *)name),
		      (self, (unsigned long)pthread_self()), (uid, getuid()), (gid, getgid()));
	return NULL;
}

static int touch_pages(void)
{
	char *pages = mmap(NULL, (size_t)PAGES * PAGE_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return 1;
	sillage_trace(work, begin);
	for (size_t i = 0; i < PAGES; i++)
		pages[i * PAGE_SIZE] = 1;
	sillage_trace(work, end);
	return 0;
}

int main(void)
{
	pthread_t thread;

	introduce("main");
	if (pthread_create(&thread, NULL, introduce, "worker") || pthread_join(thread, NULL))
		return 1;
	if (!fork()) {
		introduce("child");
		_exit(0);
	}
	wait(NULL);
	return touch_pages();
}
