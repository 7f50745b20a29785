/*
 * CLOCK_MONOTONIC from the time-stamp counter, at half the price of clock_gettime(). A consumer
 * keeps the factors fresh; when they are stale, or being changed, readers ask the kernel.
 */
#pragma once

#include "base/atomic.h"
#include "base/raw.h"

#define CLOCK_SHIFT 32
/* Two readings in a row are this far apart only if something stopped the thread. */
#define CLOCK_STEPPING_TICKS 4096

struct clock_factors {
	uint64_t version;
	uint64_t span; /* the factors hold for this many ticks from `ticks`; 0 for not at all */
	uint64_t ticks;
	uint64_t ns;
	uint64_t scale;
};

#ifdef __x86_64__
#define CLOCK_HAS_TICKS true
#define clock_ticks() __builtin_ia32_rdtsc()
#else
#define CLOCK_HAS_TICKS false
#define clock_ticks() 0ULL
#endif

/* For factors that are being kept fresh. Nothing should wait before the counter is read. */
static ALWAYS_INLINE bool clock_try_read(const struct clock_factors *factors, uint64_t *now)
{
	uint64_t ticks = clock_ticks();
	uint64_t version = load_acquire(&factors->version);
	uint64_t span = load_acquire(&factors->span);
	uint64_t elapsed = ticks - load_relaxed(&factors->ticks);

	*now = load_relaxed(&factors->ns) +
	       (elapsed * load_relaxed(&factors->scale) >> CLOCK_SHIFT);
	fence_acquire();
	return likely(elapsed < span) && likely(version == load_relaxed(&factors->version));
}

/*
 * The vDSO starts over whenever the kernel's tick interrupts it, so under a debugger that steps
 * through instructions it never returns. The system call does.
 */
static inline uint64_t clock_read_without_factors(void)
{
	uint64_t start = clock_ticks();
	struct timespec now = { 0 };

	if (clock_ticks() - start < CLOCK_STEPPING_TICKS)
		return monotonic_ns();
	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static ALWAYS_INLINE uint64_t clock_read(const struct clock_factors *factors)
{
	uint64_t now;

	if (!load_relaxed(&factors->span))
		return monotonic_ns();
	return clock_try_read(factors, &now) ? now : clock_read_without_factors();
}
