/* The reply to one app, as it is put together. Running out of memory is noticed at the end. */
#pragma once

#include "base/buffer.h"
#include "broker/shared_file.h"

struct draft_file {
	struct plan_file identity;
	int fd; /* the draft's own, as the file may be released before the reply has left */
};

/* All zeros is an empty draft. */
struct draft {
	struct buffer files, channels, maps, targets;
	struct buffer code;
	uint32_t version; /* of the request and of the reply */
};

/* These return the number by which the rest of the reply names what was added. */
uint32_t draft_add_file(struct draft *draft, const struct shared_file *file);
uint32_t draft_add_channel(struct draft *draft, const struct plan_channel *channel);
uint32_t draft_add_map(struct draft *draft, const struct plan_map *map);
/* A struct plan_filter or plan_captures, and what follows it. No bytes give 0, which is none. */
uint32_t draft_add_code(struct draft *draft, struct bytes code);
/* In any order of classes. */
void draft_add_target(struct draft *draft, const struct plan_target *target);

/* Pads code to where the next thing may start, which is never 0, and returns that place. */
uint32_t draft_align_code(struct buffer *code);

/* Writes all of the reply but its files. */
int draft_encode(struct draft *draft, uint32_t app, struct buffer *out, struct error *err);
void draft_release(struct draft *draft);

static inline size_t draft_file_count(const struct draft *draft)
{
	return draft->files.size / sizeof(struct draft_file);
}

static inline struct draft_file *draft_file(const struct draft *draft, size_t index)
{
	return (struct draft_file *)draft->files.data + index;
}
