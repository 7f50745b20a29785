/*
 * The dialect of druntime/machine.h, for the kernel. The machine is in the slot, and is known by
 * its offset. Numbers that only the linker knows are written as the marks of druntime/marks.h.
 */
#pragma once

#include <linux/bpf.h>
/* clang-format off */
#include <bpf/bpf_helper_defs.h>
/* clang-format on */

#include "druntime/marks.h"

#define IS_IN_KERNEL true

typedef uint64_t d_handle;
typedef uint16_t any_16;
typedef uint32_t any_32;
typedef uint64_t any_64;

/* The kernel's engine is for x86-64, which keeps loads and stores in order. */
#define compiler_barrier() __asm__ volatile("" ::: "memory")
#define load_relaxed(pointer) (*(volatile __typeof__(*(pointer)) *)(pointer))
#define store_relaxed(pointer, value) (load_relaxed(pointer) = (value))
#define load_acquire(pointer)                                            \
	({                                                               \
		__typeof__(*(pointer)) acquired = load_relaxed(pointer); \
		compiler_barrier();                                      \
		acquired;                                                \
	})
#define store_release(pointer, value)          \
	({                                     \
		compiler_barrier();            \
		store_relaxed(pointer, value); \
	})
#define fetch_add(pointer, value) __sync_fetch_and_add(pointer, value)
#define compare_and_swap(pointer, old, value) __sync_bool_compare_and_swap(pointer, old, value)

#define MARKED(type, mark)                                        \
	({                                                        \
		type marked;                                      \
		__asm__("%0 = %1 ll" : "=r"(marked) : "i"(mark)); \
		marked;                                           \
	})
#define LAYOUT(m, member) MARKED(uint64_t, D_MARK_LAYOUT + offsetof(struct d_layout, member))

/*
 * The section tells the linker how many arguments there are. Being weak keeps the compiler from
 * leaving out any that is unused.
 */
#define SIXTH(a, b, c, d, e, f, ...) f
#define ROUTINE(name, ...)                                                                       \
	__attribute__((weak, noinline,                                                           \
		       section("routine" SIXTH(m, ##__VA_ARGS__, "5", "4", "3", "2", "1", "")))) \
	uint64_t                                                                                 \
	name(d_handle m UNUSED, ##__VA_ARGS__)

/* To leave at once, on a way that is never taken, spares the verifier a second path. */
static ALWAYS_INLINE void *at(d_handle m UNUSED, uint64_t offset, uint64_t alignment)
{
	char *address = MARKED(char *, D_MARK_STATE);

	__asm__("if %1 <= %2 goto +2; r0 = 1; exit; %1 &= %3; %0 += %1"
		: "+r"(address), "+r"(offset)
		: "i"(D_MARK_LIMIT), "i"(-alignment));
	return address;
}

#define known_at(m, offset) at(m, offset, 8)
#define has_own_table(m) false
#define read_clock() bpf_ktime_get_ns()

static ALWAYS_INLINE struct d_kernel_machine *machine_of(d_handle m)
{
	return at(m, m, 8);
}

static ALWAYS_INLINE struct d_firing *firing_of(d_handle m)
{
	return &machine_of(m)->firing;
}

/* What a loop carries is kept in the machine, where the verifier does not follow it. */
#define STEP_AT(level, name, tag)                                                     \
	_Static_assert(sizeof(struct tag) <= D_LOOP_SIZE, "a loop carries too much"); \
	static ALWAYS_INLINE bool name(d_handle m, struct tag *s, uint64_t round);    \
	static ALWAYS_INLINE struct tag *name##_state(d_handle m)                     \
	{                                                                             \
		return (struct tag *)machine_of(m)->loops[level];                     \
	}                                                                             \
	static long name##_round(uint64_t round, const d_handle *m)                   \
	{                                                                             \
		long stops = !name(*m, name##_state(*m), round);                      \
		__asm__("%0 &= 1" : "+r"(stops));                                     \
		return stops;                                                         \
	}                                                                             \
	static ALWAYS_INLINE bool name(d_handle m UNUSED, struct tag *s, uint64_t round UNUSED)
#define STEP(name, tag) STEP_AT(0, name, tag)
#define OUTER_STEP(name, tag) STEP_AT(1, name, tag)
#define REPEAT(m, step, most, state)                       \
	do {                                               \
		d_handle handle_ = m;                      \
		*step##_state(m) = (state);                \
		bpf_loop(most, step##_round, &handle_, 0); \
		(state) = *step##_state(m);                \
	} while (0)

/* A call takes 15 ns where the kernel guards its returns, so one serves four rounds. */
#define SHORT_STEP(name, tag)                                                                \
	static ALWAYS_INLINE bool name(d_handle m, struct tag *s, uint64_t round);           \
	static ALWAYS_INLINE bool name##_four(d_handle m, struct tag *s, uint64_t first,     \
					      uint64_t most)                                 \
	{                                                                                    \
		return first < most && name(m, s, first) && first + 1 < most &&              \
		       name(m, s, first + 1) && first + 2 < most && name(m, s, first + 2) && \
		       first + 3 < most && name(m, s, first + 3) && first + 4 < most;        \
	}                                                                                    \
	STEP(name##_more, tag)                                                               \
	{                                                                                    \
		return name##_four(m, s, 4 * round + 4, machine_of(m)->rounds);              \
	}                                                                                    \
	static ALWAYS_INLINE bool name(d_handle m UNUSED, struct tag *s, uint64_t round UNUSED)
#define REPEAT_SHORT(m, step, most, state)                        \
	do {                                                      \
		uint64_t most_ = (most);                          \
		if (step##_four(m, &(state), 0, most_)) {         \
			machine_of(m)->rounds = most_;            \
			REPEAT(m, step##_more, most_ / 4, state); \
		}                                                 \
	} while (0)
