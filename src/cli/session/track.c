/* `track` and `untrack`, which take the same options. */
#include <ctype.h>
#include <stdlib.h>

#include "base/units.h"
#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "ctl/accounts.h"
#include "ctl/client.h"

enum {
	PID = 'p',
	ALL = 'a',
	ATTRIBUTE = OPTION_FIRST_OWN, /* plus the enum tracked_attribute */
};

static const struct command_option options[] = {
	DOMAIN_OPTIONS,
	{ ATTRIBUTE + TRACKED_VPID, "vpid", "[PID,...]", "Process ids, as the processes see them" },
	{ ATTRIBUTE + TRACKED_VUID, "vuid", "[USER,...]", "Real users, by name or id" },
	{ ATTRIBUTE + TRACKED_VGID, "vgid", "[GROUP,...]", "Real groups, by name or id" },
	{ PID, "pid", "[PID,...]", "As the host sees them; in user space, --vpid" },
	{ ATTRIBUTE + TRACKED_UID, "uid", "[USER,...]",
	  "Users as the host sees them (kernel only)" },
	{ ATTRIBUTE + TRACKED_GID, "gid", "[GROUP,...]", "Groups, likewise" },
	{ ALL, "all", NULL, "Every value of the attributes that are named" },
	{ 0 },
};

static int look_up(enum tracked_attribute attribute, char *text, struct tracked_value *value,
		   struct error *err)
{
	const bool is_pid = attribute == TRACKED_VPID || attribute == TRACKED_PID;
	uint64_t id;

	if (!is_pid && !isdigit((unsigned char)*text)) {
		*value = (struct tracked_value){ .name = text };
		return tracked_value_look_up(attribute, value, err);
	}
	if (parse_count(text, &id, err) || id >= (is_pid ? INT32_MAX : UINT32_MAX))
		return error_set(err, EINVAL, "`%.255s` is not a %s", text,
				 tracked_attribute_names[attribute]);
	*value = (struct tracked_value){ (uint32_t)id };
	return 0;
}

static int read_values(const char *text, struct process_tracker *tracker, struct error *err)
{
	struct list names = { 0 };
	int result = names_split(text, &names, err);
	struct tracked_value value;

	for (size_t i = 0; !result && i < names.count; i++)
		if (look_up(tracker->attribute, names.items[i], &value, err) ||
		    !schema_append(&tracked_value_schema, &tracker->values, &value, err))
			result = -1;
	list_release(&names, free);
	return result;
}

static int read_trackers(const struct arguments *arguments, struct list *trackers,
			 struct error *err)
{
	const enum trace_domain domain = options_domain(arguments);
	const int pid = domain == DOMAIN_KERNEL ? TRACKED_PID : TRACKED_VPID;
	bool is_all = arguments_find(arguments, ALL);

	arguments_for_each(option, arguments) {
		int attribute = option->id == PID ? pid : option->id - ATTRIBUTE;
		struct process_tracker *tracker;

		if (attribute < 0)
			continue;
		if (is_all == (option->value != NULL))
			return error_set(err, EINVAL, "`--%s` takes either values or `--all`",
					 option->name);
		tracker = trackers_provide(trackers, attribute, err);
		if (!tracker || (option->value && read_values(option->value, tracker, err)))
			return -1;
	}
	if (!trackers->count)
		return error_set(err, EINVAL,
				 "the processes are missing\n"
				 "Add `--vpid`, `--vuid` or `--vgid`.");
	return trackers_validate(trackers, domain, err);
}

static int change(const char *session, enum trace_domain domain, const struct list *trackers,
		  bool tracks, struct error *err)
{
	const struct process_tracker *tracker;
	const char *where = domain == DOMAIN_KERNEL ? " in the kernel" : "";
	struct list warnings = { 0 };

	if (ctl_track(session, domain, trackers, tracks, &warnings, err))
		return report_failure(err, STATUS_FATAL);
	mi_trackers(trackers);
	list_for_each(tracker, trackers) {
		const char *name = tracked_attribute_names[tracker->attribute];
		const struct tracked_value *value;

		if (!tracker->values.count)
			report_progress("Session `%s` tracks %s %s%s.", session,
					tracks ? "every" : "no", name, where);
		list_for_each(value, &tracker->values)
			report_progress("Session `%s` %s %s %u%s.", session,
					tracks ? "tracks" : "does not track", name, value->id,
					where);
	}
	report_warnings(&warnings);
	list_release(&warnings, free);
	return STATUS_OK;
}

static int run(const struct arguments *arguments, bool tracks, struct error *err)
{
	struct list trackers = { 0 };
	char *session = NULL;
	int result;

	if (!arguments_limit(arguments, 0, err) && !read_trackers(arguments, &trackers, err))
		session = options_session_name(arguments, err);
	result = session ? change(session, options_domain(arguments), &trackers, tracks, err) : -1;
	free(session);
	schema_release_list(&process_tracker_schema, &trackers);
	return result;
}

static int run_track(struct arguments *arguments, struct error *err)
{
	return run(arguments, true, err);
}

static int run_untrack(struct arguments *arguments, struct error *err)
{
	return run(arguments, false, err);
}

const struct command track_command = {
	.name = "track",
	.summary = "Take events from chosen processes only",
	.usage =
		"(--userspace | --kernel) [OPTIONS] (--vpid | --vuid | --vgid)[=VALUE,...]... [--all]",
	.description =
		"A new session takes events from every process. Once an attribute has a list, it takes\n"
		"only those on it; with several lists, those on all of them. --all drops the list.\n"
		"Each domain has its own lists. A process's children are not on a list of ids.",
	.example = "sillage track --userspace --vpid=1234,1240",
	.options = options,
	.run = run_track,
};

const struct command untrack_command = {
	.name = "untrack",
	.summary = "Stop taking events from chosen processes",
	.usage =
		"(--userspace | --kernel) [OPTIONS] (--vpid | --vuid | --vgid)[=VALUE,...]... [--all]",
	.description =
		"Removes values from the lists that `sillage track` made. --all empties the list, so\n"
		"that no process is traced.",
	.example = "sillage untrack --userspace --vpid=1240",
	.options = options,
	.run = run_untrack,
};
