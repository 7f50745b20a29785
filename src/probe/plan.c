#include "probe/plan.h"

#include "probe/fetch.h"
#include "probe/routes.h"
#include "probe/state.h"

/*
 * A daemon that finds that an app gave up on it writes to the board, so there is no need to
 * wait for it again. These brief tries are for faults on our side, such as no free descriptor.
 */
#define RETRY_PERIOD_NS (250 * NS_PER_MS)
#define RETRY_PATIENCE_NS NS_PER_MS

static struct plan empty_plan;
static struct plan *retired;
static uint64_t tickets;

struct plan *plan_current = &empty_plan;

static void drop_replies(struct reply *const *replies)
{
	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++)
		reply_drop(replies[kind]);
}

static void plan_free(struct plan *plan)
{
	drop_replies(plan->replies);
	munmap(plan, plan->size);
}

static void keep_retired(struct plan *plan)
{
	do
		plan->next_retired = load_relaxed(&retired);
	while (!compare_and_swap(&retired, plan->next_retired, plan));
}

static void free_retired(void)
{
	for (struct plan *plan = exchange(&retired, NULL), *next; plan; plan = next) {
		next = plan->next_retired;
		if (thread_may_see(&plan->retirement))
			keep_retired(plan);
		else
			plan_free(plan);
	}
}

/* Threads that race each make a plan. The one that asked last knows all that the others do. */
static void publish(struct plan *plan)
{
	struct plan *old;

	do {
		old = load_acquire(&plan_current);
		if (old->ticket > plan->ticket) {
			plan_free(plan);
			return;
		}
	} while (!compare_and_swap(&plan_current, old, plan));
	if (old != &empty_plan) {
		old->retirement = thread_retire();
		keep_retired(old);
	}
}

struct question {
	uint64_t generation;
	uint64_t ticket;
	const struct batch *last;
	uint64_t patience_ns;
};

/* Returns false if the source failed; its last reply then stays in use. */
static bool ask(enum source_kind kind, const struct question *question, struct reply *previous,
		struct answers *answers)
{
	uint64_t deadline = source_of(kind)->is_worth_waiting_for
				    ? NO_DEADLINE
				    : monotonic_ns() + question->patience_ns;
	struct reply **reply = &answers->replies[kind];

	if (fetch(kind, question->last, deadline, previous, reply) == FETCH_FAILED) {
		*reply = reply_share(previous);
		answers->is_unknown[kind] =
			!previous || previous->generation != question->generation ||
			previous->class_count != question->last->total_count ||
			(previous->token != process_token() && reply_is_private(previous));
		return false;
	}
	if (*reply) {
		(*reply)->generation = question->generation;
		(*reply)->token = process_token();
		(*reply)->class_count = question->last->total_count;
	}
	return true;
}

static bool renew(uint64_t patience_ns)
{
	const struct plan *old = load_acquire(&plan_current);
	struct question question = { .generation = load_acquire(process.board) };
	bool is_there[SOURCE_COUNT], all_answered = true;
	struct answers answers = { 0 };
	unsigned daemons = 0;
	struct plan *plan;

	/* In this order, so that a higher ticket never has fewer classes than a caller needs. */
	question.ticket = fetch_add(&tickets, 1) + 1;
	question.last = catalog_last();
	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		is_there[kind] = fetch_is_worth_trying(kind);
		daemons += is_there[kind] && !source_of(kind)->is_worth_waiting_for;
	}
	question.patience_ns = patience_ns / MAX(daemons, 1);
	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++)
		if (is_there[kind])
			all_answered &= ask(kind, &question, old->replies[kind], &answers);

	plan = routes_build(question.last, &answers);
	if (!plan) {
		drop_replies(answers.replies);
		return false;
	}
	plan->generation = question.generation;
	plan->token = process_token();
	plan->ticket = question.ticket;
	plan->retry_at = all_answered ? 0 : monotonic_ns() + RETRY_PERIOD_NS;
	publish(plan);
	state_follow_new_plan();
	free_retired();
	return true;
}

/* How long a new plan is worth waiting for; 0 if this one will do. */
static uint64_t patience_for(const struct plan *plan, const struct sillage_binding *binding)
{
	if (plan->generation != load_relaxed(process.board))
		return process.patience_ns;
	if (binding->index >= plan->class_count ||
	    plan->token != load_relaxed(&process.life->token))
		return plan->retry_at ? RETRY_PATIENCE_NS : process.patience_ns;
	if (plan->retry_at && clock_ns(CLOCK_MONOTONIC_COARSE) >= plan->retry_at)
		return RETRY_PATIENCE_NS;
	return 0;
}

const struct plan *plan_get(const struct sillage_binding *binding)
{
	const struct plan *plan = load_acquire(&plan_current);
	uint64_t patience_ns = patience_for(plan, binding), signals;
	int saved_errno;
	bool renewed;

	if (!patience_ns)
		return plan;
	saved_errno = errno;
	signals = raw_block_signals();
	renewed = renew(patience_ns);
	raw_restore_signals(signals);
	errno = saved_errno;
	return renewed ? load_acquire(&plan_current) : NULL;
}
