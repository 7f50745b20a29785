/*
 * An XML file as a tree of elements, a fifth of the size of libxml2's own. Comments, attributes
 * and namespaces are left out. A document type is refused, so no entity is ever expanded and
 * nothing but the file is read.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#define XML_MAX_FILE_SIZE (256U << 20)

struct element {
	const char *name;
	char *text; /* empty in one that has children */
	struct element *children, *next;
	uint32_t line;
	bool is_read; /* for whoever reads the tree */
};

#define element_for_each(child, parent) \
	for (struct element * (child) = (parent)->children; (child); (child) = (child)->next)

/* Returns the root, which lives in the arena. A file that is not XML is EBADMSG, with its line. */
struct element *element_parse(const char *path, struct arena *arena, struct error *err);
/* The first child of that name. NULL if there is none, or no parent. */
struct element *element_find(const struct element *parent, const char *name);

/*
 * Blanks around a value are layout if they hold a line break, as when an editor puts the value on
 * a line of its own. An element with a CDATA section, even an empty one, keeps them.
 */
struct bytes text_without_layout(const char *text);
