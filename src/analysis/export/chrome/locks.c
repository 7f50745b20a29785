#include "analysis/export/chrome/locks.h"

#include <stdlib.h>
#include <string.h>

enum role {
	NONE,
	WAIT,
	HOLD,
	CONDITION
};

static const struct {
	enum role ends, begins;
} roles[LOCK_ACTION_COUNT] = {
	[LOCK_WAIT] = { NONE, WAIT },	    [LOCK_FAIL] = { WAIT },
	[LOCK_ACQUIRE] = { WAIT, HOLD },    [LOCK_WAKE] = { HOLD },
	[LOCK_RELEASE] = { HOLD },	    [LOCK_COND_WAIT] = { NONE, CONDITION },
	[LOCK_COND_RETURN] = { CONDITION },
};

static const char *const role_names[] = {
	[WAIT] = "wait", [HOLD] = "hold", [CONDITION] = "condition"
};

int lock_spans_plan(struct lock_spans *spans, const struct ctf_event *event,
		    struct lock_source *source, struct error *err)
{
	/* A CPU's row has the events of many threads, which must not be paired. */
	if (!spans->symbols || !ctf_place_in_contexts(event->class, "vtid").type)
		return 0;
	source->probe = lock_probe_of(event->class);
	return symbols_find_source(spans->symbols, event, &source->process, err);
}

/* Being odd, it is no pointer to a plan, as the kinds of other spans are. */
static const void *kind_of(enum role role, uint64_t address)
{
	return role ? (const void *)(uintptr_t)(address << 3 | role << 1 | 1) : NULL;
}

static const char *intern(struct lock_spans *spans, struct error *err)
{
	char *name = table_find(&spans->names, buffer_bytes(&spans->text));

	if (name)
		return name;
	buffer_truncate(&spans->quoted, 0);
	json_write_string(spans->writer, &spans->quoted, buffer_bytes(&spans->text));
	name = spans->quoted.failed ? NULL : strdup(spans->quoted.data);
	if (name && !table_add(&spans->names, buffer_bytes(&spans->text), name, err))
		return name;
	free(name);
	return NULL;
}

int lock_spans_step(struct lock_spans *spans, const struct lock_source *source,
		    const struct ctf_event *event, struct track *track, struct span_step *step,
		    struct error *err)
{
	enum lock_action action = source->probe.action;
	uint64_t address = lock_field(event, source->probe.address);

	*step = (struct span_step){ kind_of(roles[action].ends, address),
				    kind_of(roles[action].begins, address) };
	if ((action == LOCK_RELEASE && track->woken_lock == address) ||
	    (action == LOCK_WAIT && track->awaited_lock == address))
		*step = (struct span_step){ .is_implied = true };
	if (action != LOCK_STACK)
		track->woken_lock = action == LOCK_WAKE ? address : 0;
	if (action == LOCK_WAIT || roles[action].ends == WAIT)
		track->awaited_lock = action == LOCK_WAIT ? address : 0;
	if (!step->begins)
		return 0;
	/* Locks on the heap are too many to name; their addresses are in the arguments. */
	buffer_truncate(&spans->text, 0);
	buffer_printf(&spans->text, "%s%s ", source->probe.reads ? "read " : "",
		      role_names[roles[action].begins]);
	if (!symbols_append_variable(spans->symbols, &spans->text,
				     process_of(&source->process, event), event->time, address) &&
	    spans->text.size)
		buffer_truncate(&spans->text, spans->text.size - 1);
	step->name = spans->text.failed ? NULL : intern(spans, err);
	return step->name ? 0 : error_no_memory(err);
}

void lock_spans_release(struct lock_spans *spans)
{
	table_release(&spans->names, free);
	buffer_release(&spans->text);
	buffer_release(&spans->quoted);
}
