#include "cli/run/channels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "cli/run/options.h"
#include "cli/run/rules.h"
#include "cli/session/settings.h"
#include "cli/storage/limits.h"
#include "daemon/contexts.h"
#include "model/validate.h"

/* A default of 1 MiB is also the size of the largest event that needs no option. */
#define SUBBUF_SIZE (1 << 20)
#define OBJECTS_SUBBUF_SIZE (128 << 10)
/* So that `view --follow` keeps up, and little is missing if the recorder is killed. */
#define SWITCH_TIMER_US 250000

/* The kernel cannot wait, so it gets larger buffers, unless there are many CPUs to have them. */
static unsigned kernel_factor(void)
{
	int cpus = get_nprocs_conf();

	return cpus <= 8 ? 4 : cpus <= 32 ? 2 : 1;
}

static int add_context(struct channel *channel, const char *type, struct error *err)
{
	struct channel_context context;
	int result = channel_context_parse(channel->domain, type, &context, err);

	if (!result)
		result = contexts_check(channel->domain, &(struct list){ &(void *){ &context }, 1 },
					err);
	if (!result && !channel_contexts_cover(&channel->contexts, &context) &&
	    !schema_append(&channel_context_schema, &channel->contexts, &context, err))
		result = -1;
	schema_release(&channel_context_schema, &context);
	return result;
}

/* A type goes to each domain that has it. */
static int add_contexts(const struct session *session, const char *types, struct error *err)
{
	struct list names = { 0 };
	int result = names_split(types, &names, err);
	struct channel *channel;
	struct error later;

	for (size_t i = 0; !result && i < names.count; i++) {
		result = -1;
		list_for_each(channel, &session->channels)
			result &= add_context(channel, names.items[i], channel_at ? &later : err);
	}
	list_release(&names, free);
	return result;
}

static struct channel *new_channel(struct session *session, enum trace_domain domain,
				   const char *name, struct error *err)
{
	struct channel *channel =
		(domain == DOMAIN_KERNEL ? kernel_channel_create : channel_create)(name);

	if (!channel || list_append(&session->channels, channel, err)) {
		channel_free(channel);
		(void)error_no_memory(err);
		return NULL;
	}
	channel->is_on_demand = domain == DOMAIN_USER; /* so that the command starts at once */
	return add_context(channel, "vpid", err) || add_context(channel, "vtid", err) ? NULL
										      : channel;
}

/* The options are read once, so that what they warn of is said once. */
static int read_sizes(const struct arguments *arguments, struct channel *model, struct error *err)
{
	*model = channel_defaults;
	model->subbuf_size = SUBBUF_SIZE;
	return settings_read_buffer_size(arguments, model, err)
		       ? -1
		       : limits_read(arguments, model, err);
}

static int add_channel(const struct arguments *arguments, struct session *session,
		       const struct channel *model, struct list *rules, struct error *err)
{
	const enum trace_domain domain = event_rule_domain(rules->items[0]);
	struct channel *channel = new_channel(session, domain, DEFAULT_CHANNEL_NAME, err);

	if (!channel)
		return -1;
	channel->rules = *rules;
	*rules = (struct list){ 0 };
	channel->subbuf_size = model->subbuf_size;
	channel->subbuf_count = model->subbuf_count;
	channel->limits = model->limits;
	channel->switch_timer_us = SWITCH_TIMER_US;
	if (domain == DOMAIN_USER)
		channel->blocking_timeout_us =
			arguments_find(arguments, RECORD_DISCARD) ? 0 : BLOCK_FOREVER;
	else if (!arguments_find(arguments, OPTION_SUBBUF_SIZE) &&
		 !arguments_find(arguments, OPTION_NUM_SUBBUF))
		channel->subbuf_count *= kernel_factor();
	return 0;
}

/* A snapshot has one limit. Otherwise the domains share it equally. */
static int read_mode(const struct arguments *arguments, struct recorder *recorder,
		     struct error *err)
{
	struct session *session = recorder->session;
	struct channel *channel;

	session->is_snapshot = arguments_find(arguments, RECORD_SNAPSHOT);
	if (arguments_exclude(arguments, RECORD_SNAPSHOT, RECORD_DISCARD, err))
		return -1;
	list_for_each(channel, &session->channels) {
		const bool is_shared = !session->is_snapshot && session->channels.count > 1;

		if (is_shared)
			channel->limits.disk_size -= channel->limits.disk_size / 2;
		if (disk_limits_validate(&channel->limits, channel->subbuf_size, err))
			return is_shared
				       ? error_prefix(
						 err,
						 "the kernel and the command's tracepoints each get half of the size")
				       : -1;
		if (!session->is_snapshot)
			continue;
		recorder->snapshot_size = channel->limits.disk_size;
		channel->loss_mode = LOSS_OVERWRITE;
		channel->blocking_timeout_us = 0;
		channel->switch_timer_us = channel->limits.disk_size = 0;
	}
	return 0;
}

static bool has_addresses(const struct arguments *arguments, const struct channel *channel)
{
	const struct channel_context *context;

	list_for_each(context, &channel->contexts)
		if (!strcmp(context->name, "ip"))
			return true;
	return arguments_find(arguments, RECORD_PTHREAD);
}

/*
 * The events that explain addresses must not be left out by patterns and filters, nor overwritten
 * by the others. A snapshot with a limit drops the oldest events whatever their channel.
 */
static int keep_objects(const struct arguments *arguments, struct recorder *recorder,
			struct error *err)
{
	struct channel *channel = recorder->session->channels.items[0], *objects;

	if (!has_addresses(arguments, channel))
		return 0;
	if (channel->domain == DOMAIN_USER &&
	    (!recorder->session->is_snapshot || recorder->snapshot_size))
		return arguments_find(arguments, RECORD_EVENT) ||
				       arguments_find(arguments, RECORD_FILTER)
			       ? rules_add_objects(&channel->rules, DOMAIN_USER, err)
			       : 0;
	objects = new_channel(recorder->session, channel->domain, OBJECTS_CHANNEL_NAME, err);
	if (!objects)
		return -1;
	objects->loss_mode = channel->loss_mode;
	if (channel->domain == DOMAIN_KERNEL) {
		objects->subbuf_size = OBJECTS_SUBBUF_SIZE;
		objects->switch_timer_us = channel->switch_timer_us;
	} else if (add_context(objects, "ip", err) || rules_exclude_objects(&channel->rules, err)) {
		/* Babeltrace heeds a dump only in a stream that has addresses. */
		return -1;
	}
	return rules_add_objects(&objects->rules, channel->domain, err);
}

int channels_configure(const struct arguments *arguments, struct recorder *recorder,
		       struct list rules[2], struct error *err)
{
	struct session *session = recorder->session;
	struct channel model;

	if (read_sizes(arguments, &model, err))
		return -1;
	for (enum trace_domain domain = DOMAIN_USER; domain <= DOMAIN_KERNEL; domain++)
		if (rules[domain].count &&
		    add_channel(arguments, session, &model, &rules[domain], err))
			return -1;
	arguments_for_each(option, arguments)
		if (option->id == RECORD_CONTEXT && add_contexts(session, option->value, err))
			return -1;
	return read_mode(arguments, recorder, err) ? -1 : keep_objects(arguments, recorder, err);
}
