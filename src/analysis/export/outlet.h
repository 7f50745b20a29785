/* The file, pipe or terminal that an export goes to. All zeros is an outlet that is not open. */
#pragma once

#include "base/buffer.h"

struct outlet {
	struct buffer text; /* formats append whole characters here */

	const char *name;
	int fd;
	bool open;
	bool terminal;
	enum {
		OUTLET_KEEP,
		OUTLET_EMPTY,
		OUTLET_REMOVE
	} if_unfinished;
};

/* A NULL path is standard output. A file that has content is refused, unless `force` is set. */
int outlet_open(struct outlet *outlet, const char *path, bool force, bool regular_only,
		struct error *err);
/* Writes the text out if there is much of it. */
int outlet_drain(struct outlet *outlet, struct error *err);
int outlet_finish(struct outlet *outlet, struct error *err);
/* Leaves no half-written file that could pass for a whole one. */
void outlet_release(struct outlet *outlet);

/* The error for a file that would be overwritten; worth -1. */
int refuse_existing(const char *path, struct error *err);
