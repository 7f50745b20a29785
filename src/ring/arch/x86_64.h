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

#define RSEQ_OFFSET(type, member) [member] "i"(offsetof(struct type, member))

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

_Static_assert(offsetof(struct rseq, cpu_id) == 4 && offsetof(struct rseq, rseq_cs) == 8 &&
	       offsetof(struct ring, slots) == 8 && sizeof(struct ring_slot) == 16 &&
	       sizeof(struct ring_mark) == 32 && sizeof(struct piece) == 32 &&
	       sizeof(struct ring) == 128 && offsetof(struct ring, is_open) == 40 &&
	       sizeof(struct step) == 12 && offsetof(struct step, offset) == 4 &&
	       offsetof(struct step, count) == 8 && STEP_CONTEXT == 1 && STEP_STRING == 2,
	       "the sections spell these out");

/* Above every CPU number if glibc has not registered the thread. */
static ALWAYS_INLINE uint32_t rseq_cpu(void)
{
	uint32_t cpu;

	__asm__ volatile("movl %%fs:4(%1), %0" : "=r"(cpu) : "r"(__rseq_offset));
	return cpu;
}

/*
 *	if (this CPU != cpu || *word != 0)
 *		abort;
 *	*word = value;
 */
static ALWAYS_INLINE bool rseq_claim(uint32_t cpu, uint64_t *word, uint64_t value)
{
	__asm__ goto(RSEQ_BEGIN
		     "cmpl %[cpu], %%fs:4(%[area])\n"
		     "jne %l[aborted]\n"
		     RSEQ_STEP
		     "cmpq $0, (%[word])\n"
		     "jne %l[aborted]\n"
		     RSEQ_STEP
		     "movq %[value], (%[word])\n"
		     "2:\n"
		     :
		     : [area] "r"(__rseq_offset), [cpu] "r"(cpu), [word] "r"(word), [value] "r"(value)
		     : "memory", "cc", "rax"
		     : aborted);
	return true;
aborted:
	return false;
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
 *	if (this CPU has no ring, or it is closed, or `now` is not within 16 ms after its last record)
 *		abort;
 *	store the header and each step at the ring's position;
 *	if (that does not fit the sub-buffer, or a string is NULL or starts at the end of a page)
 *		abort;
 *	ring->slots[(ring->head + 1) & 1] = { now, the new position };
 *	ring->head++;
 *
 * A string is measured as it is copied, so it may change meanwhile. Reads and writes up to 16
 * bytes past each step.
 */
static ALWAYS_INLINE bool rseq_append_steps(const struct ring_set *set,
					    const struct ring_recipe *recipe, uint64_t now,
					    const void *image, const void *context)
{
	uint64_t area = (uint64_t)__rseq_offset, ring, out, room;

	/* Once they have served, `area` holds a position, `set` a step and `now` a source. */
	__asm__ volatile goto(RSEQ_BEGIN
		     "movl %%fs:4(%[area]), %k[out]\n"
		     "cmpl %c[cpu_count](%[set]), %k[out]\n"
		     "jae %l[aborted]\n"
		     "movq %[out], %[ring]\n"
		     "shlq $7, %[ring]\n"
		     "addq %c[rings](%[set]), %[ring]\n"
		     "cmpl $0, 40(%[ring])\n"
		     "je %l[aborted]\n"
		     "imulq %c[ring_size](%[set]), %[out]\n"
		     "addq %c[data](%[set]), %[out]\n"
		     RSEQ_STEP

		     "movl (%[ring]), %%eax\n"
		     "andl $1, %%eax\n"
		     "shll $4, %%eax\n"
		     "movq %[now], %[room]\n"
		     "subq 8(%[ring], %%rax), %[room]\n"
		     "shrq $24, %[room]\n"
		     "jnz %l[aborted]\n"
		     "movq 16(%[ring], %%rax), %[area]\n"
		     "xorl $16, %%eax\n"
		     "movq %[now], 8(%[ring], %%rax)\n"
		     RSEQ_STEP

		     "movl %k[area], %k[room]\n"
		     "cmpq %c[ring_size](%[set]), %[room]\n"
		     "jae %l[aborted]\n"
		     "addq %[room], %[out]\n"
		     "subq %[out], %[area]\n"
		     "movl %c[subbuf_size](%[set]), %%eax\n"
		     "decl %%eax\n"
		     "notl %k[room]\n"
		     "andl %%eax, %k[room]\n"
		     "subq %c[least_size](%[recipe]), %[room]\n"
		     "jb %l[aborted]\n"

		     "imulq %c[time_factor](%[recipe]), %[now]\n"
		     "orq %c[id_bits](%[recipe]), %[now]\n"
		     "movq %[now], (%[out])\n"
		     "addq %c[header_size](%[recipe]), %[out]\n"
		     RSEQ_STEP
		     "movq %c[steps](%[recipe]), %[set]\n"
		     "cmpq %c[steps_end](%[recipe]), %[set]\n"
		     "jb 12f\n"
		     "jmp 16f\n"

		     /* A string. After its first 16 bytes, reads are aligned. */
		     "10: movq (%[now]), %[now]\n"
		     "testq %[now], %[now]\n"
		     "jz %l[aborted]\n"
		     "movl %k[now], %%eax\n"
		     "andl $4095, %%eax\n"
		     "cmpl $4080, %%eax\n"
		     "ja %l[aborted]\n"
		     "11: movups (%[now]), %%xmm0\n"
		     "movups %%xmm0, (%[out])\n"
		     RSEQ_STEP
		     "pxor %%xmm1, %%xmm1\n"
		     "pcmpeqb %%xmm0, %%xmm1\n"
		     "pmovmskb %%xmm1, %%eax\n"
		     "testl %%eax, %%eax\n"
		     "jnz 17f\n"
		     "movq %[now], %%rax\n"
		     "orq $-16, %%rax\n"
		     "subq %%rax, %[now]\n"
		     "subq %%rax, %[out]\n"
		     "addq %%rax, %[room]\n"
		     "jns 11b\n"
		     "jmp %l[aborted]\n"
		     "17: bsfl %%eax, %%eax\n"
		     "leaq 1(%[out], %%rax), %[out]\n"
		     "subq %%rax, %[room]\n"
		     "jae 15f\n"
		     "jmp %l[aborted]\n"

		     /* Scalars after their first 16 bytes. */
		     "13: movl $16, %%eax\n"
		     "18: movups (%[now], %%rax), %%xmm0\n"
		     "movups %%xmm0, (%[out], %%rax)\n"
		     RSEQ_STEP
		     "addl $16, %%eax\n"
		     "cmpl 8(%[set]), %%eax\n"
		     "jb 18b\n"
		     "movl 8(%[set]), %%eax\n"
		     "jmp 14f\n"

		     /* For each step. */
		     "12: movl 4(%[set]), %%eax\n"
		     "movq %[image], %[now]\n"
		     "cmpb $1, (%[set])\n"
		     "cmoveq %[context], %[now]\n"
		     "leaq (%[now], %%rax), %[now]\n"
		     "ja 10b\n"
		     "movups (%[now]), %%xmm0\n"
		     "movups %%xmm0, (%[out])\n"
		     RSEQ_STEP
		     "movl 8(%[set]), %%eax\n"
		     "cmpl $16, %%eax\n"
		     "ja 13b\n"
		     "14: addq %%rax, %[out]\n"
		     "15: addq $12, %[set]\n"
		     "cmpq %c[steps_end](%[recipe]), %[set]\n"
		     "jb 12b\n"

		     "16: movq (%[ring]), %[now]\n"
		     "incq %[now]\n"
		     "movl %k[now], %%eax\n"
		     "andl $1, %%eax\n"
		     "addl %%eax, %%eax\n"
		     "addq %[out], %[area]\n"
		     RSEQ_STEP
		     "movq %[area], 16(%[ring], %%rax, 8)\n"
		     RSEQ_STEP
		     "movq %[now], (%[ring])\n"
		     "2:\n"
		     : [area] "+&r"(area), [set] "+&r"(set), [now] "+&r"(now), [ring] "=&r"(ring),
		       [out] "=&r"(out), [room] "=&r"(room)
		     : [recipe] "r"(recipe), [image] "r"(image), [context] "r"(context),
		       RSEQ_OFFSET(ring_set, rings), RSEQ_OFFSET(ring_set, data),
		       RSEQ_OFFSET(ring_set, ring_size),
		       [cpu_count] "i"(offsetof(struct ring_set, geometry.cpu_count)),
		       [subbuf_size] "i"(offsetof(struct ring_set, geometry.subbuf_size)),
		       RSEQ_OFFSET(ring_recipe, steps), RSEQ_OFFSET(ring_recipe, steps_end),
		       RSEQ_OFFSET(ring_recipe, id_bits), RSEQ_OFFSET(ring_recipe, time_factor),
		       RSEQ_OFFSET(ring_recipe, header_size), RSEQ_OFFSET(ring_recipe, least_size)
		     : "memory", "cc", "rax", "xmm0", "xmm1"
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
		     "17: movups (%%rsi), %%xmm0\n"
		     "movups 16(%%rsi), %%xmm1\n"
		     "prefetchw 2048(%%rdi)\n"
		     "movups %%xmm0, (%%rdi)\n"
		     "movups %%xmm1, 16(%%rdi)\n"
		     RSEQ_STEP
		     "addq $32, %%rsi\n"
		     "addq $32, %%rdi\n"
		     "subq $32, %%rcx\n"
		     "cmpq $48, %%rcx\n"
		     "jae 17b\n"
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
