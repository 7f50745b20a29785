#include "output/trace_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "base/atomic.h"
#include "base/file.h"
#include "base/raw.h"
#include "output/retention.h"

#define MOST_NAMESAKES 1000

/* The tightest of a few tries, as any may be interrupted. */
static uint64_t measure_clock_offset(void)
{
	uint64_t tightest = UINT64_MAX, offset = 0;

	for (int i = 0; i < 8; i++) {
		uint64_t before = monotonic_ns(), real = clock_ns(CLOCK_REALTIME);
		uint64_t width = monotonic_ns() - before;

		if (width < tightest) {
			tightest = width;
			offset = MAX(real, before + width) - before - width / 2;
		}
	}
	return offset;
}

/* The monotonic clock is the same one until the machine restarts. */
static void identify_clock(uint8_t *uuid)
{
	struct buffer text = { 0 };
	struct error err;

	if (!file_read("/proc/sys/kernel/random/boot_id", 64, &text, &err)) {
		buffer_truncate(&text, UUID_STR_LEN - 1);
		uuid_parse(text.data, uuid);
	}
	buffer_release(&text);
}

struct trace_store *trace_store_create(const struct session *session, const char *path,
				       struct error *err)
{
	struct trace_store *store = malloc(sizeof(*store));

	if (store) {
		*store = (struct trace_store){
			.session = session,
			.path = path ? strdup(path) : NULL,
			.clock_offset_ns = measure_clock_offset(),
			.turnstile = PTHREAD_MUTEX_INITIALIZER,
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.chunk = 1,
		};
		identify_clock(store->clock_uuid);
	}
	if (store && (store->path || !path)) {
		store->rights = rights_share(rights_of_thread());
		return store;
	}
	free(store);
	error_no_memory(err);
	return NULL;
}

void trace_store_free(struct trace_store *store)
{
	if (!store)
		return;
	list_release(&store->retentions, retention_free);
	for (size_t i = 0; i < ARRAY_SIZE(store->tally_folders); i++)
		trace_folder_free(store->tally_folders[i]);
	if (store->relay)
		relay_end(store->relay);
	relay_drop(store->relay);
	rights_drop(store->rights);
	free(store->path);
	free(store);
}

/* Whoever waits does so in the turnstile, so a busy consumer cannot keep going ahead of it. */
void trace_store_lock(struct trace_store *store)
{
	pthread_mutex_lock(&store->turnstile);
	pthread_mutex_lock(&store->lock);
	pthread_mutex_unlock(&store->turnstile);
	store->holders_own = rights_assume(store->rights);
}

void trace_store_unlock(struct trace_store *store)
{
	rights_assume(store->holders_own);
	pthread_mutex_unlock(&store->lock);
}

void trace_store_grow(struct trace_store *store, uint64_t size)
{
	bool was_below = store->chunk_size < store->alarm.size;

	store->chunk_size += size;
	if (was_below && store->chunk_size >= store->alarm.size)
		store->alarm.ring(store->alarm.context);
}

void trace_store_resume(struct trace_store *store)
{
	if (!store->chunk_time) {
		store->chunk_date = time(NULL);
		store->chunk_time = monotonic_ns();
	}
}

bool trace_store_watch(struct trace_store *store, struct size_alarm alarm)
{
	bool is_reached;

	trace_store_lock(store);
	store->alarm = alarm;
	is_reached = alarm.size && store->chunk_size >= alarm.size;
	trace_store_unlock(store);
	return is_reached;
}

/* Gives each trace that goes on its metadata, so that a chunk can be read before it has events. */
static int describe_traces(struct trace_store *store, struct error *err)
{
	struct stream_file *stream;

	LIST_FOREACH(stream, &store->streams, in_store)
		if (stream_file_describe(stream, err))
			return -1;
	return 0;
}

static void begin_chunk(struct trace_store *store, bool is_cleared)
{
	struct retention *retention;
	struct stream_file *stream;

	LIST_FOREACH(stream, &store->streams, in_store)
		stream_file_end_chunk(stream, is_cleared);
	list_for_each(retention, &store->retentions)
		retention_end_chunk(retention, is_cleared);
	/* A relay's sender keeps the metadata, and gives it to each chunk. */
	store->chunk += !store->relay;
	store->chunk_size = store->chunk_time = 0;
	store->chunk_date = 0;
	if (store->session->active)
		trace_store_resume(store);
}

int trace_store_connect(struct trace_store *store, struct error *err)
{
	struct relay_status status;
	struct stream_file *stream;
	int result;

	trace_store_lock(store);
	relay_read_status(store->relay, &status);
	if (status.state == RELAY_FAILED)
		LIST_FOREACH(stream, &store->streams, in_store)
			stream_file_begin_again(stream);
	result = status.state == RELAY_FAILED || status.state == RELAY_UNTRIED
			 ? relay_connect(store->relay, err)
			 : 0;
	trace_store_unlock(store);
	return result;
}

static int turn_remotely(struct trace_store *store, bool is_cleared, struct error *err)
{
	struct error ignored;
	int result;

	trace_store_lock(store);
	describe_traces(store, &ignored);
	result = relay_turn(store->relay, is_cleared, err);
	if (!result)
		begin_chunk(store, is_cleared);
	trace_store_unlock(store);
	return result;
}

int trace_store_archive_remotely(struct trace_store *store, struct error *err)
{
	return turn_remotely(store, false, err);
}

/* A session that was here before, in the same second, may have used the name. */
static char *rename_apart(const char *from, const char *to, struct error *err)
{
	for (int number = 0;; number++) {
		char *path = text_format(number ? "%s.%d" : "%s", to, number);
		bool is_taken;

		if (path && !rename(from, path))
			return path;
		is_taken = errno == ENOTEMPTY || errno == EEXIST;
		error_errno(err, "cannot create %s", to);
		free(path);
		if (!is_taken || number == MOST_NAMESAKES)
			return NULL;
	}
}

/* A folder that only has the name of the kernel's trace is not ours to move. */
static int move_roots(const char *from, const char *to, struct error *err)
{
	for (size_t i = 0; i < TRACE_ROOT_COUNT; i++) {
		const struct path root = path_join(from, trace_roots[i]);

		if (i && access(path_join(root.text, TRACE_METADATA).text, F_OK))
			continue;
		if (rename(root.text, path_join(to, trace_roots[i]).text) && errno != ENOENT)
			return error_errno(err, "cannot move %s", root.text);
	}
	return 0;
}

/* Whoever watches the archives sees each one appear whole. */
static char *move_chunk(const struct trace_store *store, const char *name, struct error *err)
{
	struct path archives = path_join(store->path, "archives");
	struct path wrapper = path_join(store->path, name);
	struct error ignored;
	char *archive = NULL;

	if (folder_create(archives.text, TRACE_FOLDER_MODE, err) ||
	    folder_create(wrapper.text, TRACE_FOLDER_MODE, err))
		return NULL;
	if (move_roots(store->path, wrapper.text, err) ||
	    !(archive = rename_apart(wrapper.text, path_join(archives.text, name).text, err)))
		move_roots(wrapper.text, store->path, &ignored);
	rmdir(wrapper.text);
	return archive;
}

char *trace_store_archive(struct trace_store *store, uint64_t id, struct error *err)
{
	struct error ignored;
	char name[128], *archive;

	snprintf(name, sizeof(name), "%s-%s-%llu", trace_date(store->chunk_date).text,
		 trace_date(time(NULL)).text, (unsigned long long)id);
	trace_store_lock(store);
	/* A trace with events has its metadata already, and a full disk is a reason to rotate. */
	describe_traces(store, &ignored);
	archive = move_chunk(store, name, err);
	if (archive)
		begin_chunk(store, false);
	trace_store_unlock(store);
	return archive;
}

int trace_store_clear(struct trace_store *store, struct error *err)
{
	int result;

	if (store->relay && store->session->was_started)
		return turn_remotely(store, true, err);
	if (!store->path)
		return 0;
	trace_store_lock(store);
	begin_chunk(store, true);
	result = trace_folders_remove(store, err) || describe_traces(store, err) ? -1 : 0;
	trace_store_unlock(store);
	return result;
}

int trace_store_regenerate(struct trace_store *store, struct error *err)
{
	struct stream_file *stream;
	int result = 0;

	if (trace_store_is_live(store))
		return error_set(
			err, ENOTSUP,
			"the metadata of a live session cannot be replaced: viewers have read it");
	store_relaxed(&store->clock_offset_ns, measure_clock_offset());
	trace_store_lock(store);
	for (size_t i = 0; !result && i < ARRAY_SIZE(store->tally_folders); i++)
		if (store->tally_folders[i])
			result = trace_folder_refresh(store->tally_folders[i], err);
	LIST_FOREACH(stream, &store->streams, in_store)
		result = result ? result : trace_folder_refresh(stream->folder, err);
	trace_store_unlock(store);
	return result;
}

void trace_store_read_stats(struct trace_store *store, uint32_t class_id,
			    struct channel_stats *stats)
{
	const struct retention *retention;

	if (store->relay)
		relay_read_stats(store->relay, class_id, stats);
	trace_store_lock(store);
	retention = retention_find(store, class_id);
	if (retention) {
		stats->removed_events += retention->removed_events;
		stats->removed_bytes += retention->removed_bytes;
	}
	trace_store_unlock(store);
}

char *trace_store_publish(struct trace_store *store, const char *path, struct error *err)
{
	char *published = NULL;

	trace_store_lock(store);
	if (!folder_create(store->path, TRACE_FOLDER_MODE, err))
		published = rename_apart(store->path, path, err);
	trace_store_unlock(store);
	return published;
}

void trace_store_discard(struct trace_store *store)
{
	trace_store_lock(store);
	folder_remove(store->path);
	trace_store_unlock(store);
}
