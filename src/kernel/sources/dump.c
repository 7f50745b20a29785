#include "kernel/sources/dump.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/proc.h"
#include "kernel/catalog.h"
#include "kernel/sources/fixed.h"

#define MOST_ANCESTORS 4096
#define PF_KTHREAD 0x200000
#define UNMAPPED_ID 65534

/* LTTng's numbers. */
#define MODE_UNKNOWN 5
enum {
	STATUS_UNNAMED = 0,
	STATUS_WAIT_CPU = 2,
	STATUS_ZOMBIE = 4,
	STATUS_WAIT = 5,
	STATUS_DEAD = 7
};

/* Of /proc/PID/stat, counted from 1 as its manual does. */
enum {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_CPU = 39
};

struct thread {
	int32_t tid, pid, ppid;
	char name[16];
	int32_t type, mode, submode, status, cpu;
};

#define FIELD(name)                                                 \
	{                                                           \
#name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 4 \
	}
#define FETCH(name)                                                             \
	{                                                                       \
		VALUE(KERNEL_LOAD_USER, 4, true, offsetof(struct thread, name), \
		      VALUE(KERNEL_ARGUMENT))                                   \
	}

static const struct sillage_field no_fields[1], thread_fields[] = {
	FIELD(tid),	FIELD(pid),
	FIELD(ppid),	{ "name", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	FIELD(type),	FIELD(mode),
	FIELD(submode), FIELD(status),
	FIELD(cpu),	{ 0 },
};

static const struct kernel_fetch thread_fetches[] = {
	FETCH(tid),
	FETCH(pid),
	FETCH(ppid),
	{ VALUE(KERNEL_ADD, .left = VALUE(KERNEL_ARGUMENT),
		VALUE(KERNEL_CONSTANT, .number = offsetof(struct thread, name))),
	  true },
	FETCH(type),
	FETCH(mode),
	FETCH(submode),
	FETCH(status),
	FETCH(cpu),
};

#define PROVIDER "lttng_statedump"

const struct kernel_event dump_events[] = {
	[DUMP_START] = OWN_EVENT("lttng_statedump_start", no_fields, NULL, PROVIDER),
	[DUMP_THREAD] =
		OWN_EVENT("lttng_statedump_process_state", thread_fields, thread_fetches, PROVIDER),
	[DUMP_END] = OWN_EVENT("lttng_statedump_end", no_fields, NULL, PROVIDER),
};

struct dump {
	struct kernel_probes *probes;
	const struct kernel_audience *audience;
	pid_t root;
	struct buffer text;
};

/* NULL if the thread has ended, or is hidden from us. Valid until the next call. */
static char *read_about(struct dump *dump, pid_t tid, const char *name)
{
	struct error err;
	char path[64];

	snprintf(path, sizeof(path), "task/%d/%s", tid, name);
	return proc_read(tid, path, &dump->text, &err) || !dump->text.size ? NULL : dump->text.data;
}

static int32_t status_of(char state)
{
	switch (state) {
	case 'R':
		return STATUS_WAIT_CPU;
	case 'S':
	case 'D':
	case 'I':
		return STATUS_WAIT;
	case 'Z':
		return STATUS_ZOMBIE;
	case 'X':
		return STATUS_DEAD;
	default:
		return STATUS_UNNAMED;
	}
}

/* The name is between parentheses, and may hold anything. */
static bool read_thread(struct dump *dump, struct thread *thread)
{
	char *text = read_about(dump, thread->tid, "stat");
	char *name = text ? strchr(text, '(') : NULL, *rest = name ? strrchr(name, ')') : NULL;

	if (!rest || !rest[1])
		return false;
	snprintf(thread->name, sizeof(thread->name), "%.*s", (int)(rest - name - 1), name + 1);
	thread->status = status_of(rest[strlen(") ")]);
	thread->ppid = (int32_t)proc_stat_number(text, STAT_PARENT);
	thread->type = !!(proc_stat_number(text, STAT_FLAGS) & PF_KTHREAD);
	thread->cpu = (int32_t)proc_stat_number(text, STAT_CPU);
	return true;
}

static bool descends_from_root(struct dump *dump, pid_t pid)
{
	for (int i = 0; i < MOST_ANCESTORS && pid && pid != dump->root; i++) {
		struct thread thread = { pid };

		pid = read_thread(dump, &thread) ? thread.ppid : 0;
	}
	return pid == dump->root;
}

/* An id as the thread's user namespace sees it. */
static uint32_t virtual_id(struct dump *dump, pid_t tid, const char *map, uint32_t id)
{
	for (char *rest = read_about(dump, tid, map); rest && *rest;) {
		unsigned long inside = strtoul(rest, &rest, 10), outside = strtoul(rest, &rest, 10);
		unsigned long count = strtoul(rest, &rest, 10);

		if (id >= outside && id - outside < count)
			return inside + (id - outside);
		rest = strchr(rest, '\n');
		rest = rest ? rest + 1 : NULL;
	}
	return UNMAPPED_ID;
}

static uint32_t tracked_id(struct dump *dump, const struct thread *thread, enum kernel_tracked kind)
{
	bool is_user = kind == KERNEL_TRACKED_UID || kind == KERNEL_TRACKED_VUID;
	const char *status;
	uint32_t id;

	if (kind == KERNEL_TRACKED_PID)
		return thread->pid;
	status = read_about(dump, thread->tid, "status");
	if (!status)
		return UINT32_MAX;
	if (kind == KERNEL_TRACKED_VPID)
		return proc_status_number(status, "NStgid", PROC_LAST_COLUMN);
	id = proc_status_number(status, is_user ? "Uid" : "Gid", 0);
	if (kind == KERNEL_TRACKED_UID || kind == KERNEL_TRACKED_GID)
		return id;
	return virtual_id(dump, thread->tid, is_user ? "uid_map" : "gid_map", id);
}

static bool is_tracked(struct dump *dump, const struct thread *thread)
{
	for (int kind = 0; kind < KERNEL_TRACKED_COUNT; kind++) {
		const struct kernel_tracker *tracker = &dump->audience->trackers[kind];
		size_t left = tracker->count;
		uint32_t id;

		if (!tracker->restricts)
			continue;
		id = tracked_id(dump, thread, kind);
		while (left && tracker->ids[left - 1] != id)
			left--;
		if (!left)
			return false;
	}
	return true;
}

static int dump_process(struct dump *dump, pid_t pid, struct error *err)
{
	DIR *threads = opendir(proc_path(pid, "task").text);
	int result = 0;

	if (!threads)
		return errno == ENOENT || errno == ESRCH || errno == EACCES || errno == EPERM
			       ? 0
			       : error_errno(err, "cannot list /proc/%d/task", pid);
	for (pid_t tid; !result && (tid = proc_next_id(threads));) {
		struct thread thread = { tid, pid, .mode = MODE_UNKNOWN };

		if (is_tracked(dump, &thread) && read_thread(dump, &thread))
			result = kernel_probes_fire(dump->probes, dump_events[DUMP_THREAD].sites,
						    &thread, err);
	}
	closedir(threads);
	return result;
}

int kernel_state_dump(struct kernel_probes *probes, const struct kernel_audience *audience,
		      pid_t root, struct error *err)
{
	struct dump dump = { probes, audience, root };
	DIR *processes = opendir("/proc");
	int result;

	if (!processes)
		return error_errno(err, "cannot list /proc for the state dump");
	result = kernel_probes_fire(probes, dump_events[DUMP_START].sites, NULL, err);
	for (pid_t pid; !result && (pid = proc_next_id(processes));)
		if (!root || descends_from_root(&dump, pid))
			result = dump_process(&dump, pid, err);
	if (!result)
		result = buffer_check(&dump.text, err);
	closedir(processes);
	buffer_release(&dump.text);
	return result ? -1 : kernel_probes_fire(probes, dump_events[DUMP_END].sites, NULL, err);
}
