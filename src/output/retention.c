#include "output/retention.h"

#include <stdlib.h>

#include "base/raw.h"

/* Space is counted as `du` does on common file systems. */
#define BLOCK 4096ULL
/* For a name in a folder, which grows in blocks too. */
#define ENTRY_COST 128
/* The output, `ust` and the folder below; the tally's folder, metadata and file. */
#define FIXED_COST (6 * BLOCK)
/* The tally's metadata is that much longer in JSON. */
#define CTF_2_COST (2 * BLOCK)

/* A channel's files in one trace. The channel pays for the folder for as long as it has any. */
struct tenancy {
	struct retention *retention;
	struct trace_folder *folder;
	size_t file_count;
	uint64_t cost;
};

struct kept_file {
	TAILQ_ENTRY(kept_file) in_channel, in_ring;
	struct tenancy *tenancy;
	struct file_ring *ring;	    /* NULL once its streams have ended */
	struct stream_file *stream; /* NULL unless this is its latest file */
	uint32_t instance;
	uint64_t number;

	uint64_t size, cost, end;
	uint64_t events;
	/* Those that readers count thanks to this file: up to the first packet of the next one. */
	uint64_t losses;
};

struct retention *retention_find(const struct trace_store *store, uint32_t class_id)
{
	struct retention *retention;

	list_for_each(retention, &store->retentions)
		if (retention->class_id == class_id)
			return retention;
	return NULL;
}

struct retention *retention_of(struct trace_store *store, const struct channel *channel,
			       uint32_t class_id, struct error *err)
{
	struct retention *retention = retention_find(store, class_id);

	if (retention)
		return retention;
	retention = malloc(sizeof(*retention));
	if (!retention || list_append(&store->retentions, retention, err)) {
		free(retention);
		error_no_memory(err);
		return NULL;
	}
	*retention = (struct retention){ store, channel, class_id, .tally.fd = -1 };
	TAILQ_INIT(&retention->files);
	return retention;
}

static struct tenancy *tenancy_of(const struct stream_file *stream)
{
	struct tenancy *tenancy;

	list_for_each(tenancy, &stream->folder->tenancies)
		if (tenancy->retention == stream->retention)
			return tenancy;
	return NULL;
}

static uint64_t folder_cost(const struct trace_folder *folder, size_t metadata_size)
{
	uint64_t cost = ROUND_UP(metadata_size, BLOCK) + ENTRY_COST;

	/* Of the levels of its name, the first two are shared, and `index` is one more. */
	for (const char *at = folder->name; *at; at++)
		cost += *at == '/' ? BLOCK : 0;
	return cost;
}

static uint64_t file_cost(uint64_t size, uint64_t packets)
{
	return ROUND_UP(size, BLOCK) + ROUND_UP(index_offset(packets), BLOCK) + ENTRY_COST;
}

/* How much more of the disk the channel would take, at the worst moment. */
static uint64_t cost_of(const struct stream_file *stream, const struct packet_facts *packet)
{
	const struct tenancy *tenancy = tenancy_of(stream);
	size_t metadata_size = trace_folder_metadata_size(stream->folder);
	size_t written = trace_folder_exists(stream->folder) ? stream->folder->metadata_written : 0;
	uint64_t paid = (tenancy ? tenancy->cost : 0) + (stream->fd >= 0 ? stream->kept->cost : 0);
	/* New metadata is written beside the old. */
	uint64_t cost = folder_cost(stream->folder, metadata_size) +
			(written != metadata_size ? ROUND_UP(written, BLOCK) : 0) +
			file_cost(stream->size + packet->size, stream->file_packets + 1);

	return MAX(cost, paid) - paid;
}

static void leave_ring(struct kept_file *file)
{
	if (file->ring) {
		TAILQ_REMOVE(&file->ring->files, file, in_ring);
		file->ring->count--;
	}
	if (file->stream)
		file->stream->kept = NULL;
	file->ring = NULL;
	file->stream = NULL;
}

static void forget(struct retention *retention, struct kept_file *file)
{
	struct tenancy *tenancy = file->tenancy;

	leave_ring(file);
	TAILQ_REMOVE(&retention->files, file, in_channel);
	retention->used -= file->cost;
	free(file);
	if (--tenancy->file_count)
		return;
	retention->used -= tenancy->cost;
	list_remove(&tenancy->folder->tenancies, tenancy);
	trace_folder_collect(tenancy->folder);
	free(tenancy);
}

static void count_removed(struct retention *retention, const struct packet_facts *removed)
{
	retention->removed_events += removed->events;
	retention->removed_bytes += removed->size;
	retention->tally.count += removed->events + removed->losses;
	retention->tally.time = MAX(retention->tally.time, removed->end);
}

/* `needed` is the folder that is about to be written to. */
static void evict(struct retention *retention, struct kept_file *file,
		  const struct trace_folder *needed)
{
	struct trace_folder *folder = file->tenancy->folder;

	if (file->stream)
		stream_file_close(file->stream);
	trace_folder_remove_stream(
		folder,
		stream_file_name(retention->channel->name, file->instance, &file->number).text);
	if (folder != needed)
		trace_folder_prune(folder);
	count_removed(retention,
		      &(struct packet_facts){ file->size, file->end, file->events, file->losses });
	forget(retention, file);
}

static bool ring_is_full(const struct stream_file *stream)
{
	uint64_t most = stream->retention->channel->limits.file_count;

	return most && stream->fd < 0 && stream->ring->count >= most;
}

static bool disk_is_full(const struct stream_file *stream, const struct packet_facts *packet)
{
	const struct retention *retention = stream->retention;
	uint64_t most = retention->channel->limits.disk_size;
	bool is_ctf_2 = most && retention->store->session->trace_format == TRACE_CTF_2;
	uint64_t fixed = FIXED_COST + (is_ctf_2 ? CTF_2_COST : 0);

	return most && fixed + retention->used + cost_of(stream, packet) > most;
}

static int refuse(struct stream_file *stream, struct error *err)
{
	const struct channel *channel = stream->retention->channel;

	return error_set(err, ENOSPC,
			 "%s of metadata leaves no room for events in the %s of channel `%s`\n"
			 "Use a larger `--max-disk-size`.",
			 format_size(trace_folder_metadata_size(stream->folder)).text,
			 format_size(channel->limits.disk_size).text, channel->name);
}

int retention_make_room(struct stream_file *stream, const struct packet_facts *packet,
			struct error *err)
{
	struct retention *retention = stream->retention;

	while (ring_is_full(stream) || disk_is_full(stream, packet)) {
		struct kept_file *oldest = TAILQ_FIRST(ring_is_full(stream) ? &stream->ring->files
									    : &retention->files);

		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): TAILQ_REMOVE moved the head on */
		if (!oldest || oldest->end > packet->end) {
			trace_folder_prune(stream->folder);
			if (!oldest)
				return refuse(stream, err);
			count_removed(retention, packet);
			return 0;
		}
		evict(retention, oldest, stream->folder);
	}
	return 1;
}

/* Files that end together keep the order in which they were written. */
#define ENQUEUE(queue, file, link)                                        \
	do {                                                              \
		struct kept_file *before = TAILQ_LAST(queue, file_queue); \
                                                                          \
		while (before && before->end > (file)->end)               \
			before = TAILQ_PREV(before, file_queue, link);    \
		if (before)                                               \
			TAILQ_INSERT_AFTER(queue, before, file, link);    \
		else                                                      \
			TAILQ_INSERT_HEAD(queue, file, link);             \
	} while (0)

static struct tenancy *enter_folder(const struct stream_file *stream, struct error *err)
{
	struct tenancy *tenancy = tenancy_of(stream);

	if (!tenancy) {
		tenancy = malloc(sizeof(*tenancy));
		if (!tenancy || list_append(&stream->folder->tenancies, tenancy, err)) {
			free(tenancy);
			return NULL;
		}
		*tenancy = (struct tenancy){ stream->retention, stream->folder };
	}
	tenancy->file_count++;
	return tenancy;
}

static int begin_file(struct stream_file *stream, const struct packet_facts *first,
		      struct error *err)
{
	struct kept_file *file = malloc(sizeof(*file));
	struct tenancy *tenancy = file ? enter_folder(stream, err) : NULL;

	if (!tenancy) {
		free(file);
		return error_no_memory(err);
	}
	if (stream->kept) {
		stream->kept->losses += first->losses;
		stream->kept->stream = NULL;
	} else if (first->losses) {
		count_removed(stream->retention,
			      &(struct packet_facts){ .end = stream->last.timestamp_end,
						      .losses = first->losses });
	}
	*file = (struct kept_file){ .tenancy = tenancy,
				    .ring = stream->ring,
				    .stream = stream,
				    .instance = stream->instance,
				    .number = stream->file_number };
	stream->kept = file;
	if (!stream->ring->count++)
		TAILQ_INIT(&stream->ring->files);
	return 0;
}

static void charge(struct retention *retention, uint64_t *cost, uint64_t now)
{
	retention->used += now - *cost;
	*cost = now;
}

int retention_add(struct stream_file *stream, const struct packet_facts *packet, bool is_first,
		  struct error *err)
{
	struct retention *retention = stream->retention;
	struct kept_file *file;

	if (is_first && begin_file(stream, packet, err))
		return -1;
	file = stream->kept;
	if (!is_first) {
		file->losses += packet->losses;
		TAILQ_REMOVE(&retention->files, file, in_channel);
		TAILQ_REMOVE(&file->ring->files, file, in_ring);
	}
	file->size += packet->size;
	file->events += packet->events;
	file->end = packet->end;
	ENQUEUE(&retention->files, file, in_channel);
	ENQUEUE(&file->ring->files, file, in_ring);
	charge(retention, &file->cost, file_cost(file->size, stream->file_packets + 1));
	charge(retention, &file->tenancy->cost,
	       folder_cost(stream->folder, stream->folder->metadata_written));
	return 0;
}

void retention_add_losses(struct stream_file *stream, uint64_t losses)
{
	stream->kept->losses += losses;
}

int retention_sync(struct retention *retention, bool always, struct error *err)
{
	struct loss_tally *tally = &retention->tally;

	if (always && tally->fd < 0)
		tally->time = tally->count ? tally->time : monotonic_ns();
	else if (tally->count == retention->tally_written)
		return 0;
	if (loss_tally_write(tally, retention->store, retention->channel, retention->class_id, err))
		return -1;
	retention->tally_written = tally->count;
	return 0;
}

void retention_leave(struct stream_file *stream)
{
	struct retention *retention = stream->retention;
	struct kept_file *file = stream->ring->count ? TAILQ_FIRST(&stream->ring->files) : NULL;

	for (struct kept_file *next; file; file = next) {
		next = TAILQ_NEXT(file, in_ring);
		if (retention->channel->limits.disk_size)
			leave_ring(file);
		else
			forget(retention, file);
	}
}

void retention_end_chunk(struct retention *retention, bool is_cleared)
{
	for (struct kept_file *file = TAILQ_FIRST(&retention->files), *next; file; file = next) {
		next = TAILQ_NEXT(file, in_channel);
		forget(retention, file);
	}
	loss_tally_reset(&retention->tally);
	retention->tally_written = 0;
	if (is_cleared)
		retention->removed_events = retention->removed_bytes = 0;
}

void retention_free(void *retention)
{
	retention_end_chunk(retention, false);
	free(retention);
}
