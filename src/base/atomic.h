/* Short names for the compiler's atomics, which work on plain fields of shared layouts. */
#pragma once

#include <stdbool.h>

#define load_relaxed(pointer) __atomic_load_n(pointer, __ATOMIC_RELAXED)
#define load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define store_relaxed(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELAXED)
#define store_release(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)

/* These are full barriers. fetch_add() and exchange() return the old value. */
#define fetch_add(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_SEQ_CST)
#define exchange(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_SEQ_CST)
#define compare_and_swap(pointer, old, value) __sync_bool_compare_and_swap(pointer, old, value)

#define fence_acquire() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define fence_full() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define compiler_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)
