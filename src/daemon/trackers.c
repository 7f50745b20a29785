#include "daemon/trackers.h"

static int warn(struct call *call, const struct process_tracker *tracker,
		const struct tracked_value *value, const char *state, struct error *err)
{
	return call_warn(call, err, "%s %u is %s", tracked_attribute_names[tracker->attribute],
			 value->id, state);
}

static int track(struct call *call, struct list *trackers, const struct process_tracker *wanted,
		 struct error *err)
{
	struct process_tracker *tracker = trackers_provide(trackers, wanted->attribute, err);
	const struct tracked_value *value;

	if (!tracker)
		return -1;
	if (!wanted->values.count) {
		list_remove(trackers, tracker);
		schema_free(&process_tracker_schema, tracker);
	}
	list_for_each(value, &wanted->values)
		if (tracker_find_value(tracker, value->id)
			    ? warn(call, tracker, value, "already tracked", err)
			    : !schema_append(&tracked_value_schema, &tracker->values, value, err))
			return -1;
	return 0;
}

static int untrack(struct call *call, struct list *trackers, const struct process_tracker *wanted,
		   struct error *err)
{
	const char *name = tracked_attribute_names[wanted->attribute];
	const struct tracked_value *value;
	struct process_tracker *tracker;

	if (wanted->values.count && !trackers_find(trackers, wanted->attribute))
		return error_set(err, EINVAL,
				 "session `%s` takes every %s, so there is no list to remove from\n"
				 "Name those to keep with `sillage track --%s`.",
				 call->session->name, name, name);
	tracker = trackers_provide(trackers, wanted->attribute, err);
	if (!tracker)
		return -1;
	if (!wanted->values.count)
		schema_release_list(&tracked_value_schema, &tracker->values);
	list_for_each(value, &wanted->values) {
		struct tracked_value *found = tracker_find_value(tracker, value->id);

		if (!found && warn(call, tracker, value, "not tracked", err))
			return -1;
		list_remove(&tracker->values, found);
		schema_free(&tracked_value_schema, found);
	}
	return 0;
}

static int edit(struct call *call, __typeof__(track) *apply, struct error *err)
{
	const enum trace_domain domain = call->request.domain;
	struct list *trackers =
		change_edit(&call->change,
			    domain == DOMAIN_KERNEL ? &call->session->kernel_trackers
						    : &call->session->trackers,
			    &process_tracker_schema, err);
	const struct process_tracker *wanted;

	if (!trackers || trackers_validate(&call->request.trackers, domain, err))
		return -1;
	list_for_each(wanted, &call->request.trackers)
		if (apply(call, trackers, wanted, err))
			return -1;
	return trackers_validate(trackers, domain, err);
}

int trackers_track(struct call *call, struct error *err)
{
	return edit(call, track, err);
}

int trackers_untrack(struct call *call, struct error *err)
{
	return edit(call, untrack, err);
}
