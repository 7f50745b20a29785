/* The kernel's arrays, laid out in our address space as the files that apps share are. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/units.h"
#include "kernel/engine/state.h"

/* An array has all its pages from the start, and lanes are seldom written. */
#define LANE_SHARE 8
#define LANE_LEAST_SUBBUF (32U << 10)

void descriptor_close(int fd)
{
	if (fd >= 0)
		close(fd);
}

int error_refused(struct error *err, const char *attempt)
{
	if (errno != EPERM && errno != EACCES)
		return error_errno(err, "cannot %s", attempt);
	return error_set(err, errno,
			 "cannot %s: the kernel does not permit it\n"
			 "Kernel tracing takes root, or CAP_BPF and CAP_PERFMON, and a kernel that "
			 "is not locked down.",
			 attempt);
}

int array_create(const char *name, size_t element_size, uint32_t count, struct error *err)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(uint32_t), element_size, count,
				 &options);

	if (map < 0 && errno == ENOMEM)
		return error_errno(err, "cannot take %s of the kernel's memory",
				   format_size(element_size * count).text);
	return map < 0 ? error_refused(err, "make an eBPF array") : map;
}

/* What no array is mapped over reads as zeros, and takes no memory. */
static int window_reserve(struct window *window, size_t size, struct error *err)
{
	void *address = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (address == MAP_FAILED)
		return error_errno(err, "cannot map %s", format_size(size).text);
	*window = (struct window){ address, size };
	return 0;
}

static int window_show(const struct window *window, size_t at, int map, size_t offset, size_t size,
		       struct error *err)
{
	if (mmap(window->address + at, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, map,
		 (off_t)offset) == MAP_FAILED)
		return error_errno(err, "cannot map %s of an eBPF array", format_size(size).text);
	return 0;
}

void window_release(struct window *window)
{
	if (window->address)
		munmap(window->address, window->size);
	*window = (struct window){ 0 };
}

int array_create_mapped(const char *name, size_t size, struct window *window, size_t window_size,
			struct error *err)
{
	int map = array_create(name, size, 1, err);

	if (map < 0)
		return -1;
	if (!window_reserve(window, window_size, err) && !window_show(window, 0, map, 0, size, err))
		return map;
	window_release(window);
	close(map);
	return -1;
}

static int add_rings(struct kernel_rings *rings, struct ring_array *array, struct error *err)
{
	const struct ring_geometry *geometry = &rings->geometry;
	size_t size = geometry_places(geometry) * array->subbuf_size;
	size_t piece = array->subbuf_size == geometry->subbuf_size ? size : array->subbuf_size;

	/* The verifier adds the largest record to the last offset. */
	array->element_size = size + KERNEL_MAX_RECORD + RING_PAGE;
	array->map = array_create("sillage_rings", array->element_size, array->count, err);
	if (array->map < 0)
		return -1;
	for (size_t ring = 0; ring < array->count; ring++) {
		size_t at = geometry_data_offset(geometry) +
			    (array->first + ring) * geometry_ring_size(geometry);

		for (size_t i = 0; i < size / piece; i++)
			if (window_show(&rings->window, at + i * geometry->subbuf_size, array->map,
					ring * array->element_size + i * piece, piece, err))
				return -1;
	}
	return 0;
}

static int check_geometry(const struct ring_geometry *geometry, struct error *err)
{
	if ((int)geometry->cpu_count < libbpf_num_possible_cpus())
		return error_set(err, EINVAL, "the kernel needs a buffer for each CPU");
	if (geometry->subbuf_size < RING_PAGE || geometry->subbuf_count < 2 ||
	    geometry->subbuf_size & (geometry->subbuf_size - 1))
		return error_set(err, EINVAL,
				 "the kernel needs two sub-buffers or more, each a power of two of "
				 "pages");
	if (geometry_ring_size(geometry) > KERNEL_MAX_BUFFER ||
	    geometry_data_offset(geometry) > KERNEL_MAX_BUFFER)
		return error_set(err, E2BIG,
				 "the sub-buffers of a kernel channel take at most %s for each CPU",
				 format_size(KERNEL_MAX_BUFFER).text);
	return 0;
}

struct kernel_rings *kernel_rings_create(const struct ring_geometry *geometry, struct error *err)
{
	uint32_t cpus = geometry->cpu_count, size = geometry->subbuf_size;
	struct kernel_rings *rings;

	if (check_geometry(geometry, err))
		return NULL;
	rings = malloc(sizeof(*rings));
	if (!rings) {
		error_no_memory(err);
		return NULL;
	}
	*rings = (struct kernel_rings){
		*geometry,
		.own = { -1, 0, cpus, size },
		.lanes = { -1, cpus, cpus * RING_LANES_PER_CPU,
			   MAX(size / LANE_SHARE, MIN(size, LANE_LEAST_SUBBUF)) },
	};
	rings->control_map = array_create_mapped("sillage_heads", geometry_data_offset(geometry),
						 &rings->window, geometry_file_size(geometry), err);
	if (rings->control_map >= 0 && !add_rings(rings, &rings->own, err) &&
	    !add_rings(rings, &rings->lanes, err))
		return rings;
	kernel_rings_destroy(rings);
	return NULL;
}

void kernel_rings_destroy(struct kernel_rings *rings)
{
	if (!rings)
		return;
	window_release(&rings->window);
	descriptor_close(rings->control_map);
	descriptor_close(rings->own.map);
	descriptor_close(rings->lanes.map);
	free(rings);
}

void *kernel_rings_address(const struct kernel_rings *rings)
{
	return rings->window.address;
}

size_t kernel_rings_size(const struct kernel_rings *rings)
{
	return geometry_data_offset(&rings->geometry) + rings->own.count * rings->own.element_size +
	       rings->lanes.count * rings->lanes.element_size;
}

uint64_t *kernel_rings_skipped(struct kernel_rings *rings)
{
	return &rings->skipped;
}

/* Programs always add atomically, so each CPU has only its first row. */
struct kernel_counters *kernel_counters_create(const struct counter_geometry *geometry,
					       struct error *err)
{
	size_t size = counters_file_size(geometry);
	struct kernel_counters *counters;

	if (size / 2 > KERNEL_MAX_BUFFER) {
		error_set(err, E2BIG, "the counters of a kernel map take at most %s for all CPUs",
			  format_size(KERNEL_MAX_BUFFER).text);
		return NULL;
	}
	counters = calloc(1, sizeof(*counters) + geometry->capacity * sizeof(*counters->skipped));
	if (!counters) {
		error_no_memory(err);
		return NULL;
	}
	counters->geometry = *geometry;
	counters->map =
		array_create_mapped("sillage_counts", size / 2, &counters->window, size, err);
	if (counters->map >= 0)
		return counters;
	free(counters);
	return NULL;
}

void kernel_counters_destroy(struct kernel_counters *counters)
{
	if (!counters)
		return;
	window_release(&counters->window);
	close(counters->map);
	free(counters);
}

uint64_t *kernel_counters_address(const struct kernel_counters *counters)
{
	return (uint64_t *)counters->window.address;
}

uint64_t *kernel_counters_skipped(struct kernel_counters *counters, uint32_t loss_counter)
{
	return &counters->skipped[loss_counter];
}
