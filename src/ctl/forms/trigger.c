#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/glob.h"
#include "base/text.h"
#include "ctl/forms/forms.h"
#include "filter/rule.h"

static void write_errors(struct markup *out, const char *name, const char *counter,
			 const char *description, uint64_t count)
{
	const size_t depth = out->depth;

	markup_open(out, name, MARKUP_LIST);
	if (counter) {
		markup_open(out, "error_query_result", MARKUP_RECORD);
		markup_text(out, "name", counter);
		markup_text(out, "description", description);
		markup_open(out, "error_query_result_counter", MARKUP_RECORD);
		markup_unsigned(out, "value", count);
	}
	markup_close_to(out, depth);
}

static void write_no_errors(struct form_writer *writer, const char *name, const void *any UNUSED)
{
	write_errors(writer->out, name, NULL, NULL, 0);
}

static void write_failures(struct form_writer *writer, const char *name, const void *count)
{
	write_errors(writer->out, name, "total execution failures",
		     "Times that the action was run and failed", *(const uint64_t *)count);
}

/* Apps count on their own, so a trigger that only counts has no message to lose. */
static void write_discarded(struct form_writer *writer, const char *name, const void *object)
{
	const struct trigger *trigger = object;
	const struct action *action;
	bool has_messages = false;

	list_for_each(action, &trigger->actions)
		has_messages |= trigger->condition.rule && action->kind != ACTION_INCREMENT;
	write_errors(writer->out, name, has_messages ? "discarded tracer messages" : NULL,
		     "Matches that did not reach the daemon, for lack of room", trigger->discarded);
}

/* The program around this library may use a decimal comma. Give the result to leave_c_locale(). */
static locale_t enter_c_locale(void)
{
	return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static void leave_c_locale(locale_t before)
{
	locale_t ours = uselocale(before);

	if (ours != before)
		freelocale(ours);
}

/* LTTng's six decimals, or as many more as it takes to read back the same number. */
static void write_ratio(struct form_writer *writer, const char *name, const void *member)
{
	const double ratio = *(const double *)member;
	locale_t before = enter_c_locale();
	char text[32];

	snprintf(text, sizeof(text), "%f", ratio);
	for (int digits = 1; digits <= 17 && strtod(text, NULL) != ratio; digits++)
		snprintf(text, sizeof(text), "%.*g", digits, ratio);
	leave_c_locale(before);
	markup_leaf(writer->out, &(struct markup_leaf){ name, text, true });
}

static int read_ratio(struct form_reader *reader, struct element *element, void *ratio)
{
	const char *text = text_trim(element->text);
	locale_t before = enter_c_locale();
	char *end;

	*(double *)ratio = strtod(text, &end);
	leave_c_locale(before);
	container_of(ratio, struct condition, threshold_ratio)->has_ratio = true;
	if (end != text && !*end)
		return 0;
	return form_fail(reader, element, EBADMSG,
			 "<%s> cannot be `%.64s`: expecting a number such as 0.75", element->name,
			 text);
}

static bool has_ratio(const void *condition)
{
	return ((const struct condition *)condition)->has_ratio;
}

static bool has_no_ratio(const void *condition)
{
	return !has_ratio(condition);
}

static bool has_snapshot_output(const void *object)
{
	const struct action *action = object;

	return action->snapshot_name || action->snapshot_path || action->snapshot_max_size;
}

static int finish_snapshot_output(void *object, struct error *err UNUSED)
{
	struct action *action = object;

	if (action->snapshot_max_size == UINT64_MAX)
		action->snapshot_max_size = 0;
	return 0;
}

/* clang-format off */
#define REQUIRED .is_required = true
#define ERRORS "error_query_results"

#define CONDITION(name, member) MEMBER(name, condition, member)
static const struct form match_form = { ROWS(
	{ CONDITION("event_rule", rule), FORM_OBJECT, &trigger_rule_form, REQUIRED },
	{ CONDITION("capture_descriptors", captures), FORM_CUSTOM, .write = captures_write,
	  .read = captures_read_form }
) };

static const struct form usage_form = { ROWS(
	{ CONDITION("session_name", session), FORM_TEXT, REQUIRED },
	{ CONDITION("channel_name", channel), FORM_TEXT, REQUIRED },
	{ CONDITION("domain", domain), FORM_CHOICE, .words = WORDS("UST", "KERNEL") },
	{ CONDITION("threshold_bytes", threshold_bytes), FORM_UNSIGNED, .applies = has_no_ratio,
	  REQUIRED, .unless = "threshold_ratio" },
	{ CONDITION("threshold_ratio", threshold_ratio), FORM_CUSTOM, .applies = has_ratio,
	  .write = write_ratio, .read = read_ratio }
) };

static const struct form consumed_form = { ROWS(
	{ CONDITION("session_name", session), FORM_TEXT, REQUIRED },
	{ CONDITION("threshold_bytes", threshold_bytes), FORM_UNSIGNED, REQUIRED }
) };

static const struct form rotation_form = { ROWS(
	{ CONDITION("session_name", session), FORM_TEXT, REQUIRED }
) };

static const struct form condition_form = { ROWS(
	{ CONDITION(NULL, kind), FORM_VARIANT,
	  .words = WORDS("condition_event_rule_matches", "condition_buffer_usage_high",
			 "condition_buffer_usage_low", "condition_session_consumed_size",
			 "condition_session_rotation_ongoing", "condition_session_rotation_completed"),
	  .forms = (const struct form *const[]){ &match_form, &usage_form, &usage_form,
						 &consumed_form, &rotation_form, &rotation_form } }
) };

#define ACTION(name, member) MEMBER(name, action, member)
#define TARGET { ACTION("session_name", session), FORM_TEXT, REQUIRED }
#define RATE { WHOLE("rate_policy"), FORM_GROUP, &rate_form }
static const struct form rate_form = { ROWS(
	{ ACTION(NULL, rate.kind), FORM_VARIANT,
	  .words = WORDS("rate_policy_every_n", "rate_policy_once_after_n"),
	  .forms = (const struct form *const[]){
		  FORM({ ACTION("interval", rate.count), FORM_UNSIGNED, REQUIRED }),
		  FORM({ ACTION("threshold", rate.count), FORM_UNSIGNED, REQUIRED }) } }
) };

static const struct form notify_form = { ROWS(RATE) };
static const struct form control_form = { ROWS(TARGET, RATE) };

static const struct form increment_form = { ROWS(
	TARGET,
	{ ACTION("channel_type", domain), FORM_CHOICE, .words = domain_names },
	{ ACTION("channel_name", channel), FORM_TEXT, REQUIRED },
	{ ACTION("key_template", key), FORM_TEXT, REQUIRED }
) };

static const struct form snapshot_target_form = {
	ROWS({ ACTION("name", snapshot_name), FORM_TEXT, .omits_zero = true },
	     { ACTION("ctrl_url", snapshot_path), FORM_CUSTOM, .omits_zero = true,
	       .write = output_write_urls, .read = output_read_control_url },
	     { ACTION("data_url", snapshot_path), FORM_CUSTOM, .read = output_read_data_url },
	     { ACTION("max_size", snapshot_max_size), FORM_UNSIGNED, .omits_zero = true }),
	.finish = finish_snapshot_output,
};

static const struct form snapshot_form = { ROWS(
	TARGET,
	{ WHOLE("output"), FORM_GROUP, &snapshot_target_form, .applies = has_snapshot_output },
	RATE
) };

static const struct form action_form = { ROWS(
	{ ACTION(NULL, kind), FORM_VARIANT,
	  .words = WORDS("action_notify", "action_increment_map_value", "action_start_session",
			 "action_stop_session", "action_rotate_session", "action_snapshot_session"),
	  .forms = (const struct form *const[]){ &notify_form, &increment_form, &control_form,
						 &control_form, &control_form, &snapshot_form } },
	{ ACTION(ERRORS, stats.failures), FORM_CUSTOM, .views = VIEW_FULL, .write = write_failures }
) };

static const struct form action_list_form = { ROWS(
	{ MEMBER("action_list", trigger, actions), FORM_LIST, &action_form, .item = "action" }
) };
/* clang-format on */

static void write_actions(struct form_writer *writer, const char *name, const void *object)
{
	const struct trigger *trigger = object;

	if (trigger->has_bare_action)
		form_write(writer, name, &action_form, trigger->actions.items[0]);
	else
		form_write(writer, name, &action_list_form, trigger);
}

static int read_action(struct form_reader *reader, struct element *element, struct trigger *trigger)
{
	struct action *action = trigger_add_action(trigger, ACTION_NOTIFY, reader->err);

	return action ? form_read(reader, element, &action_form, action) : -1;
}

static int read_action_list(struct form_reader *reader, struct element *element, void *trigger)
{
	element_for_each(child, element)
	{
		if (strcmp(child->name, "action") != 0)
			return form_fail(reader, child, EBADMSG, "expecting an <action>");
		if (read_action(reader, child, trigger))
			return -1;
	}
	return 0;
}

static int read_actions(struct form_reader *reader, struct element *element, void *object)
{
	struct trigger *trigger = object;

	trigger->has_bare_action = !element_find(element, "action_list");
	if (trigger->has_bare_action)
		return read_action(reader, element, trigger);
	return form_read(reader, element,
			 FORM({ WHOLE("action_list"), FORM_CUSTOM, .read = read_action_list }),
			 trigger);
}

static int finish_trigger(void *object, struct error *err)
{
	struct trigger *trigger = object;

	return trigger_validate(trigger, err)
		       ? -1
		       : condition_check_expressions(&trigger->condition, err);
}

/* clang-format off */
static const struct form_row trigger_rows[] = {
	{ MEMBER("name", trigger, name), FORM_TEXT, REQUIRED },
	{ MEMBER("owner_uid", trigger, owner), FORM_UNSIGNED, .views = VIEW_REPORTS },
	{ WHOLE("condition"), FORM_GROUP,
	  FORM({ MEMBER(NULL, trigger, condition), FORM_GROUP, &condition_form },
	       { WHOLE(ERRORS), FORM_CUSTOM, .views = VIEW_FULL, .write = write_discarded }),
	  REQUIRED },
	{ WHOLE("action"), FORM_CUSTOM, .write = write_actions, .read = read_actions, REQUIRED },
	{ WHOLE(ERRORS), FORM_CUSTOM, .views = VIEW_FULL, .write = write_no_errors },
	{ 0 },
};
/* clang-format on */

const struct form trigger_form = { trigger_rows, &trigger_schema, .finish = finish_trigger };

/*
 * A file has all the triggers of its daemon, whether they have to do with its session or not, so
 * those of agents do not keep it from loading.
 */
int trigger_read(struct form_reader *reader, struct element *element, struct trigger **trigger)
{
	const struct element *match =
		element_find(element_find(element, "condition"), condition_form.rows->words[0]);
	const struct element *rule = element_find(match, "event_rule");
	const struct element *kind = rule ? rule->children : NULL;
	const struct element *name = element_find(element, "name");

	*trigger = NULL;
	if (kind && glob_match("event_rule_*_logging", kind->name))
		return form_warn(reader, element, "trigger `%.255s` is left out: " NO_AGENTS,
				 name ? name->text : "");
	*trigger = form_read_new(reader, element, &trigger_form);
	return *trigger ? 0 : -1;
}
