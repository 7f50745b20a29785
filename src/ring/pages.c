#include "ring/pages.h"

#include "base/raw.h"

#define HUGE_PAGE (2UL << 20)
#define COLLAPSE 25 /* MADV_COLLAPSE, of Linux 6.1 */

/*
 * Under mlockall(MCL_FUTURE) a new mapping is locked, filled, and refused if it is over the
 * limit. One that grows keeps its flags, so the first page is unlocked before the rest comes.
 */
static char *map_unlocked(int fd, size_t size, void *hint)
{
	size_t page_size = (size_t)getpagesize();
	void *page = mmap(hint, page_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), *address;

	if (page == MAP_FAILED)
		return NULL;
	syscall(SYS_munlock, page, page_size);
	address = mremap(page, page_size, size, MREMAP_MAYMOVE);
	if (address != MAP_FAILED)
		return address;
	munmap(page, page_size);
	return NULL;
}

/* Another thread may take the place first, which only costs the alignment. */
static void *find_aligned_place(int fd, size_t size)
{
	char *room = map_unlocked(fd, size + HUGE_PAGE, NULL);

	if (!room)
		return NULL;
	munmap(room, size + HUGE_PAGE);
	return room + -(uintptr_t)room % HUGE_PAGE;
}

void *pages_map(int fd, size_t size)
{
	void *address =
		map_unlocked(fd, size, size < HUGE_PAGE ? NULL : find_aligned_place(fd, size));

	if (address)
		madvise(address, size, MADV_DONTDUMP);
	return address;
}

void pages_provide(void *address, size_t size)
{
	/* The kernel collapses only a range that has a page already. */
	for (size_t offset = 0; offset + HUGE_PAGE <= size; offset += HUGE_PAGE) {
		madvise((char *)address + offset, 1, MADV_POPULATE_WRITE);
		if (madvise((char *)address + offset, HUGE_PAGE, COLLAPSE))
			break;
	}
	madvise(address, size, MADV_POPULATE_WRITE);
}
