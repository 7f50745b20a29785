/* Sessions, with where and when their traces are written. */
#include <stdlib.h>

#include "base/trim.h"
#include "ctl/forms/forms.h"
#include "model/validate.h"

static int read_network(struct form_reader *reader, struct element *element, void *path UNUSED)
{
	if (reader->ignores_network)
		return 0;
	return form_fail(reader, element, ENOTSUP,
			 "<%s> is not supported: " NO_NETWORK "\nName one with `--override-url`.",
			 element->name);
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
	  FORM({ WHOLE("path"), FORM_PATH },
	       { WHOLE("net_output"), FORM_CUSTOM, .read = read_network }) },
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
	     { OUTPUT("ctrl_url", path), FORM_PATH, .views = VIEW_REPORTS, .omits_zero = true },
	     { WHOLE("data_url"), FORM_FIXED, .fixed = "", .views = VIEW_FULL },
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

	return session->is_snapshot || session->rotation_schedules.period_us ||
	       session->rotation_schedules.size;
}

static bool has_output(const void *object)
{
	const struct session *session = object;

	return session->output_path || session->snapshot_outputs.count;
}

static int read_live_timer(struct form_reader *reader, struct element *element,
			   void *session UNUSED)
{
	if (!strcmp(text_trim(element->text), "0"))
		return 0;
	return form_fail(reader, element, ENOTSUP,
			 "<%s> is not supported: Sillage has no live mode", element->name);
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
	{ WHOLE("live_timer_interval"), FORM_CUSTOM, .read = read_live_timer },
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
	{ WHOLE("live_timer_interval"), FORM_FIXED, .fixed = "0", .views = VIEW_REPORTS },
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
