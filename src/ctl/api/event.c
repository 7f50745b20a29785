/* The rules of a channel, which this part of LTTng's API calls events. */
#include "ctl/api/block.h"
#include "ctl/api/channel.h"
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

static enum lttng_error_code check_event(const struct lttng_handle *handle,
					 const struct lttng_event *event)
{
	enum lttng_error_code code = api_check_handle(handle);

	if (code != LTTNG_OK)
		return code;
	if (!event || !holds_text(event->name))
		return api_bad_argument();
	if (event->type != LTTNG_EVENT_TRACEPOINT && event->type != LTTNG_EVENT_ALL)
		return api_refuse(LTTNG_ERR_INVALID, "user space has only tracepoints");
	return LTTNG_OK;
}

static enum lttng_error_code import_rule(const struct lttng_event *event, const char *filter,
					 int exclusion_count, char **exclusions,
					 struct event_rule *rule)
{
	struct error err;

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

int lttng_enable_event_with_exclusions(struct lttng_handle *handle, struct lttng_event *event,
				       const char *channel_name, const char *filter,
				       int exclusion_count, char **exclusions)
{
	const char *channel = api_channel_name(channel_name);
	enum lttng_error_code code = check_event(handle, event);
	struct event_rule rule = { 0 };
	struct error err;

	if (code == LTTNG_OK)
		code = import_rule(event, filter, exclusion_count, exclusions, &rule);
	if (code == LTTNG_OK)
		code = api_prepare_channel(handle, channel);
	if (code == LTTNG_OK)
		code = api_outcome(ctl_enable_rules(handle->session_name, DOMAIN_USER, channel,
						    list_of(&rule), NULL, &err),
				   &err, .exists = LTTNG_ERR_UST_EVENT_ENABLED,
				   .session = handle->session_name,
				   .needs = channel ? 0 : NEEDS_ONLY_DEFAULT_CHANNEL);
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
static bool has_channel(const char *session_name, const char *name)
{
	struct error ignored;
	struct session *session = ctl_get_session(session_name, &ignored);
	bool is_there =
		session && session_find_channel(session, DOMAIN_USER, name ?: DEFAULT_CHANNEL_NAME);

	session_free(session);
	return is_there;
}

int lttng_disable_event(struct lttng_handle *handle, const char *pattern, const char *channel_name)
{
	const char *channel = api_channel_name(channel_name);
	const struct list patterns = { (void **)&pattern, pattern && *pattern };
	enum lttng_error_code code = api_check_handle(handle);
	struct error err;

	if (code != LTTNG_OK)
		return api_int(code);
	return api_int(api_outcome(
		ctl_disable_rules(handle->session_name, DOMAIN_USER, channel, &patterns, 0, &err),
		&err,
		.missing = has_channel(handle->session_name, channel)
				   ? LTTNG_ERR_UST_EVENT_NOT_FOUND
				   : LTTNG_ERR_UST_CHAN_NOT_FOUND,
		.session = handle->session_name,
		.needs = channel ? 0 : NEEDS_ONLY_DEFAULT_CHANNEL));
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
	return lttng_disable_event(handle, event->name, channel_name);
}

static size_t room_for(const struct event_rule *rule)
{
	size_t room = block_room(sizeof(struct event_extension)) + block_text_room(rule->filter) +
		      block_room(rule->exclusions.count * sizeof(char *));
	const char *exclusion;

	list_for_each(exclusion, &rule->exclusions)
		room += block_text_room(exclusion);
	return room;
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
}

static int export_rules(const struct session *session, const char *channel_name,
			struct lttng_event **events)
{
	struct error err;
	const struct channel *channel =
		session_require_channel(session, DOMAIN_USER, channel_name, &err);
	const struct event_rule *rule;
	struct block block;
	size_t room = 0;

	if (!channel)
		return api_int(api_outcome(true, &err, .missing = LTTNG_ERR_UST_CHAN_NOT_FOUND));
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
		result = export_rules(session, channel_name, events);
	session_free(session);
	return result;
}
