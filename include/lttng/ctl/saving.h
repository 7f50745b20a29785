/*
 * Sessions and triggers to and from LTTng's XML files. A URL is an absolute path, or `file://` and
 * one. A text that is not set is NULL: all sessions, the default folder, no override.
 */
#ifndef SILLAGE_CTL_SAVING_H
#define SILLAGE_CTL_SAVING_H

struct lttng_load_session_attr;
struct lttng_save_session_attr;

struct lttng_save_session_attr *lttng_save_session_attr_create(void);
void lttng_save_session_attr_destroy(struct lttng_save_session_attr *attr);
const char *lttng_save_session_attr_get_session_name(struct lttng_save_session_attr *attr);
int lttng_save_session_attr_set_session_name(struct lttng_save_session_attr *attr,
					     const char *text);
const char *lttng_save_session_attr_get_output_url(struct lttng_save_session_attr *attr);
int lttng_save_session_attr_set_output_url(struct lttng_save_session_attr *attr, const char *text);
int lttng_save_session_attr_get_overwrite(struct lttng_save_session_attr *attr);
int lttng_save_session_attr_set_overwrite(struct lttng_save_session_attr *attr, int is_set);
int lttng_save_session_attr_get_no_triggers(struct lttng_save_session_attr *attr);
int lttng_save_session_attr_set_no_triggers(struct lttng_save_session_attr *attr, int is_set);
int lttng_save_session_attr_get_omit_name(struct lttng_save_session_attr *attr);
int lttng_save_session_attr_set_omit_name(struct lttng_save_session_attr *attr, int is_set);
int lttng_save_session_attr_get_omit_output(struct lttng_save_session_attr *attr);
int lttng_save_session_attr_set_omit_output(struct lttng_save_session_attr *attr, int is_set);
/* Omitting the name or the output is not supported. */
int lttng_save_session(struct lttng_save_session_attr *attr);

struct lttng_load_session_attr *lttng_load_session_attr_create(void);
void lttng_load_session_attr_destroy(struct lttng_load_session_attr *attr);
const char *lttng_load_session_attr_get_session_name(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_session_name(struct lttng_load_session_attr *attr,
					     const char *text);
const char *lttng_load_session_attr_get_input_url(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_input_url(struct lttng_load_session_attr *attr, const char *text);
const char *lttng_load_session_attr_get_override_session_name(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_override_session_name(struct lttng_load_session_attr *attr,
						      const char *text);
const char *lttng_load_session_attr_get_override_url(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_override_url(struct lttng_load_session_attr *attr,
					     const char *text);
const char *lttng_load_session_attr_get_override_ctrl_url(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_override_ctrl_url(struct lttng_load_session_attr *attr,
						  const char *text);
const char *lttng_load_session_attr_get_override_data_url(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_override_data_url(struct lttng_load_session_attr *attr,
						  const char *text);
int lttng_load_session_attr_get_overwrite(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_overwrite(struct lttng_load_session_attr *attr, int is_set);
int lttng_load_session_attr_get_no_triggers(struct lttng_load_session_attr *attr);
int lttng_load_session_attr_set_no_triggers(struct lttng_load_session_attr *attr, int is_set);
/* Loads everything or nothing. A relay is one `net://` URL, or both `tcp://` URLs. */
int lttng_load_session(struct lttng_load_session_attr *attr);

#endif
