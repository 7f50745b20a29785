#include "kernel/engine/hook.h"

#include <bpf/bpf.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/background.h"
#include "base/file.h"
#include "base/raw.h"
#include "kernel/engine/program.h"
#include "kernel/engine/uprobe_link.h"

/* In the `config` of a probe's perf event. */
#define PROBE_IS_RETURN 1
#define PROBE_SEMAPHORE_SHIFT 32

#define MOST_CLOSERS 32
/* A part of each wait is under one lock, which new hooks need too. */
#define BACKGROUND_CLOSERS 2
#define MOST_AWAITED_TRACEPOINTS 8

static const struct site_kind {
	struct program_kind program;
	const char *device,
		*option; /* of a probe: its source of perf events, and what builds that */
	bool is_return, is_in_file;
} kinds[] = {
	[KERNEL_RAW_TRACEPOINT] = { { BPF_PROG_TYPE_RAW_TRACEPOINT } },
	[KERNEL_TRACEPOINT] = { { BPF_PROG_TYPE_TRACEPOINT } },
	[KERNEL_SYSCALL_ENTRY] = { { BPF_PROG_TYPE_TRACING, "sys_enter" } },
	[KERNEL_SYSCALL_EXIT] = { { BPF_PROG_TYPE_TRACING, "sys_exit" } },
	[KERNEL_UPROBE] = { { BPF_PROG_TYPE_KPROBE },
			    "uprobe",
			    "CONFIG_UPROBE_EVENTS",
			    false,
			    true },
	[KERNEL_URETPROBE] = { { BPF_PROG_TYPE_KPROBE },
			       "uprobe",
			       "CONFIG_UPROBE_EVENTS",
			       true,
			       true },
	[KERNEL_KPROBE] = { { BPF_PROG_TYPE_KPROBE }, "kprobe", "CONFIG_KPROBE_EVENTS" },
	[KERNEL_KRETPROBE] = { { BPF_PROG_TYPE_KPROBE }, "kprobe", "CONFIG_KPROBE_EVENTS", true },
	[KERNEL_MANUAL] = { { BPF_PROG_TYPE_RAW_TRACEPOINT } },
};

struct stub {
	int table, result;
};

struct program_kind hook_program_kind(const struct hook_place *place)
{
	struct program_kind kind = kinds[place->site->kind].program;

	kind.may_sleep = place->may_sleep;
	if (kinds[place->site->kind].is_in_file && uprobe_links_work())
		kind.attach_type = UPROBE_LINK_ATTACH_TYPE;
	return kind;
}

static void emit_stub(struct builder *builder, const void *subject)
{
	const struct stub *stub = subject;

	emit_map(&builder->emitter, R2, stub->table);
	ebpf_set(&builder->emitter, R3, 0);
	ebpf_call(&builder->emitter, BPF_FUNC_tail_call);
	emit_return(&builder->emitter, stub->result);
}

static int find_device(const struct site_kind *kind, uint32_t *type, struct error *err)
{
	struct path folder = path_join("/sys/bus/event_source/devices", kind->device);
	struct buffer text = { 0 };
	int result = file_read(path_join(folder.text, "type").text, 32, &text, err);

	if (!result && text.size)
		*type = strtoul(text.data, NULL, 10);
	buffer_release(&text);
	if (result && err->code == ENOENT)
		return error_set(err, ENOTSUP,
				 "this kernel has no %ss\nThey take one built with %s.",
				 kind->device, kind->option);
	return result;
}

static int describe_probe(const struct kernel_site *site, struct perf_event_attr *event,
			  struct error *err)
{
	const struct site_kind *kind = &kinds[site->kind];

	if (site->semaphore > UINT32_MAX)
		return error_set(err, ERANGE, "the semaphore is too far into its file");
	event->config = (kind->is_return ? PROBE_IS_RETURN : 0) | site->semaphore
									  << PROBE_SEMAPHORE_SHIFT;
	event->config1 = (uintptr_t)site->name;
	event->config2 = site->offset;
	return find_device(kind, &event->type, err);
}

/* The event itself stays disabled, and on one CPU: its program runs all the same, on any. */
int hook_open_event(const struct kernel_site *site, pid_t process, struct error *err)
{
	struct perf_event_attr event = { PERF_TYPE_TRACEPOINT, sizeof(event), site->id,
					 .disabled = true };
	bool is_everywhere = !process || !kinds[site->kind].is_in_file;
	int fd;

	if (kinds[site->kind].device && describe_probe(site, &event, err))
		return -1;
	fd = (int)syscall(SYS_perf_event_open, &event, is_everywhere ? -1 : process,
			  is_everywhere ? sched_getcpu() : -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return error_refused(err, kinds[site->kind].device ? "place the probe"
								   : "open the tracepoint");
	return fd;
}

static int attach_to_event(struct hook *hook, const struct kernel_site *site, pid_t process,
			   struct error *err)
{
	hook->link = hook_open_event(site, process, err);
	if (hook->link < 0)
		return -1;
	if (ioctl(hook->link, PERF_EVENT_IOC_SET_BPF, hook->stub))
		return error_refused(err, "attach an eBPF program");
	return 0;
}

static bool is_perf_event(enum kernel_site_kind kind)
{
	return kind == KERNEL_TRACEPOINT || kinds[kind].device;
}

static int load_stub(struct hook *hook, const struct kernel_engine *engine,
		     struct program_kind kind, struct error *err)
{
	struct stub stub = { .result = program_result(hook->kind) };

	hook->table = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "sillage_hook", sizeof(uint32_t),
				     sizeof(uint32_t), 1, NULL);
	if (hook->table < 0)
		return error_refused(err, "make an eBPF map");
	stub.table = hook->table;
	hook->stub = routine_load((struct routine){ emit_stub, &stub, ROUTINE_STATIC }, engine,
				  kind, "attaching", err);
	return hook->stub < 0 ? -1 : 0;
}

bool hook_can_sleep(const struct kernel_engine *engine)
{
	struct program_kind kind = kinds[KERNEL_SYSCALL_ENTRY].program;
	struct hook hook = HOOK_UNATTACHED;
	struct error refusal;
	bool is_loaded;

	kind.may_sleep = kind.is_trial = true;
	is_loaded = !load_stub(&hook, engine, kind, &refusal);
	hook_release(&hook);
	return is_loaded;
}

int hook_attach(struct hook *hook, const struct kernel_engine *engine,
		const struct hook_place *place, struct error *err)
{
	const struct kernel_site *site = place->site;

	hook->kind = site->kind;
	if (load_stub(hook, engine, hook_program_kind(place), err))
		return -1;
	if (site->kind == KERNEL_MANUAL)
		return 0;
	if (hook_program_kind(place).attach_type) {
		hook->link = uprobe_link_create(hook->stub, site, place->process);
		return hook->link < 0 ? error_refused(err, "place the probe") : 0;
	}
	if (is_perf_event(site->kind))
		return attach_to_event(hook, site, place->process, err);
	hook->link = bpf_raw_tracepoint_open(site_is_syscall(site) ? NULL : site->name, hook->stub);
	return hook->link < 0 ? error_refused(err, "attach to the tracepoint") : 0;
}

int hook_run(const struct hook *hook, int program, struct error *err)
{
	if (bpf_map_update_elem(hook->table, &(uint32_t){ 0 }, &program, BPF_ANY))
		return error_refused(err, "install an eBPF program");
	return 0;
}

int hook_fire(const struct hook *hook, const void *data, struct error *err)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &data, .ctx_size_in = sizeof(data));

	return bpf_prog_test_run_opts(hook->stub, &run) ? error_refused(err, "run an eBPF program")
							: 0;
}

uint64_t program_misses(int program)
{
	struct bpf_prog_info info = { 0 };

	bpf_obj_get_info_by_fd(program, &info, &(uint32_t){ sizeof(info) });
	return info.recursion_misses;
}

uint64_t hook_take_misses(struct hook *hook)
{
	uint64_t before = hook->misses, now = program_misses(hook->stub);

	hook->misses = MAX(before, now);
	return hook->misses - before;
}

void hook_release(struct hook *hook)
{
	descriptor_close(hook->link);
	descriptor_close(hook->stub);
	descriptor_close(hook->table);
	*hook = HOOK_UNATTACHED;
}

struct closing {
	const struct list *hooks;
	size_t next;
};

static void *release_some(void *argument)
{
	struct closing *closing = argument;

	for (size_t i; (i = fetch_add(&closing->next, 1)) < closing->hooks->count;)
		hook_release(closing->hooks->items[i]);
	return NULL;
}

static void release_together(const struct list *hooks, size_t most_closers)
{
	struct closing closing = { hooks };
	pthread_t closers[MOST_CLOSERS - 1];
	size_t slow = 0, count = 0;
	struct hook *hook;

	list_for_each(hook, hooks)
		slow += hook->link >= 0 && is_perf_event(hook->kind); /* or a link in its place */
	while (count + 1 < MIN(slow, most_closers) &&
	       !background_start(&closers[count], release_some, &closing))
		count++;
	release_some(&closing);
	while (count)
		pthread_join(closers[--count], NULL);
}

/* Frees the list too, and its hooks. */
static void *release_copies(void *copies)
{
	release_together(copies, BACKGROUND_CLOSERS);
	list_release(copies, free);
	free(copies);
	return NULL;
}

/* Any that there is no memory for stay with the caller. */
static void release_tracepoints_later(const struct list *hooks)
{
	struct list *copies = calloc(1, sizeof(*copies));
	struct hook *hook, *copy;
	struct error ignored;
	pthread_t thread;

	if (!copies)
		return;
	list_for_each(hook, hooks) {
		if (hook->kind != KERNEL_TRACEPOINT || list_reserve(copies, &ignored) ||
		    !(copy = malloc(sizeof(*copy))))
			continue;
		*copy = *hook;
		*hook = HOOK_UNATTACHED;
		list_append(copies, copy, &ignored);
	}
	if (!background_start(&thread, release_copies, copies))
		pthread_detach(thread);
	else
		release_copies(copies);
}

void hooks_release(const struct list *hooks)
{
	size_t tracepoints = 0;
	struct hook *hook;

	/* A table is emptied as it is closed, so no program runs while its turn comes. */
	list_for_each(hook, hooks) {
		descriptor_close(hook->table);
		hook->table = -1;
		tracepoints += hook->kind == KERNEL_TRACEPOINT;
	}
	if (tracepoints > MOST_AWAITED_TRACEPOINTS)
		release_tracepoints_later(hooks);
	release_together(hooks, MOST_CLOSERS);
}
