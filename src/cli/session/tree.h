/*
 * Prints the indented outline of LTTng's listings. A branch is an item with others under it, and
 * empty lines set it apart from its neighbours.
 */
#pragma once

#include "base/buffer.h"

enum glyph {
	GLYPH_ITEM,
	GLYPH_ENABLED,
	GLYPH_DISABLED,
	GLYPH_ACTIVE,
	GLYPH_INACTIVE,
	GLYPH_LINE,
	GLYPH_TAG_OPEN,
	GLYPH_TAG_CLOSE,
	GLYPH_DASH,
	GLYPH_CUT,
	GLYPH_MICROSECONDS,
	GLYPH_BAR_OPEN,
	GLYPH_BAR_FULL,
	GLYPH_BAR_EMPTY,
	GLYPH_BAR_CLOSE,
};

struct tree {
	bool is_compact; /* no empty lines */
	bool truncates;
	bool is_utf8;
	size_t columns; /* of the terminal, or SIZE_MAX */

	int depth;
	bool follows_sibling, follows_branch;
	/* Build the text of the next item here. */
	struct buffer text;
	struct buffer line;
};

/* A row of a table of properties; one without a value is left out. */
struct property {
	const char *key, *value;
};

void tree_init(struct tree *tree, bool is_compact, bool truncates);
/* Releases the tree. Fails if memory ran out on the way. */
int tree_finish(struct tree *tree, struct error *err);

const char *tree_glyph(const struct tree *tree, enum glyph glyph);
/* Appends a tag, in its brackets, to the text. */
void tree_tag(struct tree *tree, const char *format, ...) PRINTF_LIKE(2, 3);

/* These print the text as an item, and empty it. tree_close() ends a branch. */
void tree_leaf(struct tree *tree, enum glyph bullet);
void tree_open(struct tree *tree, enum glyph bullet);
void tree_close(struct tree *tree);
/* An item for each property, with the values aligned. */
void tree_properties(struct tree *tree, const struct property *properties, size_t count);
