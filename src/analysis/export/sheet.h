/*
 * Events as rows, for CSV and SQL. A sheet has a column for each top-level field of its classes,
 * and one more for the labels of an enumeration. Classes share the column of a field of one name.
 */
#pragma once

#include "analysis/export/json.h"

enum column_type {
	COLUMN_INTEGER,
	COLUMN_REAL,
	COLUMN_TEXT,
	COLUMN_BLOB,
	COLUMN_JSON, /* structures, arrays and variants */
};

struct column {
	char *name; /* distinct, once the sheet is named */
	enum column_type type;
	size_t index;

	char *wanted;
	bool context, labels;
	size_t last_row; /* that has a cell in it */
};

/* All zeros is an empty sheet. */
struct sheet {
	/* A column holds one type, and names that differ only in case are the same. */
	bool for_sql;
	struct list columns;

	struct table by_key;
	size_t row_count;
};

/* Where the events of a class go, in the order of the columns. */
struct row {
	struct cell {
		struct column *column;
		struct ctf_place place;
	} * cells;
	size_t count;
};

/* What a cell holds for one event: `value` for a number or a BLOB, `text` for the rest. */
struct datum {
	enum {
		DATUM_ABSENT,
		DATUM_SIGNED,
		DATUM_UNSIGNED,
		DATUM_REAL,
		DATUM_TEXT,
		DATUM_BLOB
	} kind;
	const struct ctf_value *value;
	struct bytes text; /* valid UTF-8, followed by a NUL; lasts until the next cell is read */
};

/* All zeros is ready to use. Check `text` for lack of memory after each row. */
struct cell_reader {
	struct buffer text;
	struct json_writer json;
};

int sheet_add_class(struct sheet *sheet, const struct ctf_event_class *class, struct error *err);
/* After the last class. No column gets one of the `reserved` names, which end in NULL. */
int sheet_name_columns(struct sheet *sheet, const char *const *reserved, struct error *err);
/* Free `row->cells`, even after a failure. */
int sheet_find_row(struct sheet *sheet, const struct ctf_event_class *class, struct row *row,
		   struct error *err);
void sheet_release(struct sheet *sheet);

struct datum cell_read(struct cell_reader *reader, const struct cell *cell,
		       const struct ctf_event *event);
void cell_reader_release(struct cell_reader *reader);
