#include "daemon/relaying.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "daemon/rotations.h"
#include "daemon/sessions.h"
#include "daemon/tracer/traces.h"

static struct relay *relay_of(const struct call *call)
{
	return tracer_relay(call->state->tracer, call->session);
}

bool relaying_await(struct call *call, int (*resume)(struct call *call, struct error *err))
{
	struct relay *relay = relay_of(call);

	if (!relay || call->connection < 0)
		return false;
	call->wait = (struct relay_wait){ relay_share(relay), relay_mark(relay), .resume = resume };
	return true;
}

int relaying_await_connection(struct call *call,
			      int (*resume)(struct call *call, struct error *err),
			      struct error *err)
{
	struct relay_status status;

	if (!relay_of(call))
		return 0;
	relay_read_status(relay_of(call), &status);
	if (status.state == RELAY_CONNECTED)
		return 0;
	return tracer_connect(call->state->tracer, call->session, err)
		       ?: relaying_await(call, resume);
}

static int check_not_failed(const struct call *call, struct relay_status *status, struct error *err)
{
	relay_read_status(call->wait.relay, status);
	if (status->state != RELAY_FAILED)
		return 0;
	*err = status->error;
	return -1;
}

int relaying_check_connection(struct call *call, struct error *err)
{
	struct relay_status status;

	if (check_not_failed(call, &status, err))
		return -1;
	if (status.state == RELAY_CONNECTED)
		return 0;
	return error_set(err, ECOMM, "the relay at %s does not answer", call->session->output_path);
}

static int check_turned(const struct call *call, const char *verb, struct error *err)
{
	struct relay_status status;
	int result = check_not_failed(call, &status, err);

	if (status.turn_count >= call->wait.turn_count)
		return 0;
	if (result)
		return error_prefix(err, "cannot %s session `%s`", verb, call->session->name);
	return error_set(err, EINPROGRESS,
			 "the relay has yet to %s session `%s`\n"
			 "It will once it has all the events that came before.",
			 verb, call->session->name);
}

static bool await_turn(struct call *call, int (*resume)(struct call *call, struct error *err))
{
	struct relay_status status;

	if (!relaying_await(call, resume))
		return false;
	relay_read_status(call->wait.relay, &status);
	call->wait.turn_count = status.turns_asked;
	return true;
}

static int resume_rotation(struct call *call, struct error *err)
{
	if (check_turned(call, "rotate", err))
		return -1;
	rotations_collect(call->state, call->session);
	return sessions_describe(call, err);
}

int relaying_await_rotation(struct call *call, struct error *err)
{
	return await_turn(call, resume_rotation) ? 0 : sessions_describe(call, err);
}

static int resume_clearing(struct call *call, struct error *err)
{
	return check_turned(call, "clear", err);
}

int relaying_await_clearing(struct call *call, struct error *err UNUSED)
{
	if (call->session->was_started)
		await_turn(call, resume_clearing);
	return 0;
}

static int resume_end(struct call *call, struct error *err UNUSED)
{
	struct session *session = call->reply.sessions.items[0];
	char *archive = relay_take_place(call->wait.relay);
	struct relay_status status;
	struct channel *channel;

	relay_read_status(call->wait.relay, &status);
	list_for_each(channel, &session->channels) {
		const struct channel_stats *stats = &channel->stats;

		relay_revise_stats(call->wait.relay, (uint32_t)channel_at, &channel->stats);
		if (stats->in_transit || stats->lost.unwritable)
			call->state->log(
				"channel `%s` of session `%s` ends with %s events that "
				"the relay has not confirmed",
				channel->name, session->name,
				format_count(stats->in_transit + stats->lost.unwritable).text);
	}
	if (status.state == RELAY_FAILED && session->was_started) {
		free(session->output_error);
		session->output_error = strdup(status.error.message);
	}
	if (archive) {
		free(session->last_archive.path);
		session->last_archive = (struct archive){ session->last_archive.id + 1, archive };
	}
	return 0;
}

void relaying_await_end(struct call *call)
{
	if (relay_of(call))
		call->wait = (struct relay_wait){ relay_share(relay_of(call)), UINT64_MAX,
						  .outlasts_client = true, .resume = resume_end };
}

static int resume_snapshot(struct call *call, struct error *err)
{
	struct relay_status status;

	if (check_not_failed(call, &status, err))
		return error_prefix(err, "cannot send a snapshot");
	if (status.state == RELAY_ENDED)
		call->reply.snapshot.path = relay_take_place(call->wait.relay);
	if (call->reply.snapshot.path)
		return 0;
	return error_set(err, ECOMM,
			 "the relay has not confirmed the snapshot\n"
			 "The daemon goes on trying; `sillage status` says if it gives up.");
}

void relaying_await_snapshot(struct call *call, struct relay *relay)
{
	call->wait = (struct relay_wait){ relay, UINT64_MAX, .outlasts_client = true,
					  .resume = resume_snapshot };
}
