/*
 * Restartable sequences: the kernel sends a thread to the abort label if it is preempted, moved
 * or signalled inside one. Each returns true if it committed.
 */
#pragma once

#include "ring/counters.h"
#include "ring/record.h"

#if defined(__x86_64__) && __has_include(<sys/rseq.h>)
#include "ring/arch/x86_64.h"
#else
#include "ring/arch/none.h"
#endif
