#include "daemon/channels.h"

#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "base/units.h"
#include "daemon/advice.h"
#include "daemon/contexts.h"
#include "filter/rule.h"
#include "kernel/engine.h"
#include "model/validate.h"
#include "protocol/control/wire.h"

/* Its buffers are made only when the session starts. */
static int check_kernel_size(const struct channel *channel, struct error *err)
{
	const struct ring_geometry geometry = { 1, (uint32_t)channel->subbuf_size,
						(uint32_t)MAX(channel->subbuf_count, 2),
						channel->loss_mode == LOSS_OVERWRITE };

	if (channel->domain == DOMAIN_USER || geometry_ring_size(&geometry) <= KERNEL_MAX_BUFFER)
		return 0;
	return error_set(err, ERANGE,
			 "the sub-buffers of a kernel channel take at most %s for each CPU",
			 format_size(KERNEL_MAX_BUFFER).text);
}

static struct channel *add_channel(struct call *call, const struct channel *wanted,
				   struct error *err)
{
	struct channel fresh = *wanted;

	/* Until here, every step of a change adds or enables a channel. */
	if (call->session->channels.count + call->change.steps.count >= SESSION_MAX_CHANNELS) {
		error_format(err, E2BIG, "a session has at most %d channels", SESSION_MAX_CHANNELS);
		return NULL;
	}
	fresh.enabled = true;
	fresh.stats = (struct channel_stats){ 0 };
	if (channel_validate(&fresh, err) || channel_validate_mode(&fresh, call->session, err) ||
	    contexts_check(fresh.domain, &fresh.contexts, err) || check_kernel_size(&fresh, err))
		return NULL;
	return change_append(&call->change, &call->session->channels, &channel_schema, &fresh, err);
}

static int enable_channel(struct call *call, const struct channel *wanted, struct error *err)
{
	struct channel *channel = session_find_channel(call->session, wanted->domain, wanted->name);

	if (wanted->rules.count)
		return error_set(err, EINVAL, "the request must hold channels without rules");
	if (!channel)
		return add_channel(call, wanted, err) ? 0 : -1;
	if (call->request.with_settings && !schema_equal(&channel_schema, channel, wanted))
		return error_set(err, EEXIST,
				 "session `%s` already has a channel `%s`, with other settings\n"
				 "Settings cannot change: choose another name.",
				 call->session->name, channel->name);
	if (channel->enabled)
		return error_set(err, EEXIST, "channel `%s` of session `%s` is already enabled",
				 channel->name, call->session->name);
	return change_set(&call->change, &channel->enabled, true, err);
}

static bool is_namesake(const struct channel *one, const struct channel *other)
{
	return one->domain == other->domain && !strcmp(one->name, other->name);
}

int channels_enable(struct call *call, struct error *err)
{
	const struct list *channels = &call->request.channels;

	for (size_t i = 0; i < channels->count; i++) {
		const struct channel *wanted = channels->items[i];

		for (size_t j = 0; j < i; j++)
			if (is_namesake(channels->items[j], wanted))
				return error_set(err, EINVAL, "channel `%s` is named twice",
						 wanted->name);
		if (enable_channel(call, wanted, err))
			return -1;
	}
	return 0;
}

int channels_disable(struct call *call, struct error *err)
{
	const char *name;

	list_for_each(name, &call->request.names) {
		struct channel *channel =
			session_require_channel(call->session, call->request.domain, name, err);

		if (!channel || change_set(&call->change, &channel->enabled, false, err))
			return -1;
	}
	return 0;
}

/* The channel that a command on rules means. The default is no safe guess beside others. */
static const char *target_name(const struct call *call, struct error *err)
{
	const struct channel *channel;

	if (call->request.channel_name)
		return call->request.channel_name;
	list_for_each(channel, &call->session->channels) {
		if (channel->domain != call->request.domain ||
		    !strcmp(channel->name, DEFAULT_CHANNEL_NAME))
			continue;
		error_format(err, EINVAL,
			     "session `%s` has channels other than the default one\n"
			     "Say which one is meant, as in `--channel=%s`.",
			     call->session->name, channel->name);
		return NULL;
	}
	return DEFAULT_CHANNEL_NAME;
}

struct channel *channels_find_or_add(struct call *call, struct error *err)
{
	const char *name = target_name(call, err);
	struct channel *channel =
		name ? session_find_channel(call->session, call->request.domain, name) : NULL;
	struct channel *defaults;

	if (channel || !name)
		return channel;
	defaults = call->request.domain == DOMAIN_KERNEL ? kernel_channel_create(name)
							 : channel_create(name);
	if (defaults && call->session->is_snapshot)
		defaults->loss_mode = LOSS_OVERWRITE;
	if (defaults)
		channel = add_channel(call, defaults, err);
	else
		error_no_memory(err);
	channel_free(defaults);
	return channel;
}

/* Files a rule under what it matches. Returns the rule that was there first, or NULL on failure. */
static struct event_rule *index_rule(struct table *index, struct event_rule *rule,
				     struct error *err)
{
	struct event_rule conditions = *rule, *first = NULL;
	struct buffer key = { 0 };

	conditions.enabled = false;
	wire_encode(&event_rule_schema, &conditions, &key);
	if (!buffer_check(&key, err)) {
		first = table_find(index, buffer_bytes(&key));
		if (!first && !table_add(index, buffer_bytes(&key), rule, err))
			first = rule;
	}
	buffer_release(&key);
	return first;
}

static int enable_rule(struct call *call, struct channel *channel, struct table *index,
		       struct event_rule *wanted, struct error *err)
{
	struct event_rule *rule;

	if (event_rule_validate(wanted, err) || rule_check_filter(wanted, err))
		return -1;
	if (event_rule_domain(wanted) != channel->domain)
		return error_set(err, EINVAL, "the %s channel `%s` cannot have a `%s` rule",
				 domain_names[channel->domain], channel->name,
				 rule_kind_names[wanted->kind]);
	wanted->enabled = true;
	rule = index_rule(index, wanted, err);
	if (!rule)
		return -1;
	if (rule != wanted && rule->enabled)
		return error_set(err, EEXIST,
				 "the rule `%s` is already enabled in channel `%s` of session `%s`",
				 rule->pattern, channel->name, call->session->name);
	if (rule != wanted)
		return change_set(&call->change, &rule->enabled, true, err);
	if (index->count > CHANNEL_MAX_RULES)
		return error_set(err, E2BIG, "a channel has at most %d rules", CHANNEL_MAX_RULES);
	return change_append(&call->change, &channel->rules, &event_rule_schema, rule, err) ? 0
											    : -1;
}

static int enable_rules(struct call *call, struct channel *channel, struct table *index,
			struct error *err)
{
	struct event_rule *rule;

	list_for_each(rule, &channel->rules)
		if (!index_rule(index, rule, err))
			return -1;
	list_for_each(rule, &call->request.rules)
		if (enable_rule(call, channel, index, rule, err))
			return -1;
	return advise_on_filters(call, &call->request.rules, err);
}

int channels_enable_rules(struct call *call, struct error *err)
{
	struct channel *channel = channels_find_or_add(call, err);
	struct table index = { 0 };
	int result = channel ? enable_rules(call, channel, &index, err) : -1;

	table_release(&index, NULL);
	return result;
}

static bool is_meant(const struct call *call, const struct event_rule *rule)
{
	return !call->request.rule_kinds || call->request.rule_kinds & RULE_KIND_BIT(rule->kind);
}

/* `pending` starts empty, and ends with the patterns that no rule has. */
static int disable_rules(struct call *call, struct channel *channel, struct table *pending,
			 struct error *err)
{
	const struct list *patterns = &call->request.names;
	struct event_rule *rule;
	char *pattern;

	list_for_each(pattern, patterns)
		if (!table_find(pending, text_bytes(pattern)) &&
		    table_add(pending, text_bytes(pattern), pattern, err))
			return -1;
	list_for_each(rule, &channel->rules)
		if (is_meant(call, rule) &&
		    (!patterns->count || table_find(pending, text_bytes(rule->pattern))) &&
		    change_set(&call->change, &rule->enabled, false, err))
			return -1;
	list_for_each(rule, &channel->rules)
		if (is_meant(call, rule))
			table_remove(pending, text_bytes(rule->pattern));
	list_for_each(pattern, patterns)
		if (table_find(pending, text_bytes(pattern)))
			return error_set(err, ENOENT,
					 "channel `%s` of session `%s` has no rule `%.255s`%s\n"
					 "Give the pattern just as `sillage status` shows it.",
					 channel->name, call->session->name, pattern,
					 call->request.rule_kinds ? " of that type" : "");
	return 0;
}

int channels_disable_rules(struct call *call, struct error *err)
{
	const char *name = target_name(call, err);
	struct channel *channel =
		name ? session_require_channel(call->session, call->request.domain, name, err)
		     : NULL;
	struct table pending = { 0 };
	int result = channel ? disable_rules(call, channel, &pending, err) : -1;

	table_release(&pending, NULL);
	return result;
}
