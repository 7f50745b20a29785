#include "ctl/saving.h"

#include "ctl/api/values.h"

struct lttng_save_session_attr {
	char *session_name, *output_url;
	bool overwrite, no_triggers, omit_name, omit_output;
};

struct lttng_load_session_attr {
	char *session_name, *input_url, *override_session_name;
	char *override_url, *override_ctrl_url, *override_data_url;
	bool overwrite, no_triggers;
};

/* Each of these takes NULL, to unset the text. */
static int set_text(char **kept, const char *text, bool is_valid)
{
	if (text && !is_valid)
		return api_int(api_bad_argument());
	return api_keep_text(kept, text) ? 0 : api_int(api_no_memory());
}

static int set_name(char **kept, const char *name)
{
	return set_text(kept, name && *name ? name : NULL, name && strlen(name) < LTTNG_NAME_MAX);
}

static int set_path(char **kept, const char *url)
{
	return set_text(kept, api_url_path(url) ?: url, api_url_path(url));
}

static int set_relay(char **kept, const char *url)
{
	return set_text(kept, url, is_relay_url(url));
}

static int set_output(char **kept, const char *url)
{
	return is_relay_url(url) ? set_relay(kept, url) : set_path(kept, url);
}

#define TEXT(action, member, setter)                                                               \
	const char *lttng_##action##_session_attr_get_##member(                                    \
		struct lttng_##action##_session_attr *attr)                                        \
	{                                                                                          \
		return attr ? attr->member : NULL;                                                 \
	}                                                                                          \
	int lttng_##action##_session_attr_set_##member(struct lttng_##action##_session_attr *attr, \
						       const char *text)                           \
	{                                                                                          \
		return attr ? setter(&attr->member, text) : api_int(api_bad_argument());           \
	}

#define FLAG(action, member)                                                                       \
	int lttng_##action##_session_attr_get_##member(struct lttng_##action##_session_attr *attr) \
	{                                                                                          \
		return attr ? attr->member : api_int(api_bad_argument());                          \
	}                                                                                          \
	int lttng_##action##_session_attr_set_##member(struct lttng_##action##_session_attr *attr, \
						       int is_set)                                 \
	{                                                                                          \
		if (!attr)                                                                         \
			return api_int(api_bad_argument());                                        \
		attr->member = is_set;                                                             \
		return 0;                                                                          \
	}

TEXT(save, session_name, set_name)
TEXT(save, output_url, set_path)
FLAG(save, overwrite)
FLAG(save, no_triggers)
FLAG(save, omit_name)
FLAG(save, omit_output)
TEXT(load, session_name, set_name)
TEXT(load, input_url, set_path)
TEXT(load, override_session_name, set_name)
TEXT(load, override_url, set_output)
TEXT(load, override_ctrl_url, set_relay)
TEXT(load, override_data_url, set_relay)
FLAG(load, overwrite)
FLAG(load, no_triggers)

struct lttng_save_session_attr *lttng_save_session_attr_create(void)
{
	return api_new(lttng_save_session_attr);
}

void lttng_save_session_attr_destroy(struct lttng_save_session_attr *attr)
{
	if (!attr)
		return;
	free(attr->session_name);
	free(attr->output_url);
	free(attr);
}

struct lttng_load_session_attr *lttng_load_session_attr_create(void)
{
	return api_new(lttng_load_session_attr);
}

void lttng_load_session_attr_destroy(struct lttng_load_session_attr *attr)
{
	if (!attr)
		return;
	free(attr->session_name);
	free(attr->input_url);
	free(attr->override_session_name);
	free(attr->override_url);
	free(attr->override_ctrl_url);
	free(attr->override_data_url);
	free(attr);
}

/* The causes that no other code fits are the file system's. */
static int file_failure(enum lttng_error_code code, enum lttng_error_code io_failure)
{
	return api_int(code == LTTNG_ERR_UNK || code == LTTNG_ERR_CREATE_DIR_FAIL ? io_failure
										  : code);
}

int lttng_save_session(struct lttng_save_session_attr *attr)
{
	struct save_options options;
	struct error err;

	if (!attr)
		return api_int(api_bad_argument());
	if (attr->omit_name || attr->omit_output)
		return api_int(api_lacks("way to save a session without its name or its output"));
	options = (struct save_options){ attr->session_name, attr->output_url, attr->overwrite,
					 attr->no_triggers };
	return file_failure(api_outcome(ctl_save(&options, NULL, NULL, &err), &err,
					.exists = LTTNG_ERR_SAVE_FILE_EXIST,
					.missing = LTTNG_ERR_SAVE_IO_FAIL),
			    LTTNG_ERR_SAVE_IO_FAIL);
}

int lttng_load_session(struct lttng_load_session_attr *attr)
{
	struct load_options options;
	struct error err;

	if (!attr)
		return api_int(api_bad_argument());
	if (attr->override_data_url && !attr->override_ctrl_url)
		return api_int(api_refuse(LTTNG_ERR_INVALID, "a data URL needs a control URL"));
	options = (struct load_options){ attr->session_name,
					 attr->input_url,
					 attr->override_session_name,
					 attr->override_ctrl_url ?: attr->override_url,
					 attr->overwrite,
					 attr->no_triggers,
					 attr->override_data_url };
	if (!ctl_load(&options, NULL, NULL, &err))
		return 0;
	if (err.code == ENOTUNIQ)
		return api_int(api_refuse(LTTNG_ERR_TRIGGER_EXISTS, "%s", err.message));
	if (err.code == EBADMSG)
		return api_int(api_refuse(LTTNG_ERR_LOAD_INVALID_CONFIG, "%s", err.message));
	return file_failure(api_outcome(true, &err, .exists = LTTNG_ERR_EXIST_SESS,
					.missing = LTTNG_ERR_LOAD_SESSION_NOENT),
			    LTTNG_ERR_LOAD_IO_FAIL);
}
