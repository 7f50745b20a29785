#include "probe/mapping.h"

#include "ring/pages.h"

/* Where a security policy forbids new machine code, filters are interpreted. */
static void map_code(struct mapping *mapping, int fd)
{
	mapping->address = raw_map(mapping->file.size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd);
	mapping->is_executable = mapping->address;
	if (!mapping->address)
		mapping->address = raw_map(mapping->file.size, PROT_READ, MAP_PRIVATE, fd);
}

/* Not by mprotect(), which a seccomp filter need not allow. With larger pages, it stays writable.
 */
static void guard_clock(const struct mapping *hub, int fd)
{
	if (hub->file.size >= HUB_FILE_SIZE)
		(void)mmap(hub_guarded_clock(hub->address), HUB_PAGE_SIZE, PROT_READ,
			   MAP_SHARED | MAP_FIXED, fd, HUB_PAGE_SIZE);
}

/* Touching a page past the end of a file is a SIGBUS, and code must never change. */
static bool is_safe(const struct plan_file *file, int fd, bool is_code)
{
	long seals = syscall(SYS_fcntl, fd, F_GET_SEALS);
	long needed = is_code ? F_SEAL_SHRINK | F_SEAL_WRITE : file->is_stored ? 0 : F_SEAL_SHRINK;
	struct stat status;

	return (MAX(seals, 0) & needed) == needed && !fstat(fd, &status) &&
	       (uint64_t)status.st_size >= file->size;
}

struct mapping *mapping_create(const struct plan_file *file, int fd, enum mapping_kind kind)
{
	bool is_code = kind == MAPPING_CODE;
	struct mapping *mapping;

	if (!is_safe(file, fd, is_code) || !(mapping = raw_allocate(sizeof(*mapping))))
		return NULL;
	*mapping = (struct mapping){ .file = *file, .users = 1 };
	if (is_code)
		map_code(mapping, fd);
	else if (MAX(syscall(SYS_fcntl, fd, F_GET_SEALS), 0) & F_SEAL_FUTURE_WRITE)
		mapping->address = raw_map(file->size, PROT_READ, MAP_SHARED, fd);
	else
		mapping->address = pages_map(fd, file->size);
	if (mapping->address && kind == MAPPING_HUB)
		guard_clock(mapping, fd);
	if (mapping->address)
		return mapping;
	munmap(mapping, sizeof(*mapping));
	return NULL;
}

struct mapping *mapping_share(struct mapping *mapping)
{
	fetch_add(&mapping->users, 1);
	return mapping;
}

void mapping_drop(struct mapping *mapping)
{
	if (!mapping || fetch_add(&mapping->users, -1) != 1)
		return;
	munmap(mapping->address, mapping->file.size);
	munmap(mapping, sizeof(*mapping));
}
