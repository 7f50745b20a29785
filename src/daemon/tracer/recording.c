#include "daemon/tracer/recording.h"

#include <stdlib.h>
#include <uv.h>

#include "base/file.h"
#include "base/units.h"

struct user_trace {
	struct trace_folder *folder;
	struct list buffers; /* in the order of the channels */
};

struct recording *recording_create(struct session *session, uint64_t plan_flags, struct error *err)
{
	struct recording *recording = malloc(sizeof(*recording));

	if (!recording) {
		error_no_memory(err);
		return NULL;
	}
	*recording = (struct recording){
		.session = session,
		.store = trace_store_create(
			session, session->is_snapshot ? NULL : session->output_path, err),
		.plan_flags = plan_flags,
		.maps.session = session,
	};
	if (recording->store)
		return recording;
	free(recording);
	return NULL;
}

/* Pages that cannot be had are not an error from the kernel: it kills a process to find them. */
static int check_memory(const struct session *session, struct error *err)
{
	uint64_t needed = 0, present = uv_get_total_memory(), allowed = uv_get_constrained_memory();
	const struct channel *channel;

	list_for_each(channel, &session->channels) {
		struct ring_geometry geometry = channel_geometry(channel);

		needed += rings_resident_size(&geometry);
	}
	if (allowed)
		present = MIN(present, allowed);
	if (needed <= present / 2)
		return 0;
	return error_set(err, ENOMEM,
			 "the buffers of session `%s` would take %s, over half of the %s of memory",
			 session->name, format_size(needed).text, format_size(present).text);
}

int recording_check(const struct recording *recording, struct error *err)
{
	const struct session *session = recording->session;
	const char *path = session->output_path;
	bool starts = session->active && !recording->is_running;

	if (session->channels.count > recording->channel_count && check_memory(session, err))
		return -1;
	return starts && path ? trace_folder_prepare(path, err) : 0;
}

static void set_gate(const struct recording *recording, struct channel_buffer *buffer)
{
	channel_buffer_set_open(buffer, recording->is_running && buffer->setting.channel->enabled);
}

void recording_accept(struct recording *recording)
{
	struct channel_buffer *buffer;

	recording->is_running = recording->session->active;
	if (recording->is_running)
		trace_store_resume(recording->store);
	recording->channel_count = recording->session->channels.count;
	recording->maps.channel_count = recording->session->map_channels.count;
	list_for_each(buffer, &recording->buffers)
		set_gate(recording, buffer);
}

static void free_trace(void *item)
{
	struct user_trace *trace = item;

	trace_folder_free(trace->folder);
	list_release(&trace->buffers, NULL);
	free(trace);
}

static struct user_trace *trace_of(struct recording *recording, uid_t uid, struct error *err)
{
	struct user_trace *trace = table_find(&recording->traces, table_key(uid));
	const struct session *session = recording->session;

	if (trace)
		return trace;
	trace = calloc(1, sizeof(*trace));
	if (!trace) {
		error_no_memory(err);
		return NULL;
	}
	if (((session->output_path || session->is_snapshot || session->shm_path) &&
	     !(trace->folder = trace_folder_create(recording->store, uid, err))) ||
	    table_add(&recording->traces, table_key(uid), trace, err)) {
		free_trace(trace);
		return NULL;
	}
	return trace;
}

static int add_buffer(struct recording *recording, struct user_trace *trace,
		      struct consumer *consumer, struct error *err)
{
	const struct channel_buffer_setting setting = {
		.channel = recording->session->channels.items[trace->buffers.count],
		.class_id = (uint32_t)trace->buffers.count,
		.folder = trace->folder,
		.shm_path = recording->session->shm_path,
		.consumer = consumer,
		.plan_flags = recording->plan_flags,
	};
	struct channel_buffer *buffer;

	/* Its streams cannot be declared twice, so nothing may fail once it is made. */
	if (list_reserve(&trace->buffers, err) || list_reserve(&recording->buffers, err) ||
	    !(buffer = channel_buffer_create(&setting, err)))
		return -1;
	list_append(&trace->buffers, buffer, err);
	list_append(&recording->buffers, buffer, err);
	set_gate(recording, buffer);
	return 0;
}

static struct user_trace *provide(struct recording *recording, const struct user *user,
				  struct error *err)
{
	struct user_trace *trace = trace_of(recording, user->uid, err);

	while (trace && trace->buffers.count < recording->channel_count)
		if (add_buffer(recording, trace, user->consumer, err))
			trace = NULL;
	if (!trace && !recording->error.code)
		recording->error = *err;
	return trace;
}

int recording_provide(struct recording *recording, const struct user *user, struct error *err)
{
	return provide(recording, user, err) ? 0 : -1;
}

int recording_draft(struct recording *recording, const struct user *user,
		    const struct plan_question *question, struct draft *draft, struct error *err)
{
	struct user_trace *trace = provide(recording, user, err);
	struct channel_buffer *buffer;

	if (!trace)
		return -1;
	list_for_each(buffer, &trace->buffers)
		if (buffer->setting.channel->enabled &&
		    channel_buffer_draft(buffer, question, draft, err))
			return -1;
	return 0;
}

void recording_evict(const struct recording *recording, const struct app *app)
{
	uid_t uid = (uid_t)app->key.uid;
	const struct user_trace *trace = table_find(&recording->traces, table_key(uid));
	const struct channel_buffer *buffer;

	maps_end_app(&recording->maps, app);
	if (trace)
		list_for_each(buffer, &trace->buffers)
			rings_evict(&buffer->rings, app->number);
}

void recording_destroy(struct recording *recording)
{
	struct channel_buffer *buffer;

	list_for_each(buffer, &recording->buffers)
		channel_buffer_destroy(buffer);
	list_release(&recording->buffers, NULL);
	table_release(&recording->traces, free_trace);
	trace_store_free(recording->store);
	if (recording->session->shm_path)
		stored_buffers_prune(recording->session->shm_path);
	maps_release(&recording->maps);
	free(recording);
}
