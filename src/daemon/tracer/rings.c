#include "daemon/tracer/rings.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "ring/pages.h"

uint32_t rings_cpu_count(void)
{
	long count = sysconf(_SC_NPROCESSORS_CONF);
	struct buffer list = { 0 };
	struct error err;

	/* Numbers may have gaps, as in "0-3,8-11"; the highest is last. */
	if (!file_read("/sys/devices/system/cpu/possible", 4096, &list, &err)) {
		const char *last = list.data + list.size;

		while (last > list.data && last[-1] != '-' && last[-1] != ',')
			last--;
		count = MAX(count, strtol(last, NULL, 10) + 1);
	}
	buffer_release(&list);
	return (uint32_t)count;
}

static int start_reading(struct rings *rings, const struct ring_geometry *geometry,
			 struct error *err)
{
	size_t count = geometry_ring_count(geometry);

	rings->readers = calloc(count, sizeof(*rings->readers));
	if (!rings->readers)
		return error_no_memory(err);
	rings->set = ring_set_at(rings->in_kernel ? kernel_rings_address(rings->in_kernel)
						  : rings->file.address,
				 geometry);
	rings->created = monotonic_ns();
	for (; rings->count < count; rings->count++)
		ring_reader_init(&rings->readers[rings->count], &rings->set, (uint32_t)rings->count,
				 rings->created);
	return 0;
}

int rings_init(struct rings *rings, const struct ring_geometry *geometry, struct error *err)
{
	*rings = (struct rings){ 0 };
	if (shared_file_create(&rings->file, "sillage-rings", geometry_file_size(geometry), err))
		return -1;
	return start_reading(rings, geometry, err);
}

int rings_adopt(struct rings *rings, const struct ring_geometry *geometry, int fd,
		struct error *err)
{
	*rings = (struct rings){ 0 };
	if (shared_file_adopt(&rings->file, fd, geometry_file_size(geometry), err))
		return -1;
	return start_reading(rings, geometry, err);
}

int rings_borrow(struct rings *rings, const struct ring_geometry *geometry,
		 const struct kernel_rings *in_kernel, struct error *err)
{
	*rings = (struct rings){ .in_kernel = in_kernel };
	return start_reading(rings, geometry, err);
}

void rings_release(struct rings *rings)
{
	shared_file_release(&rings->file);
	free(rings->readers);
}

size_t rings_resident_size(const struct ring_geometry *geometry)
{
	return geometry_data_offset(geometry) +
	       geometry_group_count(geometry) * geometry_ring_size(geometry);
}

uint64_t rings_usage(const struct rings *rings)
{
	return rings->in_kernel ? kernel_rings_size(rings->in_kernel)
				: shared_file_usage(&rings->file);
}

void rings_fault_in(const struct rings *rings)
{
	pages_provide(rings->file.address, rings_resident_size(&rings->set.geometry));
}

void rings_set_open(const struct rings *rings, bool is_open)
{
	for (size_t i = 0; i < rings->count; i++)
		store_release(&rings->set.rings[i].is_open, is_open);
}

void rings_evict(const struct rings *rings, uint32_t app)
{
	for (size_t i = rings->set.geometry.cpu_count; i < rings->count; i++)
		if (load_relaxed(&rings->set.rings[i].holder) == app)
			compare_and_swap(&rings->set.rings[i].holder, app, 0);
}

uint32_t rings_offer(const struct rings *rings, const struct consumer *consumer,
		     struct plan_channel channel, struct draft *draft)
{
	channel.rings_file = draft_add_file(draft, &rings->file);
	channel.hub_file = draft_add_file(draft, consumer_hub(consumer));
	channel.geometry = rings->set.geometry;
	return draft_add_channel(draft, &channel);
}
