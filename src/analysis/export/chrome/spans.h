/*
 * Pairs the events that begin and end spans. A beginning is held until its end comes, so that
 * neither half of a broken pair is ever drawn as a span. An end closes the newest open span of
 * its kind on its track. The spans opened after that one have then outlived it:
 *
 *	[------ a ------]
 *	     [------ b ------]		b crosses a, and cannot be drawn inside it
 */
#pragma once

#include "analysis/export/chrome/tracks.h"

enum half {
	HALF_NONE,
	HALF_BEGIN,
	HALF_END
};

struct span_key {
	struct track *track;
	const void *kind; /* the same for both halves, and for no other pair */
};

struct span {
	struct span_key key;
	int64_t time;
	const void *opener; /* the caller's, as is the next */
	const char *name;
	bool crosses;

	struct span *outer, *inner; /* the open spans with the same key */
	LIST_ENTRY(span) on_stack;
	TAILQ_ENTRY(span) by_age;
	size_t size;
	char arguments[];
};

/* What an event does on its track. */
struct span_step {
	const void *ends, *begins; /* kinds, or NULL */
	const char *name;	   /* of the span that begins; quoted, and outliving it */
	bool is_implied;	   /* by other spans, so that it needs no mark of its own */
};

struct spans {
	struct table innermost;
	TAILQ_HEAD(, span) by_age;
	size_t memory;
};

/*
 * Says which half an event's name makes it. For a half, appends to `stem` the name of the span,
 * a NUL, and a number that tells _entry and _exit from _begin and _end.
 */
enum half half_of(const char *name, struct buffer *stem);

void spans_init(struct spans *spans);
int spans_open(struct spans *spans, struct span_key key, int64_t time, const void *opener,
	       const char *name, struct bytes arguments, struct error *err);
/* These two return a span to free, or NULL. */
struct span *spans_close(struct spans *spans, struct span_key key);
struct span *spans_give_up(struct spans *spans, struct span *span);
/* Whether so many spans are open that the oldest must be given up. */
bool spans_full(const struct spans *spans);
void spans_release(struct spans *spans);
