/*
 * What the passes of the compiler share.
 *
 * The first failure is remembered. From then on the lexer gives the end of the text and the checker
 * gives zeros, so no pass tests each result: it only has to end, and not to loop on bad input.
 */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "dlang/compiler.h"

/* How deep expressions, statements and declarations may nest, inlines' expansions included. */
#define D_MAX_NESTING 512
/* Of a call, a key or a prototype. */
#define D_MAX_ARGUMENTS 256
/* Nodes and steps that one text may give. */
#define D_MAX_EFFORT 2000000

/* The largest structure that d_new() is asked for. */
#define D_SPARE_SIZE 256

struct d_position {
	const char *file;
	uint32_t line; /* 0 in a library, whose errors are given the place of the use */
};

enum d_basic {
	D_TYPE_VOID,
	D_TYPE_CHAR,
	D_TYPE_SCHAR,
	D_TYPE_UCHAR,
	D_TYPE_SHORT,
	D_TYPE_USHORT,
	D_TYPE_INT,
	D_TYPE_UINT,
	D_TYPE_LONG,
	D_TYPE_ULONG,
	D_TYPE_LLONG,
	D_TYPE_ULLONG,
	D_TYPE_FLOAT,
	D_TYPE_DOUBLE,
	D_TYPE_LDOUBLE,
	D_TYPE_STRING,
	D_TYPE_COUNT
};

struct d_compiler {
	struct d_host *host;
	struct arena arena;

	bool failed;
	struct error error;
	struct d_diagnosis diagnosis;
	struct d_position position;
	const char *region;
	uint32_t nesting, effort;
	uint64_t spare[D_SPARE_SIZE / sizeof(uint64_t)];

	struct d_type basic[D_TYPE_COUNT];
	struct table symbols;	   /* struct d_symbol, by its name as written: "self->x", "@a" */
	struct table kernel_types; /* struct d_type, by its id */
	struct list translators, libraries;

	struct d_needs needs; /* `string_size` is 0 until it is fixed */
	struct buffer constants;
	struct table literals; /* where each is in the constants */
	struct list inputs, aggregations;
	uint32_t variable_count;
	const struct d_step *strtok_state;

	struct list programs;
	struct list bodies;	   /* every struct d_body, those of texts that failed too */
	struct d_body *body;	   /* the one being checked */
	const struct list *probes; /* that its clause matches */
	const struct d_binding *bindings;
	uint32_t clause_count;
	struct d_image image;
};

void d_fail(struct d_compiler *compiler, const char *tag, const char *format, ...)
	PRINTF_LIKE(3, 4);
void d_fail_for_memory(struct d_compiler *compiler);
/* Makes errors be about this place, unless it is in a library. */
void d_move_to(struct d_compiler *compiler, struct d_position position);

/* Returns false after a failure, this one's included. If it returns true, d_leave() must follow. */
bool d_enter(struct d_compiler *compiler);
void d_leave(struct d_compiler *compiler);

/* Zeros, or NULL after reporting it. */
void *d_allocate(struct d_compiler *compiler, size_t size);
/* Never NULL: without memory it fails, and gives a structure that is overwritten by the next. */
void *d_allocate_small(struct d_compiler *compiler, size_t size);
#define d_new(compiler, type)                                                      \
	({                                                                         \
		_Static_assert(sizeof(type) <= D_SPARE_SIZE, "no spare for this"); \
		(type *)d_allocate_small(compiler, sizeof(type));                  \
	})
/* Never NULL either. */
const char *d_text(struct d_compiler *compiler, const char *format, ...) PRINTF_LIKE(2, 3);
/* Moves its content to the arena, and releases it. NULL if memory ran out. */
void *d_copy_buffer(struct d_compiler *compiler, struct buffer *buffer);
void d_append(struct d_compiler *compiler, struct list *list, const void *item);

/* Fixes the size of strings, if that has not been done. */
uint32_t d_string_size(struct d_compiler *compiler);
