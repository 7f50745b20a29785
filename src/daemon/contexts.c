#include "daemon/contexts.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/channels.h"
#include "daemon/tracer/kernel/contexts.h"

static int check_counter(const struct channel_context *context, struct error *err)
{
	struct perf_event_attr attributes = { context->counter.type,   sizeof(attributes),
					      context->counter.config, .disabled = true,
					      .exclude_kernel = true,  .exclude_hv = true };
	int fd;

	if (!channel_context_is_hardware(context))
		return 0;
	fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		return close(fd);
	if (errno == EACCES || errno == EPERM)
		return error_set(err, EACCES,
				 "the kernel does not let this user count `%s`\n"
				 "It takes kernel.perf_event_paranoid = 2 or less.",
				 context->name);
	return error_set(err, ENOTSUP, "this machine has no counter `%s`", context->name);
}

int contexts_check(enum trace_domain domain, const struct list *contexts, struct error *err)
{
	const struct channel_context *context;

	if (domain == DOMAIN_KERNEL)
		return kernel_contexts_validate(contexts, err);
	if (channel_contexts_validate(contexts, err))
		return -1;
	list_for_each(context, contexts)
		if (check_counter(context, err))
			return -1;
	return 0;
}

static int add_to_channel(struct call *call, struct channel *channel, struct error *err)
{
	struct list *contexts =
		change_edit(&call->change, &channel->contexts, &channel_context_schema, err);
	const struct channel_context *wanted;

	if (!contexts)
		return -1;
	list_for_each(wanted, &call->request.contexts) {
		if (!channel_contexts_cover(contexts, wanted)) {
			if (!schema_append(&channel_context_schema, contexts, wanted, err))
				return -1;
		} else if (call_warn(call, err, "channel `%s` already has the context `%s`",
				     channel->name, wanted->name)) {
			return -1;
		}
	}
	return contexts_check(channel->domain, contexts, err);
}

int contexts_add(struct call *call, struct error *err)
{
	struct session *session = call->session;
	const char *name = call->request.channel_name;
	const enum trace_domain domain = call->request.domain;
	struct channel *channel;

	if (session->was_started)
		return error_set(err, EALREADY,
				 "session `%s` has been started, so its records cannot change\n"
				 "Add contexts before the first `sillage start`.",
				 session->name);
	if (contexts_check(domain, &call->request.contexts, err))
		return -1;
	if (name || !session_channel_count(session, domain)) {
		channel = name ? session_require_channel(session, domain, name, err)
			       : channels_find_or_add(call, err);
		return channel ? add_to_channel(call, channel, err) : -1;
	}
	list_for_each(channel, &session->channels)
		if (channel->domain == domain && add_to_channel(call, channel, err))
			return -1;
	return 0;
}
