/* Sessions, with where and when their traces are written. */
#include <stdlib.h>

#include "base/text.h"
#include "ctl/forms/forms.h"
#include "model/validate.h"

int output_read_control_url(struct form_reader *reader, struct element *element, void *output)
{
	const struct form_row row = { .size = sizeof(char *),
				      is_relay_url(element->text) ? FORM_TEXT : FORM_PATH };

	return form_read_row(reader, element, &row, output);
}

int output_read_data_url(struct form_reader *reader, struct element *element, void *output)
{
	const char *data_url = text_trim(element->text);
	char **url = output, *joined;

	if (!*data_url)
		return 0;
	joined = relay_url_normalize(*url ? text_trim(*url) : "", data_url, reader->err);
	if (!joined)
		return form_blame(reader, element);
	free(*url);
	*url = joined;
	return 0;
}

static bool is_remote(const void *output)
{
	return is_relay_url(*(char *const *)output);
}

static bool is_local(const void *output)
{
	return !is_remote(output);
}

static void write_control_url(struct form_writer *writer, const char *name, const void *output)
{
	markup_text(writer->out, name, output_control_url(*(char *const *)output).text);
}

static void write_data_url(struct form_writer *writer, const char *name, const void *output)
{
	markup_text(writer->out, name, output_data_url(*(char *const *)output).text);
}

/* clang-format off */
static const struct form network_form = { ROWS(
	{ WHOLE("control_uri"), FORM_CUSTOM, .is_required = true,
	  .write = write_control_url, .read = output_read_control_url },
	{ WHOLE("data_uri"), FORM_CUSTOM, .is_required = true,
	  .write = write_data_url, .read = output_read_data_url }
) };
/* clang-format on */

static void write_network(struct form_writer *writer, const char *name, const void *output)
{
	form_write(writer, name, &network_form, output);
}

static int read_network(struct form_reader *reader, struct element *element, void *output)
{
	if (!reader->ignores_network)
		return form_read(reader, element, &network_form, output);
	/* A live session is valid only with a relay. */
	free(*(char **)output);
	*(char **)output = relay_url_normalize(RELAY_DEFAULT_URL, NULL, reader->err);
	return *(char **)output ? 0 : -1;
}

void output_write_urls(struct form_writer *writer, const char *name, const void *output)
{
	write_control_url(writer, name, output);
	if (is_remote(output))
		write_data_url(writer, "data_url", output);
}

/* These two are about a `char *`, which is NULL where nothing is written. */
static int read_enabled(struct form_reader *reader, struct element *element, void *path)
{
	static const struct form_row row = { .size = sizeof(bool), FORM_BOOL };
	bool is_enabled = true;

	if (form_read_row(reader, element, &row, &is_enabled))
		return -1;
	if (!is_enabled) {
		free(*(char **)path);
		*(char **)path = NULL;
	}
	return 0;
}

static void write_enabled(struct form_writer *writer, const char *name, const void *path UNUSED)
{
	markup_bool(writer->out, name, true);
}

/* clang-format off */
static const struct form consumer_form = { ROWS(
	{ WHOLE("destination"), FORM_GROUP,
	  FORM({ WHOLE("path"), FORM_PATH, .applies = is_local },
	       { WHOLE("net_output"), FORM_CUSTOM, .applies = is_remote,
		 .write = write_network, .read = read_network }) },
	{ WHOLE("enabled"), FORM_CUSTOM, .write = write_enabled, .read = read_enabled }
) };
/* clang-format on */

static int finish_snapshot_output(void *object, struct error *err)
{
	struct snapshot_output *output = object;

	if (output->max_size == UINT64_MAX)
		output->max_size = 0;
	return snapshot_output_validate(output, err);
}

/* clang-format off */
#define OUTPUT(name, member) MEMBER(name, snapshot_output, member)
const struct form snapshot_output_form = {
	ROWS({ OUTPUT("id", id), FORM_UNSIGNED, .views = VIEW_REPORTS, .omits_zero = true },
	     { OUTPUT("name", name), FORM_TEXT, .omits_zero = true },
	     { OUTPUT("ctrl_url", path), FORM_CUSTOM, .views = VIEW_REPORTS, .omits_zero = true,
	       .write = write_control_url },
	     { OUTPUT("data_url", path), FORM_CUSTOM, .views = VIEW_FULL, .write = write_data_url },
	     { OUTPUT("max_size", max_size), FORM_UNSIGNED },
	     { OUTPUT("consumer_output", path), FORM_GROUP, &consumer_form, .views = VIEW_SAVED }),
	&snapshot_output_schema, .finish = finish_snapshot_output,
};
/* clang-format on */

static int finish_schedules(void *schedules, struct error *err)
{
	return rotation_schedules_validate(schedules, err);
}

/* clang-format off */
#define SCHEDULE(name, member, unit) \
	{ MEMBER(name, rotation_schedules, member), FORM_GROUP, \
	  FORM({ unit, 0, sizeof(uint64_t), FORM_UNSIGNED }), .omits_zero = true }
const struct form rotation_schedules_form = {
	ROWS(SCHEDULE("periodic", period_us, "time_us"), SCHEDULE("size_threshold", size, "bytes")),
	.finish = finish_schedules,
};
/* clang-format on */

static bool has_attributes(const void *object)
{
	const struct session *session = object;

	return session->is_snapshot || session->live_timer_us ||
	       session->rotation_schedules.period_us || session->rotation_schedules.size;
}

static bool has_output(const void *object)
{
	const struct session *session = object;

	return session->output_path || session->snapshot_outputs.count;
}

static int finish_session(void *object, struct error *err)
{
	const struct session *session = object;

	if (session->snapshot_outputs.count > 1)
		return error_set(err, EINVAL, "a session has at most one snapshot output");
	if (session->snapshot_outputs.count && !session->is_snapshot)
		return error_set(err, EINVAL, "<snapshot_outputs> needs <snapshot_mode>");
	return session_validate(session, err);
}

/* clang-format off */
#define SESSION(name, member) MEMBER(name, session, member)
static const struct form attributes_form = { ROWS(
	{ SESSION("snapshot_mode", is_snapshot), FORM_BOOL, .omits_zero = true },
	{ SESSION("live_timer_interval", live_timer_us), FORM_UNSIGNED, .omits_zero = true },
	{ SESSION("rotation_schedules", rotation_schedules), FORM_GROUP, &rotation_schedules_form,
	  .omits_zero = true }
) };

static const struct form output_form = { ROWS(
	{ SESSION("snapshot_outputs", snapshot_outputs), FORM_LIST, &snapshot_output_form,
	  .item = "output", .omits_zero = true },
	{ SESSION("consumer_output", output_path), FORM_GROUP, &consumer_form, .omits_zero = true }
) };

static const struct form_row session_rows[] = {
	{ SESSION("name", name), FORM_TEXT, .is_required = true },
	{ SESSION("path", output_path), FORM_PATH, .views = VIEW_REPORTS },
	{ SESSION("shared_memory_path", shm_path), FORM_PATH, .views = VIEW_SAVED,
	  .omits_zero = true },
	{ SESSION("trace_format", trace_format), FORM_CHOICE, .words = WORDS("CTF_1_8", "CTF_2") },
	{ SESSION("clock", clock), FORM_CHOICE, .words = WORDS("AUTO", "MONOTONIC"),
	  .views = VIEW_SAVED, .omits_zero = true },
	{ SESSION("enabled", active), FORM_BOOL, .views = VIEW_REPORTS },
	{ SESSION("snapshot_mode", is_snapshot), FORM_UNSIGNED, .views = VIEW_REPORTS },
	{ SESSION("live_timer_interval", live_timer_us), FORM_UNSIGNED, .views = VIEW_REPORTS },
	{ SESSION("rotation_schedules", rotation_schedules), FORM_GROUP, &rotation_schedules_form,
	  .views = VIEW_OUTLINE | VIEW_FULL, .omits_zero = true },
	{ WHOLE("domains"), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_OUTLINE | VIEW_FULL,
	  .write = domains_write, .read = domains_read },
	{ SESSION("started", active), FORM_BOOL, .views = VIEW_SAVED },
	{ WHOLE("attributes"), FORM_GROUP, &attributes_form, .views = VIEW_SAVED,
	  .applies = has_attributes },
	{ WHOLE("output"), FORM_GROUP, &output_form, .views = VIEW_SAVED, .applies = has_output },
	{ 0 },
};
/* clang-format on */

const struct form session_form = { session_rows, &session_schema, .finish = finish_session };
