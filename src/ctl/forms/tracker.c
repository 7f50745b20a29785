#include <string.h>

#include "ctl/accounts.h"
#include "ctl/forms/forms.h"

#define VALUES "process_attr_values"

static const char *const tracker_names[] = {
	"vpid_process_attr_tracker", "vuid_process_attr_tracker", "vgid_process_attr_tracker",
	"pid_process_attr_tracker",  "uid_process_attr_tracker",  "gid_process_attr_tracker"
};

static bool has_no_name(const void *value)
{
	return !((const struct tracked_value *)value)->name;
}

static void *create_value(void)
{
	struct error ignored;

	return schema_copy(&tracked_value_schema, &(struct tracked_value){ UINT32_MAX }, &ignored);
}

static int finish_process(void *object, struct error *err)
{
	const struct tracked_value *value = object;

	if (value->id == UINT32_MAX || value->name)
		return error_set(err, EINVAL, "expecting only an <id>");
	return 0;
}

/* A name stands for whichever id it has on the machine that loads it. */
static int finish_user(void *object, struct error *err)
{
	struct tracked_value *value = object;

	return value->name ? tracked_value_look_up(TRACKED_VUID, value, err)
			   : finish_process(value, err);
}

static int finish_group(void *object, struct error *err)
{
	struct tracked_value *value = object;

	return value->name ? tracked_value_look_up(TRACKED_VGID, value, err)
			   : finish_process(value, err);
}

static void identify_value(const void *value, struct buffer *key)
{
	buffer_append(key, &((const struct tracked_value *)value)->id, sizeof(uint32_t));
}

static const struct form_row value_rows[] = {
	{ MEMBER("id", tracked_value, id), FORM_UNSIGNED, .applies = has_no_name },
	{ MEMBER("name", tracked_value, name), FORM_TEXT, .omits_zero = true },
	{ 0 },
};

static const struct form value_forms[] = {
	{ value_rows, &tracked_value_schema, create_value, finish_process, identify_value },
	{ value_rows, &tracked_value_schema, create_value, finish_user, identify_value },
	{ value_rows, &tracked_value_schema, create_value, finish_group, identify_value },
};

/* An id is spelled as the virtual one is. */
static const struct form *value_form(enum tracked_attribute attribute)
{
	return &value_forms[attribute % TRACKED_USER_SPACE_COUNT];
}

/* No value is all of them. */
static void write_value(struct form_writer *writer, enum tracked_attribute attribute,
			const struct tracked_value *value, bool is_change)
{
	struct markup *out = writer->out;
	const size_t depth = out->depth;

	markup_open(out, tracked_attribute_names[attribute], MARKUP_RECORD);
	if (writer->view != VIEW_SAVED)
		markup_open(out, "type", MARKUP_RECORD);
	if (value)
		form_write_rows(writer, value_form(attribute), value);
	else
		markup_bool(out, "all", true);
	markup_close_to(out, depth + 1);
	if (is_change)
		markup_bool(out, "success", true);
	markup_close(out);
}

static void write_trackers(struct form_writer *writer, const char *name,
			   const struct list *trackers, bool is_change)
{
	const struct process_tracker *tracker;
	const struct tracked_value *value;

	markup_open(writer->out, name, MARKUP_RECORD);
	for (enum tracked_attribute each = 0; each < TRACKED_ATTRIBUTE_COUNT; each++) {
		if (!(tracker = trackers_find(trackers, each)))
			continue;
		markup_open(writer->out, tracker_names[each], MARKUP_RECORD);
		markup_open(writer->out, VALUES, MARKUP_LIST);
		list_for_each(value, &tracker->values)
			write_value(writer, each, value, is_change);
		if (is_change && !tracker->values.count)
			write_value(writer, each, NULL, true);
		markup_close_to(writer->out, writer->out->depth - 2);
	}
	markup_close(writer->out);
}

void trackers_write(struct form_writer *writer, const char *name, const void *trackers)
{
	write_trackers(writer, name, trackers, false);
}

void trackers_write_changes(struct form_writer *writer, const struct list *trackers)
{
	write_trackers(writer, "process_attr_trackers", trackers, true);
}

/* `values` is the row of the one element that a tracker holds. */
static int read_tracker(struct form_reader *reader, struct element *element,
			enum tracked_attribute attribute, struct form_row values,
			struct list *trackers)
{
	struct process_tracker *tracker = trackers_provide(trackers, attribute, reader->err);

	values.offset = offsetof(struct process_tracker, values);
	values.kind = FORM_LIST;
	return tracker ? form_read(reader, element, FORM(values), tracker) : -1;
}

static int read_named_tracker(struct form_reader *reader, struct element *element, void *trackers)
{
	enum tracked_attribute attribute = 0;

	while (attribute < TRACKED_GID && strcmp(tracker_names[attribute], element->name) != 0)
		attribute++;
	return read_tracker(reader, element, attribute,
			    (struct form_row){ VALUES, .form = value_form(attribute),
					       .item = tracked_attribute_names[attribute] },
			    trackers);
}

int trackers_read(struct form_reader *reader, struct element *element, void *trackers)
{
	struct form_row rows[TRACKED_ATTRIBUTE_COUNT + 1] = { 0 };

	for (size_t i = 0; i < TRACKED_ATTRIBUTE_COUNT; i++)
		rows[i] = (struct form_row){ WHOLE(tracker_names[i]), FORM_CUSTOM,
					     .read = read_named_tracker };
	return form_read(reader, element, &(struct form){ rows }, trackers);
}

struct old_trackers {
	enum tracked_attribute attribute;
	struct list *trackers;
};

static int read_old_tracker(struct form_reader *reader, struct element *element, void *object)
{
	const struct old_trackers *old = object;
	struct form target = value_forms[TRACKED_VPID];

	target.rows =
		ROWS({ MEMBER("pid", tracked_value, id), FORM_UNSIGNED, .is_required = true });
	return read_tracker(reader, element, old->attribute,
			    (struct form_row){ "targets", .form = &target, .item = "pid_target" },
			    old->trackers);
}

int trackers_read_old(struct form_reader *reader, struct element *element, enum trace_domain domain,
		      struct list *trackers)
{
	return form_read(reader, element,
			 FORM({ WHOLE("pid_tracker"), FORM_CUSTOM, .read = read_old_tracker }),
			 &(struct old_trackers){ domain == DOMAIN_USER ? TRACKED_VPID : TRACKED_PID,
						 trackers });
}
