#include "ctl/api/snapshot.h"

#include "ctl/api/values.h"
#include "ctl/storage.h"

#define SIZE_UNSET UINT64_MAX

/* A text that is empty was not set. */
struct lttng_snapshot_output {
	uint32_t id;
	uint64_t max_size;
	char name[LTTNG_NAME_MAX], control_url[LTTNG_PATH_MAX], data_url[LTTNG_PATH_MAX];
};

/* A session has at most one output. */
struct lttng_snapshot_output_list {
	struct lttng_snapshot_output *only;
	bool was_given;
};

static int checked(bool is_valid)
{
	return is_valid ? 0 : api_int(api_bad_argument());
}

struct lttng_snapshot_output *lttng_snapshot_output_create(void)
{
	return api_new(lttng_snapshot_output, .max_size = SIZE_UNSET);
}

void lttng_snapshot_output_destroy(struct lttng_snapshot_output *output)
{
	free(output);
}

uint32_t lttng_snapshot_output_get_id(const struct lttng_snapshot_output *output)
{
	return output ? output->id : 0;
}

uint64_t lttng_snapshot_output_get_maxsize(const struct lttng_snapshot_output *output)
{
	return output ? output->max_size : 0;
}

const char *lttng_snapshot_output_get_name(const struct lttng_snapshot_output *output)
{
	return output ? output->name : NULL;
}

const char *lttng_snapshot_output_get_ctrl_url(const struct lttng_snapshot_output *output)
{
	return output ? output->control_url : NULL;
}

const char *lttng_snapshot_output_get_data_url(const struct lttng_snapshot_output *output)
{
	return output ? output->data_url : NULL;
}

int lttng_snapshot_output_set_id(uint32_t id, struct lttng_snapshot_output *output)
{
	if (output && id)
		output->id = id;
	return checked(output && id);
}

int lttng_snapshot_output_set_size(uint64_t bytes, struct lttng_snapshot_output *output)
{
	if (output)
		output->max_size = bytes;
	return checked(output);
}

int lttng_snapshot_output_set_name(const char *name, struct lttng_snapshot_output *output)
{
	return checked(output && name && fit_text(output->name, name));
}

int lttng_snapshot_output_set_ctrl_url(const char *url, struct lttng_snapshot_output *output)
{
	return checked(output && url && fit_text(output->control_url, url));
}

int lttng_snapshot_output_set_data_url(const char *url, struct lttng_snapshot_output *output)
{
	return checked(output && url && fit_text(output->data_url, url));
}

int lttng_snapshot_output_set_local_path(const char *path, struct lttng_snapshot_output *output)
{
	return lttng_snapshot_output_set_ctrl_url(api_url_path(path) ? path : NULL, output);
}

int lttng_snapshot_output_set_network_url(const char *url, struct lttng_snapshot_output *output)
{
	return lttng_snapshot_output_set_ctrl_url(is_relay_url(url) ? url : NULL, output);
}

int lttng_snapshot_output_set_network_urls(const char *control_url, const char *data_url,
					   struct lttng_snapshot_output *output)
{
	if (!is_relay_url(data_url) || strlen(data_url) >= LTTNG_PATH_MAX)
		return checked(false);
	return lttng_snapshot_output_set_network_url(control_url, output)
		       ?: lttng_snapshot_output_set_data_url(data_url, output);
}

enum lttng_error_code api_import_output(const struct lttng_snapshot_output *output,
					struct snapshot_output *out)
{
	out->max_size = output->max_size == SIZE_UNSET ? 0 : output->max_size;
	if (!api_keep_text(&out->name, *output->name ? output->name : NULL))
		return api_no_memory();
	if (!*output->control_url && !*output->data_url)
		return LTTNG_OK;
	return api_resolve_output(output->control_url, *output->data_url ? output->data_url : NULL,
				  &out->path);
}

struct lttng_snapshot_output *api_export_output(const struct snapshot_output *output)
{
	struct lttng_snapshot_output *out =
		api_new(lttng_snapshot_output, output->id, output->max_size);

	if (out) {
		fit_text(out->name, output->name ?: "");
		fit_text(out->control_url, output_control_url(output->path).text);
		fit_text(out->data_url, output_data_url(output->path).text);
	}
	return out;
}

int lttng_snapshot_add_output(const char *session_name, struct lttng_snapshot_output *output)
{
	struct snapshot_output plain = { 0 };
	enum lttng_error_code code =
		session_name && output ? api_import_output(output, &plain) : api_bad_argument();
	struct session *session = NULL;
	struct error err;

	if (code == LTTNG_OK) {
		session = ctl_add_snapshot_output(session_name, &plain, &err);
		code = api_outcome(!session, &err, .exists = LTTNG_ERR_SNAPSHOT_OUTPUT_EXIST,
				   .session = session_name, .needs = NEEDS_SNAPSHOT_MODE);
	}
	if (session)
		output->id = session->last_snapshot_output;
	session_free(session);
	schema_release(&snapshot_output_schema, &plain);
	return api_int(code);
}

int lttng_snapshot_del_output(const char *session_name, struct lttng_snapshot_output *output)
{
	struct snapshot_output plain = { 0 };
	struct error err;

	if (!session_name || !output)
		return checked(false);
	plain.id = output->id;
	plain.name = !output->id && *output->name ? output->name : NULL;
	return api_int(api_outcome(ctl_remove_snapshot_output(session_name, &plain, &err), &err,
				   .session = session_name, .needs = NEEDS_SNAPSHOT_MODE));
}

static enum lttng_error_code export_list(const struct session *session,
					 struct lttng_snapshot_output_list **list)
{
	const struct snapshot_output *plain = api_item(&session->snapshot_outputs, 0);
	struct lttng_snapshot_output *only;
	struct error err;

	if (session_require_snapshot_mode(session, &err))
		return api_outcome(true, &err, .invalid = LTTNG_ERR_NOT_SNAPSHOT_SESSION);
	only = plain ? api_export_output(plain) : NULL;
	if (only || !plain)
		*list = api_new(lttng_snapshot_output_list, only);
	if (*list)
		return LTTNG_OK;
	free(only);
	return api_no_memory();
}

int lttng_snapshot_list_output(const char *session_name, struct lttng_snapshot_output_list **list)
{
	struct session *session;
	enum lttng_error_code code;

	if (!give(true, list, NULL))
		return checked(false);
	code = api_get_session(session_name, &session);
	if (session)
		code = export_list(session, list);
	session_free(session);
	return api_int(code);
}

struct lttng_snapshot_output *
lttng_snapshot_output_list_get_next(struct lttng_snapshot_output_list *list)
{
	if (!list || list->was_given)
		return NULL;
	list->was_given = true;
	return list->only;
}

void lttng_snapshot_output_list_destroy(struct lttng_snapshot_output_list *list)
{
	if (list)
		free(list->only);
	free(list);
}

int lttng_snapshot_record(const char *session_name, struct lttng_snapshot_output *output,
			  int wait UNUSED)
{
	enum lttng_error_code code = session_name ? LTTNG_OK : api_bad_argument();
	struct snapshot_output wish = { 0 };
	struct snapshot snapshot = { 0 };
	struct error err;

	if (code == LTTNG_OK && output)
		code = api_import_output(output, &wish);
	if (code == LTTNG_OK)
		code = api_outcome(ctl_record_snapshot(session_name, &wish, &snapshot, &err), &err,
				   .other = { EFBIG, LTTNG_ERR_MAX_SIZE_INVALID },
				   .session = session_name,
				   .needs = NEEDS_SNAPSHOT_MODE | NEEDS_START);
	schema_release(&snapshot_schema, &snapshot);
	schema_release(&snapshot_output_schema, &wish);
	return api_int(code);
}
