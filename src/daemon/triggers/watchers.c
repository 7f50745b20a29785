#include "daemon/triggers/watchers.h"

#include <stdlib.h>
#include <string.h>

#include "base/raw.h"
#include "daemon/sessions.h"
#include "daemon/triggers/firing.h"

/* Of a sample's period: the loop's timers count milliseconds. */
#define SHORTEST_PERIOD_US 1000

struct rotation {
	char *session;
	struct evaluation evaluation;
};

int watchers_add(struct triggers *triggers, struct trigger *trigger, struct error *err)
{
	struct watcher *watcher;

	if (trigger->condition.rule)
		return 0;
	watcher = calloc(1, sizeof(*watcher));
	if (!watcher || list_append(&triggers->watchers, watcher, err)) {
		free(watcher);
		return error_no_memory(err);
	}
	watcher->trigger = trigger;
	return 0;
}

void watchers_remove(struct triggers *triggers, const struct list *gone)
{
	struct list *watchers = &triggers->watchers;
	size_t kept = 0, next = 0;
	struct watcher *watcher;

	list_for_each(watcher, watchers) {
		while (next < gone->count && ((struct trigger *)gone->items[next])->condition.rule)
			next++;
		if (next < gone->count && watcher->trigger == gone->items[next]) {
			free(watcher);
			next++;
		} else {
			watchers->items[kept++] = watcher;
		}
	}
	watchers->count = kept;
}

static void free_rotation(void *item)
{
	struct rotation *rotation = item;

	free(rotation->session);
	schema_release(&evaluation_schema, &rotation->evaluation);
	free(rotation);
}

void watchers_release(struct triggers *triggers)
{
	list_release(&triggers->watchers, free);
	list_release(&triggers->rotations, free_rotation);
}

void triggers_forget_session(struct triggers *triggers, const struct session *session)
{
	struct watcher *watcher;

	list_for_each(watcher, &triggers->watchers)
		if (!strcmp(watcher->trigger->condition.session, session->name))
			*watcher = (struct watcher){ watcher->trigger };
}

void triggers_note_rotation(struct triggers *triggers, const struct session *session, uint64_t id,
			    const char *archive_path)
{
	struct rotation *rotation = triggers->watchers.count ? malloc(sizeof(*rotation)) : NULL;
	struct error ignored;

	if (!rotation)
		return;
	*rotation = (struct rotation){
		strdup(session->name),
		{ .rotation_id = id, .archive_path = archive_path ? strdup(archive_path) : NULL },
	};
	if (!rotation->session || (archive_path && !rotation->evaluation.archive_path) ||
	    list_append(&triggers->rotations, rotation, &ignored))
		free_rotation(rotation);
}

static struct session *session_of(const struct daemon_state *state, const struct watcher *watcher)
{
	struct session *session = sessions_find(state, watcher->trigger->condition.session);

	return session && trigger_may_reach(watcher->trigger, session) ? session : NULL;
}

static void announce(struct daemon_state *state, const struct rotation *rotation)
{
	enum condition_kind kind = rotation->evaluation.archive_path ? CONDITION_ROTATION_FINISHES
								     : CONDITION_ROTATION_STARTS;
	const struct watcher *watcher;

	list_for_each(watcher, &state->triggers.watchers)
		if (watcher->trigger->condition.kind == kind &&
		    !strcmp(watcher->trigger->condition.session, rotation->session) &&
		    session_of(state, watcher))
			trigger_fire(state, watcher->trigger, NULL, &rotation->evaluation);
}

/* Rotations that the actions make wait for the next run, so that a loop of them can be broken. */
static void announce_rotations(struct daemon_state *state)
{
	struct list rotations = state->triggers.rotations;
	const struct rotation *rotation;

	state->triggers.rotations = (struct list){ 0 };
	list_for_each(rotation, &rotations)
		announce(state, rotation);
	list_release(&rotations, free_rotation);
}

/* The shortest monitor timer of the channels that a condition is about; 0 if none has one. */
static uint64_t period_us(const struct condition *condition, const struct session *session)
{
	const struct channel *channel;
	uint64_t period = UINT64_MAX;

	if (condition->kind == CONDITION_ROTATION_STARTS ||
	    condition->kind == CONDITION_ROTATION_FINISHES)
		return 0;
	list_for_each(channel, &session->channels)
		if (channel->monitor_timer_us &&
		    (!condition->channel || (condition->domain == channel->domain &&
					     !strcmp(condition->channel, channel->name))))
			period = MIN(period, channel->monitor_timer_us);
	return period == UINT64_MAX ? 0 : MAX(period, SHORTEST_PERIOD_US);
}

static bool has_consumed(struct tracer *tracer, struct session *session, struct watcher *watcher)
{
	const struct channel *channel;

	tracer_read_stats(tracer, session);
	watcher->evaluation.consumed_size = 0;
	list_for_each(channel, &session->channels)
		watcher->evaluation.consumed_size += channel->stats.bytes_written;
	return watcher->evaluation.consumed_size >= watcher->trigger->condition.threshold_bytes;
}

static bool has_usage(struct tracer *tracer, struct session *session, struct watcher *watcher)
{
	const struct condition *condition = &watcher->trigger->condition;
	struct evaluation *sample = &watcher->evaluation;
	uint64_t threshold = condition->threshold_bytes;

	if (!tracer_read_usage(tracer, session,
			       session_find_channel(session, condition->domain, condition->channel),
			       sample))
		return false;
	if (condition->has_ratio)
		threshold = (uint64_t)(condition->threshold_ratio * (double)sample->buffer_size);
	return condition->kind == CONDITION_BUFFER_USAGE_HIGH ? sample->buffer_use >= threshold
							      : sample->buffer_use <= threshold;
}

/* Returns when it is next due. A session that is not started is looked at again after a command. */
static uint64_t sample(struct daemon_state *state, struct watcher *watcher, uint64_t now)
{
	const struct condition *condition = &watcher->trigger->condition;
	struct session *session = session_of(state, watcher);
	uint64_t period = session && session->was_started ? period_us(condition, session) : 0;
	bool was_met = watcher->is_met;

	if (!period)
		return UINT64_MAX;
	if (now < watcher->due)
		return watcher->due;
	/* On a grid, so that the watchers of a channel are all due together. */
	period = MIN(period, UINT64_MAX / 2 / NS_PER_US) * NS_PER_US;
	watcher->due = now - now % period + period;
	watcher->is_met = condition->kind == CONDITION_CONSUMED_SIZE
				  ? has_consumed(state->tracer, session, watcher)
				  : has_usage(state->tracer, session, watcher);
	watcher->is_to_fire = watcher->is_met && !was_met;
	return watcher->due;
}

uint64_t watchers_run(struct daemon_state *state)
{
	uint64_t now = monotonic_ns(), due = UINT64_MAX;
	struct watcher *watcher;

	announce_rotations(state);
	list_for_each(watcher, &state->triggers.watchers) {
		uint64_t next = sample(state, watcher, now);

		due = MIN(due, next);
	}
	/* Only now: an action may empty the rings, and every watcher must have seen them full. */
	list_for_each(watcher, &state->triggers.watchers) {
		if (watcher->is_to_fire)
			trigger_fire(state, watcher->trigger, NULL, &watcher->evaluation);
		watcher->is_to_fire = false;
	}
	return state->triggers.rotations.count ? 0 : due;
}
