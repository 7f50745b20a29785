/* The rules of a channel, which this part of LTTng's API calls events. */
#include "ctl/api/block.h"
#include "ctl/api/channel.h"
#include "ctl/api/probe_location.h"
#include "ctl/api/values.h"
#include "ctl/client.h"
#include "filter/rule.h"
#include "model/validate.h"

/* What `struct lttng_event` has no member for. */
struct event_extension {
	const char *filter;
	size_t exclusion_count;
	const char **exclusions;
	struct lttng_userspace_probe_location *location;
};

static struct event_extension *event_extension_of(const struct lttng_event *event)
{
	return event ? event->extended.ptr : NULL;
}

struct lttng_event *lttng_event_create(void)
{
	struct block block;
	struct lttng_event *event =
		block_start(&block, sizeof(*event), sizeof(struct event_extension));

	if (event)
		event->extended.ptr = block.next;
	return event;
}

void lttng_event_destroy(struct lttng_event *event)
{
	if (event_extension_of(event))
		lttng_userspace_probe_location_destroy(event_extension_of(event)->location);
	free(event);
}

int lttng_event_get_filter_expression(const struct lttng_event *event, const char **filter)
{
	const struct event_extension *extension = event_extension_of(event);

	if (!give(event, filter, extension ? extension->filter : NULL))
		return api_int(api_bad_argument());
	return 0;
}

int lttng_event_get_exclusion_name_count(const struct lttng_event *event)
{
	if (!event)
		return api_int(api_bad_argument());
	return event_extension_of(event) ? (int)event_extension_of(event)->exclusion_count : 0;
}

int lttng_event_get_exclusion_name(const struct lttng_event *event, size_t index,
				   const char **pattern)
{
	const struct event_extension *extension = event_extension_of(event);

	if (!give(extension && index < extension->exclusion_count, pattern,
		  extension->exclusions[index]))
		return api_int(api_bad_argument());
	return 0;
}

const struct lttng_userspace_probe_location *
lttng_event_get_userspace_probe_location(const struct lttng_event *event)
{
	return event_extension_of(event) ? event_extension_of(event)->location : NULL;
}

int lttng_event_set_userspace_probe_location(struct lttng_event *event,
					     struct lttng_userspace_probe_location *location)
{
	struct event_extension *extension = event_extension_of(event);

	if (!extension || !location)
		return api_int(api_bad_argument());
	if (extension->location != location)
		lttng_userspace_probe_location_destroy(extension->location);
	extension->location = location;
	return 0;
}

static const enum lttng_event_type types[] = {
	[RULE_USER_TRACEPOINT] = LTTNG_EVENT_TRACEPOINT,
	[RULE_KERNEL_TRACEPOINT] = LTTNG_EVENT_TRACEPOINT,
	[RULE_SYSCALL] = LTTNG_EVENT_SYSCALL,
	[RULE_KERNEL_PROBE] = LTTNG_EVENT_PROBE,
	[RULE_KERNEL_FUNCTION] = LTTNG_EVENT_FUNCTION,
	[RULE_USER_PROBE] = LTTNG_EVENT_USERSPACE_PROBE,
	[RULE_USER_FUNCTION] = LTTNG_EVENT_USERSPACE_PROBE,
};

/* The kinds of rule that a type stands for, each as a RULE_KIND_BIT(). */
static uint32_t kinds_of(enum trace_domain domain, enum lttng_event_type type)
{
	uint32_t kinds = 0;

	if (type == LTTNG_EVENT_FUNCTION_ENTRY)
		type = LTTNG_EVENT_PROBE;
	for (enum rule_kind kind = 0; kind < ARRAY_SIZE(types); kind++)
		if ((kind == RULE_USER_TRACEPOINT) == (domain == DOMAIN_USER) &&
		    (type == LTTNG_EVENT_ALL || type == types[kind]))
			kinds |= RULE_KIND_BIT(kind);
	return kinds;
}

static enum lttng_error_code check_event(const struct lttng_handle *handle,
					 const struct lttng_event *event)
{
	enum lttng_error_code code = api_check_handle(handle);

	if (code != LTTNG_OK)
		return code;
	if (!event || !holds_text(event->name))
		return api_bad_argument();
	if (!kinds_of(domain_of(handle), event->type))
		return api_refuse(LTTNG_ERR_INVALID, "the %s domain has no event of type %d",
				  domain_names[domain_of(handle)], event->type);
	return LTTNG_OK;
}

static enum lttng_error_code import_location(const struct lttng_event *event,
					     struct probe_location *out)
{
	const struct lttng_userspace_probe_location *location =
		lttng_event_get_userspace_probe_location(event);
	const struct lttng_event_probe_attr *probe = &event->attr.probe;
	const char *symbol = probe->symbol_name;

	if (event->type == LTTNG_EVENT_USERSPACE_PROBE) {
		if (!location)
			return api_refuse(LTTNG_ERR_PROBE_LOCATION_INVAL,
					  "the probe has no location");
		return api_import_user_location(location, out) ? LTTNG_OK : api_no_memory();
	}
	if (event->type == LTTNG_EVENT_FUNCTION_ENTRY)
		symbol = event->attr.ftrace.symbol_name;
	else
		out->offset = *symbol ? probe->offset : probe->addr;
	if (!memchr(symbol, 0, LTTNG_SYMBOL_NAME_LEN))
		return api_bad_argument();
	return api_keep_text(&out->symbol, *symbol ? symbol : NULL) ? LTTNG_OK : api_no_memory();
}

static enum lttng_error_code import_rule(const struct lttng_event *event, const char *filter,
					 int exclusion_count, char **exclusions,
					 struct event_rule *rule)
{
	enum lttng_error_code code =
		event_rule_is_probe(rule) ? import_location(event, &rule->location) : LTTNG_OK;
	struct error err;

	if (code != LTTNG_OK)
		return code;
	if ((unsigned int)event->loglevel_type > LTTNG_EVENT_LOGLEVEL_SINGLE ||
	    (filter && !*filter) || exclusion_count < 0 || (exclusion_count && !exclusions))
		return api_bad_argument();
	if (!api_keep_text(&rule->pattern, *event->name ? event->name : "*") ||
	    !api_keep_text(&rule->filter, filter))
		return api_no_memory();
	if (event->loglevel_type != LTTNG_EVENT_LOGLEVEL_ALL) {
		rule->level_match = event->loglevel_type == LTTNG_EVENT_LOGLEVEL_RANGE
					    ? LEVEL_AT_LEAST
					    : LEVEL_EXACTLY;
		rule->level = event->loglevel;
	}
	for (int i = 0; i < exclusion_count && rule->exclusions.count <= RULE_MAX_EXCLUSIONS; i++) {
		if (!exclusions[i])
			return api_bad_argument();
		if (event_rule_exclude(rule, exclusions[i], &err))
			return api_no_memory();
	}
	if (event_rule_validate(rule, &err))
		return api_outcome(true, &err);
	return api_outcome(rule_check_filter(rule, &err), &err, .invalid = LTTNG_ERR_FILTER_INVAL);
}

/* In the kernel, all events are the tracepoints and the system calls. */
static enum lttng_error_code enable(const struct lttng_handle *handle, const char *channel,
				    struct event_rule *rule, bool with_syscalls)
{
	struct event_rule syscalls = *rule;
	const struct list rules = { (void *[]){ rule, &syscalls }, 1 + with_syscalls };
	struct error err;

	syscalls.kind = RULE_SYSCALL;
	return api_outcome(
		ctl_enable_rules(handle->session_name, domain_of(handle), channel, &rules, NULL,
				 &err),
		&err, .exists = LTTNG_ERR_UST_EVENT_ENABLED,
		.missing = event_rule_is_probe(rule) ? LTTNG_ERR_PROBE_LOCATION_INVAL : 0,
		.other = { ENOEXEC, LTTNG_ERR_ELF_PARSING }, .session = handle->session_name,
		.needs = channel ? 0 : NEEDS_ONLY_DEFAULT_CHANNEL, .domain = domain_of(handle));
}

int lttng_enable_event_with_exclusions(struct lttng_handle *handle, struct lttng_event *event,
				       const char *channel_name, const char *filter,
				       int exclusion_count, char **exclusions)
{
	const char *channel = api_channel_name(channel_name);
	enum lttng_error_code code = check_event(handle, event);
	struct event_rule rule = { 0 };

	if (code != LTTNG_OK)
		return api_int(code);
	rule.kind = __builtin_ctz(kinds_of(domain_of(handle), event->type));
	code = import_rule(event, filter, exclusion_count, exclusions, &rule);
	if (code == LTTNG_OK)
		code = api_prepare_channel(handle, channel);
	if (code == LTTNG_OK)
		code = enable(handle, channel, &rule,
			      domain_of(handle) == DOMAIN_KERNEL && event->type == LTTNG_EVENT_ALL);
	schema_release(&event_rule_schema, &rule);
	return api_int(code);
}

int lttng_enable_event_with_filter(struct lttng_handle *handle, struct lttng_event *event,
				   const char *channel_name, const char *filter)
{
	return lttng_enable_event_with_exclusions(handle, event, channel_name, filter, 0, NULL);
}

int lttng_enable_event(struct lttng_handle *handle, struct lttng_event *event,
		       const char *channel_name)
{
	return lttng_enable_event_with_exclusions(handle, event, channel_name, NULL, 0, NULL);
}

/* The daemon has one code for a missing channel and for a missing rule. */
static bool has_channel(const struct lttng_handle *handle, const char *name)
{
	struct error ignored;
	struct session *session = ctl_get_session(handle->session_name, &ignored);
	bool is_there = session && session_find_channel(session, domain_of(handle),
							name ?: DEFAULT_CHANNEL_NAME);

	session_free(session);
	return is_there;
}

static int disable(const struct lttng_handle *handle, const char *pattern,
		   enum lttng_event_type type, const char *channel_name)
{
	const char *channel = api_channel_name(channel_name);
	const struct list patterns = { (void **)&pattern, pattern && *pattern };
	const enum trace_domain domain = domain_of(handle);
	const uint32_t kinds =
		domain == DOMAIN_USER || type == LTTNG_EVENT_ALL ? 0 : kinds_of(domain, type);
	struct error err;

	return api_int(api_outcome(
		ctl_disable_rules(handle->session_name, domain, channel, &patterns, kinds, &err),
		&err,
		.missing = has_channel(handle, channel) ? LTTNG_ERR_UST_EVENT_NOT_FOUND
							: LTTNG_ERR_UST_CHAN_NOT_FOUND,
		.session = handle->session_name, .needs = channel ? 0 : NEEDS_ONLY_DEFAULT_CHANNEL,
		.domain = domain));
}

int lttng_disable_event(struct lttng_handle *handle, const char *pattern, const char *channel_name)
{
	return api_int(api_check_handle(handle))
		       ?: disable(handle, pattern, LTTNG_EVENT_ALL, channel_name);
}

int lttng_disable_event_ext(struct lttng_handle *handle, struct lttng_event *event,
			    const char *channel_name, const char *filter)
{
	enum lttng_error_code code = check_event(handle, event);

	if (code != LTTNG_OK)
		return api_int(code);
	/* LTTng refuses these too. */
	if (filter || event->loglevel_type != LTTNG_EVENT_LOGLEVEL_ALL)
		return api_int(api_refuse(LTTNG_ERR_NOT_SUPPORTED,
					  "rules are disabled by their pattern alone"));
	return disable(handle, event->name, event->type, channel_name);
}

static size_t room_for(const struct event_rule *rule)
{
	size_t room = block_room(sizeof(struct event_extension)) + block_text_room(rule->filter) +
		      block_room(rule->exclusions.count * sizeof(char *));
	const char *exclusion;

	list_for_each(exclusion, &rule->exclusions)
		room += block_text_room(exclusion);
	return room + (rule->location.binary ? api_user_location_room(&rule->location) : 0);
}

static void export_rule(const struct event_rule *rule, struct lttng_event *event,
			struct block *block)
{
	static const enum lttng_loglevel_type level_types[] = {
		[LEVEL_ANY] = LTTNG_EVENT_LOGLEVEL_ALL,
		[LEVEL_AT_LEAST] = LTTNG_EVENT_LOGLEVEL_RANGE,
		[LEVEL_EXACTLY] = LTTNG_EVENT_LOGLEVEL_SINGLE,
	};
	struct event_extension *extension = block_take(block, sizeof(*extension));

	event->type = types[rule->kind];
	fit_text(event->name, rule->pattern);
	event->loglevel_type = level_types[rule->level_match];
	event->loglevel = rule->level_match == LEVEL_ANY ? -1 : rule->level;
	event->enabled = rule->enabled;
	event->filter = rule->filter != NULL;
	event->exclusion = rule->exclusions.count > 0;
	event->extended.ptr = extension;
	extension->filter = block_copy_text(block, rule->filter);
	extension->exclusion_count = rule->exclusions.count;
	extension->exclusions = block_take(block, rule->exclusions.count * sizeof(char *));
	for (size_t i = 0; i < rule->exclusions.count; i++)
		extension->exclusions[i] = block_copy_text(block, rule->exclusions.items[i]);
	if (rule->location.binary) {
		extension->location = api_list_user_location(&rule->location, block);
	} else if (rule->location.symbol) {
		fit_text(event->attr.probe.symbol_name, rule->location.symbol);
		event->attr.probe.offset = rule->location.offset;
	} else {
		event->attr.probe.addr = rule->location.offset;
	}
}

static int export_rules(const struct session *session, enum trace_domain domain,
			const char *channel_name, struct lttng_event **events)
{
	struct error err;
	const struct channel *channel =
		session_require_channel(session, domain, channel_name, &err);
	const struct event_rule *rule;
	struct block block;
	size_t room = 0;

	if (!channel)
		return api_int(api_outcome(true, &err, .missing = LTTNG_ERR_UST_CHAN_NOT_FOUND,
					   .domain = domain));
	if (!channel->rules.count)
		return 0;
	list_for_each(rule, &channel->rules)
		room += room_for(rule);
	*events = block_start(&block, channel->rules.count * sizeof(**events), room);
	if (!*events)
		return api_int(api_no_memory());
	for (size_t i = 0; i < channel->rules.count; i++)
		export_rule(channel->rules.items[i], &(*events)[i], &block);
	return (int)channel->rules.count;
}

int lttng_list_events(const struct lttng_handle *handle, const char *channel_name,
		      struct lttng_event **events)
{
	struct session *session;
	int result;

	if (!give(channel_name, events, NULL))
		return api_int(api_bad_argument());
	result = api_int(api_get_handled_session(handle, &session));
	if (session)
		result = export_rules(session, domain_of(handle), channel_name, events);
	session_free(session);
	return result;
}
