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
};

/* These return the number by which the rest of the reply names what was added. */
uint32_t draft_add_file(struct draft *draft, const struct shared_file *file);
uint32_t draft_add_channel(struct draft *draft, const struct plan_channel *channel);
uint32_t draft_add_map(struct draft *draft, const struct plan_map *map);
/* `members` is the enum firing_member that is read. */
uint32_t draft_add_filter(struct draft *draft, const struct ebpf_program *program,
			  uint32_t members);
/*
 * `view` is the event's class with SILLAGE_FIELD_NO_WRITE on just the fields that are not to be
 * captured. The others follow the plan_notice as they would be in a trace.
 */
uint32_t draft_add_captures(struct draft *draft, const struct sillage_class *view,
			    uint32_t members);
/* In any order of classes. */
void draft_add_target(struct draft *draft, const struct plan_target *target);

/* Writes all of the reply but its files. */
int draft_finish(struct draft *draft, uint32_t app, struct buffer *out, struct error *err);
void draft_release(struct draft *draft);

static inline size_t draft_file_count(const struct draft *draft)
{
	return draft->files.size / sizeof(struct draft_file);
}

static inline struct draft_file *draft_file(const struct draft *draft, size_t index)
{
	return (struct draft_file *)draft->files.data + index;
}
