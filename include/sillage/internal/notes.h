/*
 * USDT notes, on x86-64. Not for programs.
 *
 * A tool asks for a note's event by raising its semaphore, and ours is the top of the site's
 * `idle_at`: the comparison that an idle site makes anyway then fails. bpftrace raises only one
 * semaphore for each name, so all the tracepoints of one name in an object have to share a site.
 * C cannot declare such a variable inside a function, so the assembler does, and the linker merges
 * them.
 */
#ifndef SILLAGE_INTERNAL_NOTES_H
#define SILLAGE_INTERNAL_NOTES_H

#pragma GCC system_header

#include <sillage/internal/common.h>

#if defined(__x86_64__) && defined(__LP64__) && \
	(defined(__clang__) ? __clang_major__ >= 11 : __GNUC__ >= 9)

#define SILLAGE_HAS_NOTES 1

SILLAGE_ASSERT(offsetof(struct sillage_site, idle_at) == 8 &&
		       offsetof(struct sillage_site, active_at) == 16 &&
		       offsetof(struct sillage_site, name) == 56 &&
		       sizeof(struct sillage_site) == 96,
	       "the assembly below lays out a site");

/* These make few instructions of many lines, which must not weigh against inlining. */
#define SILLAGE_ASM __asm__ __inline__ __volatile__

/* clang-format off */

/* The symbol of a site. An event's name need not be an identifier. */
#define SILLAGE_SITE(kind, name) "\"sillage_" kind "." name "\""

/*
 * `signature` is an address, and `texts` what it needs. bpftrace looks for semaphores in .probes
 * alone. Until the site is bound, it watches its own `active_at`, so only a tool turns it on.
 */
#define SILLAGE_SITE_DEFINITION(site, name, signature, texts) \
	".ifndef " site "\n" \
	".pushsection .rodata.sillage, \"aG\", @progbits, " site ", comdat\n" \
	"981: .asciz \"" name "\"\n" \
	texts \
	".popsection\n" \
	".pushsection .probes, \"awG\", @progbits, " site ", comdat\n" \
	".balign 8\n" \
	".weak " site "\n" \
	".hidden " site "\n" \
	site ":\n" \
	".quad . + 16, 0, 0, 0, 0, 0, 0, 981b, " signature ", sillage_this_object, 0, 0\n" \
	".popsection\n" \
	".pushsection sillage_sites, \"G" SILLAGE_LIST_FLAGS "\", @progbits, " site ", comdat\n" \
	".balign 8\n" \
	".quad " site "\n" \
	".popsection\n" \
	".endif\n"

#define SILLAGE_SITE_ADDRESS(site, definition) __extension__({ \
	struct sillage_site *sillage_address; \
	SILLAGE_ASM(definition "{lea " site "(%%rip), %0|lea %0, [rip + " site "]}" \
		    : "=r"(sillage_address)); \
	sillage_address; \
})

/* What sillage_site_enabled() does. */
#define SILLAGE_SITE_ENABLED(site, definition) __extension__({ \
	uint64_t sillage_now; \
	uint8_t sillage_is_idle; \
	SILLAGE_ASM(definition \
		    "{mov " site "(%%rip), %0|mov %0, [rip + " site "]}\n" \
		    "{mov (%0), %0|mov %0, [%0]}\n" \
		    "{cmp " site " + 8(%%rip), %0|cmp %0, [rip + " site " + 8]}" \
		    : "=r"(sillage_now), "=@ccz"(sillage_is_idle)); \
	(int)(!__builtin_expect(sillage_is_idle, 1) && \
	      sillage_site_active(SILLAGE_SITE_ADDRESS(site, definition), sillage_now)); \
})

/* `arguments` is made of SILLAGE_NOTE_ARGUMENT. The format is that of <sys/sdt.h>, version 3. */
#define SILLAGE_NOTE(site, provider, event, arguments) \
	"982: nop\n" \
	".pushsection .note.stapsdt, \"?\", @note\n" \
	".balign 4\n" \
	".long 8, 984f - 983f, 3\n" \
	".asciz \"stapsdt\"\n" \
	"983: .quad 982b, _.stapsdt.base, " site " + 14\n" \
	".asciz \"" provider "\", \"" event "\"\n" \
	".set .Lsillage_gap, 0\n" \
	arguments \
	".byte 0\n" \
	"984: .balign 4\n" \
	".popsection\n" \
	".ifndef _.stapsdt.base\n" \
	".pushsection .stapsdt.base, \"aG\", @progbits, .stapsdt.base, comdat\n" \
	".weak _.stapsdt.base\n" \
	".hidden _.stapsdt.base\n" \
	"_.stapsdt.base: .space 1\n" \
	".size _.stapsdt.base, 1\n" \
	".popsection\n" \
	".endif"

#define SILLAGE_NOTE_ARGUMENT(text) \
	".fill .Lsillage_gap, 1, 32\n" \
	".set .Lsillage_gap, 1\n" \
	".ascii \"" text "\"\n"

/*
 * A note whose arguments are the first 12 members of a packed image; libbpf refuses more. Takes
 * their sizes, negative if signed, then zeros. The image is where sillage_fire() wants it.
 */
#define SILLAGE_IMAGE_NOTE(...) SILLAGE_IMAGE_NOTE_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define SILLAGE_IMAGE_NOTE_(provider, event, image, a, b, c, d, e, f, g, h, i, j, k, l, ...) \
	SILLAGE_ASM(SILLAGE_NOTE(SILLAGE_SITE("site", provider ":" event), provider, event, \
		".set .Lsillage_at, 0\n" \
		".irp size, %c1, %c2, %c3, %c4, %c5, %c6, %c7, %c8, %c9, %c10, %c11, %c12\n" \
		".if \\size\n" \
		SILLAGE_NOTE_ARGUMENT("\\size") \
		".ascii \"@\"\n" \
		".if .Lsillage_at > 9\n" \
		".byte 48 + .Lsillage_at / 10\n" \
		".endif\n" \
		".byte 48 + .Lsillage_at - .Lsillage_at / 10 * 10\n" \
		".ascii \"(%%rsi)\"\n" \
		".if \\size > 0\n" \
		".set .Lsillage_at, .Lsillage_at + \\size\n" \
		".else\n" \
		".set .Lsillage_at, .Lsillage_at - (\\size)\n" \
		".endif\n" \
		".endif\n" \
		".endr\n") \
		: \
		: "S"(image), "n"(a), "n"(b), "n"(c), "n"(d), "n"(e), "n"(f), "n"(g), "n"(h), \
		  "n"(i), "n"(j), "n"(k), "n"(l) \
		: "memory")

/* clang-format on */

#define SILLAGE_ENABLED(name)                            \
	SILLAGE_SITE_ENABLED(SILLAGE_SITE("site", name), \
			     SILLAGE_SITE_DEFINITION(SILLAGE_SITE("site", name), name, "0", ))

#else

#define SILLAGE_HAS_NOTES 0
#define SILLAGE_IMAGE_NOTE(...) (void)0

#endif

#endif
