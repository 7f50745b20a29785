// Does what each line of its input names, and answers.
#include <iostream>
#include <string>

#include "rendezvous.h"

pthread_mutex_t idle, busy;
pthread_cond_t never;
static helper sleeper, worker;

struct witness {
	~witness()
	{
		pthread_mutex_unlock(&idle);
		std::cout << "unwound" << std::endl;
	}
};

static void sleep_for_ever(void *condition)
{
	pthread_mutex_lock(&idle);
	witness unwinding;
	pthread_cond_wait(static_cast<pthread_cond_t *>(condition), &idle);
}

static void work(void *lock)
{
	pthread_mutex_lock(static_cast<pthread_mutex_t *>(lock));
	pthread_mutex_unlock(static_cast<pthread_mutex_t *>(lock));
}

static void print(void *)
{
	flockfile(stderr);
	funlockfile(stderr);
}

int main()
{
	std::cout << "ready" << std::endl;
	for (std::string line; std::getline(std::cin, line);) {
		if (line == "cancel") {
			helper_start(&sleeper, sleep_for_ever, &never, sizeof(never));
			pthread_cancel(sleeper.thread);
			helper_join(&sleeper);
			continue;
		}
		if (line == "stdio") {
			flockfile(stderr);
			helper_start(&worker, print, stderr->_lock, sizeof(int));
			funlockfile(stderr);
		} else {
			pthread_mutex_lock(&busy);
			helper_start(&worker, work, &busy, sizeof(busy));
			pthread_mutex_unlock(&busy);
		}
		helper_join(&worker);
		std::cout << "done" << std::endl;
	}
}
