/*
 * A form says how a structure of the model is spelled in LTTng's XML: a row for each element.
 * Saving, loading and the machine interface, as XML and as JSON, all walk the same rows. Where
 * LTTng's saved files and its reports differ, a row names the views that it belongs to.
 */
#pragma once

#include "ctl/markup/element.h"
#include "ctl/markup/markup.h"
#include "model/schema.h"

enum form_view {
	VIEW_SAVED = 1,	  /* in a file; the only view that is read */
	VIEW_BRIEF = 2,	  /* what a command reports that it has made or changed */
	VIEW_OUTLINE = 4, /* `list --domain` */
	VIEW_FULL = 8,	  /* `list` and `list-triggers`, with statistics */
	VIEW_REPORTS = VIEW_BRIEF | VIEW_OUTLINE | VIEW_FULL
};

enum form_kind {
	FORM_END,
	FORM_BOOL,
	FORM_UNSIGNED, /* of 4 or 8 bytes */
	FORM_SIGNED,   /* likewise */
	FORM_CHOICE,   /* an enumeration or a boolean, whose values are places in `words` */
	FORM_TEXT,
	FORM_PATH,    /* a text that is a local folder; when read, it may be a URL or relative */
	FORM_FIXED,   /* always `fixed`; any other value is not supported */
	FORM_GROUP,   /* the rows of `form`, in an element unless the name is NULL */
	FORM_OBJECT,  /* the same, for a pointer that may be NULL */
	FORM_LIST,    /* an `item` element for each object of `form`, or for each text */
	FORM_VARIANT, /* one of the elements in `words`, which is a choice, with that of `forms` */
	FORM_CUSTOM,  /* `write` and `read`; without the second, the element is ignored */
	FORM_REFUSED, /* never written; when read, an error that says `fixed` */
};

struct form_writer {
	struct markup *out;
	enum form_view view;
};

struct form_reader {
	const char *path;
	struct list *warnings;
	bool ignores_network; /* the caller gives other outputs */
	struct error *err;
};

struct form_row {
	const char *name;
	size_t offset, size; /* of the member; a group with none is about the same structure */
	enum form_kind kind;
	const struct form *form, *const *forms;
	const char *const *words; /* up to NULL */
	const char *item, *fixed;
	enum form_view views; /* 0 for all */
	bool is_required;
	const char *unless; /* an element that does in place of a required one */
	bool omits_zero;    /* it is not written if it is 0, NULL or an empty list */
	/* Whether to write it. These get the structure, and the last two the member. */
	bool (*applies)(const void *object);
	void (*write)(struct form_writer *writer, const char *name, const void *member);
	int (*read)(struct form_reader *reader, struct element *element, void *member);
};

/* But for the rows, this is needed only for what is read into a list or through a pointer. */
struct form {
	const struct form_row *rows; /* up to one of zeros */
	const struct schema *schema;
	void *(*create)(void); /* with its defaults; if NULL, they are zeros */
	/* Completes and checks what was read. */
	int (*finish)(void *object, struct error *err);
	/* Appends what no two items of a list may share. */
	void (*identify)(const void *object, struct buffer *key);
};

/* The start of a row: its element, then the structure and its member. */
#define MEMBER(name, type, member) \
	name, offsetof(struct type, member), sizeof(((struct type *)0)->member)
/* The same for a row with no member of its own. */
#define WHOLE(name) name, 0, 0
#define ROWS(...) ((const struct form_row[]){ __VA_ARGS__, { 0 } })
#define FORM(...) (&(const struct form){ ROWS(__VA_ARGS__) })
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Writes the rows into the element that is open. */
void form_write_rows(struct form_writer *writer, const struct form *form, const void *object);
/* The same in an element of their own. */
void form_write(struct form_writer *writer, const char *name, const struct form *form,
		const void *object);
/* An `identify` for structures that begin with their name. */
void form_identify_by_name(const void *object, struct buffer *key);

/*
 * Errors begin with the file and the line. Their code is ENOTSUP for what LTTng has and we lack,
 * and otherwise EBADMSG or ENOMEM.
 */
int form_read(struct form_reader *reader, struct element *element, const struct form *form,
	      void *object);
/* Returns a structure for schema_free(), or NULL. */
void *form_read_new(struct form_reader *reader, struct element *element, const struct form *form);
/* For `read` functions: reads an element as if the row were its own. */
int form_read_row(struct form_reader *reader, struct element *element, const struct form_row *row,
		  void *object);
/* Puts the place of the element before the reader's error, and returns -1. */
int form_blame(struct form_reader *reader, const struct element *element);
int form_warn(struct form_reader *reader, const struct element *element, const char *format, ...)
	PRINTF_LIKE(3, 4);

#define form_fail(reader, element, code, ...) \
	(error_format((reader)->err, code, __VA_ARGS__), form_blame(reader, element), -1)
