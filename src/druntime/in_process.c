/* What the routines ask of the process that they run in. */
#include <string.h>
#include <sys/prctl.h>

#include "base/raw.h"
#include "druntime/routines.h"
#include "druntime/unwind.h"

#define SMALLEST_PAGE 4096
#define MOST_ANCESTORS 256

#define KEEPING_ERRNO(call)                   \
	({                                    \
		int saved_errno = errno;      \
		__auto_type outcome = (call); \
		errno = saved_errno;          \
		outcome;                      \
	})

static size_t size_within(d_handle m, uint64_t offset, uint64_t size)
{
	return MIN(size, LAYOUT(m, limit) + D_SLACK - MIN(offset, LAYOUT(m, limit)));
}

ROUTINE(host_move, uint64_t to, uint64_t from, uint64_t size)
{
	memmove(byte_at(m, to), byte_at(m, from), size_within(m, MAX(to, from), size));
	return 0;
}

ROUTINE(host_clear, uint64_t to, uint64_t size)
{
	memset(byte_at(m, to), 0, size_within(m, to, size));
	return 0;
}

ROUTINE(host_length, uint64_t start, uint64_t most)
{
	return strnlen((const char *)byte_at(m, start), size_within(m, start, most));
}

static const struct d_thread *thread_of(d_handle m)
{
	struct d_thread *thread = m->thread;

	if (unlikely(!thread->key)) {
		thread->pid = getpid();
		thread->tid = gettid();
		/* A signal handler may have got here first, and used its key. */
		compare_and_swap(&thread->key, 0,
				 d_mix(d_mix(m->mapping->token, thread->tid), monotonic_ns()) | 1);
	}
	return thread;
}

ROUTINE(host_read, uint64_t to, uint64_t address, uint64_t size)
{
	return memory_transfer(SYS_process_vm_readv, thread_of(m)->tid, byte_at(m, to), address,
			       size_within(m, to, size));
}

ROUTINE(host_write, uint64_t address, uint64_t from, uint64_t size)
{
	return memory_transfer(SYS_process_vm_writev, thread_of(m)->tid, byte_at(m, from), address,
			       size_within(m, from, size));
}

/* A page at a time, since the one after the NUL may not be there. */
ROUTINE(host_read_string, uint64_t to, uint64_t address, uint64_t size)
{
	uint64_t length = 0;

	while (length < size - 1) {
		uint64_t part =
			MIN(size - 1 - length, SMALLEST_PAGE - (address + length) % SMALLEST_PAGE);
		uint64_t found;

		if (!host_read(m, to + length, address + length, part))
			return 0;
		found = host_length(m, to + length, part);
		length += found;
		if (found < part) {
			host_clear(m, to + length, part - found);
			break;
		}
	}
	*byte_at(m, to + length) = '\0';
	return length + 1;
}

/* Nothing tells us when a thread is renamed, so its name is kept for one clock tick. */
static uint64_t name_address(d_handle m)
{
	struct d_thread *thread = m->thread;
	uint64_t tick = clock_ns(CLOCK_MONOTONIC_COARSE);

	if (thread->named_at != tick) {
		KEEPING_ERRNO(prctl(PR_GET_NAME, thread->name));
		compiler_barrier();
		thread->named_at = tick;
	}
	memcpy(byte_at(m, m->firing.frame - D_SLOT_FRAME + D_SLOT_NAME), thread->name, D_NAME_SIZE);
	return D_ADDRESS(D_REGION_NAME, 0);
}

ROUTINE(host_builtin, uint64_t which)
{
	switch (which) {
	case D_VTIMESTAMP:
		return KEEPING_ERRNO(clock_ns(CLOCK_THREAD_CPUTIME_ID));
	case D_WALLTIMESTAMP:
		return do_timestamp(m) + load_relaxed(&control_of(m)->wall_offset);
	case D_PID:
		return thread_of(m)->pid;
	case D_TID:
		return thread_of(m)->tid;
	case D_PPID:
		return getppid();
	case D_UID:
		return getuid();
	case D_GID:
		return getgid();
	case D_ERRNO:
		return errno;
	case D_CURTHREAD:
	case D_THREAD_KEY:
		return thread_of(m)->key;
	case D_EXECNAME:
		return name_address(m);
	default:
		return 0;
	}
}

ROUTINE(do_stack, uint64_t to, uint64_t frames)
{
	return do_clear(m, to, 8 * frames);
}

ROUTINE(host_user_stack, uint64_t to, uint64_t most)
{
	return unwind_stack(m->stack, m->caller, thread_of(m)->tid, to ? word_at(m, to) : NULL,
			    most);
}

ROUTINE(host_object_name, uint64_t address)
{
	const char *path = unwind_object_path(address), *name;
	size_t length;

	if (!path)
		return 0;
	name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	length = strnlen(name, LAYOUT(m, spare_size) - 1);
	memcpy(byte_at(m, spare_of(m, 1)), name, length);
	return text_make(spare_of(m, 1), length);
}

/* 0 if it cannot be read. The line is "PID (NAME) STATE PARENT ...". */
static uint64_t parent_of(uint64_t pid)
{
	char text[128], *path = memcpy(text + 64, "/stat", sizeof("/stat"));
	const char *cursor;
	long size;
	int fd;

	for (; pid; pid /= 10)
		*--path = (char)('0' + pid % 10);
	path -= strlen("/proc/");
	mempcpy(path, "/proc/", strlen("/proc/"));
	fd = raw_open(AT_FDCWD, path, O_RDONLY, 0);
	if (fd < 0)
		return 0;
	size = syscall(SYS_read, fd, text, sizeof(text) - 1);
	raw_close(fd);
	text[MAX(size, 0)] = '\0';
	cursor = strrchr(text, ')');
	if (!cursor || strlen(cursor) < strlen(") S "))
		return 0;
	for (cursor += strlen(") S "); *cursor >= '0' && *cursor <= '9'; cursor++)
		pid = pid * 10 + (uint64_t)(*cursor - '0');
	return pid;
}

ROUTINE(do_progenyof, uint64_t pid)
{
	uint64_t ancestor = thread_of(m)->pid;

	for (int i = 0; ancestor && ancestor != (uint32_t)pid && i < MOST_ANCESTORS; i++)
		ancestor = i ? KEEPING_ERRNO(parent_of(ancestor)) : (uint64_t)getppid();
	return ancestor == (uint32_t)pid;
}

/* The signal is sent when the firing is over: it may stop the thread, or never let it return. */
ROUTINE(do_raise, uint64_t signal)
{
	if (signal >= _NSIG)
		return fail(m, D_FAULT_OPERATION, 0);
	if (signal)
		m->signals |= 1ULL << (signal - 1);
	return 0;
}

ROUTINE(host_pause, uint64_t nanoseconds)
{
	uint64_t end = monotonic_ns() + nanoseconds;

	while (monotonic_ns() < end)
		continue;
	return 0;
}

ROUTINE(host_tell_consumer)
{
	int saved_errno = errno;

	if (!exchange(&control_of(m)->news, 1))
		futex_wake_all(&control_of(m)->news);
	errno = saved_errno;
	return 0;
}
