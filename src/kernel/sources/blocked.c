/*
 * Finds the threads that sleep on a mutex, without stopping any: /proc has the call that a thread
 * sleeps in, and the mutex has its owner. Threads are read one after another, so only those count
 * that have not run by the time all have been read. Those were all asleep at one moment.
 */
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "base/proc.h"
#include "kernel/sources/fixed.h"
#include "kernel/sources/flow.h"
#include "kernel/sources/glibc.h"
#include "kernel/sources/objects.h"
#include "kernel/sources/thread_events.h"
#include "kernel/threads.h"

#define MOST_FRAMES 8
#define CONTENDED 2
#define SLEEPS "voluntary_ctxt_switches"

/* Of /proc/PID/syscall. */
enum {
	CALL_NUMBER,
	CALL_FUTEX_ADDRESS,
	CALL_OPERATION,
	CALL_EXPECTED,
	CALL_SP = 7,
	CALL_PC,
	CALL_COLUMNS
};

struct sleeper {
	uint64_t vpid, vtid, mutex, owner, caller; /* what the event reads */
	pid_t id;
	long sleeps;
	uint64_t call[CALL_COLUMNS];
};

#define FETCH(member) OWN_WORD(struct sleeper, member)
#define ID(name)                                                   \
	{                                                          \
		name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 4 \
	}
#define ADDRESS(name)                                                                   \
	{                                                                               \
		name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8, SILLAGE_FIELD_HEX \
	}

static const struct sillage_field fields[] = { ID("vpid"),  ID("vtid"),	       ADDRESS("mutex"),
					       ID("owner"), ADDRESS("caller"), { 0 } };
static const struct kernel_fetch fetches[] = { FETCH(vpid), FETCH(vtid), FETCH(mutex), FETCH(owner),
					       FETCH(caller) };

const struct kernel_event kernel_blocked_event = OWN_EVENT("pthread:blocked", fields, fetches);

static bool peek(pid_t pid, uint64_t address, void *place, size_t size)
{
	return process_vm_readv(pid, &(struct iovec){ place, size }, 1,
				&(struct iovec){ (void *)address, size }, 1, 0) == (ssize_t)size;
}

/* All zeros for a thread that is running. */
static void read_call(pid_t id, uint64_t call[CALL_COLUMNS])
{
	struct buffer text = { 0 };
	struct error ignored;
	char *rest = proc_read(id, "syscall", &text, &ignored) ? NULL : text.data;

	for (size_t i = 0; i < CALL_COLUMNS; i++)
		call[i] = rest ? strtoull(rest, &rest, 0) : 0;
	buffer_release(&text);
}

/* What it would be, if the futex were a mutex. Robust and inheriting ones have it in the futex. */
static uint32_t owner_of(const struct sleeper *sleeper)
{
	const uint32_t operation = sleeper->call[CALL_OPERATION] & FUTEX_CMD_MASK;
	const uint32_t expected = sleeper->call[CALL_EXPECTED];
	const bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
	struct {
		uint32_t futex, count, owner;
	} mutex;

	if (sleeper->call[CALL_NUMBER] != CALL_FUTEX ||
	    !peek(sleeper->id, sleeper->mutex, &mutex, sizeof(mutex)))
		return 0;
	if (waits && expected == CONTENDED)
		return mutex.futex == CONTENDED ? mutex.owner : 0;
	if (waits ? expected & FUTEX_WAITERS
		  : operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2)
		return mutex.futex & FUTEX_TID_MASK;
	return 0;
}

static int read_threads(pid_t pid, struct buffer *all, struct error *err)
{
	const long vpid = proc_status(pid, "NStgid", PROC_LAST_COLUMN);
	DIR *threads = opendir(proc_path(pid, "task").text);

	if (!threads)
		return 0; /* it has ended */
	for (pid_t id; (id = proc_next_id(threads));) {
		struct sleeper thread = { vpid, .id = id };

		thread.vtid = proc_status(thread.id, "NSpid", PROC_LAST_COLUMN);
		thread.sleeps = proc_status(thread.id, SLEEPS, 0);
		read_call(thread.id, thread.call);
		thread.mutex = thread.call[CALL_FUTEX_ADDRESS];
		buffer_append(all, &thread, sizeof(thread));
	}
	closedir(threads);
	return buffer_check(all, err);
}

static bool is_unmoved(const struct sleeper *sleeper)
{
	uint64_t call[CALL_COLUMNS];

	read_call(sleeper->id, call);
	return !memcmp(call, sleeper->call, sizeof(call)) &&
	       proc_status(sleeper->id, SLEEPS, 0) == sleeper->sleeps;
}

struct unwinder {
	struct glibc glibc;
	struct code_map code;
	struct buffer flows; /* of the functions that fire events */
};

static int unwinder_open(struct unwinder *unwinder, pid_t pid, struct error *err)
{
	struct flow flow;

	if (glibc_open(&unwinder->glibc, pid, err) ||
	    code_map_open(&unwinder->code, &unwinder->glibc.binary, err))
		return -1;
	for (const struct thread_function *function = thread_functions; function->name; function++)
		if (!flow_follow(&flow, &unwinder->code,
				 glibc_symbol(&unwinder->glibc, function->name), err))
			buffer_append(&unwinder->flows, &flow, sizeof(flow));
	return 0;
}

static bool is_in_call(const struct unwinder *unwinder, uint64_t address)
{
	struct bytes rest = buffer_bytes(&unwinder->flows);

	for (const struct flow *flow; (flow = bytes_take(&rest, sizeof(*flow)));)
		if (flow_has(flow, address))
			return true;
	return false;
}

/* Only the stack pointer is known, so a frame that goes by another register gives 0. */
static uint64_t caller_of(const struct unwinder *unwinder, const struct sleeper *sleeper)
{
	uint64_t sp = sleeper->call[CALL_SP], pc = sleeper->call[CALL_PC];
	struct frame_rule rule;

	for (int i = 0; i < MOST_FRAMES; i++) {
		const uint64_t address = pc - unwinder->glibc.bias - 1;

		if (!code_map_frame(&unwinder->code, address, &rule) || rule.base != PT_SP)
			break;
		sp += rule.offset;
		if (!peek(sleeper->id, sp - sizeof(pc), &pc, sizeof(pc)))
			break;
		if (is_in_call(unwinder, address))
			return pc;
	}
	return 0;
}

static int compare_threads(const void *left, const void *right)
{
	const struct sleeper *a = left, *b = right;

	return (a->vtid > b->vtid) - (a->vtid < b->vtid);
}

/* An owner that is one of the threads also tells a mutex from other futexes. */
static void find_owners(struct sleeper *threads, size_t count)
{
	qsort(threads, count, sizeof(*threads), compare_threads);
	for (size_t i = 0; i < count; i++) {
		const struct sleeper owner = { .vtid = owner_of(&threads[i]) };

		if (bsearch(&owner, threads, count, sizeof(*threads), compare_threads))
			threads[i].owner = owner.vtid;
	}
}

int kernel_blocked_dump(pid_t pid, kernel_firer *fire, void *context, struct error *err)
{
	struct unwinder unwinder = { 0 };
	const bool unwinds = !unwinder_open(&unwinder, pid, err);
	struct buffer all = { 0 };
	int result = read_threads(pid, &all, err);
	struct sleeper *threads = (struct sleeper *)all.data;
	const size_t count = all.size / sizeof(*threads);

	if (count)
		find_owners(threads, count);
	for (size_t i = 0; !result && i < count; i++) {
		if (threads[i].owner && unwinds)
			threads[i].caller = caller_of(&unwinder, &threads[i]);
		if (threads[i].owner && is_unmoved(&threads[i]))
			result = fire(context, kernel_blocked_event.sites, &threads[i], err);
	}
	buffer_release(&all);
	buffer_release(&unwinder.flows);
	code_map_close(&unwinder.code);
	binary_close(&unwinder.glibc.binary);
	return result;
}
