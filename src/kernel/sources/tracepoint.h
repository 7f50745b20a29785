/*
 * A tracepoint becomes an event in three passes:
 *
 *   format.c   its fields, as tracefs describes the record that the kernel fills in
 *   raw.c      for the busiest, the same fields found from the arguments, with no record
 *   lttng.c    LTTng's names and values
 */
#pragma once

#include <bpf/btf.h>

#include "base/table.h"
#include "kernel/sources/draft.h"

/* The kernel's types, with an index of the names that formats use. */
struct type_index {
	struct btf *types;
	struct table by_name; /* "u32", "enum hrtimer_mode": a struct btf_type */
	struct table entries; /* of each enumeration that has been used, by the same names */
};

struct tracepoint {
	const char *system, *name; /* the kernel's */
	struct type_index *index;
	struct draft draft;
	struct kernel_site site;
};

int type_index_load(struct type_index *index, struct error *err);
void type_index_release(struct type_index *index);

int tracepoint_read_format(struct tracepoint *tracepoint, int tracefs, struct error *err);
/* Changes nothing unless this kernel's types lead to every field. */
void tracepoint_make_raw(struct tracepoint *tracepoint);
void tracepoint_follow_lttng(struct tracepoint *tracepoint);
void tracepoint_lttng_name(const char *system, const char *name, char *out, size_t size);

/*
 * What a path leads to: a scalar's value or an array's address; NULL if this kernel has no such
 * thing. It starts with the number of an argument, or with "current": "1.thread_pid.level".
 */
const struct kernel_value *tracepoint_path(struct tracepoint *tracepoint, const char *path);
