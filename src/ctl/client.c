#include "ctl/client.h"

#include "ctl/exchange.h"

/* A request only borrows what the caller gave, and is never released: hence the casts. */

static int command_with_warnings(const struct request *request, struct list *warnings,
				 struct error *err)
{
	struct reply reply;

	if (ctl_exchange(request, &reply, err))
		return -1;
	ctl_take_list(warnings, &reply.warnings);
	schema_release(&reply_schema, &reply);
	return 0;
}

static struct session *session_command(enum request_kind kind, const char *name, struct error *err)
{
	return ctl_session_command(&(struct request){ kind, (char *)name }, err);
}

int ctl_ping(struct error *err)
{
	const struct request request = { REQUEST_PING };

	return ctl_command(&request, err);
}

int ctl_create_session(const struct session *session, struct error *err)
{
	const struct request request = { REQUEST_CREATE_SESSION,
					 .session = (struct session *)session };

	return ctl_command(&request, err);
}

int ctl_start_session(const char *name, struct list *warnings, struct error *err)
{
	const struct request request = { REQUEST_START_SESSION, (char *)name };

	return command_with_warnings(&request, warnings, err);
}

struct session *ctl_get_session(const char *name, struct error *err)
{
	return session_command(REQUEST_GET_SESSION, name, err);
}

struct session *ctl_stop_session(const char *name, struct error *err)
{
	return session_command(REQUEST_STOP_SESSION, name, err);
}

struct session *ctl_destroy_session(const char *name, struct error *err)
{
	return session_command(REQUEST_DESTROY_SESSION, name, err);
}

int ctl_list_sessions(struct list *sessions, struct error *err)
{
	const struct request request = { REQUEST_LIST_SESSIONS };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	ctl_take_list(sessions, &reply.sessions);
	schema_release(&reply_schema, &reply);
	return 0;
}

int ctl_enable_channels(const char *session, const struct list *channels, bool with_settings,
			struct error *err)
{
	const struct request request = { REQUEST_ENABLE_CHANNELS, (char *)session,
					 .channels = *channels, .with_settings = with_settings };

	return ctl_command(&request, err);
}

int ctl_disable_channels(const char *session, enum trace_domain domain, const struct list *names,
			 struct error *err)
{
	const struct request request = { REQUEST_DISABLE_CHANNELS, (char *)session, .names = *names,
					 .domain = domain };

	return ctl_command(&request, err);
}

int ctl_enable_rules(const char *session, enum trace_domain domain, const char *channel,
		     const struct list *rules, struct list *warnings, struct error *err)
{
	const struct request request = { REQUEST_ENABLE_RULES, (char *)session, (char *)channel,
					 .rules = *rules, .domain = domain };

	return command_with_warnings(&request, warnings, err);
}

int ctl_disable_rules(const char *session, enum trace_domain domain, const char *channel,
		      const struct list *patterns, uint32_t kinds, struct error *err)
{
	const struct request request = { REQUEST_DISABLE_RULES, (char *)session,
					 (char *)channel,	.names = *patterns,
					 .domain = domain,	.rule_kinds = kinds };

	return ctl_command(&request, err);
}

int ctl_add_contexts(const char *session, enum trace_domain domain, const char *channel,
		     const struct list *contexts, struct list *warnings, struct error *err)
{
	const struct request request = { REQUEST_ADD_CONTEXTS, (char *)session, (char *)channel,
					 .contexts = *contexts, .domain = domain };

	return command_with_warnings(&request, warnings, err);
}

int ctl_track(const char *session, enum trace_domain domain, const struct list *trackers,
	      bool tracks, struct list *warnings, struct error *err)
{
	const struct request request = { tracks ? REQUEST_TRACK : REQUEST_UNTRACK, (char *)session,
					 .trackers = *trackers, .domain = domain };

	return command_with_warnings(&request, warnings, err);
}

int ctl_get_inventory(bool with_fields, struct inventory *inventory, struct error *err)
{
	const struct request request = { REQUEST_GET_INVENTORY, .with_fields = with_fields };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	*inventory = reply.inventory;
	reply.inventory = (struct inventory){ 0 };
	schema_release(&reply_schema, &reply);
	return 0;
}

int ctl_list_kernel_events(enum rule_kind kind, bool with_fields, struct list *events,
			   struct error *err)
{
	const struct request request = { REQUEST_LIST_KERNEL_EVENTS, .with_fields = with_fields,
					 .rule_kinds = RULE_KIND_BIT(kind) };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	ctl_take_list(events, &reply.events);
	schema_release(&reply_schema, &reply);
	return 0;
}
