/*
 * System calls for code that runs inside a traced program. libc's wrappers are cancellation
 * points, and other preloaded libraries interpose on them.
 */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/macros.h"

static inline int raw_open(int folder_fd, const char *name, int flags, mode_t mode)
{
	return (int)syscall(SYS_openat, folder_fd, name, flags | O_CLOEXEC, mode);
}

static inline void raw_close(int fd)
{
	syscall(SYS_close, fd);
}

/* NULL on failure. */
static inline void *raw_map(size_t size, int protection, int flags, int fd)
{
	void *address = mmap(NULL, size, protection, flags, fd, 0);

	return address == MAP_FAILED ? NULL : address;
}

/* Zeroed pages, for munmap(); or NULL. */
static inline void *raw_allocate(size_t size)
{
	return raw_map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

/* Sleeps while the word holds `value`, for at most `timeout_ns`. Works between processes. */
static inline void futex_wait(const uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
	struct timespec timeout = timespec_from_ns(timeout_ns);

	syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout, NULL, 0);
}

static inline void futex_wake_all(const uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

/*
 * Blocks signals, glibc's own included, and returns the old mask. Those that report a fault stay
 * open, since the kernel kills a thread that faults with them blocked.
 */
static inline uint64_t raw_block_signals(void)
{
	uint64_t old = 0, blocked = ~(1ULL << (SIGSEGV - 1) | 1ULL << (SIGBUS - 1) |
				      1ULL << (SIGSYS - 1) | 1ULL << (SIGTRAP - 1));

	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &old, sizeof(old));
	return old;
}

static inline void raw_restore_signals(uint64_t old)
{
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &old, NULL, sizeof(old));
}

/* Writes at an offset, all or in vain. Going past the file size limit would be a fatal signal. */
static inline bool raw_write_at(int fd, const void *data, size_t size, off_t offset)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < (rlim_t)offset + size) {
		errno = EFBIG;
		return false;
	}
	return syscall(SYS_pwrite64, fd, data, size, offset) == (long)size;
}
