/*
 * Reads every trace under some folders, in one of two ways: ctf_reader_next() merges the streams
 * by time and decodes each event; ctf_reader_skim() only steps over records, stream after stream.
 * Times are nanoseconds since the origin of the clock, which is usually the Unix epoch.
 * Classes, streams and metadata last until the reader is closed.
 */
#pragma once

#include <sys/types.h>

#include "ctf/read/metadata.h"
#include "ctf/read/value.h"

struct ctf_reader;

struct ctf_stream {
	const char *path; /* of its first file */
	const struct ctf_metadata *metadata;
	size_t index; /* from 0, among the streams of the reader */
};

/* Valid, with all that it points to, until the next event is read. */
struct ctf_event {
	const struct ctf_event_class *class;
	const struct ctf_stream *stream;
	int64_t time; /* 0 when class->stream_class has no clock */
	uint64_t cycles;
	uint64_t size;	 /* in bytes, with its header */
	uint64_t packet; /* from 1; equal for two events only if they share a packet */
	/* NULL where the class has none, and for the event header unless it was selected. */
	const struct ctf_value *scopes[CTF_SCOPE_COUNT];
};

/* The field at a place, whose type must not be NULL, of the event's class. */
static inline const struct ctf_value *ctf_event_field(const struct ctf_event *event,
						      struct ctf_place place)
{
	return &event->scopes[place.scope]->items[place.index];
}

/* What skimming learns of an event. */
struct ctf_record {
	int64_t time;
	uint32_t class_index;
	uint32_t size;
};

/* Both ends are included. */
struct ctf_span {
	int64_t begin, end;
};

#define CTF_ALL_TIME ((struct ctf_span){ INT64_MIN, INT64_MAX })

/* What a tracer says that it dropped. One of the two counts is 0. */
struct ctf_loss {
	const struct ctf_stream *stream;
	uint64_t events;
	uint64_t packets;
	/* Counted before the first packet that is left, so perhaps reported with an earlier one. */
	bool earlier;
	bool tallied;	  /* earlier, and part of an overwritten loss that is reported as well */
	bool overwritten; /* older than all that a snapshot or a file ring has kept */
	bool timed;
	struct ctf_span span;
};

struct ctf_source {
	const char *const *paths; /* must outlive the reader */
	size_t path_count;
	bool follow; /* the traces are still being written */
	void (*on_loss)(void *context, const struct ctf_loss *loss);
	/* A file is cut short or makes no sense from some point on. Reading goes on without it. */
	void (*on_damage)(void *context, const struct error *damage);
	void *context;
};

struct ctf_selection {
	struct ctf_span span;
	/* Whether to read the events of a class, asked once; NULL takes them all. */
	bool (*wants)(void *context, const struct ctf_event_class *class);
	void *context;
	bool event_headers;
};

struct ctf_progress {
	uint64_t done, total; /* bytes */
};

struct ctf_reader *ctf_reader_open(const struct ctf_source *source, struct error *err);
void ctf_reader_close(struct ctf_reader *reader);
/* Narrows what is read; only before the first event. */
void ctf_reader_select(struct ctf_reader *reader, const struct ctf_selection *selection);

/* Every struct ctf_event_class, selected or not. It grows only when following. */
const struct list *ctf_reader_classes(const struct ctf_reader *reader);
/*
 * The time that the packets cover, cut to the selection; false if they do not tell. It may be
 * wider than the events, and a faulty tracer may have put some outside it.
 */
bool ctf_reader_span(struct ctf_reader *reader, struct ctf_span *span);
struct ctf_progress ctf_reader_progress(const struct ctf_reader *reader);

/* Returns 1 and the next event in time, 0 at the end, or -1. */
int ctf_reader_next(struct ctf_reader *reader, const struct ctf_event **event, struct error *err);
/* Fills in at most `capacity` records, in no order; returns how many, 0 at the end, or -1. */
ssize_t ctf_reader_skim(struct ctf_reader *reader, struct ctf_record *records, size_t capacity,
			struct error *err);
/* When following, after the end was reached: finds what has been written since. */
int ctf_reader_refresh(struct ctf_reader *reader, struct error *err);
