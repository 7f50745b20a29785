/* The tracer's side that faces commands. */
#include <stdlib.h>
#include <string.h>

#include "daemon/tracer/holding.h"
#include "ring/calibrator.h"

struct recording *tracer_recording(const struct tracer *tracer, const struct session *session)
{
	struct recording *const *recordings = (struct recording *const *)tracer->recordings.items;

	while ((*recordings)->session != session)
		recordings++;
	return *recordings;
}

void tracer_note_error(struct tracer *tracer, struct recording *recording, const struct error *err)
{
	tracer_lock(tracer);
	if (!recording->error.code)
		recording->error = *err;
	tracer_unlock(tracer);
}

struct rights *tracer_rights(const struct tracer *tracer, const struct session *session)
{
	return tracer_recording(tracer, session)->store->rights;
}

/* Viewers can attach to a live session before it starts. */
static int add_relay(struct tracer *tracer, struct trace_store *store, struct error *err)
{
	if (!is_relay_url(store->session->output_path))
		return 0;
	if (tracer_add_relay(tracer, store, store->session->output_path, NULL, err))
		return -1;
	return trace_store_is_live(store) ? trace_store_connect(store, err) : 0;
}

int tracer_add_session(struct tracer *tracer, struct session *session, struct error *err)
{
	uint64_t flags = tracer->is_recorder ? PLAN_CHANNEL_ALWAYS_WAITS : 0;
	struct recording *recording;
	int result;

	if (session->clock == SESSION_CLOCK_AUTO && calibrator_is_usable())
		flags |= PLAN_CHANNEL_SCALES_TICKS;
	if ((session->shm_path && stored_buffers_check(session->shm_path, err)) ||
	    !(recording = recording_create(session, flags, err)))
		return -1;

	result = add_relay(tracer, recording->store, err);
	tracer_lock(tracer);
	result = result ?: list_append(&tracer->recordings, recording, err);
	tracer_unlock(tracer);
	if (result)
		recording_destroy(recording);
	return result;
}

/*
 * Gives the owner's own apps buffers whose pages are there. A failure is not final: it is kept for
 * `status`, and tried again when an app asks.
 */
static void provide_ahead(struct tracer *tracer, struct recording *recording)
{
	const struct channel_buffer *buffer;
	const struct user *user;
	struct error err;
	size_t index;

	recording_hold(tracer, recording);
	tracer_lock(tracer);
	index = recording->buffers.count;
	user = tracer_user(tracer, geteuid(), recording, &err);
	if (user)
		recording_provide(recording, user, &err);
	tracer_unlock(tracer);
	while ((buffer = recording_item(tracer, &recording->buffers, index++)))
		if (!buffer->setting.channel->is_on_demand)
			rings_fault_in(&buffer->rings);
	recording_let_go(tracer, recording);
}

static void put_into_effect(struct tracer *tracer, struct recording *recording)
{
	bool was_running = recording->is_running;
	struct error err;

	kernel_session_collect_misses(&recording->kernel);
	tracer_lock(tracer);
	recording_accept(recording);
	tracer_unlock(tracer);
	if (!recording->is_running)
		kernel_session_detach(tracer, &recording->kernel);
	else if (!was_running && kernel_session_dump_state(recording, &err))
		tracer_note_error(tracer, recording, &err);
	if (recording->is_running)
		provide_ahead(tracer, recording);
	if (recording->is_running || was_running)
		tracer_announce(tracer);
	if (!recording->is_running)
		recording_flush(tracer, recording);
}

int tracer_apply(struct tracer *tracer, struct session *session, struct error *err)
{
	struct recording *recording = tracer_recording(tracer, session);

	if (recording_check(recording, &tracer->recordings, err) ||
	    kernel_session_prepare(tracer, recording, err))
		return -1;
	put_into_effect(tracer, recording);
	return 0;
}

int tracer_dump_state(struct tracer *tracer, const struct session *session, struct error *err)
{
	const struct recording *recording = tracer_recording(tracer, session);
	struct channel_buffer *buffer;

	tracer_lock(tracer);
	list_for_each(buffer, &recording->buffers)
		buffer->dump_id = 0;
	tracer_unlock(tracer);
	tracer_announce(tracer);
	return kernel_session_dump_state(recording, err);
}

static void read_buffer(struct channel_buffer *buffer, void *error)
{
	/* The buffer only reads its channel, whose statistics are the waiting command's. */
	channel_buffer_read_stats(buffer, (struct channel_stats *)&buffer->setting.channel->stats,
				  error);
}

/* The loss of the relay matters more than whatever went wrong before. */
static void read_relay(struct relay *relay, struct session *session)
{
	struct relay_status status;

	relay_read_status(relay, &status);
	if (status.state != RELAY_FAILED || !session->was_started)
		return;
	free(session->output_error);
	session->output_error = strdup(status.error.message);
}

static void read_stats(struct tracer *tracer, struct recording *recording)
{
	struct session *session = recording->session;
	struct channel *channel;
	struct error error;

	tracer_lock(tracer);
	session->unplanned = recording->unplanned;
	error = recording->error;
	tracer_unlock(tracer);

	maps_read_stats(tracer, &recording->maps);
	list_for_each(channel, &session->channels)
		channel->stats = (struct channel_stats){ 0 };
	recording_hold(tracer, recording);
	recording_visit(tracer, recording, read_buffer, &error);
	kernel_session_read_skipped(recording);
	for (uint32_t i = 0; i < session->channels.count; i++) {
		struct legacy *legacy = recording_item(tracer, &recording->legacies, i);

		channel = session->channels.items[i];
		if (legacy)
			legacy_read(legacy, &channel->stats, &error);
		trace_store_read_stats(recording->store, i, &channel->stats);
	}
	recording_let_go(tracer, recording);
	if (recording->store->relay)
		read_relay(recording->store->relay, session);
	if (error.code && !session->output_error)
		session->output_error = strdup(error.message);
}

void tracer_read_stats(struct tracer *tracer, struct session *session)
{
	read_stats(tracer, tracer_recording(tracer, session));
}

void tracer_remove_session(struct tracer *tracer, struct session *session)
{
	struct recording *recording = tracer_recording(tracer, session);

	tracer_lock(tracer);
	session->active = false;
	tracer_unlock(tracer);
	put_into_effect(tracer, recording);
	read_stats(tracer, recording);

	tracer_lock(tracer);
	list_remove(&tracer->recordings, recording);
	tracer_unlock(tracer);
	recording_destroy(recording);
}
