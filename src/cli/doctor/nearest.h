/* The names that a pattern was most likely meant to match. */
#pragma once

#include "base/buffer.h"

#define NEAREST_COUNT 3

/* It starts with only its pattern set, and refers to the names that it is offered. */
struct nearest {
	const char *pattern;
	size_t count;
	struct candidate {
		const char *name;
		unsigned int distance;
	} best[NEAREST_COUNT];
};

void nearest_offer(struct nearest *nearest, const char *name);
/* Appends "`a`, `b`", the nearest first. */
void nearest_list(const struct nearest *nearest, struct buffer *out);
