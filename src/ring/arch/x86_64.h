#pragma once

#include <sys/rseq.h>

#include "base/atomic.h"

/* Tests define this to raise a signal, and so an abort, between any two steps. */
#ifndef RSEQ_STEP
#define RSEQ_STEP
#endif

#define RSEQ_TEXT(value) #value
#define RSEQ_NUMBER(value) RSEQ_TEXT(value)

/* clang-format off */

/* Opens a section that runs from label 1 to label 2. Uses rax. */
#define RSEQ_BEGIN \
	".pushsection .data.rel.ro, \"aw\"\n" \
	".balign 32\n" \
	"3: .long 0, 0\n" \
	".quad 1f, 2f - 1f, 4f\n" \
	".popsection\n" \
	".pushsection .text.rseq_abort, \"ax\"\n" \
	".byte 0x0f, 0xb9, 0x3d\n" /* with the signature, an undefined instruction */ \
	".long " RSEQ_NUMBER(RSEQ_SIG) "\n" \
	"4: jmp %l[aborted]\n" \
	".popsection\n" \
	"leaq 3b(%%rip), %%rax\n" \
	"movq %%rax, %%fs:8(%[area])\n" \
	"1:\n" \
	RSEQ_STEP

/* The same, on CPU %[cpu] and with %[ring] at %[head], or not at all. */
#define RSEQ_BEGIN_RING \
	RSEQ_BEGIN \
	"cmpl %[cpu], %%fs:4(%[area])\n" \
	"jne %l[aborted]\n" \
	RSEQ_STEP \
	"cmpq %[head], (%[ring])\n" \
	"jne %l[aborted]\n" \
	RSEQ_STEP

/* Fills the spare slot of %[ring] and commits. Uses rax and rcx. */
#define RSEQ_COMMIT_RING(head, time, position) \
	"movq " head ", %%rcx\n" \
	"incq %%rcx\n" \
	"movl %%ecx, %%eax\n" \
	"andl $1, %%eax\n" \
	"addl %%eax, %%eax\n" \
	RSEQ_STEP \
	"movq " time ", 8(%[ring], %%rax, 8)\n" \
	RSEQ_STEP \
	"movq " position ", 16(%[ring], %%rax, 8)\n" \
	RSEQ_STEP \
	"movq %%rcx, (%[ring])\n" \
	"2:\n"

/* Copies 16 bytes at a time, at least once, until `size` are done. Uses rax and xmm0. */
#define RSEQ_COPY(from, to, size) \
	"xorl %%eax, %%eax\n" \
	"5: movups (" from ", %%rax), %%xmm0\n" \
	"movups %%xmm0, (" to ", %%rax)\n" \
	RSEQ_STEP \
	"addl $16, %%eax\n" \
	"cmpl " size ", %%eax\n" \
	"jb 5b\n"

_Static_assert(offsetof(struct rseq, cpu_id) == 4 && offsetof(struct rseq, rseq_cs) == 8 &&
	       offsetof(struct ring, slots) == 8 && sizeof(struct ring_slot) == 16 &&
	       sizeof(struct ring_mark) == 32 && sizeof(struct piece) == 32,
	       "the sections spell these out");

/* Above every CPU number if glibc has not registered the thread. */
static ALWAYS_INLINE uint32_t rseq_cpu(void)
{
	uint32_t cpu;

	__asm__ volatile("movl %%fs:4(%1), %0" : "=r"(cpu) : "r"(__rseq_offset));
	return cpu;
}

/*
 *	if (this CPU >= counter->cpu_count)
 *		abort;
 *	add one to the counter in this CPU's row;
 */
static ALWAYS_INLINE bool rseq_increment(const struct counter *counter)
{
	__asm__ goto(RSEQ_BEGIN
		     "movl %%fs:4(%[area]), %%eax\n"
		     "cmpl %[cpu_count], %%eax\n"
		     "jae %l[aborted]\n"
		     "imulq %[row_size], %%rax\n"
		     "addq %[first], %%rax\n"
		     RSEQ_STEP
		     "addq $1, (%%rax)\n"
		     "2:\n"
		     :
		     : [area] "r"(__rseq_offset), [cpu_count] "m"(counter->cpu_count),
		       [row_size] "m"(counter->row_size), [first] "m"(counter->first)
		     : "memory", "cc", "rax"
		     : aborted);
	return true;
aborted:
	return false;
}

/*
 *	if (this CPU != cpu || ring->head != head)
 *		abort;
 *	store header at destination, then context and payload after header_size bytes;
 *	ring->slots[(head + 1) & 1] = slot;
 *	ring->head = head + 1;
 *
 * Reads and writes up to 16 bytes past the context and the payload.
 */
static ALWAYS_INLINE bool rseq_append_small(struct ring *ring, uint32_t cpu, uint64_t head,
					    struct ring_slot slot, char *destination,
					    uint64_t header, size_t header_size,
					    const void *context, uint32_t context_size,
					    const void *payload, uint32_t payload_size)
{
	__asm__ goto(RSEQ_BEGIN_RING
		     "movq %[header], (%[destination])\n"
		     "movq %[destination], %%rcx\n"
		     "addq %[header_size], %%rcx\n"
		     ".if %c[has_context]\n"
		     RSEQ_COPY("%[context]", "%%rcx", "%[context_size]")
		     "movl %[context_size], %%eax\n"
		     "addq %%rax, %%rcx\n"
		     ".endif\n"
		     RSEQ_COPY("%[payload]", "%%rcx", "%[payload_size]")
		     RSEQ_COMMIT_RING("%[head]", "%[time]", "%[position]")
		     :
		     : [area] "r"(__rseq_offset), [cpu] "r"(cpu), [ring] "r"(ring), [head] "r"(head),
		       [time] "r"(slot.time), [position] "r"(slot.position),
		       [destination] "r"(destination), [header] "r"(header),
		       [header_size] "g"(header_size), [context] "r"(context ? context : payload),
		       [context_size] "g"(context_size), [payload] "r"(payload),
		       [payload_size] "g"(payload_size),
		       [has_context] "i"(!__builtin_constant_p(context_size) || context_size)
		     : "memory", "cc", "rax", "rcx", "xmm0"
		     : aborted);
	return true;
aborted:
	return false;
}

/* xmm0 = 16 bytes at rsi, with each NUL replaced as xmm2 says; stores them at rdi. */
#define RSEQ_COPY_PATCHED \
	"movups (%%rsi), %%xmm0\n" \
	"pxor %%xmm1, %%xmm1\n" \
	"pcmpeqb %%xmm0, %%xmm1\n" \
	"pand %%xmm2, %%xmm1\n" \
	"por %%xmm1, %%xmm0\n" \
	"movups %%xmm0, (%%rdi)\n" \
	RSEQ_STEP

/*
 *	if (this CPU != cpu || ring->head != commit->head)
 *		abort;
 *	if (commit->mark_place)
 *		*commit->mark_place = commit->mark;
 *	store each piece from commit->destination on;
 *	ring->slots[(commit->head + 1) & 1] = commit->slot;
 *	ring->head = commit->head + 1;
 *
 * Writes up to 16 bytes past the record, and reads past a piece only within its last page.
 */
static ALWAYS_INLINE bool rseq_append(struct ring *ring, uint32_t cpu,
				      const struct ring_commit *commit, const struct record *record)
{
	__asm__ goto(RSEQ_BEGIN_RING
		     "movq %[mark_place], %%rax\n"
		     "testq %%rax, %%rax\n"
		     "jz 10f\n"
		     "movups (%[mark]), %%xmm0\n"
		     "movups %%xmm0, (%%rax)\n"
		     RSEQ_STEP
		     "movups 16(%[mark]), %%xmm0\n"
		     "movups %%xmm0, 16(%%rax)\n"
		     RSEQ_STEP
		     "10: movq %[destination], %%rdi\n"
		     "movq %[pieces], %%rdx\n"

		     /* For each piece, at rdx: rcx bytes are left to go from rsi to rdi. */
		     "11: movq (%%rdx), %%rsi\n"
		     "movq 8(%%rdx), %%rcx\n"
		     "movq 24(%%rdx), %%xmm2\n"
		     "punpcklqdq %%xmm2, %%xmm2\n"
		     "cmpq $16, %%rcx\n"
		     "jb 13f\n"
		     "cmpq $512, %%rcx\n"
		     "jb 12f\n"
		     "cmpb $0, 24(%%rdx)\n"
		     "jne 12f\n"
		     "rep movsb\n"
		     RSEQ_STEP
		     "jmp 15f\n"
		     "12:" RSEQ_COPY_PATCHED
		     "addq $16, %%rsi\n"
		     "addq $16, %%rdi\n"
		     "subq $16, %%rcx\n"
		     "cmpq $16, %%rcx\n"
		     "jae 12b\n"

		     /* The last few bytes: at once, unless that would read into the next page. */
		     "13: testl %%ecx, %%ecx\n"
		     "jz 15f\n"
		     "movl %%esi, %%eax\n"
		     "andl $4095, %%eax\n"
		     "cmpl $4080, %%eax\n"
		     "ja 14f\n"
		     RSEQ_COPY_PATCHED
		     "addq %%rcx, %%rdi\n"
		     "jmp 15f\n"
		     "14: movzbl (%%rsi), %%eax\n"
		     "testl %%eax, %%eax\n"
		     "cmovzl 24(%%rdx), %%eax\n"
		     "movb %%al, (%%rdi)\n"
		     RSEQ_STEP
		     "incq %%rsi\n"
		     "incq %%rdi\n"
		     "decl %%ecx\n"
		     "jnz 14b\n"

		     /* The zeros. */
		     "15: movq 16(%%rdx), %%rcx\n"
		     "pxor %%xmm0, %%xmm0\n"
		     "16: movups %%xmm0, (%%rdi)\n"
		     RSEQ_STEP
		     "addq $16, %%rdi\n"
		     "subq $16, %%rcx\n"
		     "jg 16b\n"
		     "addq %%rcx, %%rdi\n"
		     "addq $32, %%rdx\n"
		     "cmpq %[pieces_end], %%rdx\n"
		     "jb 11b\n"

		     "movq %[time], %%rsi\n"
		     "movq %[position], %%rdi\n"
		     RSEQ_COMMIT_RING("%[head]", "%%rsi", "%%rdi")
		     :
		     : [area] "r"(__rseq_offset), [cpu] "r"(cpu), [ring] "r"(ring),
		       [head] "r"(commit->head), [mark] "r"(&commit->mark),
		       [mark_place] "g"(commit->mark_place), [destination] "g"(commit->destination),
		       [time] "g"(commit->slot.time), [position] "g"(commit->slot.position),
		       [pieces] "g"(record->pieces),
		       [pieces_end] "g"(record->pieces + record->piece_count)
		     : "memory", "cc", "rax", "rcx", "rdx", "rsi", "rdi", "xmm0", "xmm1", "xmm2"
		     : aborted);
	return true;
aborted:
	return false;
}

/* clang-format on */
