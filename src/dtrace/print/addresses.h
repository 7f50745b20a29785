/* Stacks and symbols, by name. */
#pragma once

#include "dtrace/print/value.h"

static inline bool value_is_stack(const struct value *value)
{
	return value->kind == DTRACEACT_STACK || value->kind == DTRACEACT_USTACK ||
	       value->kind == DTRACEACT_JSTACK;
}

/* What sym(), mod(), usym(), umod() and uaddr() give. */
static inline bool value_is_symbol(const struct value *value)
{
	return value->kind == DTRACEACT_SYM || value->kind == DTRACEACT_MOD ||
	       (value->kind >= DTRACEACT_USYM && value->kind <= DTRACEACT_UADDR);
}

/* A frame to a line, at the right of `width` columns that come after `indent`. */
void print_stack(dtrace_hdl_t *dtp, const struct value *value, int width, int indent);
/* For flame graphs: the functions on one line, from the outermost, with a `;` between them. */
void print_folded_stack(dtrace_hdl_t *dtp, const struct value *value);
void print_symbol(dtrace_hdl_t *dtp, struct buffer *out, const struct value *value);
/* In the kernel if `pid` is negative. */
void print_address(dtrace_hdl_t *dtp, struct buffer *out, pid_t pid, uint64_t address);
/* Where the function or the object that a symbol stands for begins. */
uint64_t symbol_start(dtrace_hdl_t *dtp, const struct value *value);
