#include "ctl/api/outcome.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "ctl/client.h"

static _Thread_local struct error latest;

const char *sillage_ctl_error(void)
{
	return latest.message;
}

void api_set_cause(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(latest.message, sizeof(latest.message), format, arguments);
	va_end(arguments);
}

static bool has_only_default_channel(const struct session *session, enum trace_domain domain)
{
	return session_channel_count(session, domain) ==
	       !!session_find_channel(session, domain, DEFAULT_CHANNEL_NAME);
}

static enum lttng_error_code unmet_need(const struct session *session,
					const struct meanings *meanings)
{
	const unsigned int needs = meanings->needs;

	if ((needs & NEEDS_CHANNEL) && !session->channels.count && !session->map_channels.count)
		return LTTNG_ERR_NO_CHANNEL;
	if ((needs & NEEDS_ONLY_DEFAULT_CHANNEL) &&
	    !has_only_default_channel(session, meanings->domain))
		return LTTNG_ERR_NEED_CHANNEL_NAME;
	if ((needs & NEEDS_SNAPSHOT_MODE) && !session->is_snapshot)
		return LTTNG_ERR_NOT_SNAPSHOT_SESSION;
	if ((needs & NEEDS_START) && !session->was_started)
		return LTTNG_ERR_START_SESSION_ONCE;
	if ((needs & NEEDS_TRACE) && (session->is_snapshot || !session->output_path))
		return LTTNG_ERR_ROTATION_NOT_AVAILABLE;
	return 0;
}

static enum lttng_error_code explain_invalid(const struct meanings *meanings)
{
	struct error ignored;
	struct session *session =
		meanings->needs ? ctl_get_session(meanings->session, &ignored) : NULL;
	enum lttng_error_code code = session ? unmet_need(session, meanings) : 0;

	session_free(session);
	return code ?: meanings->invalid ?: LTTNG_ERR_INVALID;
}

static enum lttng_error_code explain(const struct error *err, const struct meanings *meanings)
{
	if (meanings->other.code && err->code == meanings->other.cause)
		return meanings->other.code;
	switch (err->code) {
	case EEXIST:
		return meanings->exists ?: LTTNG_ERR_INVALID;
	case ENOENT:
		return meanings->missing ?: LTTNG_ERR_INVALID;
	case EALREADY:
		return meanings->already ?: LTTNG_ERR_TRACE_ALREADY_STARTED;
	case EINVAL:
	case EILSEQ:
	case ERANGE:
	case ENAMETOOLONG:
		return explain_invalid(meanings);
	case ESRCH:
		return LTTNG_ERR_SESS_NOT_FOUND;
	case ECONNREFUSED:
	case ECONNRESET:
		return LTTNG_ERR_NO_SESSIOND;
	case ECOMM:
		return LTTNG_ERR_RELAYD_CONNECT_FAIL;
	case ENOPROTOOPT:
		return LTTNG_ERR_RELAYD_VERSION_FAIL;
	case EINPROGRESS:
		return LTTNG_ERR_ROTATION_PENDING;
	case ENOMEM:
		return LTTNG_ERR_NOMEM;
	case EPERM:
	case EACCES:
		return LTTNG_ERR_EPERM;
	case ENOTSUP:
		return LTTNG_ERR_NOT_SUPPORTED;
	case E2BIG:
	case EMSGSIZE:
		return LTTNG_ERR_OVERFLOW;
	case EPROTO:
	case EPROTONOSUPPORT:
		return LTTNG_ERR_INVALID_PROTOCOL;
	case ENOTDIR:
	case EROFS:
	case ENOSPC:
	case EDQUOT:
		return LTTNG_ERR_CREATE_DIR_FAIL;
	default:
		return LTTNG_ERR_UNK;
	}
}

static enum lttng_error_code in_kernel_terms(enum lttng_error_code code)
{
	switch (code) {
	case LTTNG_ERR_UST_CHAN_EXIST:
		return LTTNG_ERR_KERN_CHAN_EXIST;
	case LTTNG_ERR_UST_CHAN_NOT_FOUND:
		return LTTNG_ERR_KERN_CHAN_NOT_FOUND;
	case LTTNG_ERR_UST_EVENT_ENABLED:
		return LTTNG_ERR_KERN_EVENT_EXIST;
	case LTTNG_ERR_UST_EVENT_NOT_FOUND:
		return LTTNG_ERR_NO_EVENT;
	case LTTNG_ERR_EPERM:
		return LTTNG_ERR_NEED_ROOT_SESSIOND;
	default:
		return code;
	}
}

enum lttng_error_code api_failure(const struct error *err, const struct meanings *meanings)
{
	enum lttng_error_code code = explain(err, meanings);

	latest = *err;
	/* A file that the caller may not read is no matter of the daemon's privileges. */
	return meanings->domain == DOMAIN_KERNEL && err->code != EACCES ? in_kernel_terms(code)
									: code;
}
