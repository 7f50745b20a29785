#include "daemon/snapshots.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "daemon/errands.h"
#include "daemon/relaying.h"
#include "daemon/tracer/traces.h"

/* Each is in memory until its relay has it. */
#define MOST_SNAPSHOTS_IN_TRANSIT 4

static struct snapshot_output *output_of(const struct session *session)
{
	return session->snapshot_outputs.count ? session->snapshot_outputs.items[0] : NULL;
}

static int choose_output(const struct session *session, struct snapshot_output *output,
			 struct error *err)
{
	const struct snapshot_output *own = output_of(session);

	if (output->path)
		return 0;
	if (!own)
		return error_set(
			err, ENOENT,
			"session `%s` has no snapshot output\n"
			"Name a folder, or add one with `sillage snapshot add-output DIR`.",
			session->name);
	output->path = own->path;
	output->name = output->name ? output->name : own->name;
	output->max_size = output->max_size ? output->max_size : own->max_size;
	return 0;
}

static int take(struct call *call, const struct snapshot_output *output, const char *name,
		struct error *err)
{
	struct tracer *tracer = call->state->tracer;
	struct relay *relay;

	if (!is_relay_url(output->path))
		return tracer_snapshot(tracer, call->session, output->path, name, output->max_size,
				       &call->reply.snapshot, err);
	if (errands_count(call->state, call->session, 0) >= MOST_SNAPSHOTS_IN_TRANSIT)
		return error_set(err, ECOMM, "%d earlier ones have yet to reach their relay",
				 MOST_SNAPSHOTS_IN_TRANSIT);
	relay = tracer_send_snapshot(tracer, call->session, output->path, name, output->max_size,
				     &call->reply.snapshot, err);
	if (!relay)
		return -1;
	relaying_await_snapshot(call, relay);
	return 0;
}

int snapshots_record(struct call *call, struct error *err)
{
	const struct snapshot_output *wish = &call->request.snapshot_output;
	struct session *session = call->session;
	struct snapshot_output output = *wish;
	char date[32], name[NAME_MAX + 1];
	time_t now = time(NULL);
	struct tm local;

	if (session_require_snapshot_mode(session, err) || snapshot_output_validate(wish, err) ||
	    choose_output(session, &output, err))
		return -1;
	if (!session->was_started)
		return error_set(err, EINVAL, "session `%s` has never been started", session->name);
	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	snprintf(name, sizeof(name), "%s-%s-%" PRIu64, output.name ? output.name : "snapshot-0",
		 date, session->snapshot_count);
	if (take(call, &output, name, err))
		return error_prefix(err, "cannot take a snapshot of session `%s`", session->name);
	session->snapshot_count++;
	return 0;
}

/* Apps are served without a look at the outputs, so this needs no lock and no staging. */
static int add_output(struct session *session, struct snapshot_output output, struct error *err)
{
	char name[32];

	output.id = session->last_snapshot_output + 1;
	snprintf(name, sizeof(name), "snapshot-%u", output.id);
	output.name = output.name ? output.name : name;
	if (snapshot_output_validate(&output, err) ||
	    !schema_append(&snapshot_output_schema, &session->snapshot_outputs, &output, err))
		return -1;
	session->last_snapshot_output = output.id;
	return 0;
}

int snapshots_adopt_output(struct session *session, struct error *err)
{
	if (!session->is_snapshot || !session->output_path)
		return 0;
	if (add_output(session, (struct snapshot_output){ .path = session->output_path }, err))
		return -1;
	free(session->output_path);
	session->output_path = NULL;
	return 0;
}

int snapshots_add_output(struct call *call, struct error *err)
{
	const struct snapshot_output *other = output_of(call->session);

	if (session_require_snapshot_mode(call->session, err))
		return -1;
	if (!call->request.snapshot_output.path)
		return error_set(err, EINVAL, "a snapshot output needs a path");
	if (other)
		return error_set(
			err, EEXIST,
			"session `%s` already has a snapshot output, and can have only one\n"
			"Remove it first: `sillage snapshot del-output %u`.",
			call->session->name, other->id);
	return add_output(call->session, call->request.snapshot_output, err);
}

int snapshots_remove_output(struct call *call, struct error *err)
{
	const struct snapshot_output *wanted = &call->request.snapshot_output;
	const struct snapshot_output *output = output_of(call->session);

	if (session_require_snapshot_mode(call->session, err))
		return -1;
	if (!output ||
	    (wanted->name ? strcmp(wanted->name, output->name) != 0 : wanted->id != output->id))
		return error_set(err, ENOENT,
				 "session `%s` has no such snapshot output\n"
				 "`sillage snapshot list-output` shows its id and its name.",
				 call->session->name);
	schema_release_list(&snapshot_output_schema, &call->session->snapshot_outputs);
	return 0;
}
