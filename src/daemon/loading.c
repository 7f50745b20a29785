/*
 * A session is built by the commands that a user would give, so it meets all of their checks.
 * What cannot be taken back comes last: sessions that are replaced are only hidden, and go on
 * recording, until everything else has succeeded.
 */
#include "daemon/loading.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "daemon/sessions.h"
#include "output/trace_folder.h"

#define PERFORM(call, err, ...) \
	commands_perform((call)->state, (call)->client, &(struct request){ __VA_ARGS__ }, err)

static int add_channel(struct call *call, char *session, const struct channel *wanted,
		       struct error *err)
{
	struct channel bare = *wanted;

	bare.rules = (struct list){ 0 };
	if (PERFORM(call, err, REQUEST_ENABLE_CHANNELS, session,
		    .channels = { &(void *){ &bare }, 1 }))
		return -1;
	if (!wanted->rules.count)
		return 0;
	return PERFORM(call, err, REQUEST_ENABLE_RULES, session, bare.name, .rules = wanted->rules,
		       .domain = bare.domain);
}

/* Commands disable rules by pattern, which several may share. `copy` was made from `wanted`. */
static void copy_switches(struct tracer *tracer, struct channel *copy, const struct channel *wanted)
{
	struct event_rule *rule;

	tracer_lock(tracer);
	copy->enabled = wanted->enabled;
	list_for_each(rule, &copy->rules)
		rule->enabled = ((struct event_rule *)wanted->rules.items[rule_at])->enabled;
	tracer_unlock(tracer);
}

static int add_channels(struct call *call, const struct session *wanted, struct error *err)
{
	const struct session *session = sessions_find(call->state, wanted->name);
	struct map_channel *map_channel;
	const struct channel *channel;

	list_for_each(channel, &wanted->channels) {
		/* The command marks the rules that it is given as enabled. */
		struct channel *spare = schema_copy(&channel_schema, channel, err);
		int result = spare ? add_channel(call, wanted->name, spare, err) : -1;

		channel_free(spare);
		if (result)
			return -1;
		copy_switches(call->state->tracer, session->channels.items[channel_at], channel);
	}
	list_for_each(map_channel, &wanted->map_channels)
		if (PERFORM(call, err, REQUEST_ADD_MAP_CHANNEL, wanted->name,
			    .map_channel = map_channel))
			return -1;
	return 0;
}

static int add_trackers(struct call *call, char *session, enum trace_domain domain,
			const struct list *trackers, struct error *err)
{
	struct process_tracker *tracker;

	list_for_each(tracker, trackers)
		if (PERFORM(call, err, tracker->values.count ? REQUEST_TRACK : REQUEST_UNTRACK,
			    session, .trackers = { &(void *){ tracker }, 1 }, .domain = domain))
			return -1;
	return 0;
}

static int build_session(struct call *call, const struct session *wanted, struct error *err)
{
	const struct rotation_schedules *schedules = &wanted->rotation_schedules;
	struct snapshot_output *output;
	struct session bare = *wanted;

	bare.channels = bare.map_channels = (struct list){ 0 };
	if (PERFORM(call, err, REQUEST_CREATE_SESSION, .session = &bare) ||
	    add_channels(call, wanted, err) ||
	    add_trackers(call, wanted->name, DOMAIN_USER, &wanted->trackers, err) ||
	    add_trackers(call, wanted->name, DOMAIN_KERNEL, &wanted->kernel_trackers, err))
		return -1;
	list_for_each(output, &wanted->snapshot_outputs)
		if (PERFORM(call, err, REQUEST_ADD_SNAPSHOT_OUTPUT, wanted->name,
			    .snapshot_output = *output))
			return -1;
	if (!schedules->period_us && !schedules->size)
		return 0;
	return PERFORM(call, err, REQUEST_ADD_ROTATION_SCHEDULES, wanted->name,
		       .rotation_schedules = *schedules);
}

/* Leaves in the request only the triggers that are new. */
static int match_triggers(struct call *call, struct error *err)
{
	struct list *triggers = &call->request.triggers, known = { 0 };
	struct trigger *trigger;

	list_for_each(trigger, triggers) {
		const struct trigger *other =
			trigger->name
				? triggers_find(&call->state->triggers, call->client, trigger->name)
				: NULL;

		trigger->has_owner = true;
		trigger->owner = call->client;
		if (other && !schema_equal(&trigger_schema, trigger, other))
			error_format(err, ENOTUNIQ,
				     "there is already a trigger named `%s`, "
				     "with another condition or other actions\n"
				     "Use `sillage remove-trigger` first, or add `--no-triggers`.",
				     trigger->name);
		else if (!other || !list_append(&known, trigger, err))
			continue;
		list_release(&known, NULL);
		return -1;
	}
	list_subtract(triggers, &known);
	schema_release_list(&trigger_schema, &known);
	return 0;
}

/* Fills `staying` with the sessions that are not replaced. */
static int choose_replaced(struct call *call, struct list *staying, struct list *replaced,
			   struct error *err)
{
	struct session *session;

	list_for_each(session, &call->state->sessions)
		if (list_append(staying, session, err))
			return -1;
	list_for_each(session, &call->request.sessions) {
		struct session *old = sessions_find(call->state, session->name);

		if (!old)
			continue;
		if (!call->request.overwrites)
			return error_set(err, EEXIST,
					 "there is already a session named `%s`\n"
					 "Add `--force` to replace it, or `--override-name`.",
					 old->name);
		/* Whoever may look at a session may destroy it. */
		if (PERFORM(call, err, REQUEST_GET_SESSION, old->name) ||
		    list_append(replaced, old, err))
			return -1;
		list_remove(staying, old);
	}
	return 0;
}

static int check_can_start(struct call *call, struct session *wanted, struct error *err)
{
	const char *path = wanted->output_path;

	if (wanted->active && !wanted->channels.count && !wanted->map_channels.count) {
		wanted->active = false;
		return call_warn(call, err, "session `%s` has no channel, so it is not started",
				 wanted->name);
	}
	return wanted->active && path && !is_relay_url(path) ? trace_folder_prepare(path, err) : 0;
}

/* Adds the sessions to the daemon's list, and their triggers; `all` gets the sessions too. */
static int build(struct call *call, struct list *all, struct error *err)
{
	struct session *wanted;

	list_for_each(wanted, &call->request.sessions)
		if (build_session(call, wanted, err) ||
		    list_append(all, sessions_find(call->state, wanted->name), err))
			return error_prefix(err, "cannot load session `%.255s`", wanted->name);
	list_for_each(wanted, &call->request.sessions)
		if (check_can_start(call, wanted, err))
			return error_prefix(err, "cannot load session `%s`", wanted->name);
	return triggers_add(call, err);
}

/* Of two sessions with one name, the older is found first. */
static void destroy(struct call *call, struct session *session)
{
	struct error ignored;

	PERFORM(call, &ignored, REQUEST_DESTROY_SESSION, session->name);
}

static void retire(struct call *call, struct session *old)
{
	const struct channel *channel;
	struct error ignored;
	uint64_t lost = 0;

	tracer_read_stats(call->state->tracer, old);
	list_for_each(channel, &old->channels)
		lost += losses_total(&channel->stats.lost) - channel->stats.lost.overwritten;
	if (lost)
		call_warn(call, &ignored, "the session `%s` that was replaced had lost %s event%s",
			  old->name, format_count(lost).text, plural(lost));
	destroy(call, old);
}

/* Takes over `visible`, which stands in for the list of sessions while the new ones are built. */
static int build_among(struct call *call, struct list visible, struct error *err)
{
	struct list *sessions = &call->state->sessions, all = *sessions;
	const size_t old_count = all.count;
	int result;

	*sessions = visible;
	result = build(call, &all, err);
	if (result) {
		while (sessions->count > visible.count)
			destroy(call, sessions->items[sessions->count - 1]);
		all.count = old_count;
	}
	list_release(sessions, NULL);
	*sessions = all;
	return result;
}

/* A saved session keeps its output, so each load of it meets the trace of the last. */
static int begin(struct call *call, const struct session *session, struct error *err)
{
	const char *path = session->is_snapshot ? NULL : session->output_path;
	struct error ignored;

	if (path && trace_folder_is_used(path))
		call_warn(call, &ignored, "what session `%s` records replaces the trace in %s",
			  session->name, path);
	/* Only a folder that has changed since it was checked can make this fail. */
	if (session->active && PERFORM(call, err, REQUEST_START_SESSION, session->name))
		return error_prefix(err, "session `%s` is loaded, but did not start",
				    session->name);
	return 0;
}

int loading_run(struct call *call, struct error *err)
{
	struct list staying = { 0 }, replaced = { 0 };
	int result = -1;

	if (choose_replaced(call, &staying, &replaced, err) || match_triggers(call, err))
		list_release(&staying, NULL);
	else
		result = build_among(call, staying, err);
	for (size_t i = 0; !result && i < replaced.count; i++)
		retire(call, replaced.items[i]);
	list_release(&replaced, NULL);
	for (size_t i = 0; !result && i < call->request.sessions.count; i++)
		result = begin(call, call->request.sessions.items[i], err);
	return result;
}
