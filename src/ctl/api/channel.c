#include "ctl/api/channel.h"

#include "ctl/api/block.h"
#include "ctl/api/values.h"
#include "ctl/client.h"
#include "model/validate.h"

#define OVERWRITE_AS_SESSION (-1)

/* The extension may be NULL. */
static void export_settings(const struct channel *channel, struct lttng_channel_attr *attr,
			    struct channel_extension *extension)
{
	*attr = (struct lttng_channel_attr){
		.overwrite = channel->loss_mode == LOSS_OVERWRITE,
		.subbuf_size = channel->subbuf_size,
		.num_subbuf = channel->subbuf_count,
		.switch_timer_interval = MIN(channel->switch_timer_us, UINT_MAX),
		.read_timer_interval = MIN(channel->read_timer_us, UINT_MAX),
		.output = LTTNG_EVENT_MMAP,
		.tracefile_size = channel->limits.file_size,
		.tracefile_count = channel->limits.file_count,
		.extended.ptr = extension,
	};
	if (!extension)
		return;
	*extension = (struct channel_extension){
		.blocking_timeout_us = channel->blocking_timeout_us,
		.monitor_timer_us = channel->monitor_timer_us,
		.watchdog_timer_us = channel->watchdog_timer_us,
		.allocation = channel->allocation == BUFFERS_PER_CHANNEL
				      ? LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CHANNEL
				      : LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CPU,
		.preallocation = channel->is_on_demand
					 ? LTTNG_CHANNEL_PREALLOCATION_POLICY_ON_DEMAND
					 : LTTNG_CHANNEL_PREALLOCATION_POLICY_PREALLOCATE,
		.lost = channel->stats.lost,
	};
}

static void import_settings(const struct lttng_channel *given, bool is_snapshot,
			    struct channel *channel)
{
	const struct channel_extension *extension = extension_of(given);
	const struct lttng_channel_attr *attr = &given->attr;

	if (attr->overwrite == OVERWRITE_AS_SESSION ? is_snapshot : attr->overwrite)
		channel->loss_mode = LOSS_OVERWRITE;
	channel->subbuf_size = attr->subbuf_size;
	channel->subbuf_count = attr->num_subbuf;
	channel->switch_timer_us = attr->switch_timer_interval;
	channel->read_timer_us = attr->read_timer_interval;
	channel->limits = (struct disk_limits){ attr->tracefile_size, attr->tracefile_count };
	if (!extension)
		return;
	channel->blocking_timeout_us = extension->blocking_timeout_us;
	channel->monitor_timer_us = extension->monitor_timer_us;
	channel->watchdog_timer_us = extension->watchdog_timer_us;
	if (extension->allocation == LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CHANNEL)
		channel->allocation = BUFFERS_PER_CHANNEL;
	channel->is_on_demand =
		extension->preallocation == LTTNG_CHANNEL_PREALLOCATION_POLICY_ON_DEMAND;
}

static const struct channel *defaults_of(enum trace_domain domain)
{
	return domain == DOMAIN_KERNEL ? &kernel_channel_defaults : &channel_defaults;
}

void lttng_channel_set_default_attr(struct lttng_domain *domain, struct lttng_channel_attr *attr)
{
	if (!domain || !attr)
		return;
	export_settings(defaults_of(api_domain(domain->type)), attr, attr->extended.ptr);
	attr->overwrite = OVERWRITE_AS_SESSION;
	if (domain->type != LTTNG_DOMAIN_KERNEL && domain->buf_type == LTTNG_BUFFER_PER_PID)
		attr->subbuf_size = SUBBUF_PROCESS_SIZE;
}

static bool has_user_buffers(const struct lttng_domain *domain)
{
	return domain->buf_type == LTTNG_BUFFER_PER_UID || domain->buf_type == LTTNG_BUFFER_PER_PID;
}

struct lttng_channel *lttng_channel_create(struct lttng_domain *domain)
{
	struct lttng_channel *channel;
	struct block block;

	if (!domain ||
	    !((domain->type == LTTNG_DOMAIN_UST && has_user_buffers(domain)) ||
	      (domain->type == LTTNG_DOMAIN_KERNEL && domain->buf_type == LTTNG_BUFFER_GLOBAL)))
		return NULL;
	channel = block_start(&block, sizeof(*channel), sizeof(struct channel_extension));
	if (!channel)
		return NULL;
	channel->attr.extended.ptr = block.next;
	lttng_channel_set_default_attr(domain, &channel->attr);
	return channel;
}

void lttng_channel_destroy(struct lttng_channel *channel)
{
	free(channel);
}

static enum lttng_error_code enable(const struct lttng_handle *handle,
				    const struct session *session,
				    const struct lttng_channel *given)
{
	struct channel channel = *defaults_of(domain_of(handle));
	const bool is_user = channel.domain == DOMAIN_USER;
	const struct channel *existing;
	struct error err;

	channel.name = (char *)(api_channel_name(given->name) ?: DEFAULT_CHANNEL_NAME);
	existing = session_find_channel(session, channel.domain, channel.name);
	if (is_user && !existing && !has_user_buffers(&handle->domain))
		return api_refuse(LTTNG_ERR_BUFFER_NOT_SUPPORTED,
				  "buffers in user space are for each user or for each process");
	/* LTTng's kernel channels are spliced by default, which changes nothing in their traces. */
	if (!existing && given->attr.output != LTTNG_EVENT_MMAP &&
	    (is_user || given->attr.output != LTTNG_EVENT_SPLICE))
		return api_lacks("channel output other than LTTNG_EVENT_MMAP");
	if (extension_of(given) && extension_of(given)->reclaims)
		return api_lacks("automatic reclamation of memory");
	if (channel_validate(&channel, &err))
		return api_outcome(true, &err, .invalid = LTTNG_ERR_INVALID_CHANNEL_NAME);
	if (is_user && handle->domain.buf_type == LTTNG_BUFFER_PER_PID)
		channel.ownership = BUFFERS_PER_PROCESS;
	import_settings(given, session->is_snapshot, &channel);
	return api_outcome(ctl_enable_channels(session->name, list_of(&channel), false, &err), &err,
			   .exists = LTTNG_ERR_UST_CHAN_EXIST, .domain = channel.domain);
}

int lttng_enable_channel(struct lttng_handle *handle, struct lttng_channel *channel)
{
	struct session *session;
	enum lttng_error_code code;

	if (!channel || !holds_text(channel->name))
		return api_int(api_bad_argument());
	code = api_get_handled_session(handle, &session);
	if (session)
		code = enable(handle, session, channel);
	session_free(session);
	return api_int(code);
}

enum lttng_error_code api_prepare_channel(const struct lttng_handle *handle, const char *name)
{
	struct lttng_channel channel = { 0 };
	struct session *session;
	enum lttng_error_code code;

	if (domain_of(handle) != DOMAIN_USER || handle->domain.buf_type != LTTNG_BUFFER_PER_PID)
		return LTTNG_OK;
	if (!fit_text(channel.name, name ?: ""))
		return api_bad_argument();
	export_settings(&channel_defaults, &channel.attr, NULL);
	channel.attr.overwrite = OVERWRITE_AS_SESSION;
	code = api_get_handled_session(handle, &session);
	if (session && (name ? !session_find_channel(session, DOMAIN_USER, name)
			     : !session_channel_count(session, DOMAIN_USER)))
		code = enable(handle, session, &channel);
	session_free(session);
	/* Another client may have added it meanwhile. */
	return code == LTTNG_ERR_UST_CHAN_EXIST ? LTTNG_OK : code;
}

int lttng_disable_channel(struct lttng_handle *handle, const char *name)
{
	enum lttng_error_code code = name ? api_check_handle(handle) : api_bad_argument();
	struct error err;

	if (code != LTTNG_OK)
		return api_int(code);
	return api_int(api_outcome(
		ctl_disable_channels(handle->session_name, domain_of(handle), list_of(name), &err),
		&err, .missing = LTTNG_ERR_UST_CHAN_NOT_FOUND, .domain = domain_of(handle)));
}

static int export_channels(const struct session *session, enum trace_domain domain,
			   struct lttng_channel **out)
{
	const size_t count = session_channel_count(session, domain);
	const struct channel *channel;
	struct lttng_channel *next;
	struct block block;

	if (!count)
		return 0;
	next = *out = block_start(&block, count * sizeof(**out),
				  count * block_room(sizeof(struct channel_extension)));
	if (!*out)
		return api_int(api_no_memory());
	list_for_each(channel, &session->channels) {
		if (channel->domain != domain)
			continue;
		fit_text(next->name, channel->name);
		next->enabled = channel->enabled;
		export_settings(channel, &next++->attr,
				block_take(&block, sizeof(struct channel_extension)));
	}
	return (int)count;
}

int lttng_list_channels(const struct lttng_handle *handle, struct lttng_channel **channels)
{
	struct session *session;
	int result;

	if (!give(true, channels, NULL))
		return api_int(api_bad_argument());
	result = api_int(api_get_handled_session(handle, &session));
	if (session)
		result = export_channels(session, domain_of(handle), channels);
	session_free(session);
	return result;
}
