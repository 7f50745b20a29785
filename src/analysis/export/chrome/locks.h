/* Which pthread:* events begin and end the spans of waits and holds, and what those are called. */
#pragma once

#include "analysis/export/chrome/spans.h"
#include "analysis/lock_events.h"
#include "analysis/symbols/symbols.h"

/* All zeros, with the first two set, is ready to use. */
struct lock_spans {
	struct symbols *symbols;
	struct json_writer *writer;
	struct table names;
	struct buffer text, quoted;
};

/* What is the same for all the events of a class. */
struct lock_source {
	struct lock_probe probe; /* has no action if the events are to be drawn as any other */
	struct process_source process;
};

int lock_spans_plan(struct lock_spans *spans, const struct ctf_event *event,
		    struct lock_source *source, struct error *err);
int lock_spans_step(struct lock_spans *spans, const struct lock_source *source,
		    const struct ctf_event *event, struct track *track, struct span_step *step,
		    struct error *err);
void lock_spans_release(struct lock_spans *spans);
