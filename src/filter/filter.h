/*
 * The filter language; docs/filters.md defines it.
 *
 *   text ──parse──> struct filter ──compile, for one class──> eBPF
 */
#pragma once

#include "base/list.h"
#include "bpf/program.h"
#include "event/precheck.h"
#include "filter/path.h"

#define FILTER_MAX_LENGTH 65535
#define FILTER_MAX_NESTING 256

struct filter;

/* What `$ctx.NAME` means. */
enum filter_subject {
	FILTER_APP,  /* a member of struct firing_context */
	FILTER_TRACE /* only the field of the class that is called `$ctx.NAME`, whatever NAME is */
};

/* An error has three lines: the cause, the expression, and a caret under the fault. */
struct filter *filter_parse(const char *text, enum filter_subject subject, struct error *err);
void filter_free(struct filter *filter);

/* Each `struct field_path` that the filter names, once, in the order of the text. */
const struct list *filter_paths(const struct filter *filter);

/*
 * Says in one line why the filter is false for all events of the class, if that is because of a
 * missing field (ENOENT) or of a field's type (EINVAL).
 */
int filter_check(const struct filter *filter, const struct sillage_class *class, struct error *err);

/*
 * The code is run with the image of an event, a struct firing_context and ebpf_helpers, and
 * returns 1 or 0.
 */
struct filter_program {
	struct ebpf_program *code; /* for free(); NULL if no event can pass */
	uint32_t members;	   /* the enum firing_member that it reads; if none, pass NULL */
	struct precheck precheck;
};

/* Makes one program that is true if any filter is. One that fails filter_check() is false. */
int filter_compile(const struct filter *const *filters, size_t count,
		   const struct sillage_class *class, struct filter_program *program,
		   struct error *err);
