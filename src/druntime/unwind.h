/*
 * Walks this thread's stack from inside a firing, by the tables that compilers leave for
 * exceptions, or by the frame pointer where there are none. The stack is read through the kernel,
 * so a wrong step only ends the walk. It takes x86-64 and glibc 2.35; elsewhere there is no step.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNWIND_WINDOW 512

struct unwinder {
	uint64_t ip, sp, fp;
	bool was_interrupted; /* `ip` is not a return address */
	uint32_t tid;
	uint64_t window_start;
	uint64_t window[UNWIND_WINDOW / 8];
};

/* Starts in the caller of the function whose frame pointer is `frame`. */
bool unwind_start(struct unwinder *unwinder, const void *frame, uint32_t tid);
bool unwind_step(struct unwinder *unwinder);
/*
 * Gives `caller`, then the frames above the one that returns there, and returns how many. `frame`
 * is as for unwind_start(), and `out` may be NULL.
 */
size_t unwind_stack(const void *frame, const void *caller, uint32_t tid, uint64_t *out,
		    size_t most);
/* Of the program or library that holds the address; or NULL. */
const char *unwind_object_path(uint64_t address);

/* SYS_process_vm_readv or _writev, on this thread's own memory. It keeps errno. */
bool memory_transfer(long call, uint32_t tid, void *ours, uint64_t address, size_t size);
