#include "probe/hardware.h"

#include <linux/perf_event.h>

#include "base/atomic.h"
#include "base/raw.h"

#ifdef __x86_64__
#define read_register(index) __builtin_ia32_rdpmc((int)(index))
#else
#define read_register(index) 0 /* elsewhere the kernel does not offer them unasked */
#endif

static const struct perf_event_mmap_page *open_page(const struct perf_counter *name)
{
	struct perf_event_attr attributes = { name->type, sizeof(attributes), name->config,
					      .exclude_kernel = true, .exclude_hv = true };
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *page;

	if (fd < 0)
		return NULL;
	page = raw_map((size_t)getpagesize(), PROT_READ, MAP_SHARED, fd);
	raw_close(fd);
	return page;
}

/* The sequence that perf_event_open(2) gives under "mmap layout". */
static uint64_t read_page(const struct perf_event_mmap_page *page)
{
	uint32_t sequence;
	uint64_t count;

	do {
		uint32_t index, unused_bits;

		sequence = load_acquire(&page->lock);
		index = page->index;
		count = (uint64_t)page->offset;
		unused_bits = (64 - page->pmc_width) % 64;
		if (page->cap_user_rdpmc && index)
			count += (int64_t)(read_register(index - 1) << unused_bits) >> unused_bits;
		fence_acquire();
	} while (load_relaxed(&page->lock) != sequence);
	return count;
}

static uint32_t find(const struct hardware *hardware, const struct perf_counter *name)
{
	uint32_t i = 0;

	while (i < hardware->count && (hardware->counters[i].name.type != name->type ||
				       hardware->counters[i].name.config != name->config))
		i++;
	return i;
}

static uint32_t add(struct hardware *hardware, const struct perf_counter *name)
{
	uint64_t signals = raw_block_signals();
	uint32_t i = find(hardware, name); /* a handler may have got here first */

	if (i == hardware->count && i < HARDWARE_PER_THREAD) {
		hardware->counters[i].name = *name;
		hardware->counters[i].page = open_page(name);
		hardware->count++;
	}
	raw_restore_signals(signals);
	return i;
}

uint64_t hardware_read(struct hardware *hardware, const struct perf_counter *name)
{
	uint32_t count = load_acquire(&hardware->count), i = find(hardware, name);

	if (i >= count && i < HARDWARE_PER_THREAD)
		i = add(hardware, name);
	return i < HARDWARE_PER_THREAD && hardware->counters[i].page
		       ? read_page(hardware->counters[i].page)
		       : 0;
}

void hardware_release(struct hardware *hardware)
{
	for (; hardware->count; hardware->count--)
		if (hardware->counters[hardware->count - 1].page)
			munmap((void *)hardware->counters[hardware->count - 1].page,
			       (size_t)getpagesize());
}
