/* pthreadPID and plockstatPID: breakpoints in the C library of a process that has no probes. */
#include "kernel/threads.h"

#include <stdio.h>

#include "dtrace/providers/derive.h"
#include "dtrace/providers/registry.h"

#define EVENT_PREFIX "pthread:"
#define MOST_ARGUMENTS 3
/* Where an rwlock has the id of the thread that holds it for writing, or 0. */
#define RWLOCK_WRITER 24

/* What an argument is, beyond the fields of the event. */
enum finding {
	AS_PICKED,
	WANTS_TO_WRITE,
	HOLDS_TO_WRITE,
	HAS_WOKEN
};

/* clang-format off */
#define MUTEX(source) { "mutex", source }
#define RWLOCK(source, writes) { "rwlock", source }, { "is_write", NULL, writes }
#define ACQUIRES { MUTEX("mutex"), { "is_recursive" }, { "spins" } }
#define RELEASES { MUTEX("mutex"), { "is_recursive" } }
#define SUCCESS { "is_successful" }

static const struct lock_probe {
	const char *name, *event;
	struct pick arguments[MOST_ARGUMENTS];
	enum { ANY_LOCK, IN_MUTEX, IN_RWLOCK, NEVER } fires;
	enum finding findings[MOST_ARGUMENTS];
} lock_probes[] = {
	{ "mutex-acquire", "mutex_acquired", ACQUIRES },
	{ "mutex-acquire", "mutex_timedlock_acquired", ACQUIRES },
	/* Before the release, or the next holder's mutex-acquire might come first. */
	{ "mutex-release", "mutex_unlock", RELEASES },
	{ "mutex-release", "cond_wait", RELEASES },
	{ "mutex-release", "cond_timedwait", RELEASES },
	{ "mutex-block", "lll_lock_wait", { MUTEX("futex") }, IN_MUTEX },
	{ "mutex-blocked", "lll_lock_wait", { MUTEX("futex"), SUCCESS }, IN_MUTEX, { [1] = HAS_WOKEN } },
	/* Only an adaptive mutex spins, and nothing marks where. DTrace's scripts name these. */
	{ "mutex-spin", "lll_lock_wait", { MUTEX("futex") }, NEVER },
	{ "mutex-spun", "lll_lock_wait", { MUTEX("futex"), SUCCESS, { "spins" } }, NEVER },
	{ "mutex-error", "lock_failed", { MUTEX("lock"), { "error", "result" } }, IN_MUTEX },
	{ "rw-acquire", "rdlock_acquire_read", { RWLOCK("rwlock", 0) } },
	{ "rw-acquire", "wrlock_acquire_write", { RWLOCK("rwlock", 1) } },
	{ "rw-release", "rwlock_unlock", { RWLOCK("rwlock", 0) }, ANY_LOCK, { [1] = HOLDS_TO_WRITE } },
	{ "rw-block", "lll_lock_wait", { RWLOCK("futex", 0) }, IN_RWLOCK, { [1] = WANTS_TO_WRITE } },
	{ "rw-blocked", "lll_lock_wait", { RWLOCK("futex", 0), SUCCESS }, IN_RWLOCK, { [1] = WANTS_TO_WRITE, HAS_WOKEN } },
	{ "rw-error", "lock_failed", { RWLOCK("lock", 0), { "error", "result" } }, IN_RWLOCK, { [1] = WANTS_TO_WRITE } },
};
/* clang-format on */

static void release_threads(void *threads)
{
	kernel_threads_destroy(threads);
}

static const struct kernel_value *is_not(struct draft *draft, const struct kernel_value *value,
					 int64_t constant)
{
	return value_with(draft, KERNEL_EQUAL, value_with(draft, KERNEL_EQUAL, value, constant), 0);
}

static void add_finding(struct draft *draft, enum finding finding, struct kernel_site *site,
			struct kernel_fetch *fetch)
{
	const struct kernel_value *lock = site->fetches->value;

	switch (finding) {
	case WANTS_TO_WRITE:
		fetch->value = kernel_threads_is_in(draft, "wrlock");
		break;
	case HOLDS_TO_WRITE:
		fetch->value = is_not(
			draft, value_of(draft, KERNEL_LOAD_USER, 4, false, RWLOCK_WRITER, lock), 0);
		break;
	case HAS_WOKEN:
		site->kind = KERNEL_SYSCALL_EXIT;
		fetch->value =
			is_not(draft, value_of(draft, KERNEL_ARGUMENT, .number = 1), -ETIMEDOUT);
		break;
	case AS_PICKED:
		break;
	}
}

/* The sites and fetches of a derived event are its own. */
static bool refine(struct arena *arena, const struct lock_probe *row, struct kernel_event *event)
{
	struct kernel_site *sites = (struct kernel_site *)event->sites;
	struct draft draft = { arena };

	for (struct kernel_site *site = sites; site < sites + event->site_count; site++) {
		const struct kernel_value *zero = value_constant(&draft, 0);

		if (!site->fetches)
			continue;
		for (size_t i = 0; i < MOST_ARGUMENTS && row->arguments[i].name; i++)
			add_finding(&draft, row->findings[i], site,
				    (struct kernel_fetch *)&site->fetches[i]);
		if (row->fires == NEVER)
			site->condition = zero;
		else if (row->fires != ANY_LOCK)
			site->condition =
				value_choose(&draft, site->condition,
					     value_with(&draft, KERNEL_EQUAL,
							kernel_threads_is_in(&draft, "rwlock"),
							row->fires == IN_RWLOCK),
					     zero);
	}
	return !draft.failed;
}

/* The C library keeps no frame pointers. */
static void set_callers(const struct kernel_event *source, struct kernel_event *event)
{
	struct kernel_site *sites = (struct kernel_site *)event->sites;

	class_for_each_field(field, &source->class)
		for (size_t i = 0; !strcmp(field->name, "caller") && i < source->site_count; i++)
			if (sites[i].fetches)
				sites[i].caller = source->sites[i]
							  .fetches[field - source->class.fields]
							  .value;
}

static int add_lock_probes(struct providers *providers, const struct kernel_event *source,
			   struct probe model, struct error *err)
{
	const char *event_name = model.public.name;

	for (const struct lock_probe *row = lock_probes;
	     row < lock_probes + ARRAY_SIZE(lock_probes); row++) {
		struct kernel_event event;
		size_t count = 0;

		if (strcmp(row->event, event_name) != 0)
			continue;
		while (count < MOST_ARGUMENTS && row->arguments[count].name)
			count++;
		model.public.name = row->name;
		if (event_derive(&providers->arena, source, row->arguments, count, &event, err))
			return -1;
		set_callers(source, &event);
		if (!refine(&providers->arena, row, &event))
			return error_no_memory(err);
		if (probe_register_event(providers, &model, &event, err))
			return -1;
	}
	return 0;
}

/* Both providers must have the same sites, which keep words for each other. */
static struct kernel_threads *threads_of(struct providers *providers, pid_t pid, struct error *err)
{
	const uint32_t key[] = { 0, (uint32_t)pid }; /* no text starts with a NUL */
	struct kernel_threads *threads = table_find(&providers->opened, table_key(key));

	if (threads)
		return threads;
	threads = kernel_threads_create(pid, err);
	if (!threads || providers_keep(providers, threads, release_threads, err) ||
	    table_add(&providers->opened, table_key(key), threads, err))
		return NULL;
	return threads;
}

/* A command that is held still has our own C library, which is nearly always the one it loads. */
static int add_process(struct providers *providers, const char *bare, pid_t pid, struct error *err)
{
	struct kernel_threads *threads;
	char provider[32];
	bool has_unlock;

	if (providers_can_use(providers, KERNEL_SOURCE_USER_PROBES, true, err) < 0)
		return error_prefix(err, "cannot use the %s provider on pid %d", bare, pid);
	if (!providers_is_first(providers, bare, (uint64_t)pid))
		return 0;
	snprintf(provider, sizeof(provider), "%s%d", bare, pid);
	threads = threads_of(providers, pid, err);
	if (!threads)
		return -1;
	has_unlock = !strcmp(bare, "plockstat") && threads->unlock.site_count;
	for (size_t i = 0; i < threads->event_count + has_unlock; i++) {
		const struct kernel_event *event =
			i < threads->event_count ? &threads->events[i] : &threads->unlock;
		const struct probe model = {
			{ 0, provider, "", "", event->class.name + strlen(EVENT_PREFIX) },
			.provider_alias = bare,
			.process = pid,
		};

		if (!strcmp(bare, "pthread") ? probe_register_event(providers, &model, event, err)
					     : add_lock_probes(providers, event, model, err))
			return -1;
	}
	return 0;
}

static int discover(struct providers *providers, const struct query *query, const char *bare,
		    struct error *err)
{
	struct ps_prochandle *target;
	size_t stem;
	pid_t pid = query_process(query, &stem);

	if (stem != strlen(bare) || strncmp(query->description->provider, bare, stem) != 0)
		return 0;
	if (!pid && !providers->processes->all.count)
		providers_set_hint(providers, "The %s provider needs a process: use -c or -p.",
				   bare);
	if (pid && !processes_find(providers->processes, pid))
		return add_process(providers, bare, pid, err);
	list_for_each(target, &providers->processes->all) {
		bool is_preloaded = !strcmp(bare, "pthread") && process_is_held(target);

		if ((!pid || pid == target->pid) && !is_preloaded &&
		    add_process(providers, bare, target->pid, err))
			return -1;
	}
	return 0;
}

int threads_discover(struct providers *providers, const struct query *query, struct error *err)
{
	return discover(providers, query, "pthread", err)
		       ? -1
		       : discover(providers, query, "plockstat", err);
}
