#include "probe/context.h"

#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/raw.h"

#define NAMESPACE_FOLDER "/proc/thread-self/ns/"

unsigned context_cpu(void)
{
	int saved_errno = errno, cpu = sched_getcpu();

	errno = saved_errno;
	return (unsigned)cpu;
}

/* 0 without /proc, or if the kernel lacks that kind. */
static uint64_t read_namespace(enum context_kind kind)
{
	char path[sizeof(NAMESPACE_FOLDER) + 16];
	struct stat status;

	stpcpy(stpcpy(path, NAMESPACE_FOLDER), context_name(kind))[-(int)strlen("_ns")] = '\0';
	return stat(path, &status) ? 0 : status.st_ino;
}

/* Nothing tells us of setuid() or setns(), so what they change is kept for one clock tick. */
static void recall_or_read(uint32_t members, struct thread *self)
{
	uint64_t tick = clock_ns(CLOCK_MONOTONIC_COARSE);
	uint32_t known = self->read_at == tick ? self->known : 0, *ids = self->context.credentials;

	members &= ~known;
	if (members & FIRING_CREDENTIALS) {
		getresuid(&ids[0], &ids[1], &ids[2]);
		getresgid(&ids[3], &ids[4], &ids[5]);
	}
	for (int i = 0; members & FIRING_NAMESPACES && i < CONTEXT_NAMESPACES; i++)
		if (members & 1U << (CONTEXT_NAMESPACE + i))
			self->context.namespaces[i] = read_namespace(CONTEXT_NAMESPACE + i);
	self->known = known | members;
	compiler_barrier(); /* a signal handler must not take the last tick's for this one's */
	self->read_at = tick;
}

static void read_usage(struct firing_context *context, uint32_t members)
{
	uint64_t *counters = context->counters;
	struct rusage usage = { 0 };

	if (members & 1U << CONTEXT_CPU_TIME)
		counters[CONTEXT_CPU_TIME - CONTEXT_USAGE] = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (members & FIRING_USAGES & ~(1U << CONTEXT_CPU_TIME))
		getrusage(RUSAGE_THREAD, &usage);
	counters[CONTEXT_FAULTS - CONTEXT_USAGE] = usage.ru_minflt + usage.ru_majflt;
	counters[CONTEXT_MINOR_FAULTS - CONTEXT_USAGE] = usage.ru_minflt;
	counters[CONTEXT_MAJOR_FAULTS - CONTEXT_USAGE] = usage.ru_majflt;
	counters[CONTEXT_SWITCHES - CONTEXT_USAGE] = usage.ru_nvcsw + usage.ru_nivcsw;
}

static NOINLINE void fill_changing(struct firing_context *context, uint32_t members,
				   const struct perf_counter *hardware, struct thread *self)
{
	int saved_errno = errno;

	if (members & FIRING_CPU_ID)
		context->cpu_id = sched_getcpu();
	if (members & (FIRING_NAMESPACES | FIRING_CREDENTIALS)) {
		recall_or_read(members & (FIRING_NAMESPACES | FIRING_CREDENTIALS), self);
		memcpy(context->credentials, self->context.credentials,
		       sizeof(context->credentials));
		memcpy(context->namespaces, self->context.namespaces, sizeof(context->namespaces));
	}
	if (members & FIRING_USAGES)
		read_usage(context, members);
	for (int i = 0; i < CONTEXT_MAX_HARDWARE; i++)
		if (members & 1U << (CONTEXT_HARDWARE + i))
			context->counters[CONTEXT_HARDWARE - CONTEXT_USAGE + i] =
				hardware_read(&self->hardware, &hardware[i]);
	errno = saved_errno;
}

static NOINLINE void read_name(struct thread *self)
{
	int saved_errno = errno;

	prctl(PR_GET_NAME, self->context.procname);
	self->named_in = load_relaxed(&self->state);
	errno = saved_errno;
}

void context_fill(struct firing_context *context, uint32_t members,
		  const struct perf_counter *hardware, const void *caller, struct thread *self)
{
	if (members & FIRING_PROCNAME && !context_is_current(self))
		read_name(self);
	memcpy(context, &self->context, offsetof(struct firing_context, ip));
	context->ip = (uintptr_t)caller;
	if (members & ~CONTEXT_STEADY)
		fill_changing(context, members, hardware, self);
}
