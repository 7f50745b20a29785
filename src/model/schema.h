/*
 * One description of each structure of the model. Freeing, copying, comparing and the encoding
 * on the wire all walk it, so a new member needs one new row and no code.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

enum schema_kind {
	SCHEMA_BOOL,
	SCHEMA_NUMBER, /* an integer of 4 or 8 bytes, or a double */
	SCHEMA_CHOICE, /* an enumeration, whose values are places in `choices` */
	SCHEMA_TEXT,   /* an owned string, or NULL */
	SCHEMA_BYTES,  /* a `struct buffer` */
	SCHEMA_OBJECT, /* an owned pointer to a structure, or NULL */
	SCHEMA_INLINE, /* a structure in place */
};

struct schema_field {
	const char *name;
	size_t offset, size;
	enum schema_kind kind;
	const struct schema *schema; /* of an object or an inline structure */
	const char *const *choices;  /* up to NULL */
	bool is_list;		     /* a `struct list` of texts or of objects */
	bool is_required;	     /* a text that is never NULL */
	bool is_state;		     /* no part of what the thing is: comparisons skip it */
};

struct schema {
	const char *name;
	size_t size;
	const struct schema_field *fields;
	size_t field_count;
};

/* A row: the structure, its member, the kind, then any designated members of the row. */
#define SCHEMA_FIELD(type, member, ...)                                                     \
	{                                                                                   \
#member, offsetof(struct type, member), sizeof(((struct type *)0)->member), \
			__VA_ARGS__                                                         \
	}

/* Describes `struct type` by the rows of the array `type_fields`. */
#define SCHEMA(type)                                                                 \
	{                                                                            \
#type, sizeof(struct type), type##_fields, ARRAY_SIZE(type##_fields) \
	}

#define schema_for_each(field, of)                            \
	for (const struct schema_field *field = (of)->fields; \
	     (field) < (of)->fields + (of)->field_count; (field)++)

/* Frees what the structure owns, and zeroes it. */
void schema_release(const struct schema *schema, void *object);
/* Frees the structure too; it may be NULL. */
void schema_free(const struct schema *schema, void *object);
void *schema_copy(const struct schema *schema, const void *object, struct error *err);
bool schema_equal(const struct schema *schema, const void *left, const void *right);

/* These append a copy, which the list owns. The first returns the copy, or NULL. */
void *schema_append(const struct schema *schema, struct list *list, const void *object,
		    struct error *err);
int schema_append_text(struct list *list, const char *text, struct error *err);
/* Empties a list of objects, and frees them. */
void schema_release_list(const struct schema *schema, struct list *list);
