#include "daemon/rotations.h"

#include <stdlib.h>
#include <string.h>

#include "base/raw.h"
#include "daemon/tracer/traces.h"

/* Between two scheduled rotations of a session, and after one that failed. */
#define SHORTEST_PAUSE_NS NS_PER_MS
#define RETRY_NS NS_PER_S

static int check_has_trace(const struct session *session, struct error *err)
{
	if (session->output_path)
		return 0;
	return error_set(err, EINVAL, "session `%s` cannot be rotated: %s", session->name,
			 session->is_snapshot ? "it is in snapshot mode" : "it writes no trace");
}

static uint64_t next_id(const struct session *session)
{
	return session->last_archive.path ? session->last_archive.id + 1 : 0;
}

/* Takes the path over. */
static void note_archive(struct daemon_state *state, struct session *session, char *path)
{
	const struct archive archive = { next_id(session), path };

	free(session->last_archive.path);
	session->last_archive = archive;
	free(session->rotation_error);
	session->rotation_error = NULL;
	triggers_note_rotation(&state->triggers, session, archive.id, path);
}

void rotations_collect(struct daemon_state *state, struct session *session)
{
	struct relay *relay = tracer_relay(state->tracer, session);
	char *url = relay ? relay_take_place(relay) : NULL;

	if (url)
		note_archive(state, session, url);
}

static int archive(struct daemon_state *state, struct session *session, struct error *err)
{
	struct relay *relay = tracer_relay(state->tracer, session);
	char *path;

	if (relay && relay_check_turn(relay, false, err))
		return -1;
	rotations_collect(state, session);
	triggers_note_rotation(&state->triggers, session, next_id(session), NULL);
	if (relay)
		return tracer_archive_remotely(state->tracer, session, err);
	path = tracer_archive(state->tracer, session, next_id(session), err);
	if (!path)
		return -1;
	note_archive(state, session, path);
	return 0;
}

int rotations_rotate(struct daemon_state *state, struct session *session, struct error *err)
{
	if (check_has_trace(session, err))
		return -1;
	if (!session->was_started)
		return error_set(err, EINVAL, "session `%s` has never been started", session->name);
	if (!tracer_chunk_time(state->tracer, session))
		return error_set(err, ENODATA,
				 "session `%s` has nothing to archive: "
				 "it has not run since it was rotated or cleared",
				 session->name);
	if (archive(state, session, err))
		return error_prefix(err, "cannot rotate session `%s`", session->name);
	return 0;
}

int rotations_request(struct call *call, struct error *err)
{
	return rotations_rotate(call->state, call->session, err);
}

/* Nobody waits for the answer, so `status`, `stop` and `destroy` tell of a failure. */
static int rotate_unasked(struct daemon_state *state, struct session *session)
{
	struct error err;
	int result = rotations_rotate(state, session, &err);

	free(session->rotation_error);
	session->rotation_error = result ? strdup(err.message) : NULL;
	return result;
}

void rotations_conclude(struct daemon_state *state, struct session *session)
{
	struct error ignored;

	rotations_collect(state, session);
	/* A relay archives the last chunk as the session ends. */
	if (!session->last_archive.path || !tracer_chunk_time(state->tracer, session) ||
	    tracer_relay(state->tracer, session))
		return;
	tracer_lock(state->tracer);
	session->active = false;
	tracer_unlock(state->tracer);
	tracer_apply(state->tracer, session, &ignored);
	rotate_unasked(state, session);
}

static bool is_turning(struct daemon_state *state, const struct session *session)
{
	struct relay *relay = tracer_relay(state->tracer, session);
	struct relay_status status;

	if (!relay)
		return false;
	relay_read_status(relay, &status);
	return status.is_turning;
}

/* When the session is to be rotated, or UINT64_MAX. */
static uint64_t due_time(struct daemon_state *state, const struct session *session)
{
	const struct rotation_schedules *schedules = &session->rotation_schedules;
	uint64_t since = tracer_chunk_time(state->tracer, session);

	if ((!schedules->size && !schedules->period_us) || is_turning(state, session))
		return UINT64_MAX;
	if (tracer_watch_chunk(state->tracer, session))
		return since ? since + SHORTEST_PAUSE_NS : UINT64_MAX;
	if (!session->active || !schedules->period_us)
		return UINT64_MAX;
	return since + MAX(schedules->period_us * NS_PER_US, SHORTEST_PAUSE_NS);
}

uint64_t rotations_follow_schedules(struct daemon_state *state)
{
	uint64_t next = UINT64_MAX;
	struct session *session;

	list_for_each(session, &state->sessions) {
		uint64_t due = due_time(state, session);

		rotations_collect(state, session);
		if (due <= monotonic_ns())
			due = rotate_unasked(state, session) ? monotonic_ns() + RETRY_NS
							     : due_time(state, session);
		next = MIN(next, due);
	}
	return next;
}

/* Changes the kinds of schedule that the request has, all of them or none. */
static int change_schedules(struct call *call, bool adds, struct error *err)
{
	const struct rotation_schedules *given = &call->request.rotation_schedules;
	struct rotation_schedules changed = call->session->rotation_schedules;
	const struct {
		const char *name;
		uint64_t given, *value;
	} kinds[] = {
		{ "timer", given->period_us, &changed.period_us },
		{ "size", given->size, &changed.size },
	};

	if (check_has_trace(call->session, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!kinds[i].given)
			continue;
		if (adds && *kinds[i].value)
			return error_set(err, EEXIST,
					 "session `%s` already has a rotation by %s\n"
					 "Remove it first: `sillage disable-rotation --%s`.",
					 call->session->name, kinds[i].name, kinds[i].name);
		if (!adds && !*kinds[i].value)
			return error_set(err, ENOENT, "session `%s` has no rotation by %s",
					 call->session->name, kinds[i].name);
		*kinds[i].value = adds ? kinds[i].given : 0;
	}
	if (rotation_schedules_validate(&changed, err))
		return -1;
	call->session->rotation_schedules = changed;
	return 0;
}

int rotations_add_schedules(struct call *call, struct error *err)
{
	return change_schedules(call, true, err);
}

int rotations_remove_schedules(struct call *call, struct error *err)
{
	return change_schedules(call, false, err);
}
