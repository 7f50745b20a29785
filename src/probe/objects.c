#include "probe/objects.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>

#include "base/hash.h"
#include "base/raw.h"
#include "base/text.h"

#define PAGE 4096
#define MOST_SEGMENTS 32
#define MOST_WALKS 3
/* objcopy puts the debug link after every section but the tables of names and symbols. */
#define LAST_SECTIONS 8
#define DEBUG_LINK ".gnu_debuglink"

/* Returns how much could be read. */
static size_t peek(void *to, uintptr_t from, size_t size)
{
	/* The kernel promises a partial read only between two pieces. */
	size_t first = MIN(size, PAGE - from % PAGE);
	struct iovec local = { to, size };
	struct iovec remote[] = { { (void *)from, first },
				  { (void *)(from + first), size - first } };
	/* The kernel reads whole words, and an int on the stack fills only half of one. */
	long done = syscall(SYS_process_vm_readv, gettid(), &local, 1UL, remote, 2UL, 0UL);

	return (size_t)MAX(done, 0);
}

static void peek_text(char *to, const char *from, size_t room)
{
	to[peek(to, (uintptr_t)from, room - 1)] = '\0';
}

const void *object_at(const void *address)
{
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) ? NULL : found.dlfo_link_map;
}

/* Returns false if the list changed under it. */
static bool walk(void (*visit)(const struct object *, void *), void *context)
{
	const struct link_map *at = _r_debug.r_map, *previous = NULL;
	struct link_map map;
	char name[256];

	for (size_t i = 0; at && i < OBJECTS_MAX; i++, previous = at, at = map.l_next) {
		if (peek(&map, (uintptr_t)at, sizeof(map)) < sizeof(map) || map.l_prev != previous)
			return false;
		/* One that is still being loaded has run no code. */
		if (object_at(map.l_ld) != at)
			continue;
		peek_text(name, map.l_name, sizeof(name));
		visit(&(struct object){ at, map.l_ld, hash_bytes(1, text_bytes(name)) }, context);
	}
	return true;
}

void objects_walk(void (*visit)(const struct object *object, void *context), void *context)
{
	for (int i = 0; i < MOST_WALKS && !walk(visit, context); i++)
		continue;
}

static void find_build_id(uintptr_t notes, const ElfW(Phdr) * segment, struct object_facts *facts)
{
	size_t alignment = segment->p_align == 8 ? 8 : 4;
	_Alignas(ElfW(Nhdr)) char copy[256];
	size_t size = peek(copy, notes, MIN(segment->p_memsz, sizeof(copy)));

	for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
		const ElfW(Nhdr) *note = (const void *)(copy + at);
		size_t content = ROUND_UP(at + sizeof(*note) + note->n_namesz, alignment);

		at = ROUND_UP(content + note->n_descsz, alignment);
		if (content + note->n_descsz <= size && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    note->n_descsz <= sizeof(facts->build_id) &&
		    !memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			facts->build_id_size = (uint8_t)note->n_descsz;
			memcpy(facts->build_id, copy + content, note->n_descsz);
		}
	}
}

static NOINLINE bool read_segments(uintptr_t start, const ElfW(Ehdr) * header, uintptr_t bias,
				   struct object_facts *facts)
{
	ElfW(Phdr) segments[MOST_SEGMENTS];
	size_t size = MIN(header->e_phnum, MOST_SEGMENTS) * sizeof(segments[0]);
	size_t count = peek(segments, start + header->e_phoff, size) / sizeof(segments[0]);
	uint64_t low = UINT64_MAX, high = 0;

	for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
		if (segment->p_type == PT_NOTE && !facts->build_id_size)
			find_build_id(bias + segment->p_vaddr, segment, facts);
		if (segment->p_type != PT_LOAD)
			continue;
		low = MIN(low, segment->p_vaddr);
		high = MAX(high, segment->p_vaddr + segment->p_memsz);
	}
	facts->base = bias + low;
	facts->size = high - low;
	return low < high;
}

static bool read_at(int fd, void *data, size_t size, uint64_t offset)
{
	return syscall(SYS_pread64, fd, data, size, offset) == (long)size;
}

/* The section is a file name, padded to four bytes, and a checksum. */
static bool read_debug_link(int fd, const ElfW(Shdr) * section, const ElfW(Shdr) * names,
			    struct object_facts *facts)
{
	size_t name_size = section->sh_size - sizeof(facts->debug_link_crc);
	char name[sizeof(DEBUG_LINK)];

	if (section->sh_type != SHT_PROGBITS || section->sh_flags || !name_size ||
	    name_size > NAME_MAX + 1 ||
	    !read_at(fd, name, sizeof(name), names->sh_offset + section->sh_name) ||
	    memcmp(name, DEBUG_LINK, sizeof(name)) != 0 ||
	    !read_at(fd, facts->debug_link, section->sh_size, section->sh_offset))
		return false;
	memcpy(&facts->debug_link_crc, facts->debug_link + name_size, sizeof(uint32_t));
	facts->debug_link[name_size - 1] = '\0';
	return true;
}

/* Sections are not loaded, so this takes the file. */
static NOINLINE void find_debug_link(const ElfW(Ehdr) * header, struct object_facts *facts)
{
	size_t count = MIN(header->e_shnum, LAST_SECTIONS), first = header->e_shnum - count;
	size_t names = header->e_shstrndx - first;
	int fd = names < count ? raw_open(AT_FDCWD, facts->path, O_RDONLY | O_NONBLOCK, 0) : -1;
	ElfW(Shdr) sections[LAST_SECTIONS];
	bool is_found = false;

	if (fd >= 0 && read_at(fd, sections, count * sizeof(sections[0]),
			       header->e_shoff + first * sizeof(sections[0])))
		while (count-- && !is_found)
			is_found = read_debug_link(fd, &sections[count], &sections[names], facts);
	if (!is_found)
		facts->debug_link[0] = '\0';
	if (fd >= 0)
		raw_close(fd);
}

/* The loader keeps a name as it was given. */
static void find_path(const char *name, char path[PATH_MAX])
{
	long used;

	peek_text(path, name, 256);
	if (path[0] == '/' && strlen(path) < 255)
		return;
	used = path[0] == '/' ? 0 : syscall(SYS_getcwd, path, PATH_MAX / 2);
	if (used > 0)
		path[used - 1] = '/';
	used = MAX(used, 0);
	peek_text(path + used, name, PATH_MAX - used);
}

static void find_program_path(char path[PATH_MAX])
{
	/* With no base for the loader, it was run by name and is what /proc would show. */
	long size = getauxval(AT_BASE) ? readlink("/proc/self/exe", path, PATH_MAX - 1) : -1;

	if (size > 0)
		path[size] = '\0';
	else
		find_path((const char *)getauxval(AT_EXECFN), path);
}

bool object_describe(const struct object *object, struct object_facts *facts)
{
	bool is_program = object->link_map == _r_debug.r_map;
	struct dl_find_object found;
	struct link_map map;
	ElfW(Ehdr) header;
	uintptr_t start;

	if (_dl_find_object((void *)object->inside, &found) ||
	    peek(&map, (uintptr_t)object->link_map, sizeof(map)) < sizeof(map))
		return false;
	/* Of a program with holes between its segments, the loader gives just one. */
	start = is_program ? getauxval(AT_PHDR) / PAGE * PAGE : (uintptr_t)found.dlfo_map_start;
	memset(facts, 0, offsetof(struct object_facts, path));
	if (start == getauxval(AT_SYSINFO_EHDR)) {
		facts->base = start;
		memcpy(facts->path, "[vdso]", sizeof("[vdso]"));
		return true;
	}
	if (peek(&header, start, sizeof(header)) < sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    !read_segments(start, &header, map.l_addr, facts))
		return false;
	facts->is_pic = header.e_type == ET_DYN;
	if (is_program)
		find_program_path(facts->path);
	else
		find_path(map.l_name, facts->path);
	find_debug_link(&header, facts);
	return object_at(object->inside) == object->link_map;
}

uint64_t object_fingerprint(const struct object_facts *facts)
{
	return hash_bytes(facts->size, (struct bytes){ facts->build_id, facts->build_id_size }) | 1;
}
