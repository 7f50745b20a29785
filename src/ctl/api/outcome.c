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

static bool has_only_default_channel(const struct session *session)
{
	return session->channels.count ==
	       !!session_find_channel(session, DOMAIN_USER, DEFAULT_CHANNEL_NAME);
}

static enum lttng_error_code unmet_need(const struct session *session, unsigned int needs)
{
	if ((needs & NEEDS_CHANNEL) && !session->channels.count && !session->map_channels.count)
		return LTTNG_ERR_NO_CHANNEL;
	if ((needs & NEEDS_ONLY_DEFAULT_CHANNEL) && !has_only_default_channel(session))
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
	enum lttng_error_code code = session ? unmet_need(session, meanings->needs) : 0;

	session_free(session);
	return code ?: meanings->invalid ?: LTTNG_ERR_INVALID;
}

enum lttng_error_code api_failure(const struct error *err, const struct meanings *meanings)
{
	latest = *err;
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
