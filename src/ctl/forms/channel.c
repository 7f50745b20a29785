/* Channels of both kinds, with their contexts. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ctl/forms/forms.h"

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
		*at = *at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at == '-' ? '_' : *at;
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

/* Which ones the kernel has is for the daemon to say. */
static int read_kernel_context_type(struct form_reader *reader, struct element *element,
				    void *object)
{
	struct channel_context *context = object;

	if (context->name)
		return form_fail(reader, element, EBADMSG, "a context has a <type> or a <perf>");
	context->name = strdup(text_trim(element->text));
	if (!context->name)
		return error_no_memory(reader->err);
	for (char *at = context->name; *at; at++)
		*at = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at;
	if (!strncmp(context->name, "callstack_", strlen("callstack_")))
		*strchr(context->name, '_') = '-';
	return 0;
}

static int finish_counter(void *context, struct error *err UNUSED)
{
	((struct channel_context *)context)->is_counter = true;
	return 0;
}

static int require_type(void *context, struct error *err)
{
	if (!((struct channel_context *)context)->name)
		return error_set(err, EINVAL, "<context> lacks <type>");
	return 0;
}

static int finish_context(void *context, struct error *err)
{
	return require_type(context, err)
		       ? -1
		       : channel_contexts_validate(&(struct list){ &context, 1 }, err);
}

/* clang-format off */
#define CONTEXT(name, member) MEMBER(name, channel_context, member)
static const struct form counter_form = {
	ROWS({ CONTEXT("type", counter.type), FORM_UNSIGNED, .is_required = true },
	     { CONTEXT("config", counter.config), FORM_UNSIGNED, .is_required = true },
	     { CONTEXT("name", name), FORM_TEXT, .is_required = true }),
	.finish = finish_counter,
};

#define CONTEXT_ROWS(read_type) ROWS( \
	{ WHOLE("perf"), FORM_GROUP, &counter_form, .applies = is_counter }, \
	{ WHOLE("type"), FORM_CUSTOM, .write = write_context_type, .read = (read_type) }, \
	{ WHOLE("app"), FORM_REFUSED, .fixed = NO_AGENTS }, \
	{ CONTEXT("event_pattern", events), FORM_TEXT, .omits_zero = true })

const struct form channel_context_form = {
	CONTEXT_ROWS(read_context_type), &channel_context_schema, .finish = finish_context
};
static const struct form kernel_context_form = {
	CONTEXT_ROWS(read_kernel_context_type), &channel_context_schema, .finish = require_type
};
/* clang-format on */

static bool is_user_channel(const void *channel)
{
	return ((const struct channel *)channel)->domain == DOMAIN_USER;
}

/*
 * LTTng saves a CPU_ID with every user-space channel that has a buffer for each CPU, where it
 * stands for the `cpu_id` of the packets. So only a second one asks for a field in the records.
 */
static bool implies_cpu(const struct channel *channel)
{
	return is_user_channel(channel) && channel->allocation == BUFFERS_PER_CPU;
}

static void write_contexts(struct form_writer *writer, const char *name, const void *object)
{
	const struct channel_context cpu = { (char *)context_name(CONTEXT_CPU_ID) }, *context;
	const struct channel *channel = object;

	if (!implies_cpu(channel) && !channel->contexts.count)
		return;
	markup_open(writer->out, name, MARKUP_LIST);
	if (implies_cpu(channel))
		form_write(writer, "context", &channel_context_form, &cpu);
	list_for_each(context, &channel->contexts)
		form_write(writer, "context", &channel_context_form, context);
	markup_close(writer->out);
}

static int read_contexts(struct form_reader *reader, struct element *element, void *object)
{
	const struct form_row row = { MEMBER(NULL, channel, contexts), FORM_LIST,
				      is_user_channel(object) ? &channel_context_form
							      : &kernel_context_form,
				      .item = "context" };
	const struct channel_context cpu = { (char *)context_name(CONTEXT_CPU_ID) };
	struct channel *channel = object;
	struct channel_context *context;

	if (form_read_row(reader, element, &row, channel))
		return -1;
	list_for_each(context, &channel->contexts) {
		if (!implies_cpu(channel) || !schema_equal(&channel_context_schema, context, &cpu))
			continue;
		list_remove(&channel->contexts, context);
		schema_free(&channel_context_schema, context);
		break;
	}
	return 0;
}

static struct form_row rules_row(const char *name, const void *channel)
{
	return (struct form_row){ MEMBER(name, channel, rules), FORM_LIST,
				  is_user_channel(channel) ? &event_rule_form
							   : &kernel_event_rule_form,
				  .item = "event" };
}

static void write_rules(struct form_writer *writer, const char *name, const void *channel)
{
	form_write_rows(writer, FORM(rules_row(name, channel)), channel);
}

static int read_rules(struct form_reader *reader, struct element *element, void *channel)
{
	const struct form_row row = rules_row(NULL, channel);

	return form_read_row(reader, element, &row, channel);
}

static void write_output_type(struct form_writer *writer, const char *name, const void *any UNUSED)
{
	markup_text(writer->out, name, "MMAP");
}

/* LTTng's kernel channels are spliced by default, which changes nothing in their traces. */
static int read_output_type(struct form_reader *reader, struct element *element, void *channel)
{
	static const struct form_row row = { .kind = FORM_FIXED, .fixed = "MMAP" };

	if (!is_user_channel(channel) && !strcasecmp(text_trim(element->text), "SPLICE"))
		return 0;
	return form_read_row(reader, element, &row, channel);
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
	{ CHANNEL("watchdog_timer_interval", watchdog_timer_us), FORM_UNSIGNED,
	  .applies = is_user_channel },
	{ CHANNEL("blocking_timeout", blocking_timeout_us), FORM_SIGNED },
	{ CHANNEL("allocation_policy", allocation), FORM_CHOICE,
	  .words = WORDS("PER_CPU", "PER_CHANNEL"), .applies = is_user_channel },
	{ CHANNEL("preallocation_policy", is_on_demand), FORM_CHOICE,
	  .words = WORDS("PREALLOCATE", "ON_DEMAND"), .applies = is_user_channel },
	{ WHOLE("reclaim_policy"), FORM_REFUSED, .fixed = "buffers keep their memory" },
	{ WHOLE("output_type"), FORM_CUSTOM, .write = write_output_type, .read = read_output_type },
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
	{ WHOLE("events"), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_FULL, .write = write_rules,
	  .read = read_rules },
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

static bool is_user_map(const void *channel)
{
	return ((const struct map_channel *)channel)->domain == DOMAIN_USER;
}

static void *create_kernel_map_channel(void)
{
	struct map_channel *channel = map_channel_create(NULL);

	if (channel)
		channel->domain = DOMAIN_KERNEL;
	return channel;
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
	{ MAP("buffer_ownership", ownership), FORM_CHOICE, .words = WORDS("PER_UID", "PER_PID"),
	  .applies = is_user_map },
	{ MAP("dead_group_policy", dead_policy), FORM_CHOICE,
	  .words = WORDS("SUM_INTO_SHARED", "DROP"), .applies = is_per_process }
) };

static const struct form reported_map_form = { ROWS(
	{ WHOLE("enabled"), FORM_FIXED, .fixed = "true" },
	{ MAP("value_type", value_type), FORM_CHOICE, .words = map_value_type_names },
	{ MAP("max_key_count", max_key_count), FORM_UNSIGNED },
	{ MAP("update_policy", update_policy), FORM_CHOICE, .words = map_update_policy_names },
	{ MAP("buffer_ownership", ownership), FORM_CHOICE, .words = WORDS("per-uid", "per-pid"),
	  .applies = is_user_map },
	{ MAP("dead_group_policy", dead_policy), FORM_CHOICE, .words = map_dead_policy_names,
	  .applies = is_per_process }
) };

static const struct form_row map_rows[] = {
	{ MAP("name", name), FORM_TEXT, .is_required = true },
	{ WHOLE(NULL), FORM_GROUP, &saved_map_form, .views = VIEW_SAVED },
	{ WHOLE(NULL), FORM_GROUP, &reported_map_form, .views = VIEW_REPORTS },
	{ 0 },
};
/* clang-format on */

const struct form map_channel_form = { map_rows, &map_channel_schema, create_map_channel,
				       finish_map_channel, form_identify_by_name };
const struct form kernel_map_channel_form = { map_rows, &map_channel_schema,
					      create_kernel_map_channel, finish_map_channel,
					      form_identify_by_name };
