/* Adding, removing and listing triggers. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/units.h"
#include "daemon/advice.h"
#include "daemon/maps.h"
#include "daemon/sessions.h"
#include "daemon/tracer/triggers.h"
#include "daemon/triggers/listeners.h"
#include "daemon/triggers/watchers.h"
#include "event/class.h"
#include "filter/rule.h"

struct full_name {
	uint32_t owner;
	char text[TRIGGER_MAX_NAME + 2];
};

/* A name that is too long is cut where it still is. */
static struct bytes name_key(struct full_name *room, uint32_t owner, const char *name)
{
	room->owner = owner;
	snprintf(room->text, sizeof(room->text), "%s", name);
	return (struct bytes){ room, offsetof(struct full_name, text) + strlen(room->text) };
}

#define NAME_KEY(owner, name) name_key(&(struct full_name){ 0 }, owner, name)

struct trigger *triggers_find(const struct triggers *triggers, uint32_t owner, const char *name)
{
	return table_find(&triggers->by_name, NAME_KEY(owner, name));
}

static int check_owner(const struct call *call, uint32_t owner, struct error *err)
{
	if (call->client == 0 || owner == call->client)
		return 0;
	return error_set(err, EPERM, "only root can act on the triggers of another user");
}

/* A client chooses what a trigger is, never what it has done. */
static int prepare(const struct call *call, struct trigger *trigger, struct error *err)
{
	struct action *action;

	if (!trigger->has_owner)
		trigger->owner = call->client;
	trigger->has_owner = true;
	trigger->discarded = trigger->skipped = 0;
	list_for_each(action, &trigger->actions) {
		free(action->stats.last_failure);
		action->stats = (struct action_stats){ 0 };
	}
	if (trigger->condition.rule)
		trigger->condition.rule->enabled = true;
	if (check_owner(call, trigger->owner, err) || trigger_validate(trigger, err))
		return -1;
	return condition_check_expressions(&trigger->condition, err);
}

static int claim_name(struct triggers *triggers, struct trigger *trigger, struct error *err)
{
	if (table_find(&triggers->by_name, NAME_KEY(trigger->owner, trigger->name)))
		return error_set(err, EEXIST,
				 "there is already a trigger named `%s`\n"
				 "Choose another name, or use `sillage remove-trigger` first.",
				 trigger->name);
	return table_add(&triggers->by_name, NAME_KEY(trigger->owner, trigger->name), trigger, err);
}

static int invent_name(struct triggers *triggers, struct trigger *trigger, struct error *err)
{
	do {
		free(trigger->name);
		trigger->name = text_format("trigger%" PRIu64, triggers->next_number++);
		if (!trigger->name)
			return error_no_memory(err);
	} while (table_find(&triggers->by_name, NAME_KEY(trigger->owner, trigger->name)));
	return claim_name(triggers, trigger, err);
}

/* Names that are given come first, so that none of them is invented for another trigger. */
static int claim_names(struct call *call, struct error *err)
{
	struct triggers *triggers = &call->state->triggers;
	struct trigger *trigger;

	list_for_each(trigger, &call->request.triggers)
		if (trigger->name && claim_name(triggers, trigger, err))
			return -1;
	list_for_each(trigger, &call->request.triggers)
		if ((!trigger->name && invent_name(triggers, trigger, err)) ||
		    schema_append_text(&call->reply.names, trigger->name, err))
			return -1;
	return 0;
}

/* What is not there yet of a session and its channel, as an error. */
static int check_target(const struct call *call, const char *session_name, enum trace_domain domain,
			const char *channel, bool is_map, struct error *err)
{
	const struct session *session =
		session_name ? sessions_find(call->state, session_name) : NULL;

	if (session_name && !session)
		return error_set(err, ESRCH, "there is no session named `%s`", session_name);
	if (session && sessions_check_access(session, call->client, err))
		return -1;
	if (!session || !channel)
		return 0;
	if (is_map)
		return maps_require_channel(session, domain, channel, err) ? 0 : -1;
	return session_require_channel(session, domain, channel, err) ? 0 : -1;
}

static int warn_of_targets(struct call *call, const struct trigger *trigger, struct error *err)
{
	const struct condition *condition = &trigger->condition;
	struct error warning;
	int is_missing = check_target(call, condition->session, condition->domain,
				      condition->channel, false, &warning);

	for (size_t i = 0; !is_missing && i < trigger->actions.count; i++) {
		const struct action *action = trigger->actions.items[i];

		is_missing = check_target(call, action->session, action->domain, action->channel,
					  true, &warning);
	}
	if (!is_missing)
		return 0;
	error_prefix(&warning, "trigger `%s` names something that %s", trigger->name,
		     warning.code == EPERM ? "it cannot use" : "does not exist yet");
	return schema_append_text(&call->reply.warnings, warning.message, err);
}

/* Apps make a state dump only for the channels that record it. */
static int warn_of_dump(struct call *call, const struct trigger *trigger, struct error *err)
{
	const struct event_rule *rule = trigger->condition.rule;
	struct error warning;

	if (!rule || !class_is_state(&(struct sillage_class){ .name = rule->pattern }))
		return 0;
	error_format(&warning, 0,
		     "trigger `%s` will never fire: the state dump can only be recorded",
		     trigger->name);
	return schema_append_text(&call->reply.warnings, warning.message, err);
}

static int warn(struct call *call, struct error *err)
{
	const struct trigger *trigger;
	struct list rules = { 0 };
	int result = 0;

	list_for_each(trigger, &call->request.triggers)
		if (warn_of_targets(call, trigger, err) || warn_of_dump(call, trigger, err) ||
		    (trigger->condition.rule && list_append(&rules, trigger->condition.rule, err)))
			result = -1;
	if (!result)
		result = advise_on_filters(call, &rules, err);
	list_release(&rules, NULL);
	return result;
}

static int enter(struct triggers *triggers, const struct list *added, struct error *err)
{
	struct trigger *trigger;

	list_for_each(trigger, added)
		if (list_append(&triggers->all, trigger, err) ||
		    watchers_add(triggers, trigger, err))
			return -1;
	return 0;
}

/* For triggers in the order in which they came, even if they were only partly entered. */
static void forget(struct triggers *triggers, const struct list *gone)
{
	const struct trigger *trigger;

	list_for_each(trigger, gone)
		if (trigger->name && table_find(&triggers->by_name,
						NAME_KEY(trigger->owner, trigger->name)) == trigger)
			table_remove(&triggers->by_name, NAME_KEY(trigger->owner, trigger->name));
	watchers_remove(triggers, gone);
	list_subtract(&triggers->all, gone);
}

static int check_has_room(const struct call *call, struct error *err)
{
	const struct list *all = &call->state->triggers.all;
	size_t count = call->request.triggers.count;
	const struct trigger *trigger;

	if (all->count + count > MAX_TRIGGERS)
		return error_set(err, E2BIG, "a daemon has at most %s triggers",
				 format_count(MAX_TRIGGERS).text);
	if (!call_is_members(call))
		return 0;
	list_for_each(trigger, all)
		count += trigger->owner == call->client;
	if (count <= MEMBER_MAX_TRIGGERS)
		return 0;
	return error_set(err, E2BIG, "a member of the tracing group has at most %s triggers",
			 format_count(MEMBER_MAX_TRIGGERS).text);
}

int triggers_add(struct call *call, struct error *err)
{
	struct triggers *triggers = &call->state->triggers;
	struct list *added = &call->request.triggers;
	uint64_t next_number = triggers->next_number;
	struct trigger *trigger;

	if (check_has_room(call, err))
		return -1;
	list_for_each(trigger, added)
		if (prepare(call, trigger, err))
			return added->count > 1 ? error_prefix(err, "trigger %zu", trigger_at + 1)
						: -1;
	if (claim_names(call, err) || warn(call, err) || enter(triggers, added, err) ||
	    tracer_add_triggers(call->state->tracer, added, err)) {
		forget(triggers, added);
		triggers->next_number = next_number;
		return -1;
	}
	call->reply.client = call->client;
	list_release(added, NULL);
	return 0;
}

static void destroy(struct daemon_state *state, struct list *gone)
{
	tracer_remove_triggers(state->tracer, gone);
	forget(&state->triggers, gone);
	schema_release_list(&trigger_schema, gone);
}

static struct trigger *require_trigger(const struct triggers *triggers, uint32_t owner,
				       const char *name, struct error *err)
{
	struct trigger *trigger = table_find(&triggers->by_name, NAME_KEY(owner, name));

	if (!trigger)
		error_format(err, ENOENT,
			     "there is no trigger named `%.255s`\n"
			     "`sillage list-triggers` shows the triggers.",
			     name);
	return trigger;
}

/* Fills `gone` in the order of the daemon's list. */
static int choose(const struct call *call, uint32_t owner, struct table *named, struct list *gone,
		  struct error *err)
{
	const struct triggers *triggers = &call->state->triggers;
	struct trigger *trigger;
	const char *name;

	list_for_each(name, &call->request.names) {
		trigger = require_trigger(triggers, owner, name, err);
		if (!trigger)
			return -1;
		if (!table_find(named, table_key(trigger->name)) &&
		    table_add(named, table_key(trigger->name), trigger, err))
			return -1;
	}
	list_for_each(trigger, &triggers->all)
		if (table_find(named, table_key(trigger->name)) && list_append(gone, trigger, err))
			return -1;
	return 0;
}

int triggers_remove(struct call *call, struct error *err)
{
	uint32_t owner = call->request.has_owner ? call->request.owner : call->client;
	struct table named = { 0 }; /* by the address of the name */
	struct list gone = { 0 };
	int result = check_owner(call, owner, err) ? -1 : choose(call, owner, &named, &gone, err);

	if (!result)
		destroy(call->state, &gone);
	table_release(&named, NULL);
	list_release(&gone, NULL);
	return result;
}

static int describe(struct call *call, struct trigger *trigger, struct error *err)
{
	tracer_read_trigger_stats(call->state->tracer, trigger);
	return schema_append(&trigger_schema, &call->reply.triggers, trigger, err) ? 0 : -1;
}

int triggers_list(struct call *call, struct error *err)
{
	uint32_t owner = call->request.has_owner ? call->request.owner : call->client;
	struct trigger *trigger;
	const char *name;

	list_for_each(name, &call->request.names)
		if (check_owner(call, owner, err) ||
		    !(trigger = require_trigger(&call->state->triggers, owner, name, err)) ||
		    describe(call, trigger, err))
			return -1;
	if (call->request.names.count)
		return 0;
	list_for_each(trigger, &call->state->triggers.all)
		if ((call->client == 0 || trigger->owner == call->client) &&
		    describe(call, trigger, err))
			return -1;
	return 0;
}

void triggers_destroy_all(struct daemon_state *state)
{
	struct list all = state->triggers.all;

	state->triggers.all = (struct list){ 0 };
	destroy(state, &all);
	watchers_release(&state->triggers);
	listeners_release(&state->triggers);
}
