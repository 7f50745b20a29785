/*
 * There is a row for each key of each CPU of each owner, zero or not. So a format spells each key
 * once and each partition once, and a row is those two texts and a number.
 */
#include "analysis/maps/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "analysis/export/csv_text.h"
#include "analysis/export/json.h"
#include "analysis/render.h"
#include "base/table.h"
#include "model/map.h"

struct exporter {
	const struct format *format;
	struct outlet *outlet;
	struct buffer *out;
	const char *separator; /* before the next row */

	/* Where the walk is. Numbers count from 1, across channels. */
	const struct map_contents *contents;
	const struct map_group *group;
	bool is_last_channel;
	uint64_t channel_number, group_number, key_number;

	struct buffer keys;   /* of this channel, as rows spell them, each followed by a NUL */
	struct buffer prefix; /* of the rows of this partition */
	struct table key_numbers;
	struct json_writer json;
	struct buffer scratch;
};

struct format {
	const char *head, *tail, *null;
	const char *first_separator, *separator;
	/* A row is: the prefix, the CPU, before_key, the key, before_value, the value, an end. */
	const char *before_key, *before_value, *ends[2]; /* by whether it overflowed */

	void (*quote)(struct exporter *exporter, struct buffer *out, const char *text);
	void (*begin_channel)(struct exporter *exporter);
	int (*spell_key)(struct exporter *exporter, const char *key, struct error *err);
	/* Sets the prefix. */
	void (*begin_group)(struct exporter *exporter);
	const char *labels[7]; /* what goes before each column of a flat format, up to the CPU */
};

/* LTTng's schema, to the letter: queries and scripts depend on it. */
static const char sql_head[] =
	"CREATE TABLE channels (\n"
	"  id   INTEGER PRIMARY KEY,\n"
	"  name TEXT NOT NULL,\n"
	"  type TEXT NOT NULL CHECK (type IN ('kernel', 'user')),\n"
	"  UNIQUE (name, type)\n"
	");\n\n"
	"CREATE TABLE groups (\n"
	"  id          INTEGER PRIMARY KEY,\n"
	"  channel_id  INTEGER NOT NULL REFERENCES channels(id),\n"
	"  type        TEXT NOT NULL\n"
	"              CHECK (type IN ('kernel-global', 'user-per-user',\n"
	"                              'user-per-process', 'shared')),\n"
	"  owner_id    INTEGER,\n"
	"  owner_name  TEXT,\n"
	"  value_type  TEXT NOT NULL\n"
	"              CHECK (value_type IN ('signed-int-32', 'signed-int-64')),\n"
	"  CHECK ((owner_id IS NULL) = (type NOT IN ('user-per-user', 'user-per-process')))\n"
	");\n\n"
	"CREATE TABLE keys (\n"
	"  id   INTEGER PRIMARY KEY,\n"
	"  name TEXT NOT NULL UNIQUE\n"
	");\n\n"
	"CREATE TABLE entries (\n"
	"  group_id     INTEGER NOT NULL REFERENCES groups(id),\n"
	"  part_id      INTEGER,\n"
	"  key_id       INTEGER NOT NULL REFERENCES keys(id),\n"
	"  value        INTEGER NOT NULL,\n"
	"  has_overflow INTEGER NOT NULL CHECK (has_overflow IN (0, 1))\n"
	");\n\n"
	"CREATE VIEW vmap AS\n"
	"SELECT c.name AS channel_name,\n"
	"       c.type AS channel_type,\n"
	"       g.type AS group_type,\n"
	"       g.owner_id,\n"
	"       g.owner_name,\n"
	"       g.value_type,\n"
	"       e.part_id,\n"
	"       k.name AS key,\n"
	"       e.value,\n"
	"       e.has_overflow\n"
	"FROM entries e\n"
	"JOIN groups g   ON e.group_id   = g.id\n"
	"JOIN channels c ON g.channel_id = c.id\n"
	"JOIN keys k     ON e.key_id     = k.id;\n\n"
	"BEGIN;\n";

static bool is_plain_text(struct bytes text)
{
	const uint8_t *bytes = text.data;

	for (size_t i = 0; i < text.size; i++)
		if (bytes[i] < ' ' || bytes[i] == 0x7f)
			return false;
	return !u8_check(bytes, text.size);
}

static void sql_quote(struct exporter *exporter UNUSED, struct buffer *out, const char *text)
{
	/* The sqlite3 shell reads lines, and would change a CR LF inside a literal. */
	if (!is_plain_text(text_bytes(text))) {
		buffer_puts(out, "CAST(X'");
		render_hex(out, text_bytes(text));
		buffer_puts(out, "' AS TEXT)");
		return;
	}
	buffer_puts(out, "'");
	for (const char *quote; (quote = strchr(text, '\'')); text = quote + 1) {
		buffer_append(out, text, (size_t)(quote - text));
		buffer_puts(out, "''");
	}
	buffer_puts(out, text);
	buffer_puts(out, "'");
}

static void json_quote(struct exporter *exporter, struct buffer *out, const char *text)
{
	json_write_string(&exporter->json, out, text_bytes(text));
}

static void csv_quote(struct exporter *exporter, struct buffer *out, const char *text)
{
	csv_write_text(&exporter->scratch, out, text);
}

/* The type, owner's id, owner's name and type of values of the group, each after its label. */
static void write_group(struct exporter *exporter, struct buffer *out, const char *const labels[4])
{
	const struct format *format = exporter->format;
	const struct map_group *group = exporter->group;
	struct buffer name = { 0 };

	buffer_puts(out, labels[0]);
	format->quote(exporter, out, map_group_type_names[group->type]);
	buffer_puts(out, labels[1]);
	if (!map_group_has_owner(group))
		buffer_puts(out, format->null);
	else
		render_unsigned(out, group->owner_id);
	buffer_puts(out, labels[2]);
	/* The kernel cuts the name of a process even in the middle of a character. */
	render_utf8(&name, text_bytes(group->owner_name ? group->owner_name : ""));
	if (name.size)
		format->quote(exporter, out, name.data);
	else
		buffer_puts(out, format->null);
	buffer_puts(out, labels[3]);
	format->quote(exporter, out, map_value_type_names[group->value_type]);
	out->failed |= name.failed;
	buffer_release(&name);
}

static void sql_begin_channel(struct exporter *exporter)
{
	buffer_printf(exporter->out, "INSERT INTO channels (id, name, type) VALUES (%" PRIu64 ", ",
		      exporter->channel_number);
	sql_quote(exporter, exporter->out, exporter->contents->channel.name);
	buffer_printf(exporter->out, ", '%s');\n",
		      domain_names[exporter->contents->channel.domain]);
}

/* Channels share the table of keys, in which a name comes once. */
static int sql_spell_key(struct exporter *exporter, const char *key, struct error *err)
{
	const uint64_t *known = table_find(&exporter->key_numbers, text_bytes(key));
	uint64_t *number;

	render_unsigned(&exporter->keys, known ? *known : ++exporter->key_number);
	if (known)
		return 0;
	buffer_puts(exporter->out, "INSERT INTO keys (id, name) VALUES (");
	render_unsigned(exporter->out, exporter->key_number);
	buffer_puts(exporter->out, ", ");
	sql_quote(exporter, exporter->out, key);
	buffer_puts(exporter->out, ");\n");
	if (exporter->is_last_channel)
		return 0;
	number = malloc(sizeof(*number));
	if (!number || table_add(&exporter->key_numbers, text_bytes(key), number, err)) {
		free(number);
		return error_no_memory(err);
	}
	*number = exporter->key_number;
	return 0;
}

static void sql_begin_group(struct exporter *exporter)
{
	static const char *const commas[] = { ", ", ", ", ", ", ", " };

	buffer_printf(exporter->out,
		      "INSERT INTO groups (id, channel_id, type, owner_id, owner_name, value_type) "
		      "VALUES (%" PRIu64 ", %" PRIu64,
		      exporter->group_number, exporter->channel_number);
	write_group(exporter, exporter->out, commas);
	buffer_puts(exporter->out, ");\n");
	buffer_printf(&exporter->prefix,
		      "INSERT INTO entries (group_id, part_id, key_id, value, has_overflow) "
		      "VALUES (%" PRIu64 ", ",
		      exporter->group_number);
}

static int flat_spell_key(struct exporter *exporter, const char *key, struct error *err UNUSED)
{
	exporter->format->quote(exporter, &exporter->keys, key);
	return 0;
}

static void flat_begin_group(struct exporter *exporter)
{
	const struct format *format = exporter->format;
	struct buffer *prefix = &exporter->prefix;

	buffer_puts(prefix, format->labels[0]);
	format->quote(exporter, prefix, exporter->contents->channel.name);
	buffer_puts(prefix, format->labels[1]);
	format->quote(exporter, prefix, domain_names[exporter->contents->channel.domain]);
	write_group(exporter, prefix, &format->labels[2]);
	buffer_puts(prefix, format->labels[6]);
}

static const struct format formats[] = {
	[MAPS_SQLITE] = {
		.head = sql_head, .tail = "COMMIT;\n", .null = "NULL",
		.first_separator = "", .separator = "",
		.before_key = ", ", .before_value = ", ", .ends = { ", 0);\n", ", 1);\n" },
		.quote = sql_quote, .begin_channel = sql_begin_channel,
		.spell_key = sql_spell_key, .begin_group = sql_begin_group,
	},
	[MAPS_JSON] = {
		.head = "[", .tail = "\n]\n", .null = "null",
		.first_separator = "\n", .separator = ",\n",
		.before_key = ",\"key\":", .before_value = ",\"value\":",
		.ends = { ",\"has_overflow\":false}", ",\"has_overflow\":true}" },
		.quote = json_quote, .spell_key = flat_spell_key, .begin_group = flat_begin_group,
		.labels = { "{\"channel_name\":", ",\"channel_type\":", ",\"group_type\":",
			    ",\"owner_id\":", ",\"owner_name\":", ",\"value_type\":",
			    ",\"part_id\":" },
	},
	[MAPS_CSV] = {
		.head = "channel_name,channel_type,group_type,owner_id,owner_name,value_type,"
			"part_id,key,value,has_overflow\n",
		.tail = "", .null = "", .first_separator = "", .separator = "",
		.before_key = ",", .before_value = ",", .ends = { ",0\n", ",1\n" },
		.quote = csv_quote, .spell_key = flat_spell_key, .begin_group = flat_begin_group,
		.labels = { "", ",", ",", ",", ",", ",", "," },
	},
};

static int drain(struct exporter *exporter, struct error *err)
{
	return exporter->outlet->open ? outlet_drain(exporter->outlet, err) : 0;
}

static int write_rows(struct exporter *exporter, const struct map_partition *partition,
		      struct error *err)
{
	const struct format *format = exporter->format;
	const char *key = exporter->keys.data;
	struct buffer *out = exporter->out;
	size_t count, next = 0;
	const struct map_value *values = map_values(partition, &count), zero = { 0 };

	for (size_t place = 0; place < exporter->contents->channel.stats.key_count; place++) {
		const struct map_value *value =
			next < count && values[next].key == place ? &values[next++] : &zero;
		size_t length = strlen(key);

		buffer_puts(out, exporter->separator);
		buffer_append(out, exporter->prefix.data, exporter->prefix.size);
		buffer_append(out, key, length);
		buffer_puts(out, format->before_value);
		render_signed(out, value->value);
		buffer_puts(out, format->ends[value->has_overflow != 0]);
		exporter->separator = format->separator;
		key += length + 1;
		if (drain(exporter, err))
			return -1;
	}
	return 0;
}

static int export_group(struct exporter *exporter, struct error *err)
{
	const struct map_group *group = exporter->group;
	struct buffer *prefix = &exporter->prefix;
	size_t common;

	exporter->group_number++;
	buffer_truncate(prefix, 0);
	exporter->format->begin_group(exporter);
	common = prefix->size;
	for (size_t cpu = 0; cpu < group->partitions.count; cpu++) {
		buffer_truncate(prefix, common);
		if (group->type == MAP_GROUP_SHARED)
			buffer_puts(prefix, exporter->format->null);
		else
			render_unsigned(prefix, cpu);
		buffer_puts(prefix, exporter->format->before_key);
		if (buffer_check(prefix, err) ||
		    write_rows(exporter, group->partitions.items[cpu], err))
			return -1;
	}
	return 0;
}

static int export_channel(struct exporter *exporter, struct error *err)
{
	const struct map_contents *contents = exporter->contents;
	const char *key = contents->keys.data;

	exporter->channel_number++;
	if (exporter->format->begin_channel)
		exporter->format->begin_channel(exporter);
	buffer_truncate(&exporter->keys, 0);
	for (size_t i = 0; i < contents->channel.stats.key_count; i++, key += strlen(key) + 1) {
		if (exporter->format->spell_key(exporter, key, err) || drain(exporter, err))
			return -1;
		buffer_append(&exporter->keys, "", 1);
	}
	if (buffer_check(&exporter->keys, err))
		return -1;
	for (size_t i = 0; i < contents->groups.count; i++) {
		exporter->group = contents->groups.items[i];
		if (export_group(exporter, err))
			return -1;
	}
	return 0;
}

int maps_export(const struct list *maps, enum maps_format format, struct outlet *outlet,
		struct error *err)
{
	struct exporter exporter = { &formats[format], outlet, &outlet->text,
				     formats[format].first_separator };
	int result = 0;

	buffer_puts(exporter.out, exporter.format->head);
	for (size_t i = 0; !result && i < maps->count; i++) {
		exporter.contents = maps->items[i];
		exporter.is_last_channel = i + 1 == maps->count;
		result = export_channel(&exporter, err);
	}
	buffer_puts(exporter.out, exporter.format->tail);

	buffer_release(&exporter.keys);
	buffer_release(&exporter.prefix);
	buffer_release(&exporter.scratch);
	table_release(&exporter.key_numbers, free);
	json_writer_release(&exporter.json);
	return result ? result : buffer_check(exporter.out, err);
}
