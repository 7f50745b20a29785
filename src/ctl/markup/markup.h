/*
 * Writes a document of named parts, in a syntax that the caller need not know. XML has only
 * elements; the shapes tell JSON which of them are arrays. As with a buffer, a failure is
 * remembered until the end.
 */
#pragma once

#include "base/buffer.h"

#define MARKUP_MAX_DEPTH 64

enum markup_shape {
	MARKUP_RECORD,	   /* its parts have distinct names */
	MARKUP_LIST,	   /* they all have one name */
	MARKUP_MIXED_LIST, /* they have several, which may repeat */
	MARKUP_RUN,	   /* a list that XML has no element around */
};

struct markup_leaf {
	const char *name, *text;
	bool is_literal;       /* a number, `true` or `false` */
	const char *flag_name; /* of a boolean that goes with the value, or NULL */
	bool flag;
};

/* A syntax has this as the first member of its own structure. */
struct markup {
	const struct markup_syntax *syntax;
	struct buffer text;
	size_t depth;
	enum markup_shape shapes[MARKUP_MAX_DEPTH]; /* of what is open, from the root */
	struct error failure;
};

/* When these are called, `depth` counts what is around the part. */
struct markup_syntax {
	void (*open)(struct markup *out, const char *name, enum markup_shape shape);
	void (*close)(struct markup *out, enum markup_shape shape);
	void (*leaf)(struct markup *out, const struct markup_leaf *leaf);
	void (*end)(struct markup *out); /* releases what the syntax holds */
};

void markup_open(struct markup *out, const char *name, enum markup_shape shape);
void markup_close(struct markup *out);
void markup_close_to(struct markup *out, size_t depth);

void markup_leaf(struct markup *out, const struct markup_leaf *leaf);
/* NULL is the empty text. */
void markup_text(struct markup *out, const char *name, const char *text);
void markup_unsigned(struct markup *out, const char *name, uint64_t value);
void markup_signed(struct markup *out, const char *name, int64_t value);
void markup_bool(struct markup *out, const char *name, bool value);

/* Closes what is open and frees the writer. Release `text` even after a failure. */
int markup_finish(struct markup *out, struct buffer *text, struct error *err);
