/* Channels of both kinds, with their rules and contexts. */
#include <stdlib.h>
#include <string.h>

#include "base/trim.h"
#include "ctl/forms/forms.h"
#include "event/level.h"
#include "filter/rule.h"
#include "model/validate.h"
#include "protocol/control/wire.h"

static bool has_level(const void *rule)
{
	return ((const struct event_rule *)rule)->level_match != LEVEL_ANY;
}

static void write_level_name(struct form_writer *writer, const char *name, const void *level)
{
	markup_text(writer->out, name, level_name(*(const int32_t *)level));
}

/* To LTTng, `ALL` is every type of the domain, and user space has but one. */
static int read_event_type(struct form_reader *reader, struct element *element, void *rule)
{
	static const struct form_row row = { .kind = FORM_FIXED, .fixed = "TRACEPOINT" };

	return strcmp(element->text, "ALL") ? form_read_row(reader, element, &row, rule) : 0;
}

static void write_event_type(struct form_writer *writer, const char *name, const void *rule UNUSED)
{
	markup_text(writer->out, name, "TRACEPOINT");
}

void *event_rule_form_create(void)
{
	struct event_rule *rule = event_rule_create("*");

	if (rule)
		rule->level = -1;
	return rule;
}

int event_rule_form_finish(void *object, struct error *err)
{
	struct event_rule *rule = object;
	struct list exclusions = rule->exclusions;
	int result = 0;

	if (rule->level_match == LEVEL_ANY)
		rule->level = 0;
	if (rule->level == -1)
		return error_set(err, EINVAL, "the rule has a type of log level, but no level");
	if (rule->filter && !*rule->filter) {
		free(rule->filter);
		rule->filter = NULL;
	}
	if (event_rule_validate(rule, err) || rule_check_filter(rule, err))
		return -1;
	rule->exclusions = (struct list){ 0 };
	for (size_t i = 0; !result && i < exclusions.count; i++)
		result = event_rule_exclude(rule, exclusions.items[i], err);
	list_release(&exclusions, free);
	return result;
}

static void identify_rule(const void *object, struct buffer *key)
{
	struct event_rule conditions = *(const struct event_rule *)object;

	conditions.enabled = false;
	wire_encode(&event_rule_schema, &conditions, key);
}

static const char *const level_matches[] = { "ALL", "RANGE", "SINGLE", NULL };

/* clang-format off */
#define RULE(name, member) MEMBER(name, event_rule, member)
static const struct form_row event_rule_rows[] = {
	{ RULE("name", pattern), FORM_TEXT },
	{ WHOLE("type"), FORM_CUSTOM, .write = write_event_type, .read = read_event_type },
	{ RULE("enabled", enabled), FORM_BOOL },
	{ RULE("filter", filter), FORM_TEXT, .views = VIEW_SAVED, .omits_zero = true },
	{ RULE("filter_expression", filter), FORM_TEXT, .views = VIEW_FULL, .omits_zero = true },
	{ RULE("loglevel", level), FORM_SIGNED, .views = VIEW_SAVED, .applies = has_level },
	{ RULE("loglevel", level), FORM_CUSTOM, .views = VIEW_REPORTS, .applies = has_level,
	  .write = write_level_name },
	{ RULE("loglevel_type", level_match), FORM_CHOICE, .words = level_matches,
	  .views = VIEW_SAVED },
	{ RULE("loglevel_type", level_match), FORM_CHOICE, .words = level_matches,
	  .views = VIEW_REPORTS, .omits_zero = true },
	{ RULE("exclusions", exclusions), FORM_LIST, .item = "exclusion", .views = VIEW_SAVED,
	  .omits_zero = true },
	{ RULE("exclusions", exclusions), FORM_LIST, .item = "exclusion", .views = VIEW_REPORTS },
	{ WHOLE("attributes"), FORM_REFUSED, .fixed = NO_KERNEL },
	{ 0 },
};
/* clang-format on */

const struct form event_rule_form = { event_rule_rows, &event_rule_schema, event_rule_form_create,
				      event_rule_form_finish, identify_rule };

static bool is_counter(const void *context)
{
	return ((const struct channel_context *)context)->is_counter;
}

/* The type of a context is its name in capitals. */
static void write_context_type(struct form_writer *writer, const char *name, const void *context)
{
	char type[CLASS_MAX_NAME + 1] = "";

	strncat(type, ((const struct channel_context *)context)->name, CLASS_MAX_NAME);
	for (char *at = type; *at; at++)
		*at = *at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at;
	if (!is_counter(context))
		markup_text(writer->out, name, type);
}

static int read_context_type(struct form_reader *reader, struct element *element, void *object)
{
	struct channel_context *context = object;

	if (context->name)
		return form_fail(reader, element, EBADMSG, "a context has a <type> or a <perf>");
	for (enum context_kind kind = 0; kind < CONTEXT_USAGE; kind++) {
		if (strcasecmp(context_name(kind), text_trim(element->text)) != 0)
			continue;
		context->name = strdup(context_name(kind));
		return context->name ? 0 : error_no_memory(reader->err);
	}
	return form_fail(reader, element, ENOTSUP,
			 "there is no user space context `%.64s`\n"
			 "`sillage add-context --list` names those that there are.",
			 text_trim(element->text));
}

static int finish_counter(void *context, struct error *err UNUSED)
{
	((struct channel_context *)context)->is_counter = true;
	return 0;
}

static int finish_context(void *context, struct error *err)
{
	if (!((struct channel_context *)context)->name)
		return error_set(err, EINVAL, "<context> lacks <type>");
	return channel_contexts_validate(&(struct list){ &context, 1 }, err);
}

/* clang-format off */
#define CONTEXT(name, member) MEMBER(name, channel_context, member)
static const struct form counter_form = {
	ROWS({ CONTEXT("type", counter.type), FORM_UNSIGNED, .is_required = true },
	     { CONTEXT("config", counter.config), FORM_UNSIGNED, .is_required = true },
	     { CONTEXT("name", name), FORM_TEXT, .is_required = true }),
	.finish = finish_counter,
};

const struct form channel_context_form = {
	ROWS({ WHOLE("perf"), FORM_GROUP, &counter_form, .applies = is_counter },
	     { WHOLE("type"), FORM_CUSTOM, .write = write_context_type, .read = read_context_type },
	     { WHOLE("app"), FORM_REFUSED, .fixed = NO_AGENTS },
	     { CONTEXT("event_pattern", events), FORM_TEXT, .omits_zero = true }),
	&channel_context_schema, .finish = finish_context,
};
/* clang-format on */

/*
 * LTTng saves a CPU_ID with every channel that has a buffer for each CPU, where it stands for the
 * `cpu_id` of the packets. So only a second one asks for a field in the records.
 */
static void write_contexts(struct form_writer *writer, const char *name, const void *object)
{
	const struct channel_context cpu = { (char *)context_name(CONTEXT_CPU_ID) }, *context;
	const struct channel *channel = object;

	if (channel->allocation != BUFFERS_PER_CPU && !channel->contexts.count)
		return;
	markup_open(writer->out, name, MARKUP_LIST);
	if (channel->allocation == BUFFERS_PER_CPU)
		form_write(writer, "context", &channel_context_form, &cpu);
	list_for_each(context, &channel->contexts)
		form_write(writer, "context", &channel_context_form, context);
	markup_close(writer->out);
}

static int read_contexts(struct form_reader *reader, struct element *element, void *object)
{
	static const struct form_row row = { MEMBER(NULL, channel, contexts), FORM_LIST,
					     &channel_context_form, .item = "context" };
	const struct channel_context cpu = { (char *)context_name(CONTEXT_CPU_ID) };
	struct channel *channel = object;
	struct channel_context *context;

	if (form_read_row(reader, element, &row, channel))
		return -1;
	list_for_each(context, &channel->contexts) {
		if (channel->allocation != BUFFERS_PER_CPU ||
		    !schema_equal(&channel_context_schema, context, &cpu))
			continue;
		list_remove(&channel->contexts, context);
		schema_free(&channel_context_schema, context);
		break;
	}
	return 0;
}

static void write_discarded(struct form_writer *writer, const char *name, const void *member)
{
	const struct losses *lost = member;

	markup_unsigned(writer->out, name, losses_total(lost) - lost->overwritten);
}

static void write_no_sets(struct form_writer *writer, const char *name, const void *member UNUSED)
{
	markup_open(writer->out, name, MARKUP_LIST);
	markup_close(writer->out);
}

static void write_zero(struct form_writer *writer, const char *name, const void *member UNUSED)
{
	markup_unsigned(writer->out, name, 0);
}

/* clang-format off */
#define CHANNEL(name, member) MEMBER(name, channel, member)
static const struct form settings_form = { ROWS(
	{ CHANNEL("overwrite_mode", loss_mode), FORM_CHOICE, .words = WORDS("DISCARD", "OVERWRITE") },
	{ CHANNEL("subbuffer_size", subbuf_size), FORM_UNSIGNED },
	{ CHANNEL("subbuffer_count", subbuf_count), FORM_UNSIGNED },
	{ CHANNEL("switch_timer_interval", switch_timer_us), FORM_UNSIGNED },
	{ CHANNEL("read_timer_interval", read_timer_us), FORM_UNSIGNED },
	{ CHANNEL("monitor_timer_interval", monitor_timer_us), FORM_UNSIGNED },
	{ CHANNEL("watchdog_timer_interval", watchdog_timer_us), FORM_UNSIGNED },
	{ CHANNEL("blocking_timeout", blocking_timeout_us), FORM_SIGNED },
	{ CHANNEL("allocation_policy", allocation), FORM_CHOICE,
	  .words = WORDS("PER_CPU", "PER_CHANNEL") },
	{ CHANNEL("preallocation_policy", is_on_demand), FORM_CHOICE,
	  .words = WORDS("PREALLOCATE", "ON_DEMAND") },
	{ WHOLE("reclaim_policy"), FORM_REFUSED, .fixed = "buffers keep their memory" },
	{ WHOLE("output_type"), FORM_FIXED, .fixed = "MMAP" },
	{ CHANNEL("tracefile_size", limits.file_size), FORM_UNSIGNED },
	{ CHANNEL("tracefile_count", limits.file_count), FORM_UNSIGNED },
	{ CHANNEL("max_disk_size", limits.disk_size), FORM_UNSIGNED, .omits_zero = true },
	/* Only that of the session says whether it is live. */
	{ WHOLE("live_timer_interval"), FORM_CUSTOM, .write = write_zero },
	{ CHANNEL("discarded_events", stats.lost), FORM_CUSTOM, .views = VIEW_REPORTS,
	  .write = write_discarded },
	{ CHANNEL("lost_packets", stats.lost.overwritten), FORM_UNSIGNED, .views = VIEW_REPORTS }
) };

static const struct form_row channel_rows[] = {
	{ CHANNEL("name", name), FORM_TEXT, .is_required = true },
	{ CHANNEL("enabled", enabled), FORM_BOOL },
	{ WHOLE(NULL), FORM_GROUP, &settings_form, .views = VIEW_SAVED },
	{ WHOLE("attributes"), FORM_GROUP, &settings_form, .views = VIEW_REPORTS },
	{ CHANNEL("events", rules), FORM_LIST, &event_rule_form, .item = "event",
	  .views = VIEW_SAVED | VIEW_FULL },
	{ WHOLE("contexts"), FORM_CUSTOM, .views = VIEW_SAVED, .write = write_contexts,
	  .read = read_contexts },
	{ WHOLE("data_stream_info_sets"), FORM_GROUP,
	  FORM({ WHOLE("sets"), FORM_CUSTOM, .write = write_no_sets },
	       { CHANNEL("total_memory_usage_bytes", stats.memory_used), FORM_UNSIGNED }),
	  .views = VIEW_FULL },
	{ 0 },
};
/* clang-format on */

const struct form channel_form = { channel_rows };

static bool is_per_process(const void *channel)
{
	return ((const struct map_channel *)channel)->ownership == MAP_PER_PROCESS;
}

static void *create_map_channel(void)
{
	return map_channel_create(NULL);
}

static int finish_map_channel(void *object, struct error *err)
{
	struct map_channel *channel = object;

	if (!is_per_process(channel))
		channel->dead_policy = MAP_DEAD_SUM_INTO_SHARED;
	return map_channel_validate(channel, err);
}

/* clang-format off */
#define MAP(name, member) MEMBER(name, map_channel, member)
static const struct form saved_map_form = { ROWS(
	{ WHOLE("key_type"), FORM_FIXED, .fixed = "STRING" },
	{ MAP("value_type", value_type), FORM_CHOICE,
	  .words = WORDS("SIGNED_INT_MAX", "SIGNED_INT_32", "SIGNED_INT_64") },
	{ MAP("update_policy", update_policy), FORM_CHOICE,
	  .words = WORDS("PER_EVENT", "PER_RULE_MATCH") },
	{ MAP("max_entry_count", max_key_count), FORM_UNSIGNED },
	{ MAP("buffer_ownership", ownership), FORM_CHOICE, .words = WORDS("PER_UID", "PER_PID") },
	{ MAP("dead_group_policy", dead_policy), FORM_CHOICE,
	  .words = WORDS("SUM_INTO_SHARED", "DROP"), .applies = is_per_process }
) };

static const struct form reported_map_form = { ROWS(
	{ WHOLE("enabled"), FORM_FIXED, .fixed = "true" },
	{ MAP("value_type", value_type), FORM_CHOICE, .words = map_value_type_names },
	{ MAP("max_key_count", max_key_count), FORM_UNSIGNED },
	{ MAP("update_policy", update_policy), FORM_CHOICE, .words = map_update_policy_names },
	{ MAP("buffer_ownership", ownership), FORM_CHOICE, .words = WORDS("per-uid", "per-pid") },
	{ MAP("dead_group_policy", dead_policy), FORM_CHOICE, .words = map_dead_policy_names,
	  .applies = is_per_process }
) };

const struct form map_channel_form = {
	ROWS({ MAP("name", name), FORM_TEXT, .is_required = true },
	     { WHOLE(NULL), FORM_GROUP, &saved_map_form, .views = VIEW_SAVED },
	     { WHOLE(NULL), FORM_GROUP, &reported_map_form, .views = VIEW_REPORTS }),
	&map_channel_schema, create_map_channel, finish_map_channel, form_identify_by_name,
};
/* clang-format on */
