/*
 * usage: worker BOOKS BURSTS
 *
 * Two threads fire events in bursts. Each counts in the file BOOKS just before and just after a
 * firing, so what it fired is known to within one event however it dies.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sillage/trace.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define THREADS 2
#define BURST 200

struct book {
	volatile unsigned long begun, done;
};

static long bursts;

static void *work(void *argument)
{
	struct book *book = argument;

	for (long burst = 0; burst < bursts; burst++) {
		for (int i = 0; i < BURST; i++) {
			book->begun++;
			sillage_trace(soak, step, (n, book->done), (text, i % 2 ? "odd" : "even"));
			book->done++;
		}
		usleep(50000);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int fd = argc == 3 ? open(argv[1], O_RDWR) : -1;
	struct book *books =
		mmap(NULL, THREADS * sizeof(*books), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	pthread_t other;

	if (books == MAP_FAILED)
		return 1;
	bursts = strtol(argv[2], NULL, 10);
	if (pthread_create(&other, NULL, work, &books[1]))
		return 1;
	work(&books[0]);
	return pthread_join(other, NULL);
}
