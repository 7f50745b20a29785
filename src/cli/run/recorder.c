#include "cli/run/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cli/report.h"
#include "daemon/tracer/kernel.h"
#include "daemon/tracer/traces.h"
#include "event/class.h"
#include "filter/rule.h"
#include "protocol/instance.h"
#include "protocol/plan.h"

/* Makes the folder where the command's processes find us, and tells them of it. */
static int open_folder(char folder[INSTANCE_PATH_MAX], bool waits, struct error *err)
{
	char parent[INSTANCE_PATH_MAX - 32], variable[INSTANCE_PATH_MAX + 16];
	size_t size = sizeof(parent);

	if (uv_os_tmpdir(parent, &size) || parent[0] != '/')
		return error_set(err, EINVAL, "TMPDIR is too long, or is not an absolute path");
	snprintf(folder, INSTANCE_PATH_MAX, "%s/sillage-XXXXXX", parent);
	if (!mkdtemp(folder))
		return error_errno(err, "cannot create a folder in %s", parent);
	snprintf(variable, sizeof(variable), "%s%s", waits ? RECORDER_WAIT : RECORDER_DISCARD,
		 folder);
	/* A command that root runs may become another user. */
	if (!chmod(folder, 0711) && !setenv(RECORDER_VARIABLE, variable, true))
		return 0;
	error_errno(err, "cannot set up %s", folder);
	rmdir(folder);
	return -1;
}

static void close_folder(struct recorder *recorder, const char *folder)
{
	char mark[INSTANCE_PATH_MAX + sizeof(RECORDER_TRACEABLE_MARK)];

	snprintf(mark, sizeof(mark), "%s/" RECORDER_TRACEABLE_MARK, folder);
	recorder->met_tracepoints = !unlink(mark) || recorder->app_count;
	rmdir(folder);
}

struct channel_stats recorder_stats(const struct recorder *recorder)
{
	struct channel_stats sum = { 0 };
	const struct channel *channel;

	list_for_each(channel, &recorder->session->channels) {
		const struct channel_stats *stats = &channel->stats;

		if (!strcmp(channel->name, OBJECTS_CHANNEL_NAME))
			continue;
		sum.lost.buffer_full += losses_total(&stats->lost);
		sum.skipped += stats->skipped;
		/* The first speaks for all of a snapshot. */
		if (channel_at && recorder->session->is_snapshot)
			continue;
		sum.recorded += stats->recorded;
		sum.removed_events += stats->removed_events;
		sum.bytes_written += stats->bytes_written;
		sum.removed_bytes += stats->removed_bytes;
	}
	return sum;
}

const struct event_rule *recorder_rule(const struct recorder *recorder, size_t index)
{
	const struct channel *channel;

	if (recorder->triggers.count)
		return index < recorder->triggers.count
			       ? ((struct trigger *)recorder->triggers.items[index])->condition.rule
			       : NULL;
	channel = recorder->session->channels.items[0];
	return index < channel->rules.count ? channel->rules.items[index] : NULL;
}

static int note_rules(struct recorder *recorder, const struct list *classes, struct error *err)
{
	const struct sillage_class *class;
	const struct event_rule *rule;

	for (size_t i = 0; (rule = recorder_rule(recorder, i)); i++) {
		if (event_rule_domain(rule) != DOMAIN_USER)
			continue;
		list_for_each(class, classes)
			recorder->has_match |=
				!class_is_state(class) && event_rule_matches(rule, class);
		if (rule_advise(rule, classes, &recorder->warnings, err))
			return -1;
	}
	return 0;
}

static int note_apps(struct recorder *recorder, const struct tracer *tracer, struct error *err)
{
	const struct sillage_class *class;

	recorder->app_count = tracer_app_count(tracer);
	list_for_each(class, tracer_classes(tracer)) {
		char *name;

		if (class_is_state(class))
			continue;
		name = strdup(class->name);
		if (!name || list_append(&recorder->class_names, name, err)) {
			free(name);
			return error_no_memory(err);
		}
	}
	return note_rules(recorder, tracer_classes(tracer), err);
}

/* Ends a session in snapshot mode, and has its statistics describe what was written of it. */
static void keep_last_moments(const struct recorder *recorder, struct tracer *tracer)
{
	struct session *session = recorder->session;
	struct channel *channel = session->channels.items[0];
	struct snapshot snapshot = { 0 };
	struct error err;

	session->active = false;
	if (tracer_apply(tracer, session, &err) ||
	    ((tracer_app_count(tracer) || recorder->uses_kernel) &&
	     tracer_snapshot(tracer, session, session->output_path, NULL, recorder->snapshot_size,
			     &snapshot, &err)))
		session->output_error = strdup(err.message);
	tracer_remove_session(tracer, session);
	channel->stats.recorded = snapshot.events + snapshot.overwritten;
	channel->stats.removed_events = snapshot.overwritten;
	channel->stats.bytes_written = snapshot.size;
	schema_release(&snapshot_schema, &snapshot);
}

struct run {
	struct recorder *recorder;
	struct tracer *tracer;
};

/* What the rules give to warn of is said before the command starts. */
static int start(void *context, pid_t pid, struct error *err)
{
	const struct run *run = context;
	const struct recorder *recorder = run->recorder;
	const bool is_attached = recorder->process.pid;
	const struct confinement confinement = { pid, !is_attached, is_attached };
	struct list warnings = { 0 };
	const char *warning;

	if ((recorder->uses_kernel &&
	     tracer_confine(run->tracer, recorder->session, &confinement, err)) ||
	    tracer_apply(run->tracer, recorder->session, err))
		return -1;
	tracer_take_warnings(run->tracer, &warnings);
	list_for_each(warning, &warnings)
		report_warning("%s", warning);
	list_release(&warnings, free);
	return 0;
}

static int fire(void *context, const struct kernel_site *site, const void *data, struct error *err)
{
	const struct run *run = context;

	return tracer_fire_event(run->tracer, run->recorder->session, site, data, err);
}

static bool wants_dumps(const struct recorder *recorder)
{
	return recorder->threads && !recorder->triggers.count && !recorder->process.has_ended;
}

static int note_exec(const struct run *run, struct error *err)
{
	struct recorder *recorder = run->recorder;
	const pid_t pid = recorder->process.pid;
	struct error warning;

	if (!recorder->probes_files || !tracer_saw_exec(run->tracer, recorder->session, pid))
		return 0;
	error_format(&warning, 0,
		     "process %d has run another program, which may not have been seen\n"
		     "The probes stayed on the files of the first. Attach after the exec.",
		     pid);
	return schema_append_text(&recorder->warnings, warning.message, err);
}

/* The second dump of objects has the libraries that were loaded in the meantime. */
static int attach(struct run *run, uv_loop_t *loop, struct error *err)
{
	struct recorder *recorder = run->recorder;
	const pid_t pid = recorder->process.pid;

	descriptors_raise_limit();
	if (start(run, pid, err) ||
	    (wants_dumps(recorder) && kernel_objects_dump(pid, fire, run, err)))
		return -1;
	if (!report_quiet)
		fprintf(stderr, "Attached to process %d, until it ends or Ctrl-C.\n", pid);
	if (process_watch(&recorder->process, loop, recorder->child.signal_fd, err) ||
	    note_exec(run, err))
		return -1;
	if (!wants_dumps(recorder))
		return 0;
	return kernel_objects_dump(pid, fire, run, err) ? -1
							: kernel_blocked_dump(pid, fire, run, err);
}

static int read_counts(struct recorder *recorder, struct tracer *tracer, struct error *err)
{
	struct map_channel *map;

	list_for_each(map, &recorder->session->map_channels)
		if (tracer_read_map(tracer, recorder->session, map, &map_whole,
				    &recorder->counts[map_at], err))
			return -1;
	return 0;
}

static int trace(struct recorder *recorder, struct tracer *tracer, uv_loop_t *loop, char **command,
		 struct error *err)
{
	struct session *session = recorder->session;
	struct run run = { recorder, tracer };
	int result;

	session->active = session->was_started = true;
	if (tracer_add_session(tracer, session, err))
		return -1;
	recorder->child.waits_for_all = recorder->uses_kernel;
	result = recorder->process.pid
			 ? attach(&run, loop, err)
			 : child_run(&recorder->child, loop, command, start, &run, err);
	/* A process that gave up on us leaves word of what it missed as it exits. */
	tracer_serve_apps(tracer);
	if (!result)
		result = read_counts(recorder, tracer, err);
	if (session->is_snapshot && !result)
		keep_last_moments(recorder, tracer);
	else
		tracer_remove_session(tracer, session);
	return result ? result : note_apps(recorder, tracer, err);
}

static int offer_threads(const struct recorder *recorder, struct tracer *tracer, struct error *err)
{
	const struct kernel_threads *threads = recorder->threads;

	if (!threads)
		return 0;
	if (tracer_offer_events(tracer, threads->events, threads->event_count, err) ||
	    tracer_offer_events(tracer, &kernel_blocked_event, 1, err))
		return -1;
	return tracer_offer_events(tracer, kernel_object_events, KERNEL_OBJECT_EVENT_COUNT, err);
}

static int serve(struct recorder *recorder, const char *folder, char **command, struct error *err)
{
	const struct tracer_options options = { .folder = folder, .is_recorder = true };
	struct tracer *tracer;
	uv_loop_t loop;
	int result = -1;

	errno = -uv_loop_init(&loop);
	if (errno)
		return error_errno(err, "cannot start recording");
	tracer = tracer_create(&loop, &options, err);
	if (tracer) {
		if (!offer_threads(recorder, tracer, err) &&
		    !tracer_add_triggers(tracer, &recorder->triggers, err)) {
			result = trace(recorder, tracer, &loop, command, err);
			tracer_remove_triggers(tracer, &recorder->triggers);
		}
		tracer_destroy(tracer);
	}
	uv_run(&loop, UV_RUN_DEFAULT);
	uv_loop_close(&loop);
	return result;
}

int recorder_run(struct recorder *recorder, char **command, bool waits, struct error *err)
{
	char folder[INSTANCE_PATH_MAX];
	int result;

	if (child_prepare(&recorder->child, err) || open_folder(folder, waits, err))
		return -1;
	result = serve(recorder, folder, command, err);
	close_folder(recorder, folder);
	return result;
}

void recorder_release(struct recorder *recorder)
{
	list_release(&recorder->class_names, free);
	list_release(&recorder->warnings, free);
	schema_release_list(&trigger_schema, &recorder->triggers);
	for (size_t i = 0; i < ARRAY_SIZE(recorder->counts); i++)
		schema_release(&map_contents_schema, &recorder->counts[i]);
	kernel_threads_destroy(recorder->threads);
	process_close(&recorder->process);
	session_free(recorder->session);
}
