#include "analysis/maps/export.h"
#include "analysis/maps/prometheus.h"
#include "cli/map/commands.h"
#include "cli/map/selection.h"
#include "cli/mi/maps.h"

enum {
	FORMAT = 'f'
};

static const struct command_option options[] = {
	{ OPTION_SESSION, "session", "SESSION", "Read SESSION, not the current session" },
	{ FORMAT, "format", "FORMAT",
	  "`sqlite` (default, also `sql`), `json`, `csv` or `prometheus`" },
	{ 0 },
};

/* All but the last are the same rows, in these formats. */
static const char *const names[] = { "sqlite", "sql", "json", "csv", "prometheus", NULL };
static const enum maps_format row_formats[] = { MAPS_SQLITE, MAPS_SQLITE, MAPS_JSON, MAPS_CSV };

static int write_text(const struct session_reading *reading, size_t choice, struct outlet *outlet,
		      struct error *err)
{
	if (choice < ARRAY_SIZE(row_formats))
		return maps_export(&reading->maps, row_formats[choice], outlet, err);
	return prometheus_write(&(struct metrics){ reading, 1 }, outlet, err);
}

static int write_maps(const struct session_reading *reading, size_t choice, struct error *err)
{
	struct outlet outlet = { 0 };
	int result = -1;

	if (mi_output) {
		result = write_text(reading, choice, &outlet, err);
		mi_export_maps(result ? NULL : outlet.text.data);
	} else if (!outlet_open(&outlet, NULL, false, false, err) &&
		   !write_text(reading, choice, &outlet, err)) {
		result = outlet_finish(&outlet, err);
	}
	outlet_release(&outlet);
	return result;
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct selection everything = { arguments_value(arguments, OPTION_SESSION) };
	int choice = arguments_choose(arguments, FORMAT, names, err), result;
	struct list maps = { 0 };
	struct session *session;

	if (choice < 0 || arguments_limit(arguments, 0, err))
		return -1;
	session = selection_fetch(&everything, &maps, err);
	if (!session)
		return -1;
	result = write_maps(&(struct session_reading){ session, maps }, (size_t)choice, err);
	maps_warn(session, &maps);
	schema_release_list(&map_contents_schema, &maps);
	session_free(session);
	return result;
}

const struct command export_maps_command = {
	.name = "export-maps",
	.summary = "Write out every counter as SQL, JSON, CSV or metrics",
	.usage = "[OPTIONS]",
	.description =
		"Writes a row for each key on each CPU of each owner of each map channel. The SQL\n"
		"is a script for sqlite3 that makes the view `vmap`. That view, the JSON and the CSV\n"
		"have the columns channel_name, channel_type, group_type, owner_id, owner_name,\n"
		"value_type, part_id (the CPU), key, value and has_overflow. For Prometheus there is\n"
		"one sum for each key, and the session's losses.",
	.example =
		"{ sillage export-maps; echo 'SELECT key, SUM(value) FROM vmap GROUP BY key;'; } | sqlite3",
	.options = options,
	.run = run,
};
