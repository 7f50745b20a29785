/* Steps to eBPF. */
#pragma once

#include "dlang/body.h"

/* Gives the clause its code, once every clause-local variable is known. Returns its frame's size.
 */
uint32_t d_emit(struct d_compiler *compiler, struct d_body *body);
