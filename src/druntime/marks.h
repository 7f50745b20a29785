/* What the routines that are compiled for the kernel and their linker agree on. */
#pragma once

#include "druntime/firing.h"

/* As 64-bit immediates: the address of the state, and a member of struct d_layout. */
#define D_MARK_STATE 0x7d5a7e0100000000ULL
#define D_MARK_LAYOUT 0x7d5a7e0200000000ULL
/* The same for the map of each task's time on CPUs. */
#define D_MARK_TIMES 0x7d5a7e0400000000ULL
/* In a comparison: the layout's limit. */
#define D_MARK_LIMIT 0x7d5a7e03

#define D_KERNEL_SLOTS_PER_CPU 8
#define D_LOOP_SIZE 64
/* The end of a slot is for the kernel's stack, which only a clause itself can ask for. */
#define D_KERNEL_STACK_SIZE 1024

enum d_user_stack {
	D_USER_STACK_FRAMED,
	D_USER_STACK_AT_ENTRY, /* of a function, which has not made its frame yet */
	D_USER_STACK_GIVEN     /* see `is_given_stack` of struct kernel_site */
};

struct d_kernel_machine {
	struct d_firing firing;
	uint64_t loops[2][D_LOOP_SIZE / 8];
	uint64_t rounds; /* of a SHORT_STEP */
	uint64_t claim;
	uint64_t result;     /* of the system call that is returning; or 0 */
	uint64_t stack_size; /* in bytes, of the kernel's stack, once it has been asked for */
	uint64_t own_frames; /* how many at its top are only those of tracing */
	uint64_t user_stack; /* enum d_user_stack; above those, the site's `caller` */
};

_Static_assert(sizeof(struct d_kernel_machine) <= D_SLOT_NAME, "the machine is too large");
