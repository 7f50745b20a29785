/* The kernel's types, taken from its BTF one at a time, as a program comes to need them. */
#pragma once

#include "dlang/state.h"

/* Gives a structure or a union its members, if it is the kernel's or the kernel has its name. */
void d_kernel_complete(struct d_compiler *compiler, struct d_type *type);
/* These return NULL if the kernel does not describe one of that name. */
const struct d_type *d_kernel_typedef(struct d_compiler *compiler, const char *name);
const struct d_type *d_kernel_enum(struct d_compiler *compiler, const char *name);
const struct d_type *d_kernel_symbol_type(struct d_compiler *compiler, const char *name);
