/*
 * An SQLite database with a table for each event name.
 *
 * SQLite has no integer above INT64_MAX, and an INTEGER column would round the digits of one to a
 * float. So integer columns are created without a type, which keeps such digits as text, and
 * those that needed no text are declared INTEGER at the end.
 */
#include <inttypes.h>
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/format.h"
#include "analysis/export/names.h"
#include "analysis/export/sheet.h"
#include "analysis/render.h"
#include "base/file.h"

#define CATALOG "sillage_tables"

enum {
	NUMBER_PARAMETER = 1,
	TIME_PARAMETER,
	ORIGIN_PARAMETER,
	FIRST_FIELD_PARAMETER
};

static const char *const fixed_columns[] = { "event_number", "time_ns", "origin", NULL };
static const char *const type_names[] = {
	[COLUMN_INTEGER] = "INTEGER", [COLUMN_REAL] = "REAL", [COLUMN_TEXT] = "TEXT",
	[COLUMN_BLOB] = "BLOB",	      [COLUMN_JSON] = "TEXT",
};

struct sql_table {
	const char *event;
	char *name;
	struct sheet sheet;
	bool *overflowed; /* by column: holds an integer above INT64_MAX */
	sqlite3_stmt *insert;
};

struct database {
	const char *path;
	sqlite3 *handle;
	struct list tables;
	struct table by_event;
	struct cell_reader reader;
};

struct sqlite_plan {
	struct sql_table *table;
	struct row row;
};

static int check(const struct database *database, int code, struct error *err)
{
	if (code == SQLITE_OK || code == SQLITE_DONE)
		return 0;
	if (code == SQLITE_NOMEM)
		return error_no_memory(err);
	return error_set(err, EIO, "cannot write %s: %s", database->path,
			 sqlite3_errmsg(database->handle));
}

/* Runs and frees a string of SQLite's, which is NULL if memory ran out. */
static int execute(const struct database *database, char *sql, struct error *err)
{
	int code = sql ? sqlite3_exec(database->handle, sql, NULL, NULL, NULL) : SQLITE_NOMEM;

	sqlite3_free(sql);
	return check(database, code, err);
}

static int add_class(struct database *database, const struct ctf_event_class *class,
		     struct error *err)
{
	struct sql_table *table = table_find(&database->by_event, text_bytes(class->name));

	if (!table) {
		table = calloc(1, sizeof(*table));
		if (!table || list_append(&database->tables, table, err)) {
			free(table);
			return error_no_memory(err);
		}
		table->event = class->name;
		table->sheet.for_sql = true;
		if (table_add(&database->by_event, text_bytes(class->name), table, err))
			return -1;
	}
	return sheet_add_class(&table->sheet, class, err);
}

static const char *table_prefix(const struct sql_table *table)
{
	/* SQLite keeps these names for itself. */
	return sqlite3_strnicmp(table->event, "sqlite_", strlen("sqlite_")) ? "" : "_";
}

static int name_tables(struct database *database, struct error *err)
{
	static const char *const reserved[] = { CATALOG, NULL };
	struct names names = { .ignore_case = true };
	bool failed = names_reserve(&names, reserved, err);
	struct sql_table *table;

	list_for_each(table, &database->tables)
		if (!*table_prefix(table))
			failed = failed || names_try(&names, table->event, &table->name, err);
	list_for_each(table, &database->tables) {
		/* With a suffix, `sqlite` would be such a name too. */
		bool near = !sqlite3_stricmp(table->event, "sqlite");
		char *wanted = text_format("%s%s", near ? "_" : table_prefix(table), table->event);

		failed = failed || (wanted ? names_take(&names, wanted, &table->name, err)
					   : error_no_memory(err));
		free(wanted);
	}
	names_release(&names);
	return failed ? -1 : 0;
}

static char *declare(const struct sql_table *table, bool filled)
{
	sqlite3_str *sql = sqlite3_str_new(NULL);
	const struct column *column;

	sqlite3_str_appendf(sql, "CREATE TABLE \"%w\" (%s INTEGER PRIMARY KEY, %s INTEGER, %s TEXT",
			    table->name, fixed_columns[0], fixed_columns[1], fixed_columns[2]);
	list_for_each(column, &table->sheet.columns) {
		sqlite3_str_appendf(sql, ", \"%w\"", column->name);
		if (column->type != COLUMN_INTEGER || (filled && !table->overflowed[column->index]))
			sqlite3_str_appendf(sql, " %s", type_names[column->type]);
	}
	sqlite3_str_appendall(sql, ")");
	return sqlite3_str_finish(sql);
}

static int create_table(struct database *database, struct sql_table *table, struct error *err)
{
	size_t most = (size_t)sqlite3_limit(database->handle, SQLITE_LIMIT_COLUMN, -1) -
		      (FIRST_FIELD_PARAMETER - 1);
	struct buffer *event = &database->reader.text;

	buffer_truncate(event, 0);
	if (table->sheet.columns.count > most) {
		render_printable(event, text_bytes(table->event), "");
		return error_set(err, E2BIG,
				 "`%s` has more fields than the %zu that SQLite allows\n"
				 "Choose other events with `--event`, or use `--format=jsonl`.",
				 event->failed ? "" : event->data, most);
	}
	render_utf8(event, text_bytes(table->event));
	table->overflowed = calloc(table->sheet.columns.count + 1, sizeof(*table->overflowed));
	if (!table->overflowed || event->failed)
		return error_no_memory(err);
	if (sheet_name_columns(&table->sheet, fixed_columns, err) ||
	    execute(database, declare(table, false), err))
		return -1;
	return execute(database,
		       sqlite3_mprintf("INSERT INTO " CATALOG " VALUES (%Q, %Q)", event->data,
				       table->name),
		       err);
}

static int open_database(struct database *database, struct error *err)
{
	/* An absolute path is never mistaken for `:memory:` or a URI. */
	char *path = realpath(database->path, NULL);
	int code;

	if (!path)
		return error_errno(err, "cannot write %s", database->path);
	code = sqlite3_open_v2(path, &database->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			       NULL);
	free(path);
	if (check(database, code, err))
		return -1;
	return execute(database,
		       sqlite3_mprintf("PRAGMA synchronous = OFF; BEGIN EXCLUSIVE;"
				       "CREATE TABLE " CATALOG " (event TEXT, name TEXT)"),
		       err);
}

static int sqlite_begin(void *state, const struct export_options *options,
			struct outlet *outlet UNUSED, struct error *err)
{
	struct database *database = state;
	const struct ctf_event_class *class;
	struct sql_table *table;

	database->path = options->output;
	list_for_each(class, options->classes)
		if (add_class(database, class, err))
			return -1;
	if (name_tables(database, err) || open_database(database, err))
		return -1;
	list_for_each(table, &database->tables)
		if (create_table(database, table, err))
			return -1;
	return 0;
}

static int prepare_insert(struct database *database, struct sql_table *table, struct error *err)
{
	sqlite3_str *builder = sqlite3_str_new(NULL);
	char *sql;
	int code;

	sqlite3_str_appendf(builder, "INSERT INTO \"%w\" VALUES (?, ?, ?", table->name);
	for (size_t i = 0; i < table->sheet.columns.count; i++)
		sqlite3_str_appendall(builder, ", ?");
	sqlite3_str_appendall(builder, ")");
	sql = sqlite3_str_finish(builder);
	code = sql ? sqlite3_prepare_v2(database->handle, sql, -1, &table->insert, NULL)
		   : SQLITE_NOMEM;
	sqlite3_free(sql);
	return check(database, code, err);
}

static int sqlite_plan(void *state, const struct export_item *item, struct error *err)
{
	const struct ctf_event_class *class = item->event->class;
	struct database *database = state;
	struct sqlite_plan *plan = item->plan;

	plan->table = table_find(&database->by_event, text_bytes(class->name));
	if (!plan->table->insert && prepare_insert(database, plan->table, err))
		return -1;
	return sheet_find_row(&plan->table->sheet, class, &plan->row, err);
}

static int bind_datum(struct sql_table *table, size_t column, struct datum datum)
{
	int parameter = FIRST_FIELD_PARAMETER + (int)column;
	const struct ctf_value *value = datum.value;
	sqlite3_stmt *insert = table->insert;
	struct label digits;

	switch (datum.kind) {
	case DATUM_SIGNED:
	case DATUM_UNSIGNED:
		if (datum.kind == DATUM_SIGNED || value->u <= INT64_MAX)
			return sqlite3_bind_int64(insert, parameter, value->s);
		table->overflowed[column] = true;
		snprintf(digits.text, sizeof(digits.text), "%" PRIu64, value->u);
		return sqlite3_bind_text(insert, parameter, digits.text, -1, SQLITE_TRANSIENT);
	case DATUM_REAL:
		/* SQLite would turn a NaN into NULL. */
		if (isnan(value->real))
			return sqlite3_bind_text(insert, parameter, "NaN", -1, SQLITE_STATIC);
		return sqlite3_bind_double(insert, parameter, value->real);
	case DATUM_TEXT:
		return sqlite3_bind_text64(insert, parameter, datum.text.data, datum.text.size,
					   SQLITE_TRANSIENT, SQLITE_UTF8);
	case DATUM_BLOB:
		return sqlite3_bind_blob64(insert, parameter, value->count ? value->data : "",
					   value->count, SQLITE_STATIC);
	case DATUM_ABSENT:
		break;
	}
	return SQLITE_OK;
}

static int sqlite_write(void *state, const struct export_item *item, struct error *err)
{
	struct database *database = state;
	const struct sqlite_plan *plan = item->plan;
	sqlite3_stmt *insert = plan->table->insert;
	int code = sqlite3_bind_int64(insert, NUMBER_PARAMETER, (int64_t)item->number);

	if (!code && event_has_time(item->event))
		code = sqlite3_bind_int64(insert, TIME_PARAMETER, item->event->time);
	if (!code)
		code = sqlite3_bind_text(insert, ORIGIN_PARAMETER, item->origin, -1, SQLITE_STATIC);
	for (size_t i = 0; !code && i < plan->row.count; i++) {
		const struct cell *cell = &plan->row.cells[i];

		code = bind_datum(plan->table, cell->column->index,
				  cell_read(&database->reader, cell, item->event));
	}
	if (check(database, code ? code : sqlite3_step(insert), err))
		return -1;
	sqlite3_reset(insert);
	sqlite3_clear_bindings(insert);
	return buffer_check(&database->reader.text, err);
}

/* SQLite's way to change a declaration when no stored value changes with it. */
static int declare_types(struct database *database, struct error *err)
{
	const struct sql_table *table;

	if (execute(database, sqlite3_mprintf("PRAGMA writable_schema = ON"), err))
		return -1;
	list_for_each(table, &database->tables) {
		char *declaration = declare(table, true), *update = NULL;

		if (declaration)
			update =
				sqlite3_mprintf("UPDATE sqlite_master SET sql = %Q WHERE name = %Q",
						declaration, table->name);
		sqlite3_free(declaration);
		if (execute(database, update, err))
			return -1;
	}
	return 0;
}

static int sqlite_finish(void *state, struct error *err)
{
	struct database *database = state;

	if (declare_types(database, err))
		return -1;
	return execute(database, sqlite3_mprintf("COMMIT"), err);
}

static void sqlite_release_plan(void *opaque)
{
	struct sqlite_plan *plan = opaque;

	free(plan->row.cells);
}

static void sql_table_free(void *item)
{
	struct sql_table *table = item;

	sqlite3_finalize(table->insert);
	sheet_release(&table->sheet);
	free(table->overflowed);
	free(table->name);
	free(table);
}

static void sqlite_release(void *state)
{
	struct database *database = state;

	table_release(&database->by_event, NULL);
	list_release(&database->tables, sql_table_free);
	cell_reader_release(&database->reader);
	sqlite3_close(database->handle);
}

const struct export_format sqlite_format = {
	.name = "sqlite",
	.target = EXPORT_TO_FILE,
	.state_size = sizeof(struct database),
	.plan_size = sizeof(struct sqlite_plan),
	.begin = sqlite_begin,
	.plan = sqlite_plan,
	.write = sqlite_write,
	.finish = sqlite_finish,
	.release_plan = sqlite_release_plan,
	.release = sqlite_release,
};
