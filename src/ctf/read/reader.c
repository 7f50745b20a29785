#include "ctf/read/reader.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "ctf/read/scan.h"
#include "ctf/read/skim.h"

/* The windows of all streams together, and of one. The largest still fits a processor's cache. */
#define WINDOW_BUDGET (16 << 20)
#define SMALLEST_WINDOW 1024
#define LARGEST_WINDOW (128 << 10)

/* A stream that has a record ready. */
struct turn {
	int64_t time;
	uint32_t rank; /* settles equal times */
	struct stream *stream;
};

struct ctf_reader {
	struct catalog catalog;
	struct list classes;
	struct turn *heap;
	size_t heap_size;
	bool started;
	bool must_advance; /* the stream at the top has given its record */
	size_t skimmed;	   /* streams */
	struct ctf_store store;
	struct ctf_event event;
};

static void ask_if_wanted(const struct ctf_selection *selection, struct ctf_event_class *class)
{
	class->wanted = !selection->wants || selection->wants(selection->context, class);
}

static int announce_classes(struct ctf_reader *reader, struct error *err)
{
	struct ctf_event_class *class;
	struct trace *trace;

	list_for_each(trace, &reader->catalog.traces) {
		if (trace->announced)
			continue;
		trace->announced = true;
		list_for_each(class, &trace->metadata->event_classes) {
			class->index = reader->classes.count;
			ask_if_wanted(&reader->catalog.setup.selection, class);
			if (list_append(&reader->classes, class, err))
				return -1;
		}
	}
	return 0;
}

int ctf_reader_refresh(struct ctf_reader *reader, struct error *err)
{
	reader->started = false;
	reader->skimmed = 0;
	return catalog_scan(&reader->catalog, err) ? -1 : announce_classes(reader, err);
}

struct ctf_reader *ctf_reader_open(const struct ctf_source *source, struct error *err)
{
	struct ctf_reader *reader = calloc(1, sizeof(*reader));
	struct rlimit descriptors = { 0 };

	if (!reader) {
		(void)error_no_memory(err);
		return NULL;
	}
	getrlimit(RLIMIT_NOFILE, &descriptors);
	reader->catalog.setup = (struct stream_setup){
		.source = *source,
		.selection.span = CTF_ALL_TIME,
		.read_size = LARGEST_WINDOW,
		.spare_descriptors = MIN(descriptors.rlim_cur / 2, 1 << 16) + 1,
	};
	if (!ctf_reader_refresh(reader, err))
		return reader;
	ctf_reader_close(reader);
	return NULL;
}

void ctf_reader_close(struct ctf_reader *reader)
{
	if (!reader)
		return;
	catalog_release(&reader->catalog);
	list_release(&reader->classes, NULL);
	free(reader->store.values);
	free(reader->heap);
	free(reader);
}

void ctf_reader_select(struct ctf_reader *reader, const struct ctf_selection *selection)
{
	struct ctf_event_class *class;

	reader->catalog.setup.selection = *selection;
	list_for_each(class, &reader->classes)
		ask_if_wanted(selection, class);
}

const struct list *ctf_reader_classes(const struct ctf_reader *reader)
{
	return &reader->classes;
}

bool ctf_reader_span(struct ctf_reader *reader, struct ctf_span *span)
{
	const struct ctf_span selected = reader->catalog.setup.selection.span;

	if (!catalog_span(&reader->catalog, span))
		return false;
	span->begin = MIN(MAX(span->begin, selected.begin), selected.end);
	span->end = MAX(MIN(span->end, selected.end), span->begin);
	return true;
}

struct ctf_progress ctf_reader_progress(const struct ctf_reader *reader)
{
	return reader->catalog.setup.progress;
}

static bool is_before(const struct turn *a, const struct turn *b)
{
	return a->time < b->time || (a->time == b->time && a->rank < b->rank);
}

static void sift_down(struct ctf_reader *reader, size_t at)
{
	struct turn *heap = reader->heap;
	const struct turn turn = heap[at];

	for (size_t child; (child = 2 * at + 1) < reader->heap_size; at = child) {
		child += child + 1 < reader->heap_size && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &turn))
			break;
		heap[at] = heap[child];
	}
	heap[at] = turn;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* Babeltrace's order for events at the same time. */
static int compare_streams(const void *a, const void *b)
{
	const struct stream *left = ((const struct turn *)a)->stream;
	const struct stream *right = ((const struct turn *)b)->stream;
	const char *left_uid = left->trace->metadata->uid, *right_uid = right->trace->metadata->uid;
	int order = strcmp(left_uid ? left_uid : "", right_uid ? right_uid : "");

	order = order ? order : compare_numbers(left->class_id, right->class_id);
	order = order ? order : compare_numbers(left->id, right->id);
	return order ? order : strcmp(left->public.path, right->public.path);
}

static int start_merge(struct ctf_reader *reader, struct error *err)
{
	const struct list *streams = &reader->catalog.streams;
	struct stream *stream;

	free(reader->heap);
	reader->heap = calloc(streams->count + 1, sizeof(*reader->heap));
	reader->heap_size = 0;
	if (!reader->heap)
		return error_no_memory(err);
	reader->catalog.setup.read_size =
		MAX(MIN(WINDOW_BUDGET / (streams->count + 1), LARGEST_WINDOW), SMALLEST_WINDOW);
	list_for_each(stream, streams) {
		int result = stream_advance(stream, err);

		if (result < 0)
			return -1;
		if (result)
			reader->heap[reader->heap_size++] =
				(struct turn){ stream->time, 0, stream };
	}
	qsort(reader->heap, reader->heap_size, sizeof(*reader->heap), compare_streams);
	for (size_t i = 0; i < reader->heap_size; i++)
		reader->heap[i].rank = i;
	for (size_t i = reader->heap_size / 2; i-- > 0;)
		sift_down(reader, i);
	reader->started = true;
	return 0;
}

static int advance_top(struct ctf_reader *reader, struct error *err)
{
	struct turn *top = reader->heap;
	int result = stream_advance(top->stream, err);

	if (unlikely(result < 0))
		return -1;
	if (likely(result))
		top->time = top->stream->time;
	else
		*top = reader->heap[--reader->heap_size];
	sift_down(reader, 0);
	reader->must_advance = false;
	return 0;
}

int ctf_reader_next(struct ctf_reader *reader, const struct ctf_event **event, struct error *err)
{
	const bool with_header = reader->catalog.setup.selection.event_headers;

	if (unlikely(!reader->started) && start_merge(reader, err))
		return -1;
	for (;;) {
		struct stream *stream;

		if (reader->must_advance && advance_top(reader, err))
			return -1;
		if (!reader->heap_size)
			return 0;
		stream = reader->heap->stream;
		reader->must_advance = true;
		reader->event.stream = &stream->public;
		reader->event.time = stream->time;
		reader->event.cycles = cursor_clock(&stream->cursor);
		reader->event.packet = stream->packet_number;
		*event = &reader->event;
		if (likely(!cursor_decode(&stream->cursor, &reader->store, with_header,
					  &reader->event, err)))
			return 1;
		if (stream_recover(stream, err))
			return -1;
	}
}

/* Takes one record the long way, then as many as go quickly. Returns 0 at the stream's end. */
static ssize_t skim_stream(struct stream *stream, struct ctf_record *records, size_t capacity,
			   struct error *err)
{
	struct cursor *cursor = &stream->cursor;
	int result;

	while ((result = stream_advance(stream, err)) > 0 && cursor_step_over(cursor, err))
		if (stream_recover(stream, err))
			return -1;
	if (result <= 0)
		return result;
	records[0] = (struct ctf_record){ stream->time, cursor->event->class->index,
					  cursor_record_size(cursor) };
	return 1 + (ssize_t)cursor_skim(cursor, stream->setup->selection.span, records + 1,
					capacity - 1);
}

ssize_t ctf_reader_skim(struct ctf_reader *reader, struct ctf_record *records, size_t capacity,
			struct error *err)
{
	const struct list *streams = &reader->catalog.streams;
	size_t count = 0;

	while (count < capacity && reader->skimmed < streams->count) {
		ssize_t added = skim_stream(streams->items[reader->skimmed], records + count,
					    capacity - count, err);

		if (added < 0)
			return -1;
		count += added;
		reader->skimmed += !added;
	}
	return (ssize_t)count;
}
