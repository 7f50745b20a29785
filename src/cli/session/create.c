#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/autostart.h"
#include "cli/session/commands.h"
#include "cli/session/current.h"
#include "cli/session/options.h"
#include "cli/session/settings.h"
#include "ctl/client.h"
#include "ctl/creation.h"
#include "model/validate.h"
#include "output/trace_folder.h"

enum {
	OUTPUT = 'o',
	SET_URL = 'U',
	NO_OUTPUT = OPTION_FIRST_OWN,
	SNAPSHOT,
	SHM_PATH,
	LIVE,
	REFUSED,
};

static const struct command_option options[] = {
	{ OUTPUT, "output", "DIR", "Write the trace to DIR" },
	{ SET_URL, "set-url", "URL",
	  "Send it to net://HOST[:PORT[:PORT]][/DIR], or to file://DIR" },
	RELAY_OPTIONS,
	{ LIVE, "live", "[DELAY]", "Show a relay's viewers new events every DELAY (default 1s)" },
	{ NO_OUTPUT, "no-output", NULL, "Write no trace" },
	{ SNAPSHOT, "snapshot", NULL, "Keep the newest events in memory, for `sillage snapshot`" },
	{ SHM_PATH, "shm-path", "DIR", "Keep the buffers in DIR, for `sillage crash`" },
	TRACE_OPTIONS,
	{ REFUSED, "no-consumer" },
	{ 0 },
};

/* Leaves the path NULL if none is given. */
static int read_output(const struct arguments *arguments, struct session *session,
		       struct error *err)
{
	const char *path = arguments_value(arguments, OUTPUT);
	const char *url = arguments_value(arguments, SET_URL);

	if (arguments_exclude(arguments, OUTPUT, SET_URL, err) ||
	    arguments_exclude(arguments, OUTPUT, NO_OUTPUT, err) ||
	    arguments_exclude(arguments, SET_URL, NO_OUTPUT, err) ||
	    arguments_exclude(arguments, OPTION_CTRL_URL, NO_OUTPUT, err) ||
	    arguments_exclude(arguments, LIVE, NO_OUTPUT, err) ||
	    arguments_exclude(arguments, LIVE, OUTPUT, err) ||
	    arguments_exclude(arguments, OPTION_CTRL_URL, OUTPUT, err))
		return -1;
	if (!url && arguments_find(arguments, LIVE) && !arguments_find(arguments, OPTION_CTRL_URL))
		url = RELAY_DEFAULT_URL;
	if (options_output(arguments, url, &session->output_path, err))
		return -1;
	return path && !(session->output_path = path_resolve(path, err)) ? -1 : 0;
}

static int read_live_timer(const struct arguments *arguments, uint64_t *period_us,
			   struct error *err)
{
	const struct given_option *option = arguments_find(arguments, LIVE);

	if (!option)
		return 0;
	*period_us = LIVE_DEFAULT_PERIOD_US;
	if (option->value && parse_duration(option->value, period_us, err))
		return error_prefix(err, "wrong value for `--live`");
	return *period_us ? 0 : error_set(err, ERANGE, "the delay of `--live` cannot be 0");
}

static int read_mode(const struct arguments *arguments, struct session *session, struct error *err)
{
	const char *path = arguments_value(arguments, SHM_PATH);

	session->is_snapshot = arguments_find(arguments, SNAPSHOT);
	if (read_live_timer(arguments, &session->live_timer_us, err))
		return -1;
	return path && !(session->shm_path = path_resolve(path, err)) ? -1 : 0;
}

static int submit(struct session *session, bool needs_folder, struct error *err)
{
	struct session named = *session;
	struct error ignored;

	/* A wrong command starts no daemon. */
	named.name = named.name ?: (char *)"auto";
	if (session_validate(&named, err) || autostart_daemon(err) ||
	    ctl_create_with_defaults(session, needs_folder, err))
		return -1;
	/* Otherwise, the next commands would go to the session that was current before. */
	if (current_session_set(session->name, err)) {
		session_free(ctl_destroy_session(session->name, &ignored));
		return -1;
	}
	mi_session_named(session->name);
	report_progress("Created session `%s`.", session->name);
	if (session->is_snapshot && session->output_path)
		report_progress("Its snapshots go to %s", session->output_path);
	else if (session->is_snapshot)
		report_progress("It has no snapshot output.");
	else if (session->output_path)
		report_progress("Its trace goes to %s", session->output_path);
	else
		report_progress("It writes no trace.");
	if (session->output_path && !session->is_snapshot && !is_relay_url(session->output_path) &&
	    trace_folder_is_used(session->output_path))
		report_warning("what session `%s` records replaces the trace in %s", session->name,
			       session->output_path);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *name = arguments->operands[0];
	struct session session = { .name = name ? strdup(name) : NULL };
	int result = name && !session.name ? error_no_memory(err) : 0;

	if (result || arguments_limit(arguments, 1, err) ||
	    settings_read_trace(arguments, &session, err) ||
	    read_output(arguments, &session, err) || read_mode(arguments, &session, err) ||
	    submit(&session, !session.output_path && !arguments_find(arguments, NO_OUTPUT), err))
		result = -1;
	schema_release(&session_schema, &session);
	return result;
}

const struct command create_command = {
	.name = "create",
	.summary = "Create a session",
	.usage = "[OPTIONS] [SESSION]",
	.description =
		"Creates a session, which becomes the current one, and starts a daemon if there is\n"
		"none. Without a name, the session is `auto-DATE`. By default the trace goes to\n"
		"lttng-traces/SESSION-DATE in $SILLAGE_HOME, or else in $HOME.",
	.example = "sillage create web --output=/tmp/web-trace",
	.options = options,
	.run = run,
};
