#include "probe/thread.h"

#include <errno.h>
#include <pthread.h>

#include "base/raw.h"
#include "probe/process.h"

#define FIRST_CHUNK_THREADS 32
#define CHUNK_COUNT 18 /* each twice the last: more threads than the kernel allows */

/*
 * Entering has no barrier, so another CPU may see it late: by nanoseconds, since stores drain
 * at once and at any interrupt. membarrier() would be exact, but registering for it stalls a
 * threaded process for longer than this.
 */
#define GRACE_NS (10 * NS_PER_MS)

static struct thread nobody;
static struct thread *chunks[CHUNK_COUNT];

THREAD_LOCAL struct thread *thread_self = &nobody;
uintptr_t thread_era = 1;

static size_t chunk_length(size_t chunk)
{
	return (size_t)FIRST_CHUNK_THREADS << chunk;
}

static bool has_exited(const struct thread *thread)
{
	int32_t tid = load_acquire(&thread->context.vtid);

	return tid && syscall(SYS_tgkill, thread->context.vpid, tid, 0) && errno == ESRCH;
}

static bool try_claim(struct thread *thread, uintptr_t home, bool looks_for_exits)
{
	uintptr_t owner = load_relaxed(&thread->home);
	int32_t tid = load_relaxed(&thread->context.vtid);

	if (!owner)
		return compare_and_swap(&thread->home, 0, home);
	/* Two live threads cannot have one home. Clearing the id settles a race for the record. */
	if (!tid || (owner != home && !(looks_for_exits && has_exited(thread))) ||
	    !compare_and_swap(&thread->context.vtid, tid, 0))
		return false;
	store_relaxed(&thread->home, home);
	return true;
}

static struct thread *claim_any(uintptr_t home, bool looks_for_exits, size_t *chunk)
{
	struct thread *threads;

	for (*chunk = 0; *chunk < CHUNK_COUNT && (threads = load_acquire(&chunks[*chunk]));
	     ++*chunk)
		for (size_t i = 0; i < chunk_length(*chunk); i++)
			if (try_claim(&threads[i], home, looks_for_exits))
				return &threads[i];
	return NULL;
}

static bool add_chunk(size_t chunk)
{
	size_t size = chunk_length(chunk) * sizeof(struct thread);
	struct thread *threads = chunk < CHUNK_COUNT ? process_allocate_wiped(size) : NULL;

	if (threads && !compare_and_swap(&chunks[chunk], NULL, threads))
		munmap(threads, size);
	return threads;
}

static struct thread *claim(uintptr_t home)
{
	struct thread *self;
	size_t chunk;

	while (!(self = claim_any(home, false, &chunk)) && !(self = claim_any(home, true, &chunk)))
		if (!add_chunk(chunk))
			return NULL;
	self->state = home;
	self->named_in = self->read_at = 0;
	hardware_release(&self->hardware);
	self->script = (struct d_thread){ 0 };
	self->context.pthread_id = (uintptr_t)pthread_self();
	self->context.vpid = getpid();
	store_release(&self->context.vtid, gettid());
	return self;
}

struct thread *thread_enter(uintptr_t *outer)
{
	uintptr_t home = (uintptr_t)&thread_self;
	struct thread *self = thread_self;

	if (load_relaxed(&self->home) != home) {
		int saved_errno = errno;
		uint64_t signals = raw_block_signals();

		/* A handler may have got here first. */
		self = thread_self->home == home ? thread_self : claim(home);
		if (self)
			thread_self = self;
		raw_restore_signals(signals);
		errno = saved_errno;
		if (!self)
			return NULL;
	}
	*outer = load_relaxed(&self->state);
	thread_try_enter();
	return self;
}

struct retirement thread_retire(void)
{
	return (struct retirement){ fetch_add(&thread_era, 2), monotonic_ns() };
}

bool thread_may_see(const struct retirement *retirement)
{
	struct thread *threads;

	if (monotonic_ns() - retirement->time < GRACE_NS)
		return true;
	for (size_t chunk = 0; chunk < CHUNK_COUNT && (threads = load_acquire(&chunks[chunk]));
	     chunk++) {
		for (size_t i = 0; i < chunk_length(chunk); i++) {
			uintptr_t state = load_acquire(&threads[i].state);

			if (state & 1 && state <= retirement->era && !has_exited(&threads[i]))
				return true;
		}
	}
	return false;
}
