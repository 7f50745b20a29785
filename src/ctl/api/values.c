#include "ctl/api/values.h"

#include "ctl/client.h"
#include "ctl/paths.h"

bool api_fit_text(char *array, size_t size, const char *text)
{
	size_t length = strnlen(text, size);

	if (length == size)
		return false;
	memmove(array, text, length + 1);
	return true;
}

bool api_keep_text(char **kept, const char *text)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		return false;
	free(*kept);
	*kept = copy;
	return true;
}

void *api_duplicate(const void *object, size_t size)
{
	void *copy = malloc(size);

	return copy ? memcpy(copy, object, size) : NULL;
}

const char *api_url_path(const char *url)
{
	struct error ignored;
	const char *path = url ? url_path(url, &ignored) : NULL;

	return path && path[0] == '/' ? path : NULL;
}

enum lttng_error_code api_resolve_url(const char *url, char **path)
{
	struct error err;

	if (!api_url_path(url))
		return api_refuse(LTTNG_ERR_INVALID,
				  "`%.255s` is neither an absolute path nor a `file://` URL", url);
	*path = path_resolve(api_url_path(url), &err);
	return api_outcome(!*path, &err);
}

enum lttng_error_code api_resolve_output(const char *url, const char *data_url, char **output)
{
	struct error err;

	if (!url)
		return api_bad_argument();
	if (!data_url && !is_relay_url(url))
		return api_resolve_url(url, output);
	*output = relay_url_normalize(url, data_url, &err);
	return api_outcome(!*output, &err);
}

enum lttng_error_code api_check_domain(enum lttng_domain_type domain)
{
	switch (domain) {
	case LTTNG_DOMAIN_UST:
	case LTTNG_DOMAIN_KERNEL:
		return LTTNG_OK;
	case LTTNG_DOMAIN_JUL:
	case LTTNG_DOMAIN_LOG4J:
	case LTTNG_DOMAIN_LOG4J2:
	case LTTNG_DOMAIN_PYTHON:
		return api_lacks("Java or Python agent");
	default:
		return api_refuse(LTTNG_ERR_UNKNOWN_DOMAIN, "there is no domain %d", domain);
	}
}

enum lttng_error_code api_check_handle(const struct lttng_handle *handle)
{
	if (!handle || !holds_text(handle->session_name))
		return api_bad_argument();
	return api_check_domain(handle->domain.type);
}

enum lttng_error_code api_get_session(const char *name, struct session **session)
{
	struct error err;

	*session = NULL;
	if (!name)
		return api_bad_argument();
	*session = ctl_get_session(name, &err);
	return api_outcome(!*session, &err);
}

enum lttng_error_code api_get_handled_session(const struct lttng_handle *handle,
					      struct session **session)
{
	enum lttng_error_code code = api_check_handle(handle);

	*session = NULL;
	return code == LTTNG_OK ? api_get_session(handle->session_name, session) : code;
}
