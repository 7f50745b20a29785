#include "daemon/tracer/kernel/session.h"

#include <stdlib.h>

#include "daemon/tracer/kernel/channel.h"
#include "daemon/tracer/kernel/counting.h"
#include "daemon/tracer/state.h"

/* An audience, and the ids that it points to. */
struct audience {
	struct kernel_audience whom;
	struct buffer ids[KERNEL_TRACKED_COUNT];
};

static void audience_release(struct audience *audience)
{
	for (size_t i = 0; i < ARRAY_SIZE(audience->ids); i++)
		buffer_release(&audience->ids[i]);
}

/* Release it even after a failure. */
static int audience_init(struct audience *audience, const struct recording *recording,
			 struct error *err)
{
	static const enum kernel_tracked kinds[TRACKED_ATTRIBUTE_COUNT] = {
		[TRACKED_VPID] = KERNEL_TRACKED_VPID, [TRACKED_VUID] = KERNEL_TRACKED_VUID,
		[TRACKED_VGID] = KERNEL_TRACKED_VGID, [TRACKED_PID] = KERNEL_TRACKED_PID,
		[TRACKED_UID] = KERNEL_TRACKED_UID,   [TRACKED_GID] = KERNEL_TRACKED_GID,
	};
	const struct process_tracker *tracker;
	const struct tracked_value *value;

	*audience = (struct audience){ { recording->kernel.scope,
					 .probed_process = recording->kernel.probed_process,
					 .is_final = recording->kernel.scope } };
	list_for_each(tracker, &recording->session->kernel_trackers) {
		const enum kernel_tracked kind = kinds[tracker->attribute];
		struct buffer *ids = &audience->ids[kind];

		list_for_each(value, &tracker->values)
			buffer_append(ids, &value->id, sizeof(value->id));
		if (buffer_check(ids, err))
			return -1;
		audience->whom.trackers[kind] =
			(struct kernel_tracker){ true, (const uint32_t *)ids->data,
						 tracker->values.count };
	}
	return 0;
}

static int add_channels(struct recording *recording, struct error *err)
{
	const struct list *wanted = &recording->session->channels;
	struct list *channels = &recording->kernel.channels;
	struct kernel_channel *channel =
		channels->count ? channels->items[channels->count - 1] : NULL;

	for (uint32_t i = channel ? channel->class_id + 1 : 0; i < wanted->count; i++) {
		if (((const struct channel *)wanted->items[i])->domain != DOMAIN_KERNEL)
			continue;
		channel = malloc(sizeof(*channel));
		if (!channel || list_append(channels, channel, err)) {
			free(channel);
			return error_no_memory(err);
		}
		*channel = (struct kernel_channel){ wanted->items[i], i };
	}
	return 0;
}

static bool is_taken_back(const struct kernel_channel *channel, const struct recording *recording)
{
	return channel->class_id >= recording->session->channels.count;
}

static int aim(struct tracer *tracer, struct recording *recording, struct targets *targets,
	       struct error *err)
{
	struct kernel_channel *channel;

	list_for_each(channel, &recording->kernel.channels)
		if (!is_taken_back(channel, recording) && kernel_channel_aim(channel, targets, err))
			return -1;
	return kernel_counting_aim(tracer, &recording->maps, targets, err);
}

static int attach(struct tracer *tracer, struct recording *recording, struct error *err)
{
	struct kernel_session *session = &recording->kernel;
	struct targets targets = { 0 };
	struct audience audience;
	int result = -1;

	if (!audience_init(&audience, recording, err) && !aim(tracer, recording, &targets, err))
		result = targets_attach(&targets, session->probes, &audience.whom, err);
	if (!result)
		session->has_dump = targets_have_site(&targets, KERNEL_MANUAL);
	audience_release(&audience);
	targets_release(&targets);
	return result;
}

/* The rings of a channel that cannot join stay closed, and `status` says why. */
static void join_trace(struct tracer *tracer, struct recording *recording)
{
	struct kernel_channel *channel;
	struct error err;

	list_for_each(channel, &recording->kernel.channels)
		if (kernel_channel_join_trace(channel, tracer, recording, &err))
			tracer_note_error(tracer, recording, &err);
}

static int follow(struct tracer *tracer, struct recording *recording, struct error *err)
{
	struct kernel_session *session = &recording->kernel;
	const bool is_active = recording->session->active;
	struct kernel_channel *channel;

	if (sources_open(&tracer->kernel, err) || add_channels(recording, err) ||
	    maps_provide_kernel(tracer, &recording->maps, err) ||
	    (!session->probes &&
	     !(session->probes = kernel_probes_create(tracer->kernel.engine, err))))
		return -1;
	list_for_each(channel, &session->channels)
		if (!is_taken_back(channel, recording) &&
		    kernel_channel_select(channel, &tracer->kernel,
					  is_active && !recording->is_running, err))
			return -1;
	return is_active ? attach(tracer, recording, err) : 0;
}

/* What a failed change has made goes once no program can have it. */
static void drop_taken_back(struct tracer *tracer, struct recording *recording, bool is_followed)
{
	struct list *channels = &recording->kernel.channels;
	size_t kept = channels->count;

	while (kept && is_taken_back(channels->items[kept - 1], recording))
		kept--;
	if (!is_followed && (kept < channels->count || maps_are_ahead(&recording->maps)))
		kernel_session_detach(tracer, &recording->kernel);
	while (channels->count > kept)
		kernel_channel_free(channels->items[--channels->count]);
	maps_drop_taken_back(tracer, &recording->maps);
}

int kernel_session_prepare(struct tracer *tracer, struct recording *recording, struct error *err)
{
	int result = 0;

	if (recording->kernel.probes || session_has_domain(recording->session, DOMAIN_KERNEL))
		result = follow(tracer, recording, err);
	drop_taken_back(tracer, recording, !result);
	if (!result && recording->session->active)
		join_trace(tracer, recording);
	return result;
}

int kernel_session_follow_triggers(struct tracer *tracer, struct recording *recording,
				   struct error *err)
{
	if (!recording->is_running || !recording->kernel.probes || !recording->maps.live.count)
		return 0;
	return attach(tracer, recording, err);
}

int kernel_session_dump_state(const struct recording *recording, struct error *err)
{
	const struct kernel_session *session = &recording->kernel;
	const pid_t everyone = 0;
	const pid_t *roots = session->scope ? (const pid_t *)session->roots.data : &everyone;
	const size_t count = session->scope ? session->roots.size / sizeof(*roots) : 1;
	struct audience audience;
	struct rights *before;
	int result;

	if (!session->has_dump)
		return 0;
	before = rights_assume(NULL);
	result = audience_init(&audience, recording, err);
	for (size_t i = 0; !result && i < count; i++)
		result = kernel_state_dump(session->probes, &audience.whom, roots[i], err);
	audience_release(&audience);
	rights_assume(before);
	return result;
}

void kernel_session_collect_misses(const struct kernel_session *session)
{
	struct rights *before;

	if (!session->probes)
		return;
	before = rights_assume(NULL);
	kernel_probes_collect_misses(session->probes);
	rights_assume(before);
}

void kernel_session_read_skipped(const struct recording *recording)
{
	const struct list *described = &recording->session->channels;
	const struct kernel_channel *channel;

	list_for_each(channel, &recording->kernel.channels)
		if (channel->rings && !is_taken_back(channel, recording))
			((struct channel *)described->items[channel->class_id])->stats.skipped =
				*kernel_rings_skipped(channel->rings);
}

void kernel_session_forget_skipped(const struct kernel_session *session)
{
	const struct kernel_channel *channel;

	list_for_each(channel, &session->channels)
		if (channel->rings)
			*kernel_rings_skipped(channel->rings) = 0;
}

void kernel_session_detach(const struct tracer *tracer, struct kernel_session *session)
{
	struct rights *before;
	struct error ignored; /* nothing is loaded, so nothing can fail */

	if (!session->probes)
		return;
	before = rights_assume(NULL);
	kernel_probes_set(session->probes, NULL, 0, &(struct kernel_audience){ 0 }, &ignored);
	rights_assume(before);
	kernel_engine_settle(tracer->kernel.engine);
	session->has_dump = false;
}

void kernel_session_release(struct kernel_session *session)
{
	kernel_probes_destroy(session->probes);
	kernel_scope_destroy(session->scope);
	list_release(&session->channels, kernel_channel_free);
	buffer_release(&session->roots);
}
