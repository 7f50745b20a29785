/*
 * Writers may overwrite a ring in less time than it takes to write one file. So every ring is
 * first surveyed, which fixes the moment; then all are copied; and only then is the disk touched.
 *
 * Fresh memory can be slower than a file, though. So if the large rings are all calm, a draft takes
 * them from where they are; should writers catch up, the work starts again with every ring copied.
 */
#include "output/excerpt.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <uuid/uuid.h>

#include "base/atomic.h"
#include "base/raw.h"
#include "base/table.h"
#include "output/packet_file.h"
#include "output/stream_file.h"

/* Of copying a ring, when the thread is held up for long enough to lose most of it. */
#define MOST_ATTEMPTS 8
/* A ring is calm if its last record is this old, and large if this much is taken of it. */
#define CALM_NS (20 * NS_PER_US)
#define LARGE_SIZE (1 << 20)
/* How much is written between two looks at the rings whose turn has not come. */
#define WATCH_PERIOD_SIZE (256 << 10)

struct extract {
	struct ring_run run;
	uint32_t sequence;
	struct part *part;
};

/* What is taken of one ring. */
struct part {
	const struct excerpt_source *source;
	const struct ring_reader *start;
	struct trace_folder *folder; /* in the excerpt's store */

	struct ring_reader end;
	uint64_t lost; /* in all, at the end */
	struct extract *extracts;
	size_t first, count; /* those before the first are left out */
	char *copy;
	size_t copy_size;
	bool is_exposed; /* to writers: it has no copy */
};

struct excerpt {
	struct trace_store *store;
	struct part *parts;
	size_t part_count;
	struct table folders; /* the copies, by the address of the original */
	uint64_t metadata_size;

	bool may_expose, was_overtaken;
	struct list exposed; /* the parts that are, in their order */
	uint64_t unwatched_size;
};

#define for_each_part(part, excerpt)               \
	for (struct part *part = (excerpt)->parts; \
	     (part) < (excerpt)->parts + (excerpt)->part_count; (part)++)

static const struct ring_geometry *geometry_of(const struct part *part)
{
	return &part->start->set->geometry;
}

static size_t most_extracts(const struct part *part)
{
	return (size_t)geometry_of(part)->subbuf_count + 1;
}

static int plan(struct excerpt *excerpt, const struct excerpt_source *sources, size_t count,
		struct error *err)
{
	size_t rings = 0;

	for (size_t i = 0; i < count; i++)
		rings += geometry_ring_count(&sources[i].readers->set->geometry);
	excerpt->parts = calloc(rings + 1, sizeof(*excerpt->parts));
	if (!excerpt->parts)
		return error_no_memory(err);
	for (const struct excerpt_source *source = sources; source < sources + count; source++) {
		for (size_t i = 0; i < geometry_ring_count(&source->readers->set->geometry); i++) {
			struct part *part = &excerpt->parts[excerpt->part_count++];

			*part = (struct part){ source, &source->readers[i] };
			part->extracts = calloc(most_extracts(part), sizeof(*part->extracts));
			if (!part->extracts)
				return error_no_memory(err);
		}
	}
	return 0;
}

/* Finds the runs that the ring holds now, and leaves them there. */
static void survey(struct part *part)
{
	struct ring_reader *reader = &part->end;
	uint64_t goal = load_acquire(&ring_reader_ring(part->start)->head);
	struct ring_run run;

	*reader = *part->start;
	part->first = part->count = 0;
	for (size_t turn = 0; turn < 2 * most_extracts(part); turn++) {
		uint64_t overwritten = reader->overwritten;

		if (reader->records >= goal || part->count == most_extracts(part) ||
		    !ring_reader_take(reader, true, NULL, &run))
			break;
		/* What came before a gap has been overwritten too. */
		for (; reader->overwritten != overwritten && part->count; part->count--) {
			reader->overwritten += part->extracts[part->count - 1].run.count;
			run.lost += part->extracts[part->count - 1].run.count;
		}
		part->extracts[part->count++] =
			(struct extract){ run, reader->sequence - !reader->offset, part };
	}
	part->lost = ring_reader_lost(reader);
}

static void copy_extracts(struct part *part)
{
	char *out = part->copy;

	for (size_t i = part->first; i < part->count; i++) {
		struct extract *extract = &part->extracts[i];
		struct bytes *records = &extract->run.records;

		if (ring_reader_holds(part->start, extract->sequence))
			records->data = memcpy(out, records->data, records->size);
		out += records->size;
		if (!ring_reader_holds(part->start, extract->sequence)) {
			part->first = i + 1;
			out = part->copy;
		}
	}
}

static bool is_large(const struct part *part)
{
	return (part->count - part->first) * geometry_of(part)->subbuf_size >= LARGE_SIZE;
}

static int secure(struct excerpt *excerpt, struct part *part, struct error *err)
{
	size_t wanted = part->count - part->first;

	if (!wanted || !part->source->is_live || !geometry_of(part)->overwrites)
		return 0;
	part->is_exposed = excerpt->may_expose && is_large(part);
	if (part->is_exposed)
		return list_append(&excerpt->exposed, part, err);
	part->copy_size = wanted * geometry_of(part)->subbuf_size;
	part->copy = raw_allocate(part->copy_size);
	if (!part->copy)
		return error_no_memory(err);
	/* Not huge pages: a virtual machine may have given its free ones back to the host. */
	madvise(part->copy, part->copy_size, MADV_POPULATE_WRITE);
	copy_extracts(part);
	for (int i = 1; i < MOST_ATTEMPTS && 2 * (part->count - part->first) < wanted; i++) {
		survey(part);
		part->first = part->count - MIN(part->count, wanted);
		copy_extracts(part);
	}
	return 0;
}

static bool has_stream(const struct part *part)
{
	return part->count || part->lost ||
	       part->start->index < geometry_group_count(geometry_of(part));
}

static uint64_t packet_cost(size_t records_size)
{
	return packet_file_size(records_size) + sizeof(struct index_entry);
}

static uint64_t size_of(const struct excerpt *excerpt)
{
	uint64_t size = excerpt->metadata_size;

	for_each_part(part, excerpt) {
		/* Two empty packets begin a stream, and one may end it. */
		size += has_stream(part) ? index_offset(0) + 3 * packet_cost(0) : 0;
		for (size_t i = part->first; i < part->count; i++)
			size += packet_cost(part->extracts[i].run.records.size);
	}
	return size;
}

static int compare_ages(const void *a, const void *b)
{
	const struct extract *left = *(struct extract *const *)a;
	const struct extract *right = *(struct extract *const *)b;

	if (left->run.end != right->run.end)
		return left->run.end < right->run.end ? -1 : 1;
	return (left > right) - (left < right);
}

static int list_by_age(const struct excerpt *excerpt, struct list *extracts, struct error *err)
{
	for_each_part(part, excerpt)
		for (size_t i = part->first; i < part->count; i++)
			if (list_append(extracts, &part->extracts[i], err))
				return -1;
	if (extracts->count)
		qsort(extracts->items, extracts->count, sizeof(void *), compare_ages);
	return 0;
}

/* Leaves out the oldest runs of all until the rest fits, but never the very newest. */
static int trim(struct excerpt *excerpt, uint64_t max_size, struct error *err)
{
	uint64_t size = size_of(excerpt);
	struct list extracts = { 0 };
	int result;

	if (!max_size || size <= max_size)
		return 0;
	result = list_by_age(excerpt, &extracts, err);
	for (size_t i = 0; !result && size > max_size && i + 1 < extracts.count; i++) {
		struct extract *oldest = extracts.items[i];

		oldest->part->first++;
		size -= packet_cost(oldest->run.records.size);
	}
	list_release(&extracts, NULL);
	return result;
}

static int check_fits(const struct excerpt *excerpt, uint64_t max_size, struct error *err)
{
	if (!max_size || size_of(excerpt) <= max_size)
		return 0;
	return error_set(err, EFBIG,
			 "%s cannot hold the metadata and the newest sub-buffer, which take %s\n"
			 "Use a larger `--max-size`, or smaller sub-buffers.",
			 format_size(max_size).text, format_size(size_of(excerpt)).text);
}

/* Two snapshots may hold the same events in different packets, so each is a trace of its own. */
static struct trace_folder *copy_folder(struct excerpt *excerpt, struct trace_folder *original,
					struct error *err)
{
	struct trace_folder *folder = table_find(&excerpt->folders, table_key(original));
	struct buffer metadata = { 0 };
	uuid_t uuid;

	if (folder)
		return folder;
	uuid_generate_random(uuid);
	trace_folder_describe_excerpt(original, uuid, &metadata);
	excerpt->metadata_size += metadata.size;
	if (!buffer_check(&metadata, err))
		folder = trace_folder_adopt(excerpt->store, original->name, uuid,
					    buffer_bytes(&metadata), err);
	buffer_release(&metadata);
	if (!folder || !table_add(&excerpt->folders, table_key(original), folder, err))
		return folder;
	trace_folder_free(folder);
	return NULL;
}

static int take(struct excerpt *excerpt, uint64_t max_size, struct error *err)
{
	for_each_part(part, excerpt) {
		uint64_t now = monotonic_ns();

		survey(part);
		excerpt->may_expose &= !is_large(part) || part->end.time < now - CALM_NS;
	}
	if (trim(excerpt, max_size, err))
		return -1;
	for_each_part(part, excerpt)
		if (secure(excerpt, part, err))
			return -1;
	for_each_part(part, excerpt) {
		part->folder = part->source->folder;
		if (part->folder->store != excerpt->store &&
		    !(part->folder = copy_folder(excerpt, part->folder, err)))
			return -1;
	}
	return trim(excerpt, max_size, err) ? -1 : check_fits(excerpt, max_size, err);
}

/* After an extract was written: whether it was whole, and the rings to come still are. */
static int check_not_overtaken(struct excerpt *excerpt, const struct extract *written,
			       struct error *err)
{
	const struct part *part = written->part;

	excerpt->was_overtaken =
		part->is_exposed && !ring_reader_holds(part->start, written->sequence);
	excerpt->unwatched_size += written->run.records.size;
	if (excerpt->unwatched_size >= WATCH_PERIOD_SIZE) {
		excerpt->unwatched_size = 0;
		list_for_each(part, &excerpt->exposed)
			if (part > written->part &&
			    !ring_reader_holds(part->start, part->extracts[part->first].sequence))
				excerpt->was_overtaken = true;
	}
	return excerpt->was_overtaken
		       ? error_set(err, EAGAIN, "events were overwritten as they were read")
		       : 0;
}

static int write_runs(struct excerpt *excerpt, struct part *part, struct stream_file *stream,
		      struct snapshot *result, struct error *err)
{
	const struct ring_run *oldest =
		part->first < part->count ? &part->extracts[part->first].run : NULL;
	struct ring_run older = { .begin =
					  instant_before(oldest ? oldest->begin : part->end.time) };
	uint64_t left_out = 0;

	for (size_t i = 0; i < part->first; i++)
		left_out += part->extracts[i].run.count;
	older.end = older.begin;
	if (left_out || part->end.overwritten)
		older.lost = left_out + (oldest ? oldest->lost : part->lost);
	if (stream_file_append(stream, &older, err))
		return -1;
	for (size_t i = part->first; i < part->count; i++) {
		struct ring_run *run = &part->extracts[i].run;

		run->lost += left_out;
		if (stream_file_append(stream, run, err) ||
		    check_not_overtaken(excerpt, &part->extracts[i], err))
			return -1;
		result->events += run->count;
	}
	result->overwritten += older.lost;
	result->lost += MAX(part->lost + left_out, older.lost) - older.lost;
	return stream_file_report_loss(stream, part->lost + left_out, part->end.time, err);
}

static int write_part(struct excerpt *excerpt, struct part *part, struct snapshot *result,
		      struct error *err)
{
	const uint32_t ring = part->start->index;
	const struct stream_identity identity = { part->source->channel, part->source->class_id,
						  ring, stream_cpu(geometry_of(part), ring) };
	struct stream_file stream;
	int failure;

	stream_file_init(&stream, part->folder, &identity);
	failure = write_runs(excerpt, part, &stream, result, err);
	result->size += stream.written;
	stream_file_release(&stream);
	return failure;
}

static void free_folder(void *folder)
{
	trace_folder_free(folder);
}

static int attempt(struct excerpt *excerpt, const struct excerpt_source *sources, size_t count,
		   uint64_t max_size, struct snapshot *result, struct error *err)
{
	int failure = plan(excerpt, sources, count, err) ? -1 : take(excerpt, max_size, err);

	for_each_part(part, excerpt) {
		if (!failure && has_stream(part))
			failure = write_part(excerpt, part, result, err);
		if (part->copy)
			munmap(part->copy, part->copy_size);
		free(part->extracts);
	}
	free(excerpt->parts);
	list_release(&excerpt->exposed, NULL);
	table_release(&excerpt->folders, free_folder);
	return failure;
}

int excerpt_write(struct trace_store *store, const struct excerpt_source *sources, size_t count,
		  uint64_t max_size, struct snapshot *result, struct error *err)
{
	struct excerpt excerpt = { store, .may_expose = store->is_draft };
	const struct snapshot before = *result;
	int failure = attempt(&excerpt, sources, count, max_size, result, err);

	if (!excerpt.was_overtaken)
		return failure;
	/* Each trace replaces what the first attempt has left of it. */
	*result = before;
	return attempt(&(struct excerpt){ store }, sources, count, max_size, result, err);
}
