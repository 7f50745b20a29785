#include "dtrace/process/sideband.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include "base/atomic.h"
#include "base/list.h"
#include "base/proc.h"
#include "base/raw.h"

#define RING_PAGES 32
/* Each thread that is already there takes one for each CPU. */
#define MOST_DESCRIPTORS 256

struct cpu_ring {
	struct watch watch;
	struct sideband *sideband;
	struct perf_event_mmap_page *page;
};

struct sideband {
	struct sideband_owner owner;
	int epoll_fd;
	int others[MOST_DESCRIPTORS]; /* of the other threads, which write to the same rings */
	size_t other_count;
	int ring_count;
	struct cpu_ring rings[];
};

/* Each record ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, size, offset, device, inode, generation;
		uint32_t protection, flags;
		char path[PATH_MAX + 16];
	} code;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent;
	} fork;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		char name[16];
	} exec;
};

static size_t ring_size(void)
{
	return (size_t)(RING_PAGES + 1) * (size_t)getpagesize();
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t at, void *out, size_t size)
{
	const char *data = (const char *)page + page->data_offset;
	size_t start = at % page->data_size, first = MIN(size, page->data_size - start);

	memcpy(out, data + start, first);
	memcpy((char *)out + first, data, size - first);
}

/* The ring whose next record is the oldest, or NULL. */
static struct perf_event_mmap_page *next_ring(const struct sideband *sideband)
{
	struct perf_event_mmap_page *next = NULL;
	uint64_t oldest = UINT64_MAX, time;

	for (int i = 0; i < sideband->ring_count; i++) {
		struct perf_event_mmap_page *page = sideband->rings[i].page;
		struct perf_event_header header;

		if (load_acquire(&page->data_head) == page->data_tail)
			continue;
		copy_out(page, page->data_tail, &header, sizeof(header));
		copy_out(page, page->data_tail + header.size - sizeof(time), &time, sizeof(time));
		if (time <= oldest) {
			oldest = time;
			next = page;
		}
	}
	return next;
}

static void tell(const struct sideband_owner *owner, const union record *record)
{
	if (record->header.type == PERF_RECORD_MMAP2 && strncmp(record->code.path, "//", 2) != 0)
		owner->on_code(owner->context, (pid_t)record->code.pid,
			       &(struct mapped){ record->code.start,
						 record->code.start + record->code.size,
						 record->code.offset, record->code.inode, true,
						 record->code.path });
	else if (record->header.type == PERF_RECORD_FORK && record->fork.pid != record->fork.parent)
		owner->on_fork(owner->context, (pid_t)record->fork.pid, (pid_t)record->fork.parent);
	else if (record->header.type == PERF_RECORD_COMM &&
		 record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		owner->on_exec(owner->context, (pid_t)record->exec.pid, record->exec.name);
}

void sideband_drain(struct sideband *sideband)
{
	struct perf_event_mmap_page *page;

	while (sideband && (page = next_ring(sideband))) {
		union record record;

		copy_out(page, page->data_tail, &record, sizeof(record.header));
		copy_out(page, page->data_tail, &record, MIN(record.header.size, sizeof(record)));
		store_release(&page->data_tail, page->data_tail + record.header.size);
		tell(&sideband->owner, &record);
	}
}

static void on_ready(struct watch *watch)
{
	sideband_drain(container_of(watch, struct cpu_ring, watch)->sideband);
}

static int open_event(pid_t thread, int cpu)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attributes),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.inherit = thread >= 0,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.comm = 1,
		.task = 1,
		.watermark = 1,
		.sample_id_all = 1,
		.mmap2 = 1,
		.comm_exec = 1,
		.use_clockid = 1,
		.wakeup_watermark = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	return (int)syscall(SYS_perf_event_open, &attributes, thread, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

static bool add_other_threads(struct sideband *sideband, pid_t pid, int cpu, int ring_fd)
{
	DIR *threads = pid < 0 ? NULL : opendir(proc_path(pid, "task").text);
	pid_t thread;

	while (threads && sideband->other_count < MOST_DESCRIPTORS &&
	       (thread = proc_next_id(threads))) {
		int fd = thread != pid ? open_event(thread, cpu) : -1;

		if (fd < 0)
			continue;
		ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd);
		sideband->others[sideband->other_count++] = fd;
	}
	if (threads)
		closedir(threads);
	return sideband->other_count < MOST_DESCRIPTORS;
}

static bool add_ring(struct sideband *sideband, pid_t pid, int cpu)
{
	struct cpu_ring *ring = &sideband->rings[sideband->ring_count];

	*ring = (struct cpu_ring){ { open_event(pid, cpu), on_ready }, sideband };
	if (ring->watch.fd < 0)
		return errno == ENODEV; /* the CPU is off line */
	sideband->ring_count++;
	ring->page = raw_map(ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, ring->watch.fd);
	/* Once the process has ended, the descriptor is ready for ever. */
	return ring->page && !watch_add(sideband->epoll_fd, &ring->watch, EPOLLIN | EPOLLET) &&
	       add_other_threads(sideband, pid, cpu, ring->watch.fd);
}

struct sideband *sideband_open(pid_t pid, int epoll_fd, const struct sideband_owner *owner)
{
	int cpu_count = get_nprocs_conf();
	struct sideband *sideband =
		calloc(1, sizeof(*sideband) + (size_t)cpu_count * sizeof(struct cpu_ring));

	if (!sideband)
		return NULL;
	sideband->owner = *owner;
	sideband->epoll_fd = epoll_fd;
	for (int cpu = 0; cpu < cpu_count; cpu++) {
		if (!add_ring(sideband, pid, cpu)) {
			sideband_close(sideband);
			return NULL;
		}
	}
	return sideband;
}

void sideband_close(struct sideband *sideband)
{
	if (!sideband)
		return;
	for (size_t i = 0; i < sideband->other_count; i++)
		close(sideband->others[i]);
	for (int i = 0; i < sideband->ring_count; i++) {
		if (sideband->rings[i].page)
			munmap(sideband->rings[i].page, ring_size());
		watch_close(sideband->epoll_fd, &sideband->rings[i].watch);
	}
	free(sideband);
}
