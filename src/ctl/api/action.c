#include "ctl/api/action.h"

#include "ctl/api/map_channel.h"
#include "ctl/api/snapshot.h"
#include "ctl/api/values.h"

#define TYPE(name) LTTNG_ACTION_TYPE_##name
#define IS(action, name) ((action) && (action)->type == TYPE(name))

static const enum lttng_action_type types[] = {
	[ACTION_NOTIFY] = TYPE(NOTIFY),
	[ACTION_INCREMENT] = TYPE(INCREMENT_MAP_VALUE),
	[ACTION_START_SESSION] = TYPE(START_SESSION),
	[ACTION_STOP_SESSION] = TYPE(STOP_SESSION),
	[ACTION_ROTATE_SESSION] = TYPE(ROTATE_SESSION),
	[ACTION_SNAPSHOT_SESSION] = TYPE(SNAPSHOT_SESSION),
};

static enum lttng_action_status status(bool is_valid)
{
	return is_valid ? LTTNG_ACTION_STATUS_OK : LTTNG_ACTION_STATUS_INVALID;
}

/* Gives a value that may not have been set. */
#define GET(is_valid, is_set, out, value)                             \
	((is_valid) && (out) && !(is_set) ? LTTNG_ACTION_STATUS_UNSET \
					  : status(give(is_valid, out, value)))

enum lttng_action_type lttng_action_get_type(const struct lttng_action *action)
{
	return action ? action->type : TYPE(UNKNOWN);
}

void lttng_action_destroy(struct lttng_action *action)
{
	struct lttng_action *member;

	if (!action || !api_let_go(&action->extra_holders))
		return;
	list_for_each(member, &action->members)
		lttng_action_destroy(member);
	list_release(&action->members, NULL);
	lttng_snapshot_output_destroy(action->output);
	free(action->session);
	free(action->channel);
	free(action->key.text);
	free(action);
}

static struct lttng_action *create(enum lttng_action_type type)
{
	return api_new(lttng_action, .type = type, .rate.plain = { RATE_EVERY, 1 });
}

static enum lttng_action_status set_text(char **kept, const char *text)
{
	if (!text || !*text)
		return LTTNG_ACTION_STATUS_INVALID;
	return api_keep_text(kept, text) ? LTTNG_ACTION_STATUS_OK : LTTNG_ACTION_STATUS_ERROR;
}

#define NAME_ACCESSORS(prefix, kind, property, member)                                     \
	enum lttng_action_status lttng_action_##prefix##_set_##property(                   \
		struct lttng_action *action, const char *name)                             \
	{                                                                                  \
		return IS(action, kind) ? set_text(&action->member, name) : status(false); \
	}                                                                                  \
	enum lttng_action_status lttng_action_##prefix##_get_##property(                   \
		const struct lttng_action *action, const char **name)                      \
	{                                                                                  \
		return GET(IS(action, kind), action->member, name, action->member);        \
	}

#define RATED_ACTION(prefix, kind)                                                          \
	struct lttng_action *lttng_action_##prefix##_create(void)                           \
	{                                                                                   \
		return create(TYPE(kind));                                                  \
	}                                                                                   \
	enum lttng_action_status lttng_action_##prefix##_set_rate_policy(                   \
		struct lttng_action *action, const struct lttng_rate_policy *policy)        \
	{                                                                                   \
		if (IS(action, kind) && policy)                                             \
			action->rate = *policy;                                             \
		return status(IS(action, kind) && policy);                                  \
	}                                                                                   \
	enum lttng_action_status lttng_action_##prefix##_get_rate_policy(                   \
		const struct lttng_action *action, const struct lttng_rate_policy **policy) \
	{                                                                                   \
		return status(give(IS(action, kind), policy, &action->rate));               \
	}

#define SESSION_ACTION(prefix, kind) \
	RATED_ACTION(prefix, kind)   \
	NAME_ACCESSORS(prefix, kind, session_name, session)

RATED_ACTION(notify, NOTIFY)
SESSION_ACTION(start_session, START_SESSION)
SESSION_ACTION(stop_session, STOP_SESSION)
SESSION_ACTION(rotate_session, ROTATE_SESSION)
SESSION_ACTION(snapshot_session, SNAPSHOT_SESSION)
NAME_ACCESSORS(increment_map_value, INCREMENT_MAP_VALUE, target_session_name, session)
NAME_ACCESSORS(increment_map_value, INCREMENT_MAP_VALUE, target_channel_name, channel)

enum lttng_action_status
lttng_action_snapshot_session_set_output(struct lttng_action *action,
					 struct lttng_snapshot_output *output)
{
	if (!IS(action, SNAPSHOT_SESSION) || !output)
		return LTTNG_ACTION_STATUS_INVALID;
	if (action->output != output)
		lttng_snapshot_output_destroy(action->output);
	action->output = output;
	return LTTNG_ACTION_STATUS_OK;
}

enum lttng_action_status
lttng_action_snapshot_session_get_output(const struct lttng_action *action,
					 const struct lttng_snapshot_output **output)
{
	return GET(IS(action, SNAPSHOT_SESSION), action->output, output, action->output);
}

struct lttng_action *lttng_action_increment_map_value_create(void)
{
	return create(TYPE(INCREMENT_MAP_VALUE));
}

enum lttng_action_status
lttng_action_increment_map_value_set_target_channel_type(struct lttng_action *action,
							 enum lttng_map_channel_type type)
{
	if (!IS(action, INCREMENT_MAP_VALUE) || (unsigned int)type > LTTNG_MAP_CHANNEL_TYPE_USER)
		return LTTNG_ACTION_STATUS_INVALID;
	action->has_channel_type = true;
	action->channel_type = type;
	return LTTNG_ACTION_STATUS_OK;
}

enum lttng_action_status
lttng_action_increment_map_value_get_target_channel_type(const struct lttng_action *action,
							 enum lttng_map_channel_type *type)
{
	return GET(IS(action, INCREMENT_MAP_VALUE), action->has_channel_type, type,
		   action->channel_type);
}

enum lttng_action_status
lttng_action_increment_map_value_set_key_template(struct lttng_action *action,
						  const struct lttng_key_template *key)
{
	return IS(action, INCREMENT_MAP_VALUE) && key ? set_text(&action->key.text, key->text)
						      : status(false);
}

enum lttng_action_status
lttng_action_increment_map_value_get_key_template(const struct lttng_action *action,
						  const struct lttng_key_template **key)
{
	return GET(IS(action, INCREMENT_MAP_VALUE), action->key.text, key, &action->key);
}

struct lttng_action *lttng_action_list_create(void)
{
	return create(TYPE(LIST));
}

enum lttng_action_status lttng_action_list_add_action(struct lttng_action *list,
						      struct lttng_action *action)
{
	struct error err;

	if (!IS(list, LIST) || !action || IS(action, LIST))
		return LTTNG_ACTION_STATUS_INVALID;
	if (list_append(&list->members, action, &err))
		return LTTNG_ACTION_STATUS_ERROR;
	api_hold(&action->extra_holders);
	return LTTNG_ACTION_STATUS_OK;
}

enum lttng_action_status lttng_action_list_get_count(const struct lttng_action *list,
						     unsigned int *count)
{
	return status(give(IS(list, LIST), count, list->members.count));
}

const struct lttng_action *lttng_action_list_get_at_index(const struct lttng_action *list,
							  unsigned int index)
{
	return list ? api_item(&list->members, index) : NULL;
}

static enum lttng_error_code import_action(const struct lttng_action *action, struct list *out)
{
	struct action plain = { 0, action->rate.plain, action->session, action->channel,
				action->key.text };
	struct snapshot_output output = { 0 };
	enum lttng_error_code code = LTTNG_OK;
	struct error err;

	while (types[plain.kind] != action->type)
		plain.kind++;
	if (plain.kind == ACTION_INCREMENT && !action->has_channel_type)
		return api_refuse(LTTNG_ERR_INVALID_TRIGGER, "the action needs a channel type");
	if (plain.kind == ACTION_INCREMENT)
		plain.domain = map_domain(action->channel_type);
	if (action->output)
		code = api_import_output(action->output, &output);
	plain.snapshot_name = output.name;
	plain.snapshot_path = output.path;
	plain.snapshot_max_size = output.max_size;
	if (code == LTTNG_OK && !schema_append(&action_schema, out, &plain, &err))
		code = api_no_memory();
	schema_release(&snapshot_output_schema, &output);
	return code;
}

enum lttng_error_code api_import_actions(const struct lttng_action *action, struct trigger *trigger)
{
	enum lttng_error_code code = LTTNG_OK;
	const struct lttng_action *member;

	trigger->has_bare_action = action->type != TYPE(LIST);
	if (trigger->has_bare_action)
		return import_action(action, &trigger->actions);
	list_for_each(member, &action->members)
		if (code == LTTNG_OK)
			code = import_action(member, &trigger->actions);
	return code;
}

static struct lttng_action *export_action(const struct action *action)
{
	const struct snapshot_output output = { action->snapshot_name, 0, action->snapshot_path,
						action->snapshot_max_size };
	const bool has_output = output.name || output.path || output.max_size;
	struct lttng_action *out =
		api_new(lttng_action, .type = types[action->kind], .rate.plain = action->rate,
			.has_channel_type = true, .channel_type = map_type(action->domain));

	if (out && has_output)
		out->output = api_export_output(&output);
	if (out && (out->output || !has_output) && api_keep_text(&out->session, action->session) &&
	    api_keep_text(&out->channel, action->channel) &&
	    api_keep_text(&out->key.text, action->key))
		return out;
	lttng_action_destroy(out);
	return NULL;
}

struct lttng_action *api_export_actions(const struct trigger *trigger)
{
	const struct action *action;
	struct lttng_action *list;

	if (trigger->has_bare_action && trigger->actions.count == 1)
		return export_action(trigger->actions.items[0]);
	list = create(TYPE(LIST));
	list_for_each(action, &trigger->actions) {
		struct lttng_action *member = export_action(action);

		if (lttng_action_list_add_action(list, member) != LTTNG_ACTION_STATUS_OK) {
			lttng_action_destroy(list);
			list = NULL;
		}
		lttng_action_destroy(member);
	}
	return list;
}
