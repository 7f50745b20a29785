#include "ctf/read/catalog.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "ctf/read/build.h"
#include "ctf/read/index.h"

struct known_file {
	struct ctf_file file;
	struct stream *stream;
	struct packet_rank first;
};

static struct stamp stamp_of(const struct stat *status)
{
	return (struct stamp){ status->st_ino, status->st_size, status->st_mtim };
}

static bool stamp_matches(struct stamp stamp, const struct stat *status)
{
	return stamp.inode == status->st_ino && stamp.size == status->st_size &&
	       stamp.time.tv_sec == status->st_mtim.tv_sec &&
	       stamp.time.tv_nsec == status->st_mtim.tv_nsec;
}

/* Zeroed memory that the list owns. */
static void *add_new(struct list *list, size_t size, struct error *err)
{
	void *item = calloc(1, size);

	if (item ? !list_append(list, item, err) : !error_no_memory(err))
		return item;
	free(item);
	return NULL;
}

static size_t class_count(const struct ctf_metadata *metadata)
{
	return metadata->stream_classes.count + metadata->event_classes.count;
}

/* Takes the metadata. It only ever grows, so the one with the most classes describes all. */
static int adopt(struct catalog *catalog, struct trace *trace, struct ctf_metadata *metadata,
		 struct error *err)
{
	struct ctf_metadata *unused = metadata;
	int result = 0;

	if (!trace->metadata || class_count(metadata) > class_count(trace->metadata)) {
		result =
			trace->announced ? list_append(&catalog->retired, trace->metadata, err) : 0;
		if (!result) {
			unused = trace->announced ? NULL : trace->metadata;
			*trace = (struct trace){ metadata };
		}
	}
	ctf_metadata_free(unused);
	return result;
}

static struct trace *trace_for(struct catalog *catalog, const char *uid, struct error *err)
{
	struct trace *trace = uid ? table_find(&catalog->traces_by_uid, text_bytes(uid)) : NULL;

	if (trace)
		return trace;
	trace = add_new(&catalog->traces, sizeof(*trace), err);
	return trace && uid && table_add(&catalog->traces_by_uid, text_bytes(uid), trace, err)
		       ? NULL
		       : trace;
}

static int load_metadata(struct catalog *catalog, struct folder *folder, const char *path,
			 struct error *err)
{
	struct ctf_metadata *metadata = NULL;
	struct buffer content = { 0 };

	if (!file_read(path, CTF_MAX_METADATA_SIZE, &content, err))
		metadata = ctf_metadata_parse(buffer_bytes(&content), path, err);
	buffer_release(&content);
	if (!metadata)
		return -1;
	if (!folder->trace || metadata->uid)
		folder->trace = trace_for(catalog, metadata->uid, err);
	if (folder->trace)
		return adopt(catalog, folder->trace, metadata, err);
	ctf_metadata_free(metadata);
	return -1;
}

int catalog_update_metadata(struct catalog *catalog, struct folder *folder, const char *path,
			    struct error *err)
{
	struct stat status;
	int settled = 1;

	if (stat(path, &status) || stamp_matches(folder->metadata, &status))
		return 0;
	if (load_metadata(catalog, folder, path, err)) {
		if (!catalog->first_rejection.code)
			catalog->first_rejection = *err;
		settled = stream_setup_report(&catalog->setup, NULL, &folder->attempts, err);
	}
	if (settled > 0) {
		folder->metadata = stamp_of(&status);
		folder->attempts = 0;
	}
	return MIN(settled, 0);
}

/* Files belong together when their packets have the same stream id, and times to order them by. */
static struct stream *stream_for(struct catalog *catalog, struct trace *trace, const char *path,
				 struct error *err)
{
	const unsigned needed = CTF_ROLE_STREAM | CTF_ROLE_TIME;
	const struct packet *packet = &catalog->probe.packet;
	const uint64_t key[] = { (uintptr_t)trace, packet->class->id, packet->stream_id };
	const bool has_id = (packet->roles & needed) == needed;
	struct stream *stream = has_id ? table_find(&catalog->streams_by_id, table_key(key)) : NULL;

	if (stream)
		return stream;
	stream = add_new(&catalog->streams, sizeof(*stream) + strlen(path) + 1, err);
	if (!stream)
		return NULL;
	*stream = (struct stream){
		.public = { memcpy(stream + 1, path, strlen(path)), trace->metadata,
			    catalog->streams.count - 1 },
		.setup = &catalog->setup,
		.trace = trace,
		.class_id = packet->class->id,
		.id = packet->stream_id,
		.cursor.window.spare_descriptors = &catalog->setup.spare_descriptors,
	};
	if (stream_note_tally(stream, err))
		return NULL;
	return has_id && table_add(&catalog->streams_by_id, table_key(key), stream, err) ? NULL
											 : stream;
}

static int probe(struct catalog *catalog, const struct trace *trace, const struct ctf_file *file,
		 uint64_t offset, struct error *err)
{
	return cursor_open(&catalog->probe, trace->metadata, file, offset, (struct counters){ 0 },
			   err);
}

/* Whether a file has been started afresh, as a file ring does, since it was last seen. */
static bool was_reused(struct catalog *catalog, const struct known_file *known,
		       const struct candidate *candidate)
{
	const struct ctf_file file = { candidate->path, known->file.inode, candidate->size };
	const struct packet *packet = &catalog->probe.packet;
	struct error ignored;
	bool reused;

	if (!known->stream)
		return false;
	reused =
		!probe(catalog, known->stream->trace, &file, 0, &ignored) &&
		(packet->begin != known->first.begin || packet->sequence != known->first.sequence ||
		 packet->stream_id != known->stream->id ||
		 packet->class->id != known->stream->class_id);
	window_unmap(&catalog->probe.window);
	return reused;
}

static struct known_file *file_for(struct catalog *catalog, const struct candidate *candidate,
				   struct error *err)
{
	const struct identity key = { candidate->status.st_dev, candidate->status.st_ino };
	struct known_file *known = table_find(&catalog->files_by_inode, table_key(key));

	if (known && !was_reused(catalog, known, candidate))
		return known;
	if (known) {
		known->file.abandoned = true;
		table_remove(&catalog->files_by_inode, table_key(key));
	}
	known = add_new(&catalog->files, sizeof(*known), err);
	if (known && catalog->setup.source.follow &&
	    table_add(&catalog->files_by_inode, table_key(key), known, err))
		return NULL;
	return known;
}

static void note_times(struct stream *stream, const struct ctf_file *file,
		       const struct packet *first)
{
	const int64_t time = ctf_clock_time(first->class->clock, first->begin);

	stream->timed |= first->class->clock && first->roles & CTF_ROLE_END_TIME;
	if (!stream->last_file || time < stream->first_time)
		stream->first_time = time;
	if (!stream->last_file || time >= stream->last_file_time) {
		stream->last_file = file;
		stream->last_file_time = time;
	}
}

static int assign_stream(struct catalog *catalog, struct trace *trace, struct known_file *known,
			 struct error *err)
{
	const struct packet *packet = &catalog->probe.packet;
	struct ctf_file *file = &known->file;
	int result = probe(catalog, trace, file, 0, err);

	window_unmap(&catalog->probe.window);
	if (result) {
		result = stream_setup_report(&catalog->setup, file->path, &file->attempts, err);
		file->abandoned = result;
		return MIN(result, 0);
	}
	known->first = file->rank = (struct packet_rank){ packet->begin, packet->sequence };
	known->stream = stream_for(catalog, trace, file->path, err);
	if (!known->stream)
		return -1;
	note_times(known->stream, file, packet);
	return 0;
}

int catalog_add_file(struct catalog *catalog, struct trace *trace, struct candidate *candidate,
		     struct error *err)
{
	struct known_file *known = file_for(catalog, candidate, err);
	struct ctf_file *file;

	if (!known)
		return -1;
	file = &known->file;
	free(file->path);
	file->path = candidate->path;
	candidate->path = NULL;
	file->inode = candidate->status.st_ino;
	catalog->setup.progress.total += candidate->size - file->size;
	file->size = candidate->size;
	file->lacks_packets = candidate->lacks_packets;
	if (!known->stream && !file->abandoned && assign_stream(catalog, trace, known, err))
		return -1;
	return known->stream && file->offset < file->size
		       ? stream_add_file(known->stream, file, err)
		       : 0;
}

static void free_file(void *known)
{
	free(((struct known_file *)known)->file.path);
	free(known);
}

static void free_stream(void *stream)
{
	stream_release(stream);
	free(stream);
}

static void free_metadata(void *metadata)
{
	ctf_metadata_free(metadata);
}

static void free_trace(void *trace)
{
	ctf_metadata_free(((struct trace *)trace)->metadata);
	free(trace);
}

void catalog_release(struct catalog *catalog)
{
	cursor_release(&catalog->probe);
	table_release(&catalog->folders, free);
	table_release(&catalog->traces_by_uid, NULL);
	table_release(&catalog->streams_by_id, NULL);
	table_release(&catalog->files_by_inode, NULL);
	list_release(&catalog->setup.tallies, NULL);
	list_release(&catalog->streams, free_stream);
	list_release(&catalog->files, free_file);
	list_release(&catalog->traces, free_trace);
	list_release(&catalog->retired, free_metadata);
}

/* Widens the span to the packets of a file from `offset` on. False if the first tells nothing. */
static bool cover(struct catalog *catalog, const struct stream *stream, const struct ctf_file *file,
		  uint64_t offset, struct ctf_span *span)
{
	const struct packet *packet = &catalog->probe.packet;
	struct counters counters = { 0 };
	struct error ignored;
	bool covered = false;

	while (offset < file->size && !cursor_open(&catalog->probe, stream->trace->metadata, file,
						   offset, counters, &ignored)) {
		covered |= packet->class->clock && packet->roles & CTF_ROLE_END_TIME;
		span->end = MAX(span->end, ctf_clock_time(packet->class->clock, packet->end));
		counters.clock = packet->end;
		offset += packet->size;
	}
	window_unmap(&catalog->probe.window);
	return covered;
}

bool catalog_span(struct catalog *catalog, struct ctf_span *span)
{
	struct stream *stream;

	*span = (struct ctf_span){ INT64_MAX, INT64_MIN };
	list_for_each(stream, &catalog->streams) {
		const struct ctf_file *last = stream->last_file;
		struct index_tail tail;

		if (!stream->timed)
			return false;
		span->begin = MIN(span->begin, stream->first_time);
		/* The index only saves the walk from packet to packet. */
		if (!(index_read_tail(last->path, &tail) &&
		      cover(catalog, stream, last, tail.offset, span)))
			cover(catalog, stream, last, 0, span);
	}
	return span->begin <= span->end;
}
