#include "ctl/api/channel.h"
#include "ctl/api/values.h"
#include "ctl/client.h"

#define TYPE(name) LTTNG_EVENT_CONTEXT_##name

/* As `add-context` spells them. The daemon knows which ones the kernel has. */
static const char *const names[] = {
	[TYPE(PROCNAME)] = "procname",
	[TYPE(VPID)] = "vpid",
	[TYPE(VTID)] = "vtid",
	[TYPE(PTHREAD_ID)] = "pthread_id",
	[TYPE(IP)] = "ip",
	[TYPE(CGROUP_NS)] = "cgroup_ns",
	[TYPE(IPC_NS)] = "ipc_ns",
	[TYPE(MNT_NS)] = "mnt_ns",
	[TYPE(NET_NS)] = "net_ns",
	[TYPE(PID_NS)] = "pid_ns",
	[TYPE(USER_NS)] = "user_ns",
	[TYPE(UTS_NS)] = "uts_ns",
	[TYPE(TIME_NS)] = "time_ns",
	[TYPE(VUID)] = "vuid",
	[TYPE(VEUID)] = "veuid",
	[TYPE(VSUID)] = "vsuid",
	[TYPE(VGID)] = "vgid",
	[TYPE(VEGID)] = "vegid",
	[TYPE(VSGID)] = "vsgid",
	[TYPE(CPU_ID)] = "cpu_id",
	[TYPE(PID)] = "pid",
	[TYPE(TID)] = "tid",
	[TYPE(PPID)] = "ppid",
	[TYPE(VPPID)] = "vppid",
	[TYPE(PRIO)] = "prio",
	[TYPE(NICE)] = "nice",
	[TYPE(HOSTNAME)] = "hostname",
	[TYPE(UID)] = "uid",
	[TYPE(EUID)] = "euid",
	[TYPE(SUID)] = "suid",
	[TYPE(GID)] = "gid",
	[TYPE(EGID)] = "egid",
	[TYPE(SGID)] = "sgid",
	[TYPE(INTERRUPTIBLE)] = "interruptible",
	[TYPE(PREEMPTIBLE)] = "preemptible",
	[TYPE(NEED_RESCHEDULE)] = "need_reschedule",
	[TYPE(MIGRATABLE)] = "migratable",
	[TYPE(CALLSTACK_KERNEL)] = "callstack-kernel",
	[TYPE(CALLSTACK_USER)] = "callstack-user",
};

/* The context borrows its name. */
static enum lttng_error_code import_context(enum trace_domain domain,
					    const struct lttng_event_context *given,
					    struct channel_context *context)
{
	const struct lttng_event_perf_counter_ctx *counter = &given->u.perf_counter;

	if (given->ctx == TYPE(APP_CONTEXT))
		return api_lacks("Java agent, which application contexts come from");
	if (domain == DOMAIN_USER && given->ctx == TYPE(PERF_THREAD_COUNTER)) {
		*context = (struct channel_context){ (char *)counter->name,
						     true,
						     { counter->type, counter->config } };
		return holds_text(counter->name) ? LTTNG_OK : api_bad_argument();
	}
	if ((unsigned int)given->ctx < ARRAY_SIZE(names))
		context->name = (char *)names[given->ctx];
	if (domain == DOMAIN_KERNEL && !context->name)
		return api_refuse(LTTNG_ERR_KERN_CONTEXT_UNAVAILABLE,
				  "the kernel domain has no context of type %d", given->ctx);
	if (domain == DOMAIN_USER && (!context->name || context_find(context->name) < 0))
		return api_refuse(LTTNG_ERR_UST_CONTEXT_INVAL,
				  "user space has no context of type %d", given->ctx);
	return LTTNG_OK;
}

int lttng_add_context(struct lttng_handle *handle, struct lttng_event_context *context,
		      const char *event_pattern, const char *channel_name)
{
	enum lttng_error_code code = context ? api_check_handle(handle) : api_bad_argument();
	const char *channel = api_channel_name(channel_name);
	struct channel_context plain = { 0 };
	struct list warnings = { 0 };
	struct error err;

	if (code == LTTNG_OK)
		code = import_context(domain_of(handle), context, &plain);
	if (code == LTTNG_OK && !channel)
		code = api_prepare_channel(handle, NULL);
	plain.events = event_pattern && *event_pattern ? (char *)event_pattern : NULL;
	if (code == LTTNG_OK)
		code = api_outcome(ctl_add_contexts(handle->session_name, domain_of(handle),
						    channel, list_of(&plain), &warnings, &err),
				   &err, .missing = LTTNG_ERR_UST_CHAN_NOT_FOUND,
				   .other = { ENOTSUP, domain_of(handle) == DOMAIN_KERNEL
							       ? LTTNG_ERR_KERN_CONTEXT_UNAVAILABLE
							       : 0 },
				   .domain = domain_of(handle));
	if (warnings.count && channel)
		code = api_refuse(domain_of(handle) == DOMAIN_KERNEL ? LTTNG_ERR_KERN_CONTEXT_FAIL
								     : LTTNG_ERR_UST_CONTEXT_EXIST,
				  "%s", (char *)warnings.items[0]);
	list_release(&warnings, free);
	return api_int(code);
}
