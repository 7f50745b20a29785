#include "kernel/sources/glibc.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/glob.h"
#include "kernel/sources/objects.h"

struct search {
	struct glibc *glibc;
	const char *pattern;
};

uint64_t glibc_symbol(const struct glibc *glibc, const char *name)
{
	struct symbol_search search = { &glibc->binary, { name, strlen(name) } };
	GElf_Shdr header;
	Elf_Scn *versions = binary_section(&glibc->binary, ".gnu.version", &header);
	uint64_t found = 0;
	GElf_Versym version;

	while (symbol_search_next(&search)) {
		if (search.symbol.st_shndx == SHN_UNDEF)
			continue;
		found = search.symbol.st_value;
		if (versions && elf_ndxscn(search.section) == header.sh_link &&
		    gelf_getversym(elf_getdata(versions, NULL), search.next - 1, &version) &&
		    version <= INT16_MAX)
			break;
	}
	return found;
}

/* It tells debuggers. */
uint32_t glibc_routine_offset(const struct glibc *glibc)
{
	uint64_t address = glibc_symbol(glibc, "_thread_db_pthread_start_routine");
	off_t place = (off_t)binary_offset(&glibc->binary, address, PF_R);
	struct {
		uint32_t bits, count, offset;
	} member;

	if (!address || pread(glibc->binary.fd, &member, sizeof(member), place) != sizeof(member))
		return 0;
	return member.offset;
}

/* Returns 1, with the binary open, if it is the one. Wrappers have only the public names. */
static int try_object(const struct object *object, void *context, struct error *err)
{
	const struct search *search = context;
	struct glibc *glibc = search->glibc;

	if (!glob_match(search->pattern, object->path))
		return 0;
	if (binary_open(&glibc->binary, object->way.text, err) && err->code != ENOEXEC)
		return -1;
	snprintf(glibc->path.text, sizeof(glibc->path), "%s", object->path);
	glibc->binary.path = glibc->path.text;
	glibc->bias = glibc->binary.header.e_type == ET_DYN ? object->base : 0;
	if (glibc->binary.elf && glibc_symbol(glibc, "__pthread_mutex_lock"))
		return 1;
	binary_close(&glibc->binary);
	glibc->binary = (struct binary){ .fd = -1 };
	return 0;
}

/* Threads had a library of their own before glibc 2.34, and a static program has them itself. */
int glibc_open(struct glibc *glibc, pid_t pid, struct error *err)
{
	static const char *const patterns[] = { "*/libpthread*.so*", "*/libc.so*", "*/libc-*.so*",
						"*" };
	int found = 0;

	glibc->binary = (struct binary){ .fd = -1 };
	for (size_t i = 0; !found && i < ARRAY_SIZE(patterns); i++)
		found = objects_visit(pid, try_object, &(struct search){ glibc, patterns[i] }, err);
	if (!found)
		return error_set(
			err, ENOENT,
			"process %d does not use glibc's threads, or is static and stripped\n"
			"`sillage record --syscall=futex` shows when any program waits.",
			pid);
	if (found > 0 && glibc->binary.header.e_ident[EI_CLASS] != ELFCLASS64)
		return error_set(err, ENOTSUP, "the thread probes are only for 64-bit programs");
	return found < 0 ? -1 : 0;
}
