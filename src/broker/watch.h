/* A descriptor in the broker's epoll set. */
#pragma once

#include <sys/epoll.h>
#include <unistd.h>

struct watch {
	int fd;
	void (*on_ready)(struct watch *watch);
};

static inline int watch_add(int epoll_fd, struct watch *watch, uint32_t events)
{
	return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, watch->fd,
			 &(struct epoll_event){ events, { .ptr = watch } });
}

/* Closing alone would leave it in the set while a child of ours has a copy. */
static inline void watch_close(int epoll_fd, struct watch *watch)
{
	if (watch->fd < 0)
		return;
	epoll_ctl(epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	close(watch->fd);
	watch->fd = -1;
}
