#include "pthread/libc.h"

#include <errno.h>

#include "base/atomic.h"

#define FIND(name) store_relaxed(&libc.name, (__typeof__(name) *)dlsym(RTLD_NEXT, #name));
#define FIND_COND(name)                                                              \
	store_relaxed(&libc.cond.name, (__typeof__(name) *)dlsym(RTLD_NEXT, #name)); \
	FIND_OLD_COND(name)

#ifdef __x86_64__
#define FIND_OLD_COND(name)                \
	store_relaxed(&libc.old_cond.name, \
		      (__typeof__(name) *)dlvsym(RTLD_NEXT, #name, "GLIBC_2.2.5"));
#else
#define FIND_OLD_COND(name)
#endif

struct libc libc;

/* A lookup that succeeds allocates nothing. */
void libc_find(void)
{
	static bool is_done;

	if (load_acquire(&is_done))
		return;
	LIBC_FUNCTIONS(FIND)
	COND_FUNCTIONS(FIND_COND)
	store_release(&is_done, true);
}

int c11_result(int error)
{
	switch (error) {
	case 0:
		return thrd_success;
	case ENOMEM:
		return thrd_nomem;
	case ETIMEDOUT:
		return thrd_timedout;
	case EBUSY:
		return thrd_busy;
	default:
		return thrd_error;
	}
}
