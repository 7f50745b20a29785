/* `enable-rotation` and `disable-rotation`. */
#include <stdlib.h>

#include "base/units.h"
#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/current.h"
#include "cli/session/options.h"
#include "cli/storage/commands.h"
#include "ctl/client.h"
#include "ctl/storage.h"

enum {
	TIMER = OPTION_FIRST_OWN,
	SIZE
};

static const struct command_option enable_options[] = {
	{ TIMER, "timer", "TIME", "Rotate when the chunk is TIME old" },
	{ SIZE, "size", "SIZE", "Rotate when SIZE has been written to the chunk" },
	SESSION_OPTION,
	{ 0 },
};

static const struct command_option disable_options[] = {
	{ TIMER, "timer", NULL, "Stop rotating by time" },
	{ SIZE, "size", NULL, "Stop rotating by size" },
	SESSION_OPTION,
	{ 0 },
};

/* An option that takes no value gives 1. */
static int read_schedule(const struct given_option *option,
			 int (*parse)(const char *text, uint64_t *value, struct error *err),
			 uint64_t *value, struct error *err)
{
	*value = option != NULL;
	if (!option || !option->value)
		return 0;
	if (parse(option->value, value, err))
		return error_prefix(err, "wrong value for `--%s`", option->name);
	return *value ? 0 : error_set(err, ERANGE, "`--%s` cannot be 0", option->name);
}

/* Returns the name of the session, to free; or NULL. */
static char *read_request(const struct arguments *arguments, struct rotation_schedules *schedules,
			  struct error *err)
{
	if (arguments_limit(arguments, 0, err) ||
	    read_schedule(arguments_find(arguments, TIMER), parse_duration, &schedules->period_us,
			  err) ||
	    read_schedule(arguments_find(arguments, SIZE), parse_size, &schedules->size, err))
		return NULL;
	if (schedules->period_us || schedules->size)
		return session_name_or_current(arguments_value(arguments, OPTION_SESSION), err);
	error_format(err, EINVAL, "the schedule is missing\nAdd `--timer`, `--size` or both.");
	return NULL;
}

static int enable(struct arguments *arguments, struct error *err)
{
	struct rotation_schedules schedules;
	char *session = read_request(arguments, &schedules, err);
	int result = session ? ctl_add_rotation_schedules(session, schedules, err) : -1;

	if (!result)
		mi_rotation_schedules(session, schedules);
	if (!result && schedules.period_us)
		report_progress("Session `%s` is rotated every %s microseconds.", session,
				format_count(schedules.period_us).text);
	if (!result && schedules.size)
		report_progress("Session `%s` is rotated every %s.", session,
				format_size(schedules.size).text);
	free(session);
	return result;
}

/* The report says what each schedule was, which the request does not. */
static int remove_schedules(const char *name, struct rotation_schedules kinds, struct error *err)
{
	struct session *session = mi_output ? ctl_get_session(name, err) : NULL;
	int result = mi_output && !session ? -1 : ctl_remove_rotation_schedules(name, kinds, err);

	if (!result && session) {
		kinds.period_us *= session->rotation_schedules.period_us;
		kinds.size *= session->rotation_schedules.size;
		mi_rotation_schedules(name, kinds);
	}
	session_free(session);
	return result;
}

static int disable(struct arguments *arguments, struct error *err)
{
	struct rotation_schedules schedules;
	char *session = read_request(arguments, &schedules, err);
	int result = session ? remove_schedules(session, schedules, err) : -1;

	if (!result && schedules.period_us)
		report_progress("Session `%s` is no longer rotated by time.", session);
	if (!result && schedules.size)
		report_progress("Session `%s` is no longer rotated by size.", session);
	free(session);
	return result;
}

const struct command enable_rotation_command = {
	.name = "enable-rotation",
	.summary = "Rotate a session by time or by size",
	.usage = "[--session=SESSION] [--timer=TIME] [--size=SIZE]",
	.description =
		"Has the daemon do as `sillage rotate` does whenever the current chunk reaches an\n"
		"age or a size. TIME is in microseconds, or has a unit (30s, 10m, 1h). Archives are\n"
		"never removed.",
	.example = "sillage enable-rotation --timer=1h --size=500M",
	.options = enable_options,
	.run = enable,
};

const struct command disable_rotation_command = {
	.name = "disable-rotation",
	.summary = "Remove a rotation schedule",
	.usage = "[--session=SESSION] [--timer] [--size]",
	.description = "Removes schedules that `sillage enable-rotation` has set.",
	.example = "sillage disable-rotation --timer",
	.options = disable_options,
	.run = disable,
};
