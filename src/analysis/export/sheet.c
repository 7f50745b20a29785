#include "analysis/export/sheet.h"

#include <stdlib.h>

#include "analysis/export/names.h"
#include "analysis/fields.h"
#include "analysis/render.h"
#include "base/file.h"

static const enum column_type column_types[] = {
	[CTF_UNSIGNED] = COLUMN_INTEGER, [CTF_SIGNED] = COLUMN_INTEGER, [CTF_BOOL] = COLUMN_INTEGER,
	[CTF_BITS] = COLUMN_INTEGER,	 [CTF_REAL] = COLUMN_REAL,	[CTF_STRING] = COLUMN_TEXT,
	[CTF_BLOB] = COLUMN_BLOB,	 [CTF_STRUCT] = COLUMN_JSON,	[CTF_ARRAY] = COLUMN_JSON,
	[CTF_VARIANT] = COLUMN_JSON,
};

static const struct ctf_type *when_present(const struct ctf_type *type)
{
	while (type->kind == CTF_OPTIONAL)
		type = type->element;
	return type;
}

static void column_free(void *item)
{
	struct column *column = item;

	if (!column)
		return;
	free(column->name);
	free(column->wanted);
	free(column);
}

static struct column *add_column(struct sheet *sheet, const char *key, const struct column *model,
				 const char *name, struct error *err)
{
	struct column *column = malloc(sizeof(*column));

	if (column) {
		*column = *model;
		column->index = sheet->columns.count;
		column->wanted = text_format("%s%s", name, model->labels ? "_label" : "");
	}
	if (!column || !column->wanted || list_append(&sheet->columns, column, err)) {
		column_free(column);
		return NULL;
	}
	return table_add(&sheet->by_key, text_bytes(key), column, err) ? NULL : column;
}

static int add_cell(struct sheet *sheet, struct row *row, const struct field *field, bool labels,
		    struct error *err)
{
	struct column *column, model = {
		.type = labels ? COLUMN_TEXT : column_types[when_present(field->place.type)->kind],
		.context = field->place.scope != CTF_PAYLOAD,
		.labels = labels,
	};
	size_t namesakes = 0;

	/* Two contexts of one event may have a field of the same name. */
	do {
		char *key = text_format("%d %d %d %zu %s", sheet->for_sql ? model.type : 0,
					model.context, labels, namesakes++, field->name);

		column = key ? table_find(&sheet->by_key, text_bytes(key)) : NULL;
		if (key && !column)
			column = add_column(sheet, key, &model, field->name, err);
		free(key);
		if (!column)
			return error_no_memory(err);
	} while (column->last_row == sheet->row_count);
	column->last_row = sheet->row_count;
	row->cells[row->count++] = (struct cell){ column, field->place };
	return 0;
}

static int compare_cells(const void *left, const void *right)
{
	const struct cell *a = left, *b = right;

	return a->column->index < b->column->index ? -1 : 1;
}

int sheet_find_row(struct sheet *sheet, const struct ctf_event_class *class, struct row *row,
		   struct error *err)
{
	size_t most = 1;

	for (struct field field = { 0 }; field_next(class, &field);)
		most += 2;
	*row = (struct row){ .cells = calloc(most, sizeof(*row->cells)) };
	if (!row->cells)
		return error_no_memory(err);
	sheet->row_count++;
	for (struct field field = { 0 }; field_next(class, &field);) {
		if (add_cell(sheet, row, &field, false, err))
			return -1;
		if (when_present(field.place.type)->mapping_count &&
		    add_cell(sheet, row, &field, true, err))
			return -1;
	}
	qsort(row->cells, row->count, sizeof(*row->cells), compare_cells);
	return 0;
}

int sheet_add_class(struct sheet *sheet, const struct ctf_event_class *class, struct error *err)
{
	struct row row;
	int result = sheet_find_row(sheet, class, &row, err);

	free(row.cells);
	return result;
}

static int make_up_name(struct names *names, struct column *column, struct error *err)
{
	char *wanted = text_format("%s%s", column->context ? "context_" : "", column->wanted);
	int result = wanted ? names_take(names, wanted, &column->name, err) : error_no_memory(err);

	free(wanted);
	return result;
}

int sheet_name_columns(struct sheet *sheet, const char *const *reserved, struct error *err)
{
	struct names names = { .ignore_case = sheet->for_sql };
	bool failed = names_reserve(&names, reserved, err);
	struct column *column;

	list_for_each(column, &sheet->columns)
		if (!column->context && !column->labels)
			failed = failed || names_try(&names, column->wanted, &column->name, err);
	list_for_each(column, &sheet->columns)
		failed = failed || names_try(&names, column->wanted, &column->name, err);
	list_for_each(column, &sheet->columns)
		failed = failed || make_up_name(&names, column, err);
	names_release(&names);
	return failed ? -1 : 0;
}

void sheet_release(struct sheet *sheet)
{
	table_release(&sheet->by_key, NULL);
	list_release(&sheet->columns, column_free);
}

struct datum cell_read(struct cell_reader *reader, const struct cell *cell,
		       const struct ctf_event *event)
{
	const struct ctf_value *value = ctf_event_field(event, cell->place);
	struct buffer *text = &reader->text;
	enum column_type type;

	for (; value->type->kind == CTF_OPTIONAL; value = value->items)
		if (!value->count)
			return (struct datum){ DATUM_ABSENT };
	type = cell->column->labels ? COLUMN_TEXT : column_types[value->type->kind];
	if (type == COLUMN_INTEGER)
		return (struct datum){ value->type->kind == CTF_SIGNED ? DATUM_SIGNED
								       : DATUM_UNSIGNED,
				       value };
	if (type == COLUMN_REAL || type == COLUMN_BLOB)
		return (struct datum){ type == COLUMN_REAL ? DATUM_REAL : DATUM_BLOB, value };

	buffer_truncate(text, 0);
	if (type == COLUMN_JSON)
		json_write_value(&reader->json, text, value);
	else if (!cell->column->labels)
		render_utf8(text, (struct bytes){ value->data, value->count });
	else if (!render_labels(text, value))
		return (struct datum){ DATUM_ABSENT };
	return (struct datum){ text->failed ? DATUM_ABSENT : DATUM_TEXT, value,
			       buffer_bytes(text) };
}

void cell_reader_release(struct cell_reader *reader)
{
	buffer_release(&reader->text);
	json_writer_release(&reader->json);
}
