#include "daemon/tracer/recording.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/units.h"
#include "daemon/tracer/allowance.h"

/* Where events stay in the buffers, the process that has just died is the one that matters. */
#define ENDED_PROCESSES_KEPT 16

struct recording *recording_create(struct session *session, uint64_t plan_flags, struct error *err)
{
	struct recording *recording = malloc(sizeof(*recording));

	if (!recording) {
		error_no_memory(err);
		return NULL;
	}
	*recording = (struct recording){
		.session = session,
		.store = trace_store_create(session,
					    session->is_snapshot ||
							    is_relay_url(session->output_path)
						    ? NULL
						    : session->output_path,
					    err),
		.plan_flags = plan_flags,
		.maps.session = session,
	};
	if (recording->store)
		return recording;
	free(recording);
	return NULL;
}

int recording_check(struct recording *recording, const struct list *all, struct error *err)
{
	const struct session *session = recording->session;
	const char *path = session->output_path;
	bool starts = session->active && !recording->is_running;

	if ((session->channels.count > recording->channel_count ||
	     session->map_channels.count > recording->maps.channel_count) &&
	    allowance_check_session(recording, all, err))
		return -1;
	if (starts && recording->store->relay)
		return trace_store_connect(recording->store, err);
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
	/* The kernel's events can be put in order only with those that read its clock. */
	if (recording->kernel.channels.count)
		recording->plan_flags &= ~(uint64_t)PLAN_CHANNEL_SCALES_TICKS;
	list_for_each(buffer, &recording->buffers) {
		buffer->setting.plan_flags = recording->plan_flags;
		set_gate(recording, buffer);
	}
}

/* Who asks for buffers: an app or, ahead of any, its user. */
struct visitor {
	struct recording *recording;
	const struct user *user;
	const struct plan_question *question; /* or NULL */
	struct kernel_rings *kernel_rings;    /* if it asks for the kernel instead */
};

static int note_consumer(struct recording *recording, struct consumer *consumer, struct error *err)
{
	const struct consumer *known;

	list_for_each(known, &recording->consumers)
		if (known == consumer)
			return 0;
	return list_append(&recording->consumers, consumer, err);
}

static int make_folder(const struct visitor *visitor, struct owner *owner, struct error *err)
{
	struct recording *recording = visitor->recording;
	const struct session *session = recording->session;

	if (!session->output_path && !session->is_snapshot && !session->shm_path)
		return 0;
	if (visitor->kernel_rings)
		owner->folder = trace_folder_create_kernel(recording->store, err);
	else if (owner->key.app)
		owner->folder = owner_name_process(&recording->recent_names, recording->store,
						   visitor->question, err);
	else
		owner->folder = trace_folder_create(recording->store, owner->key.uid, err);
	return owner->folder ? 0 : -1;
}

static struct owner *add_owner(const struct visitor *visitor, struct owner_key key,
			       struct error *err)
{
	struct recording *recording = visitor->recording;
	struct owner *owner = malloc(sizeof(*owner));

	if (!owner) {
		error_no_memory(err);
		return NULL;
	}
	*owner = (struct owner){ key, visitor->user->consumer };
	if ((key.app && note_consumer(recording, owner->consumer, err)) ||
	    make_folder(visitor, owner, err) ||
	    table_add(&recording->owners, table_key(key), owner, err)) {
		owner_destroy(owner);
		return NULL;
	}
	return owner;
}

static struct legacy *legacy_of(struct recording *recording, uint32_t class_id, struct error *err)
{
	struct legacy *legacy;

	while (recording->legacies.count <= class_id) {
		if (list_reserve(&recording->legacies, err) || !(legacy = legacy_create(err)))
			return NULL;
		list_append(&recording->legacies, legacy, err);
	}
	return recording->legacies.items[class_id];
}

/* A member could truncate its files under the apps that map them, so only its own apps do. */
static const char *shm_path_for(const struct recording *recording, uid_t uid)
{
	const struct rights *member = recording->store->rights;

	return member && member->uid != uid ? NULL : recording->session->shm_path;
}

static struct channel_buffer *add_buffer(const struct visitor *visitor, struct owner *owner,
					 uint32_t class_id, struct error *err)
{
	struct recording *recording = visitor->recording;
	const struct channel *channel = recording->session->channels.items[class_id];
	const struct channel_buffer_setting setting = {
		.channel = channel,
		.class_id = class_id,
		.folder = owner->folder,
		.kernel_rings = visitor->kernel_rings,
		.shm_path = visitor->kernel_rings ? NULL : shm_path_for(recording, owner->key.uid),
		.consumer = owner->consumer,
		.legacy = owner->key.app ? legacy_of(recording, class_id, err) : NULL,
		.needs_pages = visitor->question && !channel->is_on_demand,
		.plan_flags = recording->plan_flags,
	};
	struct channel_buffer *buffer;

	/* Its streams cannot be declared twice, so nothing may fail once it is made. */
	if ((owner->key.app && !setting.legacy) || list_reserve(&owner->buffers, err) ||
	    list_reserve(&recording->buffers, err) ||
	    !(buffer = channel_buffer_create(&setting, err)))
		return NULL;
	list_append(&owner->buffers, buffer, err);
	list_append(&recording->buffers, buffer, err);
	if (!visitor->kernel_rings)
		set_gate(recording, buffer);
	return buffer;
}

/* A process whose end cannot be watched, or that is one too many, writes to its user's buffer. */
static bool has_own_buffer(const struct visitor *visitor, const struct channel *channel)
{
	const struct recording *recording = visitor->recording;
	const struct app *app = visitor->question->app;
	const struct owner_key key = { visitor->user->uid, app->number };
	const struct owner *owner = table_find(&recording->owners, table_key(key));

	return app->exit.fd >= 0 && ((owner && owner_find_buffer(owner, channel)) ||
				     allowance_has_room(recording, visitor->user, app, channel));
}

/* Finds or makes. */
static struct channel_buffer *buffer_for(const struct visitor *visitor, uint32_t class_id,
					 struct error *err)
{
	struct recording *recording = visitor->recording;
	const struct channel *channel = recording->session->channels.items[class_id];
	struct owner_key key = { visitor->kernel_rings ? OWNER_KERNEL : visitor->user->uid };
	struct channel_buffer *buffer = NULL;
	struct owner *owner;

	if (visitor->question && channel->ownership == BUFFERS_PER_PROCESS &&
	    has_own_buffer(visitor, channel))
		key.app = visitor->question->app->number;
	owner = table_find(&recording->owners, table_key(key));
	if ((owner || (owner = add_owner(visitor, key, err))) &&
	    !(buffer = owner_find_buffer(owner, channel)))
		buffer = add_buffer(visitor, owner, class_id, err);
	if (!buffer && !recording->error.code)
		recording->error = *err;
	return buffer;
}

static bool needs_buffer(const struct channel *channel, const struct plan_question *question)
{
	if (channel->domain != DOMAIN_USER)
		return false;
	return channel->ownership == BUFFERS_PER_USER ||
	       (question && channel->enabled && !question->app->has_ended &&
		channel_wants(channel, question));
}

static int serve(const struct visitor *visitor, struct draft *draft, struct error *err)
{
	const struct recording *recording = visitor->recording;

	for (uint32_t i = 0; i < recording->channel_count; i++) {
		const struct channel *channel = recording->session->channels.items[i];
		struct channel_buffer *buffer;

		if (!needs_buffer(channel, visitor->question))
			continue;
		if (!(buffer = buffer_for(visitor, i, err)) ||
		    (draft && channel->enabled &&
		     channel_buffer_draft(buffer, visitor->question, draft, err)))
			return -1;
	}
	return 0;
}

int recording_provide(struct recording *recording, const struct user *user, struct error *err)
{
	return serve(&(struct visitor){ recording, user }, NULL, err);
}

int recording_draft(struct recording *recording, const struct user *user,
		    const struct plan_question *question, struct draft *draft, struct error *err)
{
	return serve(&(struct visitor){ recording, user, question }, draft, err);
}

struct channel_buffer *recording_add_kernel_buffer(struct recording *recording,
						   const struct user *user, uint32_t class_id,
						   struct kernel_rings *rings, struct error *err)
{
	return buffer_for(&(struct visitor){ recording, user, .kernel_rings = rings }, class_id,
			  err);
}

void recording_dismiss_ended(struct recording *recording)
{
	const struct session *session = recording->session;
	const bool keeps_records =
		session->is_snapshot || (session->shm_path && !session->output_path);

	while (!recording->hold_count &&
	       recording->ended.count > (keeps_records ? ENDED_PROCESSES_KEPT : 0)) {
		struct owner *owner = recording->ended.items[0];

		list_remove(&recording->ended, owner);
		table_remove(&recording->owners, table_key(owner->key));
		list_subtract(&recording->buffers, &owner->buffers);
		owner_dismiss(owner);
	}
}

void recording_evict(struct recording *recording, const struct app *app)
{
	struct owner_key key = { (uint32_t)app->key.uid };
	struct owner *owner = table_find(&recording->owners, table_key(key));
	const struct channel_buffer *buffer;
	struct error ignored;

	maps_end_app(&recording->maps, app);
	if (owner)
		list_for_each(buffer, &owner->buffers)
			rings_evict(&buffer->rings, app->number);
	key.app = app->number;
	owner = table_find(&recording->owners, table_key(key));
	/* Without the memory to note its end, an owner stays as long as the session. */
	if (!owner || owner->has_ended || list_append(&recording->ended, owner, &ignored))
		return;
	owner->has_ended = true;
	recording_dismiss_ended(recording);
}

static void end_owner(void *item)
{
	struct owner *owner = item;

	if (owner->key.app)
		owner_dismiss(owner);
	else
		owner_destroy(owner);
}

void recording_destroy(struct recording *recording)
{
	struct consumer *consumer;

	table_release(&recording->owners, end_owner);
	list_for_each(consumer, &recording->consumers)
		consumer_catch_up(consumer);
	list_release(&recording->buffers, NULL);
	list_release(&recording->ended, NULL);
	list_release(&recording->consumers, NULL);
	list_release(&recording->legacies, free);
	table_release(&recording->recent_names.names, NULL);
	if (recording->session->shm_path) {
		trace_store_lock(recording->store);
		stored_buffers_prune(recording->session->shm_path);
		trace_store_unlock(recording->store);
	}
	trace_store_free(recording->store);
	kernel_session_release(&recording->kernel);
	maps_release(&recording->maps);
	free(recording);
}
