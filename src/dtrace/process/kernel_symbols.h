/* The kernel's symbols, read from /proc/kallsyms when they are first needed. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

#define KERNEL_OBJECT "vmlinux"

struct kernel_symbol {
	uint64_t address; /* 0 if the kernel hides it from this user */
	uint64_t object_start;
	const char *name, *object;
	char kind; /* as nm(1) has it */
};

/* All zeros at first. */
struct kernel_symbols {
	struct buffer text;
	struct kernel_symbol *all; /* by address */
	size_t count;
};

int kernel_symbols_load(struct kernel_symbols *symbols, struct error *err);
void kernel_symbols_release(struct kernel_symbols *symbols);

/* These give NULL if there is none. With no `object`, any will do. */
const struct kernel_symbol *kernel_symbol_named(const struct kernel_symbols *symbols,
						const char *object, const char *name);
const struct kernel_symbol *kernel_symbol_at(const struct kernel_symbols *symbols,
					     uint64_t address);
/* Up to the next symbol, since the kernel gives no sizes. */
uint64_t kernel_symbol_size(const struct kernel_symbols *symbols,
			    const struct kernel_symbol *symbol);

static inline bool kernel_symbol_is_code(const struct kernel_symbol *symbol)
{
	return (symbol->kind | ' ') == 't' || (symbol->kind | ' ') == 'w';
}
