/* Creating a session, from a descriptor or from a name and a URL. */
#include "ctl/creation.h"
#include "ctl/api/values.h"
#include "ctl/client.h"
#include "model/validate.h"

struct lttng_session_descriptor {
	char *name; /* NULL until a session is created without one */
	char *url;  /* NULL for the default folder, if it has an output */
	uint64_t live_timer_us;
	bool has_output, is_snapshot;
	enum trace_format trace_format;
};

static struct lttng_session_descriptor *describe(const char *name, const char *url,
						 struct lttng_session_descriptor kind)
{
	struct lttng_session_descriptor *descriptor;

	if ((name && strlen(name) >= LTTNG_NAME_MAX) || (url && !api_url_path(url)))
		return NULL;
	descriptor = api_duplicate(&kind, sizeof(kind));
	if (descriptor && api_keep_text(&descriptor->name, name) &&
	    api_keep_text(&descriptor->url, url))
		return descriptor;
	lttng_session_descriptor_destroy(descriptor);
	return NULL;
}

#define DESCRIBE(name, url, ...) \
	describe(name, url, (struct lttng_session_descriptor){ __VA_ARGS__ })

static struct lttng_session_descriptor *describe_relay(const char *name, const char *control_url,
						       const char *data_url, bool is_snapshot,
						       uint64_t live_timer_us)
{
	struct lttng_session_descriptor *descriptor =
		DESCRIBE(name, NULL, .live_timer_us = live_timer_us, .has_output = true,
			 .is_snapshot = is_snapshot);
	struct error ignored;

	if (descriptor && (descriptor->url = relay_url_normalize(control_url ?: RELAY_DEFAULT_URL,
								 data_url, &ignored)))
		return descriptor;
	lttng_session_descriptor_destroy(descriptor);
	return NULL;
}

struct lttng_session_descriptor *lttng_session_descriptor_create(const char *name)
{
	return DESCRIBE(name, NULL);
}

struct lttng_session_descriptor *lttng_session_descriptor_local_create(const char *name,
								       const char *path)
{
	return DESCRIBE(name, path, .has_output = true);
}

struct lttng_session_descriptor *lttng_session_descriptor_snapshot_create(const char *name)
{
	return DESCRIBE(name, NULL, .is_snapshot = true);
}

struct lttng_session_descriptor *lttng_session_descriptor_snapshot_local_create(const char *name,
										const char *path)
{
	return DESCRIBE(name, path, .has_output = true, .is_snapshot = true);
}

struct lttng_session_descriptor *lttng_session_descriptor_network_create(const char *name,
									 const char *control_url,
									 const char *data_url)
{
	return describe_relay(name, control_url, data_url, false, 0);
}

struct lttng_session_descriptor *
lttng_session_descriptor_snapshot_network_create(const char *name, const char *control_url,
						 const char *data_url)
{
	return describe_relay(name, control_url, data_url, true, 0);
}

struct lttng_session_descriptor *
lttng_session_descriptor_live_network_create(const char *name, const char *control_url,
					     const char *data_url, unsigned long long period_us)
{
	return period_us ? describe_relay(name, control_url, data_url, false, period_us) : NULL;
}

struct lttng_session_descriptor *lttng_session_descriptor_live_create(const char *name,
								      unsigned long long period_us)
{
	return lttng_session_descriptor_live_network_create(name, NULL, NULL, period_us);
}

enum lttng_session_descriptor_status
lttng_session_descriptor_get_session_name(const struct lttng_session_descriptor *descriptor,
					  const char **name)
{
	if (!give(descriptor, name, descriptor->name))
		return LTTNG_SESSION_DESCRIPTOR_STATUS_INVALID;
	return *name ? LTTNG_SESSION_DESCRIPTOR_STATUS_OK : LTTNG_SESSION_DESCRIPTOR_STATUS_UNSET;
}

enum lttng_session_descriptor_status
lttng_session_descriptor_set_trace_format(struct lttng_session_descriptor *descriptor,
					  enum lttng_trace_format format)
{
	if (!descriptor || (unsigned int)format > LTTNG_TRACE_FORMAT_CTF_2)
		return LTTNG_SESSION_DESCRIPTOR_STATUS_INVALID;
	descriptor->trace_format = format == LTTNG_TRACE_FORMAT_CTF_2 ? TRACE_CTF_2 : TRACE_CTF_1_8;
	return LTTNG_SESSION_DESCRIPTOR_STATUS_OK;
}

void lttng_session_descriptor_destroy(struct lttng_session_descriptor *descriptor)
{
	if (!descriptor)
		return;
	free(descriptor->name);
	free(descriptor->url);
	free(descriptor);
}

static enum lttng_error_code create(struct lttng_session_descriptor *descriptor,
				    struct session *session)
{
	enum lttng_error_code code = LTTNG_OK;
	struct error err;

	if (!api_keep_text(&session->name, descriptor->name))
		return api_no_memory();
	if (session->name && session_name_validate(session->name, &err))
		return api_outcome(true, &err, .invalid = LTTNG_ERR_SESSION_INVALID_CHAR);
	if (descriptor->url)
		code = api_resolve_output(descriptor->url, NULL, &session->output_path);
	if (code != LTTNG_OK)
		return code;
	if (ctl_create_with_defaults(session, descriptor->has_output && !descriptor->url, &err))
		return api_outcome(true, &err, .exists = LTTNG_ERR_EXIST_SESS,
				   .other = { EBUSY, LTTNG_ERR_URL_EXIST });
	if (!descriptor->name) {
		descriptor->name = session->name;
		session->name = NULL;
	}
	return LTTNG_OK;
}

enum lttng_error_code lttng_create_session_ext(struct lttng_session_descriptor *descriptor)
{
	struct session session = { 0 };
	enum lttng_error_code code;

	if (!descriptor)
		return api_bad_argument();
	session.live_timer_us = descriptor->live_timer_us;
	session.trace_format = descriptor->trace_format;
	session.is_snapshot = descriptor->is_snapshot;
	code = create(descriptor, &session);
	schema_release(&session_schema, &session);
	return code;
}

static int create_at(const char *name, const char *url, bool is_snapshot, uint64_t live_timer_us)
{
	struct lttng_session_descriptor descriptor = { (char *)name, (char *)url, live_timer_us,
						       .has_output = url,
						       .is_snapshot = is_snapshot };

	if (!name || strlen(name) >= LTTNG_NAME_MAX)
		return api_int(api_bad_argument());
	return api_int(lttng_create_session_ext(&descriptor));
}

int lttng_create_session(const char *name, const char *url)
{
	return create_at(name, url, false, 0);
}

int lttng_create_session_snapshot(const char *name, const char *url)
{
	return create_at(name, url, true, 0);
}

int lttng_create_session_live(const char *name, const char *url, unsigned int period_us)
{
	if (!period_us)
		return api_int(api_bad_argument());
	return create_at(name, url ?: RELAY_DEFAULT_URL, false, period_us);
}

/* Either may be NULL, to leave it as it is. */
static enum lttng_error_code set_paths(const char *name, const char *output_url,
				       const char *data_url, const char *shm_url,
				       enum lttng_error_code too_late)
{
	enum lttng_error_code code = LTTNG_OK;
	char *output = NULL, *shm = NULL;
	struct error err;

	if (output_url)
		code = api_resolve_output(output_url, data_url, &output);
	if (shm_url)
		code = api_resolve_url(shm_url, &shm);
	if (code == LTTNG_OK)
		code = api_outcome(ctl_set_session_paths(name, output, shm, &err), &err,
				   .already = too_late, .other = { EBUSY, LTTNG_ERR_URL_EXIST });
	free(output);
	free(shm);
	return code;
}

int lttng_set_session_shm_path(const char *session_name, const char *path)
{
	if (!session_name || !path)
		return api_int(api_bad_argument());
	return api_int(set_paths(session_name, NULL, NULL, path, LTTNG_ERR_SESSION_STARTED));
}

int lttng_set_consumer_url(struct lttng_handle *handle, const char *control_url,
			   const char *data_url)
{
	if (!handle || !holds_text(handle->session_name) || !control_url)
		return api_int(api_bad_argument());
	return api_int(set_paths(handle->session_name, control_url, data_url, NULL,
				 LTTNG_ERR_TRACE_ALREADY_STARTED));
}
