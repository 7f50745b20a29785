#include "model/tracker.h"

#include "model/validate.h"

const char *const tracked_attribute_names[] = { "vpid", "vuid", "vgid", "pid", "uid", "gid", NULL };

static const struct schema_field tracked_value_fields[] = {
	SCHEMA_FIELD(tracked_value, id, SCHEMA_NUMBER),
	SCHEMA_FIELD(tracked_value, name, SCHEMA_TEXT),
};
const struct schema tracked_value_schema = SCHEMA(tracked_value);

static const struct schema_field process_tracker_fields[] = {
	SCHEMA_FIELD(process_tracker, attribute, SCHEMA_CHOICE, .choices = tracked_attribute_names),
	SCHEMA_FIELD(process_tracker, values, SCHEMA_OBJECT, &tracked_value_schema,
		     .is_list = true),
};
const struct schema process_tracker_schema = SCHEMA(process_tracker);

struct process_tracker *trackers_find(const struct list *trackers, enum tracked_attribute attribute)
{
	struct process_tracker *tracker;

	list_for_each(tracker, trackers)
		if (tracker->attribute == attribute)
			return tracker;
	return NULL;
}

struct process_tracker *trackers_provide(struct list *trackers, enum tracked_attribute attribute,
					 struct error *err)
{
	struct process_tracker *tracker = trackers_find(trackers, attribute);

	return tracker ? tracker
		       : schema_append(&process_tracker_schema, trackers,
				       &(struct process_tracker){ attribute }, err);
}

struct tracked_value *tracker_find_value(const struct process_tracker *tracker, uint32_t id)
{
	struct tracked_value *value;

	list_for_each(value, &tracker->values)
		if (value->id == id)
			return value;
	return NULL;
}

bool trackers_admit(const struct list *trackers, const uint32_t *ids)
{
	const struct process_tracker *tracker;

	list_for_each(tracker, trackers)
		if (!tracker_find_value(tracker, ids[tracker->attribute]))
			return false;
	return true;
}

int trackers_validate(const struct list *trackers, enum trace_domain domain, struct error *err)
{
	const struct process_tracker *tracker;
	const struct tracked_value *value;

	list_for_each(tracker, trackers) {
		if (domain == DOMAIN_USER && tracker->attribute >= TRACKED_USER_SPACE_COUNT)
			return error_set(
				err, EINVAL,
				"only the kernel domain tracks by `%s`\nUser space has `v%s`.",
				tracked_attribute_names[tracker->attribute],
				tracked_attribute_names[tracker->attribute]);
		if (trackers_find(trackers, tracker->attribute) != tracker)
			return error_set(err, EINVAL, "there are two trackers of `%s`",
					 tracked_attribute_names[tracker->attribute]);
		if (tracker->values.count > TRACKER_MAX_VALUES)
			return error_set(err, E2BIG, "a tracker has at most %d values",
					 TRACKER_MAX_VALUES);
		list_for_each(value, &tracker->values)
			if (value->name && text_validate("a user or group name", value->name,
							 SESSION_MAX_NAME, err))
				return -1;
	}
	return 0;
}
