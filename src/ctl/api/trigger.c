#include "ctl/api/trigger.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "ctl/api/action.h"
#include "ctl/api/condition.h"
#include "ctl/api/values.h"
#include "ctl/triggers.h"
#include "protocol/control/wire.h"

struct lttng_trigger {
	struct lttng_condition *condition;
	struct lttng_action *action;
	char *name;
	bool has_owner;
	uid_t owner;
};

struct lttng_triggers {
	struct list items;
};

static enum lttng_trigger_status status(bool is_valid)
{
	return is_valid ? LTTNG_TRIGGER_STATUS_OK : LTTNG_TRIGGER_STATUS_INVALID;
}

struct lttng_trigger *lttng_trigger_create(struct lttng_condition *condition,
					   struct lttng_action *action)
{
	struct lttng_trigger *trigger =
		condition && action ? api_new(lttng_trigger, condition, action) : NULL;

	if (trigger) {
		api_hold(&condition->extra_holders);
		api_hold(&action->extra_holders);
	}
	return trigger;
}

void lttng_trigger_destroy(struct lttng_trigger *trigger)
{
	if (!trigger)
		return;
	lttng_condition_destroy(trigger->condition);
	lttng_action_destroy(trigger->action);
	free(trigger->name);
	free(trigger);
}

enum lttng_trigger_status lttng_trigger_set_owner_uid(struct lttng_trigger *trigger, uid_t uid)
{
	if (!trigger)
		return LTTNG_TRIGGER_STATUS_INVALID;
	if (geteuid() && geteuid() != uid)
		return LTTNG_TRIGGER_STATUS_PERMISSION_DENIED;
	trigger->has_owner = true;
	trigger->owner = uid;
	return LTTNG_TRIGGER_STATUS_OK;
}

enum lttng_trigger_status lttng_trigger_get_owner_uid(const struct lttng_trigger *trigger,
						      uid_t *uid)
{
	if (trigger && uid && !trigger->has_owner)
		return LTTNG_TRIGGER_STATUS_UNSET;
	return status(give(trigger, uid, trigger->owner));
}

enum lttng_trigger_status lttng_trigger_get_name(const struct lttng_trigger *trigger,
						 const char **name)
{
	if (!give(trigger, name, trigger->name))
		return LTTNG_TRIGGER_STATUS_INVALID;
	return *name ? LTTNG_TRIGGER_STATUS_OK : LTTNG_TRIGGER_STATUS_UNSET;
}

struct lttng_condition *lttng_trigger_get_condition(struct lttng_trigger *trigger)
{
	return trigger ? trigger->condition : NULL;
}

const struct lttng_condition *lttng_trigger_get_const_condition(const struct lttng_trigger *trigger)
{
	return trigger ? trigger->condition : NULL;
}

struct lttng_action *lttng_trigger_get_action(struct lttng_trigger *trigger)
{
	return trigger ? trigger->action : NULL;
}

const struct lttng_action *lttng_trigger_get_const_action(const struct lttng_trigger *trigger)
{
	return trigger ? trigger->action : NULL;
}

static enum lttng_error_code import_parts(const struct lttng_trigger *trigger, struct trigger *out)
{
	enum lttng_error_code code = api_import_condition(trigger->condition, &out->condition);

	out->has_owner = trigger->has_owner;
	out->owner = trigger->owner;
	return code == LTTNG_OK ? api_import_actions(trigger->action, out) : code;
}

/* The daemon knows triggers by name, and LTTng knows an anonymous one by what it is. */
static char *name_from_content(const struct trigger *trigger)
{
	struct trigger content = *trigger;
	struct buffer encoded = { 0 };
	char *name = NULL;

	content.has_owner = false;
	content.owner = 0;
	wire_encode(&trigger_schema, &content, &encoded);
	if (!encoded.failed)
		name = text_format("anonymous-%016" PRIx64,
				   hash_bytes(HASH_START, buffer_bytes(&encoded)));
	buffer_release(&encoded);
	return name;
}

enum lttng_error_code api_import_trigger(const struct lttng_trigger *trigger, struct trigger *out)
{
	enum lttng_error_code code = import_parts(trigger, out);

	if (code != LTTNG_OK)
		return code;
	out->name = trigger->name ? strdup(trigger->name) : name_from_content(out);
	return out->name ? LTTNG_OK : api_no_memory();
}

struct lttng_trigger *api_export_trigger(const struct trigger *trigger)
{
	struct lttng_trigger *out =
		api_new(lttng_trigger, .has_owner = true, .owner = trigger->owner);

	if (!out)
		return NULL;
	out->condition = api_export_condition(&trigger->condition);
	out->action = api_export_actions(trigger);
	if (out->condition && out->action && api_keep_text(&out->name, trigger->name))
		return out;
	lttng_trigger_destroy(out);
	return NULL;
}

static enum lttng_error_code add(struct lttng_trigger *trigger, struct trigger *plain)
{
	struct error err;

	if (ctl_add_triggers(list_of(plain), NULL, &err))
		return api_outcome(true, &err, .exists = LTTNG_ERR_TRIGGER_EXISTS,
				   .invalid = LTTNG_ERR_INVALID_TRIGGER,
				   .missing = LTTNG_ERR_PROBE_LOCATION_INVAL,
				   .other = { ENOEXEC, LTTNG_ERR_ELF_PARSING });
	trigger->has_owner = true;
	trigger->owner = plain->owner;
	return LTTNG_OK;
}

static enum lttng_error_code register_as(struct lttng_trigger *trigger, const char *name,
					 bool is_anonymous)
{
	struct trigger plain = { 0 };
	enum lttng_error_code code;

	if (!trigger)
		return api_bad_argument();
	if (trigger->name)
		return api_refuse(LTTNG_ERR_INVALID, "the trigger was registered before, as `%s`",
				  trigger->name);
	if (!api_keep_text(&plain.name, name))
		return api_no_memory();
	code = is_anonymous ? api_import_trigger(trigger, &plain) : import_parts(trigger, &plain);
	if (code == LTTNG_OK)
		code = add(trigger, &plain);
	if (code == LTTNG_OK && !is_anonymous) {
		trigger->name = plain.name;
		plain.name = NULL;
	}
	schema_release(&trigger_schema, &plain);
	return code;
}

enum lttng_error_code lttng_register_trigger_with_name(struct lttng_trigger *trigger,
						       const char *name)
{
	return register_as(trigger, name, !name);
}

enum lttng_error_code lttng_register_trigger_with_automatic_name(struct lttng_trigger *trigger)
{
	return register_as(trigger, NULL, false);
}

int lttng_register_trigger(struct lttng_trigger *trigger)
{
	return api_int(register_as(trigger, NULL, true));
}

int lttng_unregister_trigger(const struct lttng_trigger *trigger)
{
	struct trigger plain = { 0 };
	enum lttng_error_code code =
		trigger ? api_import_trigger(trigger, &plain) : api_bad_argument();
	struct error err;

	if (code == LTTNG_OK)
		code = api_outcome(ctl_remove_triggers(list_of(plain.name),
						       plain.has_owner ? &plain.owner : NULL, &err),
				   &err, .missing = LTTNG_ERR_TRIGGER_NOT_FOUND);
	schema_release(&trigger_schema, &plain);
	return api_int(code);
}

static struct lttng_triggers *export_triggers(const struct list *list)
{
	struct lttng_triggers *triggers = api_new(lttng_triggers);
	const struct trigger *plain;
	struct error err;

	list_for_each(plain, list) {
		struct lttng_trigger *trigger = triggers ? api_export_trigger(plain) : NULL;

		if (!trigger || list_append(&triggers->items, trigger, &err)) {
			lttng_trigger_destroy(trigger);
			lttng_triggers_destroy(triggers);
			return NULL;
		}
	}
	return triggers;
}

enum lttng_error_code lttng_list_triggers(struct lttng_triggers **triggers)
{
	struct list list = { 0 };
	struct error err;

	if (!give(true, triggers, NULL))
		return api_bad_argument();
	if (ctl_list_triggers(&list, &err))
		return api_outcome(true, &err);
	*triggers = export_triggers(&list);
	schema_release_list(&trigger_schema, &list);
	return *triggers ? LTTNG_OK : api_no_memory();
}

enum lttng_trigger_status lttng_triggers_get_count(const struct lttng_triggers *triggers,
						   unsigned int *count)
{
	return status(give(triggers, count, triggers->items.count));
}

const struct lttng_trigger *lttng_triggers_get_at_index(const struct lttng_triggers *triggers,
							unsigned int index)
{
	return triggers ? api_item(&triggers->items, index) : NULL;
}

void lttng_triggers_destroy(struct lttng_triggers *triggers)
{
	struct lttng_trigger *trigger;

	if (!triggers)
		return;
	list_for_each(trigger, &triggers->items)
		lttng_trigger_destroy(trigger);
	list_release(&triggers->items, NULL);
	free(triggers);
}
