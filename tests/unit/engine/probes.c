/* Each kind of site, and what is left when a change fails or its owner dies. */
#include <bpf/bpf.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/raw.h"
#include "rig.h"

#define CALLS 470

/* With a value, so that it has a place in the file. */
static volatile uint16_t semaphore = 0x100;

static long twice(long value)
{
	return 2 * value;
}

static long (*volatile probed)(long) = twice;

static int find_offset(struct dl_phdr_info *info, size_t size UNUSED, void *data)
{
	uint64_t *address = data;

	*address -= info->dlpi_addr;
	for (const ElfW(Phdr) *header = info->dlpi_phdr;
	     header < info->dlpi_phdr + info->dlpi_phnum; header++)
		if (header->p_type == PT_LOAD && *address - header->p_vaddr < header->p_filesz) {
			*address += header->p_offset - header->p_vaddr;
			break;
		}
	return 1;
}

static uint64_t file_offset(uint64_t address)
{
	dl_iterate_phdr(find_offset, &address);
	return address;
}

static const struct kernel_fetch argument[] = { { REGISTER(rdi) } },
				 result[] = { { REGISTER(rax) } };

static struct kernel_site probe_site(void)
{
	return (struct kernel_site){ KERNEL_UPROBE, "/proc/self/exe",
				     .offset = file_offset((uintptr_t)twice),
				     .semaphore = file_offset((uintptr_t)&semaphore),
				     .fetches = argument };
}

static void call_probed(void)
{
	require(probed(21) == 42);
}

static void check_values(const struct kernel_target *targets, size_t target_count,
			 const uint64_t *values, size_t count)
{
	rig_read(targets, target_count);
	assert_int_equal(rig.records.count, count);
	for (size_t i = 0; i < count; i++) {
		struct bytes data = seen_bytes(rig_record(i));

		assert_int_equal(take(&data, 8), values[rig_record(i)->id]);
	}
}

TEST(function_is_probed_and_its_semaphore_raised_only_meanwhile)
{
	struct kernel_site sites[] = { probe_site(), probe_site() };
	const struct kernel_event entry = { carrier.class, &sites[0], 1 },
				  exit = { carrier.class, &sites[1], 1 };
	const struct kernel_target targets[] = { recording(&entry, 0), recording(&exit, 1) };

	sites[1].kind = KERNEL_URETPROBE;
	sites[1].fetches = result;
	rig_set(targets, 2);
	assert_int_equal(semaphore, 0x101);
	call_probed();
	rig_run(call_probed);
	check_values(targets, 2, (uint64_t[]){ 21, 42 }, 2);
	rig_set(NULL, 0);
	assert_int_equal(semaphore, 0x100);
}

TEST(probe_can_be_placed_in_one_process)
{
	const struct kernel_site site = probe_site();
	const struct kernel_event event = { carrier.class, &site, 1 };
	const struct kernel_target target = counting(&event, 1, NULL);
	struct child child = child_start(call_probed);

	kernel_scope_add(rig.scope, child.pid, false);
	rig.audience.probed_process = child.pid;
	rig_set(&target, 1);
	assert_int_equal(semaphore, 0x100);
	child_let_go(child);
	child_wait(child);
	assert_int_equal(rig_count(1), 1);
}

static void probe_and_stop(void)
{
	const struct kernel_site site = probe_site();
	const struct kernel_event event = { carrier.class, &site, 1 };
	struct kernel_target targets[2];

	rig_set_up(NULL);
	targets[0] = recording(&event, 0);
	targets[1] = recording(&carrier, 1);
	rig_set(targets, 2);
	raise(SIGSTOP);
}

/* The ids of the programs that a process holds, or holds attached. */
static size_t list_programs(pid_t pid, uint32_t *ids)
{
	size_t count = 0;

	for (int fd = 0; fd < 256; fd++) {
		struct buffer text = { 0 };
		struct error err;
		char path[64];
		const char *id;

		snprintf(path, sizeof(path), "/proc/%d/fdinfo/%d", pid, fd);
		if (!file_read(path, 4096, &text, &err) && (id = strstr(text.data, "prog_id:")))
			ids[count++] = strtoul(id + strlen("prog_id:"), NULL, 10);
		buffer_release(&text);
	}
	return count;
}

static bool is_loaded(uint32_t id)
{
	int fd = bpf_prog_get_fd_by_id(id);

	return fd >= 0 && !close(fd);
}

TEST(nothing_stays_when_the_owner_is_killed)
{
	uint64_t deadline = monotonic_ns() + 60 * NS_PER_S;
	struct child child;
	uint32_t ids[256];
	size_t count;

	rig_tear_down(NULL); /* or the child would inherit descriptors */
	rig = (struct rig){ 0 };
	child = child_start(probe_and_stop);
	child_let_go(child);
	assert_int_equal(waitpid(child.pid, NULL, WUNTRACED), child.pid);
	assert_int_equal(semaphore, 0x101);
	count = list_programs(child.pid, ids);
	assert_true(count >= 2 && is_loaded(ids[0]));
	kill(child.pid, SIGKILL);
	waitpid(child.pid, NULL, 0);
	assert_int_equal(semaphore, 0x100);
	for (size_t i = 0; i < count; i++)
		for (; is_loaded(ids[i]); usleep(1000))
			assert_true(monotonic_ns() < deadline);
}

static void carry_one(void)
{
	syscall(SYS_getppid, 1234L);
}

TEST(kernel_function_is_probed_or_refused_by_name)
{
	const struct kernel_event exit = EVENT("exit", carrier.class.fields, KERNEL_KRETPROBE,
					       "__x64_sys_getppid", .fetches = result);
	const struct kernel_event entry =
		EVENT("entry", carrier.class.fields, KERNEL_KPROBE, "__x64_sys_getppid",
		      .fetches = FETCHES({ VALUE(KERNEL_LOAD, .number = argument->value->number,
						 .left = argument->value) }));
	const struct kernel_target targets[] = { recording(&entry, 0), recording(&exit, 1) };
	struct error err;

	if (access("/sys/bus/event_source/devices/kprobe", F_OK)) {
		assert_int_equal(kernel_probes_set(rig.probes, targets, 2, &rig.audience, &err),
				 -1);
		assert_non_null(strstr(err.message, "CONFIG_KPROBE_EVENTS"));
		skip();
	}
	rig_set(targets, 2);
	rig_run(carry_one);
	check_values(targets, 2, (uint64_t[]){ 1234, getpid() }, 2);
}

static void run_true(void)
{
	execl("/bin/true", "true", NULL);
}

static uint32_t tracepoint_id(const char *path)
{
	int context = fsopen("tracefs", FSOPEN_CLOEXEC), root;
	struct buffer text = { 0 };
	struct error err;
	uint32_t id;

	assert_int_equal(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0), 0);
	root = fsmount(context, FSMOUNT_CLOEXEC, 0);
	assert_int_equal(fd_read_all(openat(root, path, O_RDONLY), path, 32, &text, &err), 0);
	id = strtoul(text.data, NULL, 10);
	buffer_release(&text);
	return id;
}

TEST(record_of_a_tracepoint_is_read)
{
	const struct kernel_event event = EVENT(
		"exec",
		FIELDS(SCALAR("pid", SIGNED, 4), SCALAR("middle", SIGNED, 4), STRING("filename")),
		KERNEL_TRACEPOINT, .id = tracepoint_id("events/sched/sched_process_exec/id"),
		.fetches = FETCHES({ VALUE(KERNEL_RECORD, 4, .number = 12) },
				   { VALUE(KERNEL_RECORD, 4, .number = 14) },
				   { VALUE(KERNEL_ADD, .left = VALUE(KERNEL_RECORD_ADDRESS),
					   VALUE(KERNEL_RECORD, 2, .number = 8)) }));
	struct kernel_target target = recording(&event, 0);
	struct bytes data;
	uint32_t pid;

	target.contexts[target.context_count++] = kernel_context_find("pid");
	rig_set(&target, 1);
	rig_run(run_true);
	rig_read(&target, 1);
	data = seen_bytes(rig_record(0));
	pid = take(&data, 4);
	assert_int_equal(take(&data, 4), pid);
	assert_int_equal(take(&data, 4), pid >> 16 | pid << 16);
	assert_string_equal(take_string(&data), "/bin/true");
}

static void call_several(void)
{
	syscall(SYS_getpid);
	syscall(SYS_getppid);
	syscall(SYS_getppid);
	syscall(SYS_getrandom, NULL, 0, 0);
	syscall(100000);
	syscall(-1);
}

static void call_as_32_bit(void)
{
	long number = 64; /* getppid */

	__asm__ volatile("int $0x80" : "+a"(number) : : "r8", "r9", "r10", "r11", "memory");
}

TEST(each_system_call_finds_its_own_case)
{
	static struct kernel_site sites[CALLS + 2];
	static struct kernel_event events[CALLS + 2];
	static struct kernel_target targets[CALLS + 2];
	struct child child;
	int status;

	for (enum kernel_site_kind kind = KERNEL_SYSCALL_ENTRY; kind <= KERNEL_SYSCALL_EXIT;
	     kind++) {
		for (uint32_t i = 0; i < CALLS + 2; i++) {
			sites[i] = (struct kernel_site){ kind, .first = i, i, .fetches = argument };
			events[i] = (struct kernel_event){ carrier.class, &sites[i], 1 };
			targets[i] = counting(&events[i], i + 1, NULL);
		}
		sites[CALLS].last = UINT32_MAX;
		sites[CALLS + 1] =
			(struct kernel_site){ kind, .first = 64, 64, true, .fetches = argument };
		rig_set(targets, CALLS + 2);
		rig_run(call_several);
	}
	assert_int_equal(rig_count(1 + SYS_getpid), 2);
	assert_int_equal(rig_count(1 + SYS_getppid), 4);
	assert_int_equal(rig_count(1 + SYS_getrandom), 2);
	assert_int_equal(rig_count(1 + SYS_getuid), 0);
	assert_int_equal(rig_count(1 + CALLS), 4);

	child = child_start(call_as_32_bit);
	kernel_scope_add(rig.scope, child.pid, false);
	child_let_go(child);
	waitpid(child.pid, &status, 0);
	assert_int_equal(rig_count(1 + 64), 0);
	assert_int_equal(rig_count(2 + CALLS), !status); /* a kernel may have no such calls */
}

TEST(failed_change_keeps_the_old_targets_and_a_rejection_saves_its_log)
{
	const struct kernel_event missing =
		EVENT("missing", FIELDS({ 0 }), KERNEL_RAW_TRACEPOINT, "no_such_tracepoint");
	const struct kernel_event wrong =
		EVENT("wrong", carrier.class.fields, KERNEL_RAW_TRACEPOINT, "task_rename",
		      .fetches = FETCHES({ VALUE(KERNEL_ARGUMENT, .number = 100) }));
	struct kernel_target targets[] = { counting(&carrier, 1, NULL), counting(&carrier, 2, NULL),
					   recording(&missing, 0) };
	struct buffer log = { 0 };
	struct error err;
	char *path;

	rig_set(targets, 1);
	assert_int_equal(kernel_probes_set(rig.probes, targets + 1, 2, &rig.audience, &err), -1);
	assert_non_null(strstr(err.message, "`missing`: cannot attach"));
	targets[2] = recording(&wrong, 0);
	assert_int_equal(kernel_probes_set(rig.probes, targets + 1, 2, &rig.audience, &err), -1);
	assert_non_null(strstr(err.message, "the program for `wrong`\nThis is a bug in Sillage"));
	path = strchr(err.message, '/');
	assert_int_equal(file_read(path, 1 << 20, &log, &(struct error){ 0 }), 0);
	unlink(path);
	assert_non_null(strstr(log.data, "invalid bpf_context access"));
	buffer_release(&log);
	rig_run(carry_one);
	assert_int_equal(rig_count(1), 1);
	assert_int_equal(rig_count(2), 0);
}

static void create_without_privileges(void)
{
	struct error err;

	require(!setuid(11) && !kernel_engine_create(NULL, &err) && strstr(err.message, "CAP_BPF"));
}

TEST(what_cannot_be_had_is_explained)
{
	struct ring_geometry geometry = rig.set.geometry;
	struct error err;

	rig_run(create_without_privileges);
	geometry.subbuf_count = 449;
	assert_null(kernel_rings_create(&geometry, &err));
	assert_non_null(strstr(err.message, "at most 448"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(function_is_probed_and_its_semaphore_raised_only_meanwhile),
		RIG_TEST(probe_can_be_placed_in_one_process),
		RIG_TEST(nothing_stays_when_the_owner_is_killed),
		RIG_TEST(kernel_function_is_probed_or_refused_by_name),
		RIG_TEST(record_of_a_tracepoint_is_read),
		RIG_TEST(each_system_call_finds_its_own_case),
		RIG_TEST(failed_change_keeps_the_old_targets_and_a_rejection_saves_its_log),
		RIG_TEST(what_cannot_be_had_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
