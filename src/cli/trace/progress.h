/* A line on standard error, if that is a terminal, that says how much of the input is read. */
#pragma once

#include "cli/trace/input.h"

struct progress {
	const struct input *input;
	const char *verb;
	bool enabled;
	int width; /* of the line, or 0 if there is none */
	uint64_t events, next_look, drawn_at;
};

/* Call it before input_open(), so that the input's reports get a clear line. */
void progress_init(struct progress *progress, struct input *input, const char *verb);
void progress_advance(struct progress *progress, uint64_t events);
void progress_clear(struct progress *progress);
