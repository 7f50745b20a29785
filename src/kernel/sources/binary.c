#include "kernel/sources/binary.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/rights.h"

/* Whatever a thread's rights, /proc/self is the daemon's, and its links pass closed folders. */
static int open_file(const char *path)
{
	const struct open_how how = { O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
				      .resolve = RESOLVE_NO_MAGICLINKS };

	return rights_of_thread() ? (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how))
				  : open(path, (int)how.flags);
}

int binary_open(struct binary *binary, const char *path, struct error *err)
{
	struct stat status;

	*binary = (struct binary){ path, open_file(path) };
	if (binary->fd < 0 || fstat(binary->fd, &status))
		return error_errno(err, "cannot open %s", path);
	binary->identity =
		hash_bytes(status.st_dev, (struct bytes){ &status.st_ino, sizeof(status.st_ino) });
	elf_version(EV_CURRENT);
	/* Read, not mapped: a file that shrank under a mapping would kill us. */
	if (S_ISREG(status.st_mode))
		binary->elf = elf_begin(binary->fd, ELF_C_READ, NULL);
	if (!binary->elf || !gelf_getehdr(binary->elf, &binary->header) ||
	    (binary->header.e_type != ET_EXEC && binary->header.e_type != ET_DYN))
		return error_set(err, ENOEXEC, "%s is not an ELF program or shared library", path);
	if (binary->header.e_machine != EM_X86_64 && binary->header.e_machine != EM_386)
		return error_set(err, ENOEXEC, "%s is for another processor", path);
	return 0;
}

void binary_close(struct binary *binary)
{
	elf_end(binary->elf);
	if (binary->fd >= 0)
		close(binary->fd);
}

Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(binary->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		const char *own = gelf_getshdr(section, header)
					  ? elf_strptr(binary->elf, names, header->sh_name)
					  : NULL;

		if (own && !strcmp(own, name))
			return section;
	}
	return NULL;
}

uint64_t binary_offset(const struct binary *binary, uint64_t address, uint32_t flag)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & flag &&
		    address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

uint64_t binary_thread_block(const struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_TLS)
			return ROUND_UP(segment.p_memsz, MAX(segment.p_align, 1));
	return 0;
}

static bool next_table(struct symbol_search *search)
{
	GElf_Shdr header;

	while ((search->section = elf_nextscn(search->binary->elf, search->section)))
		if (gelf_getshdr(search->section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)) {
			search->table = elf_getdata(search->section, NULL);
			search->names = header.sh_link;
			search->next = 0;
			return true;
		}
	return false;
}

static bool is_wanted(const char *name, struct bytes wanted)
{
	return !wanted.data || (!strncmp(name, wanted.data, wanted.size) &&
				(!name[wanted.size] || name[wanted.size] == '@'));
}

bool symbol_search_next(struct symbol_search *search)
{
	do {
		while (search->table &&
		       gelf_getsym(search->table, search->next++, &search->symbol)) {
			search->found_name = elf_strptr(search->binary->elf, search->names,
							search->symbol.st_name);
			if (search->found_name && is_wanted(search->found_name, search->name))
				return true;
		}
	} while (next_table(search));
	return false;
}
