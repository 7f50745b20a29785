#include "analysis/lock_events.h"

#include <string.h>

static const struct row {
	const char *name, *address;
	enum lock_action action;
	enum lock_kind kind;
	bool reads;
} rows[] = {
	{ "pthread_start", "thread", LOCK_THREAD_START },
	{ "mutex_init", "mutex", LOCK_INIT, LOCK_MUTEX },
	{ "mutex_destroy", "mutex", LOCK_DESTROY, LOCK_MUTEX },
	{ "mutex_acquired", "mutex", LOCK_ACQUIRE, LOCK_MUTEX },
	{ "mutex_timedlock_acquired", "mutex", LOCK_ACQUIRE, LOCK_MUTEX },
	{ "mutex_release", "mutex", LOCK_RELEASE, LOCK_MUTEX },
	{ "rwlock_init", "rwlock", LOCK_INIT, LOCK_RWLOCK },
	{ "rwlock_destroy", "rwlock", LOCK_DESTROY, LOCK_RWLOCK },
	{ "wrlock_entry", "rwlock", LOCK_ENTER, LOCK_RWLOCK },
	{ "rdlock_entry", "rwlock", LOCK_ENTER, LOCK_RWLOCK, true },
	{ "wrlock_acquire_write", "rwlock", LOCK_ACQUIRE, LOCK_RWLOCK },
	{ "rdlock_acquire_read", "rwlock", LOCK_ACQUIRE, LOCK_RWLOCK, true },
	{ "rwlock_unlock", "rwlock", LOCK_RELEASE, LOCK_RWLOCK },
	{ "lock_failed", "lock", LOCK_FAIL },
	{ "lll_lock_wait", "futex", LOCK_WAIT },
	{ "lll_lock_wait_private", "futex", LOCK_WAIT },
	{ "lll_futex_wake", "futex", LOCK_WAKE },
	{ "blocked", "mutex", LOCK_BLOCKED, LOCK_MUTEX },
	{ "stack", "lock", LOCK_STACK },
	{ "cond_init", "cond", LOCK_INIT, LOCK_COND },
	{ "cond_destroy", "cond", LOCK_DESTROY, LOCK_COND },
	{ "cond_wait", "cond", LOCK_COND_WAIT, LOCK_COND },
	{ "cond_timedwait", "cond", LOCK_COND_WAIT, LOCK_COND },
	{ "cond_wait_ret", "cond", LOCK_COND_RETURN, LOCK_COND },
	{ "cond_signal", "cond", LOCK_COND_SIGNAL, LOCK_COND },
	{ "cond_broadcast", "cond", LOCK_COND_SIGNAL, LOCK_COND },
};

static struct ctf_place find(const struct ctf_event_class *class, const char *name,
			     enum ctf_kind kind)
{
	struct ctf_place place = ctf_place_in(class, CTF_PAYLOAD, name);

	return place.type && place.type->kind == kind ? place : (struct ctf_place){ 0 };
}

static const struct row *row_of(const struct ctf_event_class *class)
{
	if (strncmp(class->name, LOCK_EVENT_PREFIX, strlen(LOCK_EVENT_PREFIX)) != 0)
		return NULL;
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (!strcmp(class->name + strlen(LOCK_EVENT_PREFIX), row->name) &&
		    find(class, row->address, CTF_UNSIGNED).type)
			return row;
	return NULL;
}

/* Seen from the kernel, that event is exact: it is for glibc's own locks, whose waits have no end.
 */
static bool is_internal(const struct row *row, const struct ctf_event_class *class)
{
	const struct ctf_setting *domain =
		ctf_environment_find(class->stream_class->metadata, "domain");

	return !strcmp(row->name, "lll_lock_wait_private") && domain && domain->text &&
	       !strcmp(domain->text, "kernel");
}

struct lock_probe lock_probe_of(const struct ctf_event_class *class)
{
	const struct row *row = row_of(class);

	if (!row || is_internal(row, class))
		return (struct lock_probe){ LOCK_NOTHING };
	return (struct lock_probe){
		.action = row->action,
		.kind = row->kind,
		.reads = row->reads,
		.address = find(class, row->address, CTF_UNSIGNED),
		.caller = find(class, "caller", CTF_UNSIGNED),
		.result = find(class, "result", CTF_UNSIGNED),
		.how = find(class, "how", CTF_UNSIGNED),
		.frames = find(class, "frames", CTF_ARRAY),
		.owner = find(class, "owner", CTF_SIGNED),
	};
}

static bool is_paired(enum lock_action action)
{
	return action == LOCK_WAIT || action == LOCK_ACQUIRE || action == LOCK_FAIL ||
	       action == LOCK_RELEASE;
}

static bool is_among(const struct row *row, const struct list *classes)
{
	const struct ctf_event_class *class;

	list_for_each(class, classes)
		if (row_of(class) == row)
			return true;
	return false;
}

void lock_probes_append_missing(const struct list *classes, struct buffer *names)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (is_paired(row->action) && !is_among(row, classes))
			buffer_printf(names, "%s%s", names->size ? ", " : "", row->name);
}
