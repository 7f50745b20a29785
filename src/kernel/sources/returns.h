/*
 * To see a function return, the kernel changes its return address. That breaks code which reads
 * the address, or walks through it. These say what would break, or give NULL.
 */
#pragma once

#include "kernel/sources/binary.h"

/* For any function of the file. */
const char *binary_return_danger(const struct binary *binary);
const char *function_return_danger(const struct binary *binary, const char *function,
				   uint64_t offset);
