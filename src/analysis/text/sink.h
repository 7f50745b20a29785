/*
 * Buffered output for code that keeps its position in a variable: each function takes the
 * position and returns the next. A failed write is remembered, and later text is dropped.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/macros.h"

#define SINK_SIZE (64 << 10)
/* What may be written after sink_room() with no other check. */
#define SINK_ROOM 256

struct sink {
	int descriptor;
	int error;
	uint64_t flush_count;
	char data[SINK_SIZE + SINK_ROOM];
};

char *sink_flush(struct sink *sink, char *at);
char *sink_write(struct sink *sink, char *at, const char *text, size_t size);

static inline char *sink_room(struct sink *sink, char *at)
{
	return unlikely(at > sink->data + SINK_SIZE) ? sink_flush(sink, at) : at;
}

static inline char *sink_puts(struct sink *sink, char *at, const char *text)
{
	return sink_write(sink, at, text, strlen(text));
}
