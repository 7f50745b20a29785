/* What a format implements. To add one, add its file, and its row in export.c. */
#pragma once

#include "analysis/export/export.h"
#include "analysis/export/outlet.h"

struct export_item {
	const struct ctf_event *event;
	uint64_t number;    /* from 1 */
	const char *origin; /* HOST[:PROGRAM][:PID] in valid UTF-8, as far as the trace tells */
	void *plan;
};

/*
 * The format's state, and its plan for each class, start as zeros and are released even after a
 * failure. `plan` gets the first event of a class, before `write` does, and works out whatever
 * is the same for the next ones.
 */
struct export_format {
	const char *name;
	enum {
		EXPORT_TO_TEXT,	  /* the format appends to the outlet */
		EXPORT_TO_FILE,	  /* the outlet makes an empty file, which the format opens */
		EXPORT_TO_FOLDER, /* there is no outlet */
	} target;
	size_t state_size, plan_size;
	int (*begin)(void *state, const struct export_options *options, struct outlet *outlet,
		     struct error *err);
	int (*plan)(void *state, const struct export_item *item, struct error *err);
	int (*write)(void *state, const struct export_item *item, struct error *err);
	int (*note_loss)(void *state, int64_t until, struct error *err); /* may be NULL */
	int (*finish)(void *state, struct error *err);			 /* may be NULL */
	void (*release_plan)(void *plan);				 /* may be NULL */
	void (*release)(void *state);
};

extern const struct export_format jsonl_format, csv_format, sqlite_format, chrome_format,
	blobs_format;

static inline bool event_has_time(const struct ctf_event *event)
{
	return event->class->stream_class->clock;
}
