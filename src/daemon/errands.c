#include "daemon/errands.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/raw.h"

#define LAST_LOOK_PERIOD_MS 5

struct errand {
	struct call call;
	struct client *client;
	uint64_t since; /* its patience runs from then */
};

int errands_add(struct call *call, struct client *client, struct error *err)
{
	struct errand *errand = malloc(sizeof(*errand));

	if (!errand || list_append(&call->state->errands, errand, err)) {
		free(errand);
		return error_no_memory(err);
	}
	*errand = (struct errand){ *call, client, monotonic_ns() };
	errand->call.request = (struct request){ 0 };
	errand->call.change = (struct change){ 0 };
	call->reply = (struct reply){ 0 };
	call->wait = (struct relay_wait){ 0 };
	if (client)
		client->is_awaited = true;
	return 0;
}

static void discard(void *item)
{
	struct errand *errand = item;

	call_release(&errand->call);
	free(errand);
}

/* Returns 0 if the relay has done what it waits for, or else when its patience ends. */
static uint64_t deadline_of(struct errand *errand)
{
	const struct relay_wait *wait = &errand->call.wait;
	struct relay_status status;

	relay_read_status(wait->relay, &status);
	if (status.reached < wait->mark)
		errand->since = MAX(errand->since, status.progress);
	else if (status.turn_count >= wait->turn_count || !status.is_turning)
		return 0;
	return errand->since + relay_patience_ns(wait->relay);
}

static void tell_of_failure(struct errand *errand, const struct error *err)
{
	struct session *session = errand->call.session;

	errand->call.state->log("%s", err->message);
	if (session && !session->output_error)
		session->output_error = strdup(err->message);
}

static void resume(struct errand *errand)
{
	struct client *client = errand->client;
	struct error err;
	int result = commands_resume(&errand->call, &err);

	if (client) {
		if (result ||
		    message_encode(&reply_schema, &errand->call.reply, client->output, &err))
			commands_refuse(client->output, &err);
		client->is_awaited = false;
	} else if (result) {
		tell_of_failure(errand, &err);
	}
	errand->client = NULL;
}

uint64_t errands_follow(struct daemon_state *state)
{
	uint64_t next = UINT64_MAX;

	for (size_t i = 0; i < state->errands.count;) {
		struct errand *errand = state->errands.items[i];
		const uint64_t deadline = deadline_of(errand);

		if (deadline && errand->client && deadline > monotonic_ns()) {
			next = MIN(next, deadline);
		} else if (!deadline || errand->client) {
			resume(errand);
			if (!deadline || !errand->call.wait.outlasts_client) {
				list_remove(&state->errands, errand);
				discard(errand);
				continue;
			}
		}
		i++;
	}
	return next;
}

size_t errands_count(const struct daemon_state *state, const struct session *session, uid_t user)
{
	const struct errand *errand;
	size_t count = 0;

	list_for_each(errand, &state->errands)
		count += session ? errand->call.session == session : errand->call.client == user;
	return count;
}

void errands_forget_session(struct daemon_state *state, const struct session *session)
{
	struct errand *errand;

	list_for_each(errand, &state->errands)
		if (errand->call.session == session)
			errand->call.session = NULL;
}

void errands_forget_clients(struct daemon_state *state)
{
	for (size_t i = state->errands.count; i-- > 0;) {
		struct errand *errand = state->errands.items[i];

		errand->client = NULL;
		if (errand->call.wait.outlasts_client)
			continue;
		list_remove(&state->errands, errand);
		discard(errand);
	}
}

void errands_finish(struct daemon_state *state)
{
	struct errand *errand;

	list_for_each(errand, &state->errands) {
		while (deadline_of(errand) > monotonic_ns())
			poll(NULL, 0, LAST_LOOK_PERIOD_MS);
		resume(errand);
	}
	list_release(&state->errands, discard);
}
