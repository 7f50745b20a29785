#include "daemon/sessions.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "daemon/errands.h"
#include "daemon/relaying.h"
#include "daemon/rotations.h"
#include "daemon/snapshots.h"
#include "model/validate.h"

struct session *sessions_find(const struct daemon_state *state, const char *name)
{
	struct session *session;

	list_for_each(session, &state->sessions)
		if (!strcmp(session->name, name))
			return session;
	return NULL;
}

static bool is_visible(const struct session *session, uid_t user)
{
	return user == 0 || user == session->owner;
}

int sessions_check_access(const struct session *session, uid_t user, struct error *err)
{
	if (is_visible(session, user))
		return 0;
	return error_set(err, EPERM, "session `%s` is another user's", session->name);
}

static int check_has_room(const struct call *call, struct error *err)
{
	const struct session *other;
	/* One that was destroyed has its memory for as long as its relay takes. */
	size_t count = errands_count(call->state, NULL, call->client);

	list_for_each(other, &call->state->sessions)
		count += other->owner == call->client;
	if (count < MEMBER_MAX_SESSIONS || !call_is_members(call))
		return 0;
	return error_set(err, E2BIG, "a member of the tracing group has at most %d sessions",
			 MEMBER_MAX_SESSIONS);
}

static bool is_same_path(const char *one, const char *other)
{
	return one && other && !strcmp(one, other);
}

static int check_is_new(const struct daemon_state *state, const struct session *wanted,
			struct error *err)
{
	const struct session *other = sessions_find(state, wanted->name);

	if (other && !is_visible(other, wanted->owner))
		return error_set(err, EEXIST, "another user has a session named `%s`",
				 wanted->name);
	if (other)
		return error_set(err, EEXIST,
				 "there is already a session named `%s`\n"
				 "Choose another name, or end that one with `sillage destroy`.",
				 wanted->name);
	list_for_each(other, &state->sessions) {
		bool shares_output = !wanted->is_snapshot &&
				     output_is_one_folder(wanted->output_path) &&
				     is_same_path(wanted->output_path, other->output_path);
		bool shares_buffers = is_same_path(wanted->shm_path, other->shm_path);

		if ((shares_output || shares_buffers) && !is_visible(other, wanted->owner))
			return error_set(err, EADDRINUSE,
					 "another user's session already writes to %s",
					 shares_output ? wanted->output_path : wanted->shm_path);
		if (shares_output)
			return error_set(err, EBUSY, "session `%s` already writes to %s",
					 other->name, other->output_path);
		if (shares_buffers)
			return error_set(err, EADDRINUSE,
					 "session `%s` already has its buffers in %s", other->name,
					 other->shm_path);
	}
	if (is_same_path(wanted->shm_path, wanted->output_path))
		return error_set(err, EINVAL,
				 "the buffers and the trace each need a folder of their own");
	return 0;
}

/* The folder is made at the first start; what already stands in its way is best known now. */
static int check_output(const char *path, struct error *err)
{
	struct stat status;

	if (!path || is_relay_url(path))
		return 0;
	if (stat(path, &status))
		return errno == ENOENT ? 0 : error_errno(err, "cannot write a trace to %s", path);
	return S_ISDIR(status.st_mode) ? 0 : error_set(err, ENOTDIR, "%s is not a folder", path);
}

/* A client chooses the settings of a session, never its state. */
static struct session settings_of(const struct call *call)
{
	const struct session *wanted = call->request.session;

	return (struct session){
		.name = wanted->name,
		.output_path = wanted->output_path,
		.live_timer_us = wanted->live_timer_us,
		.trace_format = wanted->trace_format,
		.clock = wanted->clock,
		.is_snapshot = wanted->is_snapshot,
		.shm_path = wanted->shm_path,
		.owner = call->client,
		.created = time(NULL),
	};
}

int sessions_create(struct call *call, struct error *err)
{
	struct daemon_state *state = call->state;
	struct session settings, *session;

	if (!call->request.session || call->request.session->channels.count ||
	    call->request.session->map_channels.count)
		return error_set(err, EINVAL, "the request must hold a session without channels");
	settings = settings_of(call);
	if (session_validate(&settings, err) || check_is_new(state, &settings, err) ||
	    check_has_room(call, err) || check_output(settings.output_path, err))
		return -1;
	session = schema_append(&session_schema, &state->sessions, &settings, err);
	if (!session)
		return -1;
	if (!snapshots_adopt_output(session, err) &&
	    !tracer_add_session(state->tracer, session, err))
		return 0;
	list_remove(&state->sessions, session);
	session_free(session);
	return -1;
}

static void end_session(struct daemon_state *state, struct session *session)
{
	errands_forget_session(state, session);
	rotations_conclude(state, session);
	tracer_remove_session(state->tracer, session);
	triggers_forget_session(&state->triggers, session);
	list_remove(&state->sessions, session);
}

int sessions_destroy(struct call *call, struct error *err)
{
	/* The reply takes the session over, with its final statistics. */
	if (list_append(&call->reply.sessions, call->session, err))
		return -1;
	relaying_await_end(call);
	end_session(call->state, call->session);
	call->session = NULL;
	return 0;
}

void sessions_destroy_all(struct daemon_state *state)
{
	while (state->sessions.count) {
		struct session *session = state->sessions.items[0];
		struct error ignored;

		/* Only a lack of memory makes it fail. */
		if (commands_perform(state, session->owner,
				     &(struct request){ REQUEST_DESTROY_SESSION, session->name },
				     &ignored) &&
		    state->sessions.count && state->sessions.items[0] == session) {
			end_session(state, session);
			session_free(session);
		}
	}
	list_release(&state->sessions, NULL);
	errands_finish(state);
}

static int start_if_connected(struct call *call, struct error *err)
{
	if (relaying_check_connection(call, err))
		return error_prefix(err, "cannot start session `%s`", call->session->name);
	return sessions_start(call, err);
}

int sessions_start(struct call *call, struct error *err)
{
	struct session *session = call->session;
	int waits;

	if (session->active)
		return error_set(err, EALREADY, "session `%s` is already started", session->name);
	if (!session->channels.count && !session->map_channels.count)
		return error_set(err, EINVAL,
				 "session `%s` has no channel, so it would record nothing\n"
				 "Choose events first: `sillage enable-event --userspace --all`.",
				 session->name);
	waits = call->wait.relay ? 0 : relaying_await_connection(call, start_if_connected, err);
	if (waits)
		return MIN(waits, 0);
	if (change_set(&call->change, &session->active, true, err))
		return -1;
	return change_set(&call->change, &session->was_started, true, err);
}

int sessions_stop(struct call *call, struct error *err)
{
	struct session *session = call->session;

	if (!session->active)
		return error_set(err, EALREADY, "session `%s` is already stopped", session->name);
	return change_set(&call->change, &session->active, false, err);
}

static int describe(struct call *call, struct session *session, struct error *err)
{
	tracer_read_stats(call->state->tracer, session);
	return schema_append(&session_schema, &call->reply.sessions, session, err) ? 0 : -1;
}

int sessions_describe(struct call *call, struct error *err)
{
	return describe(call, call->session, err);
}

int sessions_describe_settled(struct call *call, struct error *err)
{
	return relaying_await(call, sessions_describe) ? 0 : sessions_describe(call, err);
}

int sessions_list(struct call *call, struct error *err)
{
	const struct list *sessions = &call->state->sessions;

	for (size_t i = sessions->count; i-- > 0;)
		if (is_visible(sessions->items[i], call->client) &&
		    describe(call, sessions->items[i], err))
			return -1;
	return 0;
}
