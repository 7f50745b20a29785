/* Writes events in the formats of other tools. */
#pragma once

#include "analysis/symbols/symbols.h"

#define EXPORT_NO_BLOB 1

struct exporter;

struct export_options {
	const char *format;
	const char *output; /* NULL for standard output */
	bool force;	    /* replace what exists */
	/* The struct ctf_event_class of every event to come, and how many the reader has in all. */
	const struct list *classes;
	size_t class_count;
	struct symbols *symbols; /* with them, pthread:* events become waits and holds */
};

/* The options must outlive the exporter. */
struct exporter *exporter_open(const struct export_options *options, struct error *err);
/* Takes events in the order of time. */
int exporter_write(struct exporter *exporter, const struct ctf_event *event, struct error *err);
/* Events may be missing from now until that time. */
int exporter_note_loss(struct exporter *exporter, int64_t until, struct error *err);
/* Returns 0, -1, or EXPORT_NO_BLOB if there was nothing to make a file of. */
int exporter_finish(struct exporter *exporter, struct error *err);
/* An output file that was not finished is removed. */
void exporter_close(struct exporter *exporter);
