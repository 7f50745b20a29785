/*
 * An argument of a USDT note: its size, negative if it is signed and followed by `f` if it is a
 * float, then `@` and an operand in the assembler's AT&T syntax.
 *
 *   -4@%eax   8@$16   8@$table   1@%ah   8f@-24(%rbp)   4@8(%rdi,%rcx,4)   8@(,%rax,8)
 *   -4@count(%rip)   8@16+state(%rip)   4@table+4(,%rax,4)   4@%fs:depth@tpoff
 */
#pragma once

#include <bpf/btf.h>

#include "kernel/sources/binary.h"
#include "kernel/sources/draft.h"

struct operand {
	const struct kernel_value *value; /* NULL if it cannot be read */
	uint8_t size, type;
};

struct operand_place {
	struct draft *draft;
	const struct binary *binary;
	uint64_t address;  /* of the probe, as the file has it */
	struct btf *types; /* the kernel's, loaded if an operand needs them; for btf__free() */
};

struct operand operand_parse(struct operand_place *place, const char *text);
