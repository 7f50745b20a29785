#include "daemon/triggers/firing.h"

#include <stdlib.h>
#include <string.h>

#include "base/raw.h"
#include "daemon/maps.h"
#include "daemon/sessions.h"
#include "daemon/triggers/listeners.h"
#include "daemon/triggers/watchers.h"
#include "model/key_template.h"

/* How long notices are acted upon before a command that waits has its turn. */
#define TURN_NS (50 * NS_PER_MS)

struct firing {
	struct daemon_state *state;
	const struct trigger *trigger;
	const struct notice *notice;
	const struct evaluation *evaluation;

	const struct action *action;
	struct session *session; /* that the action names */
};

static int notify(const struct firing *firing, struct error *err)
{
	struct triggers *triggers = &firing->state->triggers;
	struct evaluation evaluation = { 0 };
	int result;

	if (!triggers->listeners.count)
		return 0;
	if (!firing->notice)
		return listeners_notify(triggers, firing->trigger, firing->evaluation, err);
	result = notice_evaluate(firing->notice, &evaluation, err);
	if (!result)
		result = listeners_notify(triggers, firing->trigger, &evaluation, err);
	schema_release(&evaluation_schema, &evaluation);
	return result;
}

static int increment(const struct firing *firing, struct error *err)
{
	struct map_channel *channel = maps_require_channel(firing->session, firing->action->domain,
							   firing->action->channel, err);
	struct buffer key = { 0 };
	int result;

	if (!channel || !firing->session->active)
		return channel ? 0 : -1;
	key_template_expand(firing->action->key, NULL, NULL, &key);
	result = tracer_increment(firing->state->tracer, firing->session, channel, &key, err);
	buffer_release(&key);
	return result;
}

static int command(const struct firing *firing, struct request request, struct error *err)
{
	request.session_name = firing->session->name;
	return commands_perform(firing->state, firing->session->owner, &request, err);
}

static int start(const struct firing *firing, struct error *err)
{
	if (firing->session->active)
		return 0;
	return command(firing, (struct request){ REQUEST_START_SESSION }, err);
}

static int stop(const struct firing *firing, struct error *err)
{
	if (!firing->session->active)
		return 0;
	return command(firing, (struct request){ REQUEST_STOP_SESSION }, err);
}

static int rotate(const struct firing *firing, struct error *err)
{
	return command(firing, (struct request){ REQUEST_ROTATE_SESSION }, err);
}

static int snapshot(const struct firing *firing, struct error *err)
{
	const struct action *action = firing->action;
	const struct snapshot_output wish = { .name = action->snapshot_name,
					      .path = action->snapshot_path,
					      .max_size = action->snapshot_max_size };

	return command(firing, (struct request){ REQUEST_RECORD_SNAPSHOT, .snapshot_output = wish },
		       err);
}

static int execute(struct firing *firing, struct error *err)
{
	static int (*const executors[])(const struct firing *firing, struct error *err) = {
		[ACTION_NOTIFY] = notify,	  [ACTION_INCREMENT] = increment,
		[ACTION_START_SESSION] = start,	  [ACTION_STOP_SESSION] = stop,
		[ACTION_ROTATE_SESSION] = rotate, [ACTION_SNAPSHOT_SESSION] = snapshot,
	};
	const char *name = firing->action->session;

	firing->session = name ? sessions_find(firing->state, name) : NULL;
	if (name && !firing->session)
		return error_set(err, ESRCH, "there is no session named `%s`", name);
	if (name && !trigger_may_reach(firing->trigger, firing->session))
		return error_set(err, EPERM, "session `%s` is another user's", name);
	return executors[firing->action->kind](firing, err);
}

static void note_failure(struct action_stats *stats, const struct error *err)
{
	stats->failures++;
	free(stats->last_failure);
	stats->last_failure = strndup(err->message, strcspn(err->message, "\n"));
}

void trigger_fire(struct daemon_state *state, struct trigger *trigger, const struct notice *notice,
		  const struct evaluation *evaluation)
{
	struct firing firing = { state, trigger, notice, evaluation };
	struct action *action;
	struct error err;

	list_for_each(action, &trigger->actions) {
		/* The app that left the notice has done the counting. */
		if ((notice && action->kind == ACTION_INCREMENT) ||
		    !rate_allows(&action->rate, ++action->stats.requests))
			continue;
		action->stats.executions++;
		firing.action = action;
		if (execute(&firing, &err))
			note_failure(&action->stats, &err);
	}
}

struct turn {
	struct daemon_state *state;
	uint64_t end;
};

static bool on_notice(void *context, const struct notice *notice)
{
	const struct turn *turn = context;

	trigger_fire(turn->state, notice->trigger, notice, NULL);
	return monotonic_ns() < turn->end;
}

uint64_t triggers_run(struct daemon_state *state)
{
	struct turn turn = { state, monotonic_ns() + TURN_NS };
	bool is_done = tracer_take_notices(state->tracer, on_notice, &turn);
	uint64_t sample_at = watchers_run(state), send_at = listeners_flush(&state->triggers);

	return is_done ? MIN(sample_at, send_at) : 0;
}
