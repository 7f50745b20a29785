/*
 * D to eBPF. A compiler takes any number of texts, which share their declarations, variables and
 * aggregations, and is then linked once.
 *
 *   text ─ lexer ─ parser ─ syntax ─ checker ─ steps ─ d_link() ─ code
 */
#pragma once

#include "base/buffer.h"
#include "dlang/program.h"

#define D_MAX_SOURCE_SIZE (4U << 20)

struct btf;

/* What the compiler asks of its user. The last three may be NULL. */
struct d_host {
	/* Appends the `const struct d_probe *` that match now; they must outlive the compiler. */
	int (*match)(struct d_host *host, const struct d_description *description,
		     struct list *probes, struct error *err);
	/* For `#pragma D option`; `value` may be NULL. It may change the settings. */
	int (*set_option)(struct d_host *host, const char *name, const char *value,
			  struct error *err);
	const struct btf *(*kernel_types)(struct d_host *host, struct error *err);
	int (*kernel_symbol)(struct d_host *host, const char *name, uint64_t *address,
			     struct error *err);
	/* Declarations in D that define `name`, which the compiler does not know; or NULL. */
	const char *(*library)(struct d_host *host, const char *name);

	/* The settings. The size of strings is fixed by the first text that needs it. */
	uint32_t string_size, stack_frames, ustack_frames, jstack_frames, jstack_string_size;
	uint32_t scratch_size;
	uint32_t flags; /* DTRACE_C_EMPTY, _ZDEFS, _ARGREF and _DEFARG */
	int32_t target; /* $target, or 0 */
};

/* With a failure's struct error, whose message is the cause alone. */
struct d_diagnosis {
	const char *tag;    /* "D_SYNTAX" */
	const char *file;   /* as a line directive named it, or NULL */
	uint32_t line;	    /* or 0 */
	const char *region; /* "in predicate", "in action list"; or NULL */
};

struct d_source {
	struct bytes text; /* already preprocessed, if it is to be */
	/* $0, $1 and so on. */
	char *const *arguments;
	uint32_t argument_count;
	int last_part; /* of a description with fewer than four: enum dtrace_probespec */
};

struct d_compiler;

struct d_compiler *d_compiler_create(struct d_host *host, struct error *err);
void d_compiler_destroy(struct d_compiler *compiler);

const struct d_program *d_compile(struct d_compiler *compiler, const struct d_source *source,
				  struct d_diagnosis *diagnosis, struct error *err);

/* The compiler's own, until it compiles again. */
struct d_image {
	struct d_needs needs;
	struct bytes constants;
	const struct list *aggregations; /* struct d_aggregation, by id */
};

/* Gives every clause its code. */
const struct d_image *d_link(struct d_compiler *compiler, struct d_diagnosis *diagnosis,
			     struct error *err);
