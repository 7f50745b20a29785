#include "analysis/locks/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/locks/order.h"
#include "analysis/locks/pairing.h"

#define DUMP_START "lttng_ust_statedump:start"
#define DUMP_OBJECT "lttng_ust_statedump:bin_info"

/* What is the same for all the events of a class. */
struct plan {
	bool is_made, starts_dump;
	struct lock_probe probe;
	struct process_source source;
	struct ctf_place thread;
};

bool ledger_wants(const struct ctf_event_class *class)
{
	return lock_probe_of(class).action || !strcmp(class->name, DUMP_START) ||
	       !strcmp(class->name, DUMP_OBJECT);
}

static NOINLINE const struct plan *make_plan(struct ledger *ledger, const struct ctf_event *event,
					     struct error *err)
{
	const struct ctf_event_class *class = event->class;
	struct plan *plan;

	while (!ledger->plans.failed && ledger->plans.size <= class->index * sizeof(*plan))
		buffer_append(&ledger->plans, &(struct plan){ 0 }, sizeof(*plan));
	if (buffer_check(&ledger->plans, err))
		return NULL;
	plan = (struct plan *)ledger->plans.data + class->index;
	*plan = (struct plan){ true, !strcmp(class->name, DUMP_START), lock_probe_of(class),
			       .thread = ctf_place_in_contexts(class, "vtid") };
	if (plan->probe.action == LOCK_BLOCKED)
		plan->thread = ctf_place_in(class, CTF_PAYLOAD, "vtid");
	if (symbols_find_source(ledger->symbols, event, &plan->source, err))
		return NULL;
	if (!plan->probe.action ||
	    (plan->source.is_known && plan->thread.type && ctf_is_integer(plan->thread.type)))
		return plan;
	error_format(err, EINVAL,
		     "the events do not say which thread fired them\n"
		     "Record after `sillage add-context -u -t vpid -t vtid`, or with "
		     "`sillage record --pthread`.");
	return NULL;
}

static struct program *program_of(struct ledger *ledger, uint64_t process, bool is_new)
{
	void **slot = index_slot(&ledger->programs_by_id, (struct index_key){ ledger, process });
	struct program *program;
	struct error err;

	if (!slot || (*slot && !is_new))
		return slot ? *slot : NULL;
	program = arena_alloc(&ledger->arena, sizeof(*program));
	if (!program || list_append(&ledger->programs, program, &err))
		return NULL;
	program->process = process;
	return *slot = program;
}

static struct thread *thread_of(struct ledger *ledger, uint64_t process, uint64_t id)
{
	struct thread *thread = ledger->last_thread;
	struct program *program;
	void **slot;

	if (likely(thread && thread->id == id && thread->program->process == process))
		return thread;
	program = program_of(ledger, process, false);
	slot = program ? index_slot(&ledger->threads, (struct index_key){ program, id }) : NULL;
	if (slot && !*slot && (thread = *slot = arena_alloc(&ledger->arena, sizeof(*thread)))) {
		*thread = (struct thread){ program, id, program->threads };
		program->threads = thread;
	}
	return ledger->last_thread = slot ? *slot : NULL;
}

static void forget_program(struct ledger *ledger, const struct program *program)
{
	for (struct thread *thread = program->threads; thread; thread = thread->next)
		pairing_forget(ledger, thread);
}

static uint64_t payload_number(const struct ctf_event *event, const char *name)
{
	struct ctf_place place = ctf_place_in(event->class, CTF_PAYLOAD, name);

	return place.type && ctf_is_integer(place.type) ? ctf_event_field(event, place)->u : 0;
}

/*
 * A second dump from a process follows a stop of the session, during which anything may have
 * happened; or an exec, if the first object in it is another.
 */
static bool take_dump(struct ledger *ledger, const struct plan *plan, const struct ctf_event *event)
{
	uint64_t process = process_of(&plan->source, event), signature;
	struct program *program = program_of(ledger, process, false);

	if (!program)
		return false;
	if (plan->starts_dump && program->signature)
		forget_program(ledger, program);
	if (plan->starts_dump || !program->awaits_executable) {
		program->awaits_executable = plan->starts_dump;
		return true;
	}
	signature = payload_number(event, "baddr") + payload_number(event, "memsz");
	program->awaits_executable = false;
	if (program->signature && program->signature != signature)
		program = program_of(ledger, process, true);
	if (program)
		program->signature = signature;
	ledger->last_thread = NULL;
	return program;
}

int ledger_take(struct ledger *ledger, const struct ctf_event *event, struct error *err)
{
	size_t index = event->class->index;
	const struct plan *plan = index * sizeof(*plan) < ledger->plans.size
					  ? (struct plan *)ledger->plans.data + index
					  : NULL;
	struct occurrence occurrence;

	if (unlikely(!plan || !plan->is_made) && !(plan = make_plan(ledger, event, err)))
		return -1;
	if (unlikely(!plan->probe.action))
		return take_dump(ledger, plan, event) ? 0 : error_no_memory(err);
	ledger->events++;
	occurrence = (struct occurrence){
		.ledger = ledger,
		.thread = thread_of(ledger, process_of(&plan->source, event),
				    ctf_event_field(event, plan->thread)->u),
		.probe = &plan->probe,
		.event = event,
		.address = ctf_event_field(event, plan->probe.address)->u,
		.is_reliable = !ledger->has_losses || event->time > ledger->lost_until,
	};
	if (unlikely(plan->probe.action == LOCK_BLOCKED) &&
	    !(occurrence.owner = thread_of(ledger, process_of(&plan->source, event),
					   lock_field(event, plan->probe.owner))))
		return error_no_memory(err);
	return occurrence.thread && pairing_take(&occurrence) ? 0 : error_no_memory(err);
}

void ledger_note_loss(struct ledger *ledger, int64_t until)
{
	const struct program *program;

	ledger->lost_until = until;
	ledger->has_losses = true;
	list_for_each(program, &ledger->programs)
		forget_program(ledger, program);
}

int ledger_finish(struct ledger *ledger, struct error *err)
{
	const struct program *program;

	list_for_each(program, &ledger->programs) {
		for (struct thread *thread = program->threads; thread; thread = thread->next) {
			if (!thread->awaited)
				continue;
			awaited_side(thread)->contentions++;
			if (!order_note(ledger, thread, awaited_side(thread), thread->wait))
				return error_no_memory(err);
		}
	}
	return 0;
}

static void release_program(void *item)
{
	const struct program *program = item;

	for (struct thread *thread = program->threads; thread; thread = thread->next)
		free(thread->holds);
}

static void release_lock(void *item)
{
	struct lock *lock = item;
	struct side *const sides[] = { &lock->exclusive, lock->shared };

	for (size_t i = 0; i < ARRAY_SIZE(sides) && sides[i]; i++) {
		durations_release(&sides[i]->wait);
		durations_release(&sides[i]->hold);
	}
}

void ledger_release(struct ledger *ledger)
{
	list_release(&ledger->programs, release_program);
	list_release(&ledger->locks, release_lock);
	buffer_release(&ledger->plans);
	index_release(&ledger->programs_by_id);
	index_release(&ledger->threads);
	index_release(&ledger->locks_by_address);
	index_release(&ledger->sites);
	index_release(&ledger->links);
	table_release(&ledger->stacks, NULL);
	buffer_release(&ledger->stack_key);
	arena_release(&ledger->arena);
}
