#include "analysis/export/chrome/tracks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/render.h"

/* Past this many, idle tracks are forgotten, and announced again if they come back. */
#define MAX_TRACKS 50000
/* Far above any pid of Linux, and low enough for viewers' 32 bits. */
#define FIRST_MADE_UP 1000000000

static const char *const kind_names[] = {
	[TRACK_PROCESS] = "process",
	[TRACK_THREAD] = "thread",
	[TRACK_CPU] = "CPU",
	[TRACK_STREAM] = "stream",
};

void tracks_init(struct tracks *tracks, struct buffer *out, struct json_writer *writer)
{
	*tracks = (struct tracks){ out, writer, .made_up = FIRST_MADE_UP };
	TAILQ_INIT(&tracks->by_use);
}

static struct ctf_place find_integer(const struct ctf_event_class *class, const char *name,
				     const char *otherwise)
{
	struct ctf_place place = ctf_place_in_contexts(class, name);

	if (place.type && ctf_is_integer(place.type))
		return place;
	return otherwise ? find_integer(class, otherwise, NULL) : (struct ctf_place){ 0 };
}

static const char *setting_text(const struct ctf_event *event, const char *name)
{
	const struct ctf_setting *setting = ctf_environment_find(event->stream->metadata, name);

	return setting && setting->text ? setting->text : "";
}

int tracks_find_source(struct tracks *tracks, const struct ctf_event *event,
		       struct track_source *source, struct error *err)
{
	const struct ctf_setting *pid = ctf_environment_find(event->stream->metadata, "vpid");
	const char *host = setting_text(event, "hostname");

	*source = (struct track_source){
		.host = table_find(&tracks->hosts, text_bytes(host)),
		/* When the kernel gives both, the virtual ones may repeat across namespaces. */
		.pid = find_integer(event->class, "pid", "vpid"),
		.tid = find_integer(event->class, "tid", "vtid"),
		.cpu = find_integer(event->class, "cpu_id", NULL),
		.program = ctf_place_in_contexts(event->class, "procname"),
		.trace_pid = pid && !pid->text ? (uint64_t)pid->number : 0,
		.trace_program = setting_text(event, "procname"),
	};
	if (source->program.type && source->program.type->kind != CTF_STRING)
		source->program.type = NULL;
	if (source->host)
		return 0;
	source->host = host;
	if (!tracks->first_host)
		tracks->first_host = host;
	return table_add(&tracks->hosts, text_bytes(host), (void *)host, err);
}

static uint64_t integer_or(const struct ctf_event *event, struct ctf_place place,
			   uint64_t otherwise)
{
	return place.type ? ctf_event_field(event, place)->u : otherwise;
}

static struct track_key key_of(const struct track_source *source, const struct ctf_event *event)
{
	struct track_key key = {
		.kind = TRACK_THREAD,
		.host = source->host,
		.process = integer_or(event, source->pid, source->trace_pid),
		.number = integer_or(event, source->tid, 0),
	};

	/* Every CPU has an idle task of its own with the number 0. */
	if (!key.number) {
		key.kind = source->cpu.type ? TRACK_CPU : TRACK_STREAM;
		key.number = integer_or(event, source->cpu, event->stream->index);
	}
	return key;
}

static void announce(struct tracks *tracks, const struct track *track)
{
	const struct track_key *key = &track->key;
	bool process = key->kind == TRACK_PROCESS;
	uint64_t number = process ? key->process : key->number;
	struct buffer *label = &tracks->label;

	buffer_truncate(label, 0);
	if (process && !number)
		buffer_puts(label, *key->host ? key->host : "trace");
	else if (*track->name && number == track->tid)
		buffer_puts(label, track->name);
	else
		buffer_printf(label, "%s %" PRIu64,
			      *track->name ? track->name : kind_names[key->kind], number);
	if (process && number && key->host != tracks->first_host)
		buffer_printf(label, " on %s", key->host);

	buffer_printf(tracks->out,
		      ",\n{\"name\":\"%s_name\",\"ph\":\"M\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
		      ",\"args\":{\"name\":",
		      process ? "process" : "thread", track->pid, process ? 0 : track->tid);
	json_write_string(tracks->writer, tracks->out, buffer_bytes(label));
	buffer_puts(tracks->out, "}}");
	tracks->out->failed |= label->failed;
}

static void forget_oldest(struct tracks *tracks)
{
	struct track *oldest = TAILQ_FIRST(&tracks->by_use);

	TAILQ_REMOVE(&tracks->by_use, oldest, by_use);
	if (oldest->open_spans) {
		TAILQ_INSERT_TAIL(&tracks->by_use, oldest, by_use);
		return;
	}
	table_remove(&tracks->by_key, table_key(oldest->key));
	free(oldest);
}

static uint64_t shown_number(struct tracks *tracks, const struct track_key *key)
{
	uint64_t real = key->kind == TRACK_PROCESS ? key->process : key->number;
	bool usable = (key->kind == TRACK_PROCESS || key->kind == TRACK_THREAD) &&
		      key->host == tracks->first_host && real && real < FIRST_MADE_UP;

	return usable ? real : tracks->made_up++;
}

static struct track *look_up(struct tracks *tracks, struct track_key key, bool *fresh,
			     struct error *err)
{
	struct track *track = table_find(&tracks->by_key, table_key(key));

	*fresh = !track;
	if (track) {
		TAILQ_REMOVE(&tracks->by_use, track, by_use);
	} else {
		track = calloc(1, sizeof(*track));
		if (!track || table_add(&tracks->by_key, table_key(key), track, err)) {
			free(track);
			(void)error_no_memory(err);
			return NULL;
		}
		track->key = key;
		track->pid = track->tid = shown_number(tracks, &key);
	}
	TAILQ_INSERT_TAIL(&tracks->by_use, track, by_use);
	return track;
}

/* Returns whether the name changed. */
static bool rename_track(struct track *track, struct bytes name)
{
	size_t size = MIN(name.size, sizeof(track->name) - 1);

	if (!size || (!memcmp(track->name, name.data, size) && !track->name[size]))
		return false;
	memcpy(track->name, name.data, size);
	track->name[size] = '\0';
	return true;
}

/* A process goes by the name of its main thread, or until then of the first one seen. */
static int join_process(struct tracks *tracks, struct track *track, struct bytes program,
			struct error *err)
{
	struct track_key key = { TRACK_PROCESS, track->key.host, track->key.process };
	bool main_thread = track->key.kind == TRACK_THREAD && track->key.number == key.process;
	bool fresh;
	struct track *process = look_up(tracks, key, &fresh, err);

	if (!process)
		return -1;
	if (((fresh || main_thread) && rename_track(process, program)) || fresh)
		announce(tracks, process);
	track->pid = process->pid;
	return 0;
}

struct track *tracks_find(struct tracks *tracks, const struct track_source *source,
			  const struct ctf_event *event, struct error *err)
{
	struct bytes program = text_bytes(source->trace_program);
	struct track *track;
	bool fresh, renamed;

	/* An event adds two tracks at most. */
	for (int i = 0; i < 3 && tracks->by_key.count > MAX_TRACKS; i++)
		forget_oldest(tracks);
	track = look_up(tracks, key_of(source, event), &fresh, err);
	if (!track)
		return NULL;
	if (source->program.type) {
		const struct ctf_value *value = ctf_event_field(event, source->program);

		program = (struct bytes){ value->data, value->count };
	}
	renamed = track->key.kind == TRACK_THREAD && rename_track(track, program);
	if (!fresh && !renamed)
		return track;
	if (join_process(tracks, track, program, err))
		return NULL;
	announce(tracks, track);
	return track;
}

void tracks_release(struct tracks *tracks)
{
	table_release(&tracks->by_key, free);
	table_release(&tracks->hosts, NULL);
	buffer_release(&tracks->label);
}
