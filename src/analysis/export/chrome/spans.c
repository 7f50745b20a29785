#include "analysis/export/chrome/spans.h"

#include <stdlib.h>
#include <string.h>

#define MAX_MEMORY (24 << 20)
/* What a span costs beside itself: its entry in the table, and perhaps a track kept for it. */
#define SPAN_OVERHEAD (256 + sizeof(struct track))

/* The marker ends the name, or else follows the prefix and is followed by the rest of it. */
static const struct pairing {
	const char *prefix;
	const char *markers[2];
} pairings[] = {
	{ "syscall", { "_entry", "_exit" } }, { "compat_syscall", { "_entry", "_exit" } },
	{ NULL, { "_entry", "_exit" } },      { NULL, { "_begin", "_end" } },
	{ NULL, { ":entry", ":exit" } },      { NULL, { ":begin", ":end" } },
};

static const char *find_marker(const char *name, const char *prefix, const char *marker)
{
	size_t length = strlen(name), size = strlen(marker);
	size_t at = prefix ? strlen(prefix) : length - size;

	if (at > length || (prefix && strncmp(name, prefix, at) != 0))
		return NULL;
	if (strncmp(name + at, marker, size) != 0 || name[at + size] != (prefix ? '_' : '\0'))
		return NULL;
	return name + at;
}

enum half half_of(const char *name, struct buffer *stem)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairings); i++) {
		for (enum half half = HALF_BEGIN; half <= HALF_END; half++) {
			const char *marker = pairings[i].markers[half - HALF_BEGIN];
			const char *found = find_marker(name, pairings[i].prefix, marker);

			if (!found)
				continue;
			buffer_append(stem, name, (size_t)(found - name));
			buffer_printf(stem, "%s%c%zu", found + strlen(marker), '\0', i);
			return half;
		}
	}
	return HALF_NONE;
}

/* The table's value: it stays in place while the spans of its key come and go. */
struct nest {
	struct span *innermost;
};

void spans_init(struct spans *spans)
{
	*spans = (struct spans){ 0 };
	TAILQ_INIT(&spans->by_age);
}

static struct nest *nest_for(struct spans *spans, struct span_key key, struct error *err)
{
	struct nest *nest = table_find(&spans->innermost, table_key(key));

	if (nest)
		return nest;
	nest = calloc(1, sizeof(*nest));
	if (nest && !table_add(&spans->innermost, table_key(key), nest, err))
		return nest;
	free(nest);
	return NULL;
}

int spans_open(struct spans *spans, struct span_key key, int64_t time, const void *opener,
	       const char *name, struct bytes arguments, struct error *err)
{
	struct span *span = malloc(sizeof(*span) + arguments.size);
	struct nest *nest = span ? nest_for(spans, key, err) : NULL;

	if (!nest) {
		free(span);
		return error_no_memory(err);
	}
	*span = (struct span){
		key, time, opener, name, .outer = nest->innermost, .size = arguments.size
	};
	memcpy(span->arguments, arguments.data, arguments.size);
	if (span->outer)
		span->outer->inner = span;
	nest->innermost = span;
	LIST_INSERT_HEAD(&key.track->stack, span, on_stack);
	TAILQ_INSERT_TAIL(&spans->by_age, span, by_age);
	key.track->open_spans++;
	spans->memory += SPAN_OVERHEAD + sizeof(*span) + span->size;
	return 0;
}

static struct span *detach(struct spans *spans, struct nest *nest, struct span *span)
{
	if (span->outer)
		span->outer->inner = span->inner;
	if (span->inner)
		span->inner->outer = span->outer;
	else
		nest->innermost = span->outer;
	if (!nest->innermost) {
		table_remove(&spans->innermost, table_key(span->key));
		free(nest);
	}
	if (!span->crosses)
		LIST_REMOVE(span, on_stack);
	TAILQ_REMOVE(&spans->by_age, span, by_age);
	span->key.track->open_spans--;
	spans->memory -= SPAN_OVERHEAD + sizeof(*span) + span->size;
	return span;
}

struct span *spans_close(struct spans *spans, struct span_key key)
{
	struct nest *nest = table_find(&spans->innermost, table_key(key));
	struct span *span, *newer;

	if (!nest)
		return NULL;
	span = nest->innermost;
	while (!span->crosses && (newer = LIST_FIRST(&key.track->stack)) != span) {
		LIST_REMOVE(newer, on_stack);
		newer->crosses = true;
	}
	return detach(spans, nest, span);
}

struct span *spans_give_up(struct spans *spans, struct span *span)
{
	return detach(spans, table_find(&spans->innermost, table_key(span->key)), span);
}

bool spans_full(const struct spans *spans)
{
	return spans->memory > MAX_MEMORY;
}

void spans_release(struct spans *spans)
{
	for (struct span *span = TAILQ_FIRST(&spans->by_age), *next; span; span = next) {
		next = TAILQ_NEXT(span, by_age);
		free(spans_give_up(spans, span));
	}
}
