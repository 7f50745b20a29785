#include "daemon/tracer/traces.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "daemon/tracer/holding.h"
#include "output/excerpt.h"

static struct trace_store *store_of(const struct tracer *tracer, const struct session *session)
{
	return tracer_recording(tracer, session)->store;
}

uint64_t tracer_chunk_time(struct tracer *tracer, const struct session *session)
{
	return store_of(tracer, session)->chunk_time;
}

static void send_news(void *tracer)
{
	uv_async_send(&((struct tracer *)tracer)->news);
}

bool tracer_watch_chunk(struct tracer *tracer, const struct session *session)
{
	const struct size_alarm alarm = { session->rotation_schedules.size, send_news, tracer };

	return trace_store_watch(store_of(tracer, session), alarm);
}

char *tracer_archive(struct tracer *tracer, const struct session *session, uint64_t id,
		     struct error *err)
{
	struct recording *recording = tracer_recording(tracer, session);

	recording_flush(tracer, recording);
	return trace_store_archive(recording->store, id, err);
}

int tracer_add_relay(struct tracer *tracer, struct trace_store *store, const char *url,
		     const char *snapshot, struct error *err)
{
	const struct relay_setting setting = { url, store->session, snapshot, send_news, tracer };

	store->relay = relay_create(&setting, err);
	return store->relay ? 0 : -1;
}

struct relay *tracer_relay(struct tracer *tracer, const struct session *session)
{
	return store_of(tracer, session)->relay;
}

int tracer_connect(struct tracer *tracer, const struct session *session, struct error *err)
{
	return trace_store_connect(store_of(tracer, session), err);
}

int tracer_archive_remotely(struct tracer *tracer, const struct session *session, struct error *err)
{
	struct recording *recording = tracer_recording(tracer, session);

	recording_flush(tracer, recording);
	return trace_store_archive_remotely(recording->store, err);
}

/* The buffers that there are now. Those that come later hold nothing from before the command. */
static int list_buffers(struct tracer *tracer, const struct session *session, struct list *buffers,
			struct error *err)
{
	const struct recording *recording = tracer_recording(tracer, session);
	struct channel_buffer *buffer;
	int result = 0;

	tracer_lock(tracer);
	list_for_each(buffer, &recording->buffers)
		result = result ? result : list_append(buffers, buffer, err);
	tracer_unlock(tracer);
	return result;
}

/*
 * Consumers leave these rings alone, so they are read from here, and no other session's buffers
 * wait while the snapshot is written.
 */
static int write_buffers(struct trace_store *store, const struct list *buffers, uint64_t max_size,
			 struct snapshot *result, struct error *err)
{
	struct excerpt_source *sources = calloc(buffers->count + 1, sizeof(*sources));
	int failure;

	if (!sources)
		return error_no_memory(err);
	for (size_t i = 0; i < buffers->count; i++) {
		const struct channel_buffer *buffer = buffers->items[i];

		sources[i] = (struct excerpt_source){
			.folder = buffer->setting.folder,
			.channel = buffer->setting.channel->name,
			.class_id = buffer->setting.class_id,
			.readers = buffer->rings.readers,
			.is_live = store->session->active,
		};
	}
	failure = excerpt_write(store, sources, buffers->count, max_size, result, err);
	free(sources);
	return failure;
}

static int write_snapshot(struct tracer *tracer, struct trace_store *store, uint64_t max_size,
			  struct snapshot *result, struct error *err)
{
	struct recording *recording = tracer_recording(tracer, store->session);
	struct list buffers = { 0 };
	int failure;

	recording_hold(tracer, recording);
	failure = list_buffers(tracer, store->session, &buffers, err);
	if (!failure)
		failure = write_buffers(store, &buffers, max_size, result, err);
	recording_let_go(tracer, recording);
	list_release(&buffers, NULL);
	return failure;
}

int tracer_snapshot(struct tracer *tracer, const struct session *session, const char *folder,
		    const char *name, uint64_t max_size, struct snapshot *result, struct error *err)
{
	char *draft = name ? text_format("%s/.%s.%d", folder, name, getpid()) : strdup(folder);
	struct trace_store *store = draft ? trace_store_create(session, draft, err) : NULL;

	*result = (struct snapshot){ 0 };
	if (!draft)
		return error_no_memory(err);
	if (store)
		store->is_draft = name;
	if (store && !write_snapshot(tracer, store, max_size, result, err)) {
		result->path = name ? trace_store_publish(store, path_join(folder, name).text, err)
				    : strdup(draft);
		if (!name && !result->path)
			error_no_memory(err);
	}
	if (store && name && !result->path)
		trace_store_discard(store);
	trace_store_free(store);
	free(draft);
	return result->path ? 0 : -1;
}

struct relay *tracer_send_snapshot(struct tracer *tracer, const struct session *session,
				   const char *url, const char *name, uint64_t max_size,
				   struct snapshot *result, struct error *err)
{
	struct trace_store *store = trace_store_create(session, NULL, err);
	struct relay *relay = NULL;

	*result = (struct snapshot){ 0 };
	if (store && !tracer_add_relay(tracer, store, url, name, err) &&
	    !write_snapshot(tracer, store, max_size, result, err) &&
	    !trace_store_connect(store, err))
		relay = relay_share(store->relay);
	trace_store_free(store);
	return relay;
}

static void pause_drain(struct channel_buffer *buffer, void *context UNUSED)
{
	buffer->drain.is_paused = true;
}

static void resume_drain(struct channel_buffer *buffer, void *context UNUSED)
{
	buffer->drain.is_paused = false;
}

/* A buffer that has come meanwhile holds nothing old. */
static void clear_drain(struct channel_buffer *buffer, void *context UNUSED)
{
	if (buffer->drain.is_paused)
		drain_clear(&buffer->drain);
}

static void forget_troubles(struct tracer *tracer, struct session *session)
{
	struct recording *recording = tracer_recording(tracer, session);
	struct legacy *legacy;

	tracer_lock(tracer);
	list_for_each(legacy, &recording->legacies)
		legacy_clear(legacy);
	recording->unplanned = 0;
	recording->error.code = 0;
	tracer_unlock(tracer);
	kernel_session_forget_skipped(&recording->kernel);
	free(session->output_error);
	session->output_error = NULL;
}

int tracer_clear(struct tracer *tracer, struct session *session, struct error *err)
{
	struct recording *recording = tracer_recording(tracer, session);
	bool is_refused;
	int result;

	recording_hold(tracer, recording);
	/* Between the two visits, nothing old can be written, and nothing new is removed. */
	recording_visit(tracer, recording, pause_drain, NULL);
	result = trace_store_clear(recording->store, err);
	is_refused = result && recording->store->relay;
	if (!is_refused)
		forget_troubles(tracer, session);
	recording_visit(tracer, recording, is_refused ? resume_drain : clear_drain, NULL);
	recording_let_go(tracer, recording);
	return result;
}

int tracer_regenerate_metadata(struct tracer *tracer, const struct session *session,
			       struct error *err)
{
	const struct recording *recording = tracer_recording(tracer, session);
	int result = trace_store_regenerate(recording->store, err);
	const struct channel_buffer *buffer;

	tracer_lock(tracer);
	list_for_each(buffer, &recording->buffers)
		if (!result && buffer->stored)
			result = stored_buffer_describe(buffer->stored, err);
	tracer_unlock(tracer);
	return result;
}
