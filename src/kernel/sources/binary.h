/* An ELF file in which probes are placed. Nothing in it is trusted. */
#pragma once

#include <gelf.h>

#include "base/buffer.h"

struct binary {
	const char *path;
	int fd;
	Elf *elf;
	GElf_Ehdr header;
	uint32_t identity;
};

/* Close it even after a failure. */
int binary_open(struct binary *binary, const char *path, struct error *err);
void binary_close(struct binary *binary);

static inline bool binary_is_32_bit(const struct binary *binary)
{
	return binary->header.e_machine == EM_386;
}

/* NULL if there is none. */
Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header);
/* Where the file has an address, in a segment that has `flag` (PF_X or PF_W); or 0. */
uint64_t binary_offset(const struct binary *binary, uint64_t address, uint32_t flag);
/* How far below the thread pointer a program's thread-local variables start. */
uint64_t binary_thread_block(const struct binary *binary);

/* Goes through the symbols of one name, in any version, defined or not; or else through all. */
struct symbol_search {
	const struct binary *binary;
	struct bytes name;	/* its data are NULL for all */
	GElf_Sym symbol;	/* the one found */
	const char *found_name; /* may have a version after an @ */

	Elf_Scn *section;
	Elf_Data *table;
	uint32_t names;
	int next;
};

bool symbol_search_next(struct symbol_search *search);
