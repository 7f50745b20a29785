/* Starting, stopping and listing sessions, and the handles that name them. */
#include <stdio.h>

#include "ctl/api/block.h"
#include "ctl/api/values.h"
#include "ctl/client.h"
#include "ctl/storage.h"

/* What `struct lttng_session` has no member for. */
struct session_extension {
	uint64_t created;
	enum lttng_trace_format trace_format;
	const char *shm_path;
};

struct lttng_handle *lttng_create_handle(const char *session_name,
					 const struct lttng_domain *domain)
{
	struct lttng_handle handle = { 0 };

	if (!fit_text(handle.session_name, session_name ?: ""))
		return NULL;
	if (domain) {
		handle.domain.type = domain->type;
		handle.domain.buf_type = domain->buf_type;
	}
	return api_duplicate(&handle, sizeof(handle));
}

void lttng_destroy_handle(struct lttng_handle *handle)
{
	free(handle);
}

int lttng_start_tracing(const char *session_name)
{
	struct error err;

	if (!session_name)
		return api_int(api_bad_argument());
	return api_int(api_outcome(ctl_start_session(session_name, NULL, &err), &err,
				   .session = session_name, .needs = NEEDS_CHANNEL));
}

int lttng_stop_tracing(const char *session_name)
{
	struct session *session;
	struct error err;

	if (!session_name)
		return api_int(api_bad_argument());
	session = ctl_stop_session(session_name, &err);
	if (!session)
		return api_int(api_outcome(true, &err, .already = LTTNG_ERR_TRACE_ALREADY_STOPPED));
	session_free(session);
	return 0;
}

int lttng_stop_tracing_no_wait(const char *session_name)
{
	return lttng_stop_tracing(session_name);
}

int lttng_data_pending(const char *session_name)
{
	struct session *session;
	enum lttng_error_code code = api_get_session(session_name, &session);
	bool is_pending = session && session_in_transit(session);

	if (session && session->active)
		code = api_refuse(LTTNG_ERR_SESSION_STARTED, "session `%s` is not stopped",
				  session_name);
	session_free(session);
	return code == LTTNG_OK ? is_pending : api_int(code);
}

static void export_session(const struct session *session, struct lttng_session *out,
			   struct block *block)
{
	struct session_extension *extension = block_take(block, sizeof(*extension));

	snprintf(out->name, sizeof(out->name), "%s", session->name);
	fit_text(out->path, session->output_path ?: "");
	out->enabled = session->active;
	out->live_timer_interval = (unsigned int)session->live_timer_us;
	out->snapshot_mode = session->is_snapshot;
	out->extended.ptr = extension;
	*extension = (struct session_extension){
		(uint64_t)session->created,
		session->trace_format == TRACE_CTF_2 ? LTTNG_TRACE_FORMAT_CTF_2
						     : LTTNG_TRACE_FORMAT_CTF_1_8,
		block_copy_text(block, session->shm_path),
	};
}

static int export_sessions(const struct list *sessions, struct lttng_session **out)
{
	const struct session *session;
	struct block block;
	size_t room = 0;

	list_for_each(session, sessions)
		room += block_room(sizeof(struct session_extension)) +
			block_text_room(session->shm_path);
	*out = block_start(&block, sessions->count * sizeof(**out), room);
	if (!*out)
		return api_int(api_no_memory());
	for (size_t i = 0; i < sessions->count; i++)
		export_session(sessions->items[i], &(*out)[i], &block);
	return (int)sessions->count;
}

int lttng_list_sessions(struct lttng_session **sessions)
{
	struct list list = { 0 };
	struct error err;
	int result;

	if (!give(true, sessions, NULL))
		return api_int(api_bad_argument());
	result = api_int(api_outcome(ctl_list_sessions(&list, &err), &err));
	if (list.count)
		result = export_sessions(&list, sessions);
	schema_release_list(&session_schema, &list);
	return result;
}

static const struct session_extension *extension_of(const struct lttng_session *session)
{
	return session ? session->extended.ptr : NULL;
}

enum lttng_error_code lttng_session_get_creation_time(const struct lttng_session *session,
						      uint64_t *seconds)
{
	const struct session_extension *extension = extension_of(session);

	return give(extension, seconds, extension->created) ? LTTNG_OK : api_bad_argument();
}

enum lttng_get_session_shm_path_status
lttng_get_session_shm_path_override(const struct lttng_session *session, const char **path)
{
	const struct session_extension *extension = extension_of(session);

	if (!give(extension, path, extension->shm_path ?: ""))
		return LTTNG_GET_SESSION_SHM_PATH_STATUS_INVALID_PARAMETER;
	return **path ? LTTNG_GET_SESSION_SHM_PATH_STATUS_OK
		      : LTTNG_GET_SESSION_SHM_PATH_STATUS_UNSET;
}

enum lttng_get_session_trace_format_status
lttng_get_session_trace_format(const struct lttng_session *session, enum lttng_trace_format *format)
{
	const struct session_extension *extension = extension_of(session);

	return give(extension, format, extension->trace_format)
		       ? LTTNG_GET_SESSION_TRACE_FORMAT_STATUS_OK
		       : LTTNG_GET_SESSION_TRACE_FORMAT_STATUS_INVALID;
}

static int export_domains(const struct session *session, struct lttng_domain **domains)
{
	struct lttng_domain found[2];
	int count = 0;

	if (session_has_domain(session, DOMAIN_KERNEL))
		found[count++] = (struct lttng_domain){ LTTNG_DOMAIN_KERNEL, LTTNG_BUFFER_GLOBAL };
	if (session_has_domain(session, DOMAIN_USER))
		found[count++] = (struct lttng_domain){
			LTTNG_DOMAIN_UST, session_buffer_ownership(session) == BUFFERS_PER_PROCESS
						  ? LTTNG_BUFFER_PER_PID
						  : LTTNG_BUFFER_PER_UID
		};
	if (!count)
		return 0;
	*domains = api_duplicate(found, count * sizeof(*found));
	return *domains ? count : api_int(api_no_memory());
}

int lttng_list_domains(const char *session_name, struct lttng_domain **domains)
{
	struct session *session;
	int result;

	if (!give(true, domains, NULL))
		return api_int(api_bad_argument());
	result = api_int(api_get_session(session_name, &session));
	if (session)
		result = export_domains(session, domains);
	session_free(session);
	return result;
}

int lttng_regenerate_metadata(const char *session_name)
{
	struct error err;

	if (!session_name)
		return api_int(api_bad_argument());
	return api_int(api_outcome(ctl_regenerate_metadata(session_name, &err), &err,
				   .invalid = LTTNG_ERR_SESSION_NOT_STARTED));
}

int lttng_metadata_regenerate(const char *session_name)
{
	return lttng_regenerate_metadata(session_name);
}

int lttng_regenerate_statedump(const char *session_name)
{
	struct error err;

	if (!session_name)
		return api_int(api_bad_argument());
	return api_int(api_outcome(ctl_regenerate_statedump(session_name, &err), &err,
				   .invalid = LTTNG_ERR_SESSION_NOT_STARTED));
}
