#include "analysis/symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/glob.h"
#include "base/text.h"
#include "event/class.h"

#define MOST_BUILD_ID 64

/* One file at a place, from when the tracer saw it there. */
struct stay {
	int64_t from, until;
	const char *path;
	struct bytes build_id;
	bool is_pic;
	struct symbol_file *binary; /* NULL until it is needed */
};

struct place {
	uint64_t base, size;
	struct list stays; /* in order of time; never empty */
};

struct process {
	struct list places;
};

struct symbols {
	void (*on_problem)(void *context, const struct error *problem);
	void *context;
	struct ctf_reader *reader;
	struct table hosts, processes, binaries;
	struct arena arena;
};

struct news {
	const struct ctf_event *event;
	struct process *process;
	uint64_t base;
};

struct symbols *symbols_create(void (*on_problem)(void *context, const struct error *problem),
			       void *context, struct error *err)
{
	struct symbols *symbols = calloc(1, sizeof(*symbols));

	if (!symbols) {
		error_no_memory(err);
		return NULL;
	}
	*symbols = (struct symbols){ on_problem, context };
	/* libdw would ask these servers for every debug file that it does not find. */
	unsetenv("DEBUGINFOD_URLS");
	return symbols;
}

static void release_process(void *item)
{
	struct process *process = item;
	struct place *place;

	list_for_each(place, &process->places)
		list_release(&place->stays, NULL);
	list_release(&process->places, NULL);
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	ctf_reader_close(symbols->reader);
	table_release(&symbols->hosts, NULL);
	table_release(&symbols->processes, release_process);
	table_release(&symbols->binaries, symbol_file_free);
	arena_release(&symbols->arena);
	free(symbols);
}

/* Finds or adds a zeroed value. */
static void *entry_for(struct symbols *symbols, struct table *table, struct bytes key, size_t size,
		       struct error *err)
{
	void *value = table_find(table, key);

	if (value)
		return value;
	value = arena_alloc(&symbols->arena, size);
	if (value && !table_add(table, key, value, err))
		return value;
	error_no_memory(err);
	return NULL;
}

/* The state of a process that was attached to is told by another, which names it. */
static struct ctf_place place_of_process(const struct ctf_event_class *class)
{
	struct ctf_place named = ctf_place_in(class, CTF_PAYLOAD, "vpid");

	return named.type && (glob_match(CLASS_DUMP_PREFIX "*", class->name) ||
			      glob_match("pthread:*", class->name))
		       ? named
		       : ctf_place_in_contexts(class, "vpid");
}

int symbols_find_source(struct symbols *symbols, const struct ctf_event *event,
			struct process_source *source, struct error *err)
{
	const struct ctf_setting *host = ctf_environment_find(event->stream->metadata, "hostname");
	const struct ctf_setting *pid = ctf_environment_find(event->stream->metadata, "vpid");
	const char *name = host && host->text ? host->text : "";
	uint64_t *number =
		entry_for(symbols, &symbols->hosts, text_bytes(name), sizeof(*number), err);

	if (!number)
		return -1;
	*number = *number ? *number : symbols->hosts.count;
	*source = (struct process_source){ place_of_process(event->class), *number << 32 };
	if (source->pid.type && !ctf_is_integer(source->pid.type))
		source->pid.type = NULL;
	if (!source->pid.type && pid)
		source->base |= (uint32_t)pid->number;
	source->is_known = source->pid.type || pid;
	return 0;
}

/* A trace may have events of these names and other fields. */
static const struct ctf_value *field(const struct ctf_event *event, const char *name,
				     enum ctf_kind kind)
{
	struct ctf_place place = ctf_place_in(event->class, CTF_PAYLOAD, name);

	return place.type && place.type->kind == kind ? ctf_event_field(event, place) : NULL;
}

static struct stay *last_stay(const struct place *place)
{
	return place->stays.items[place->stays.count - 1];
}

/* What is at the news's base address now, or NULL. */
static struct stay *current_stay(const struct news *news)
{
	const struct place *place;

	list_for_each(place, &news->process->places)
		if (place->base == news->base && last_stay(place)->until == INT64_MAX)
			return last_stay(place);
	return NULL;
}

static int add_stay(struct symbols *symbols, const struct news *news, uint64_t size,
		    struct stay *stay, struct error *err)
{
	struct place *place, *same = NULL;

	list_for_each(place, &news->process->places) {
		if (place->base - news->base < size || news->base - place->base < place->size)
			last_stay(place)->until = MIN(last_stay(place)->until, stay->from);
		if (place->base == news->base && place->size == size)
			same = place;
	}
	if (same)
		return list_append(&same->stays, stay, err);
	place = arena_alloc(&symbols->arena, sizeof(*place));
	if (!place || list_reserve(&news->process->places, err))
		return error_no_memory(err);
	*place = (struct place){ news->base, size };
	return list_append(&place->stays, stay, err)
		       ? -1
		       : list_append(&news->process->places, place, err);
}

static int on_load(struct symbols *symbols, const struct news *news, struct error *err)
{
	const struct ctf_value *size = field(news->event, "memsz", CTF_UNSIGNED);
	const struct ctf_value *path = field(news->event, "path", CTF_STRING);
	const struct ctf_value *is_pic = field(news->event, "is_pic", CTF_UNSIGNED);
	struct stay *stay;

	if (!size || !size->u || !path)
		return 0;
	stay = arena_alloc(&symbols->arena, sizeof(*stay));
	if (!stay)
		return error_no_memory(err);
	*stay = (struct stay){ news->event->time,
			       INT64_MAX,
			       arena_copy(&symbols->arena, path->data, path->count),
			       { "" },
			       !is_pic || is_pic->u };
	return stay->path ? add_stay(symbols, news, size->u, stay, err) : error_no_memory(err);
}

static int on_build_id(struct symbols *symbols, const struct news *news, struct error *err)
{
	const struct ctf_value *array = field(news->event, "build_id", CTF_ARRAY);
	const struct ctf_value *id = array ? array : field(news->event, "build_id", CTF_BLOB);
	struct stay *stay = current_stay(news);
	uint8_t *bytes;

	if (!stay || !id || id->count > MOST_BUILD_ID)
		return 0;
	bytes = arena_alloc(&symbols->arena, id->count + 1);
	if (!bytes)
		return error_no_memory(err);
	for (size_t i = 0; i < id->count; i++)
		bytes[i] = (uint8_t)(array ? ctf_element(array, i).u : (uint64_t)id->data[i]);
	stay->build_id = (struct bytes){ bytes, id->count };
	return 0;
}

static int on_unload(struct symbols *symbols UNUSED, const struct news *news,
		     struct error *err UNUSED)
{
	struct stay *stay = current_stay(news);

	if (stay)
		stay->until = news->event->time;
	return 0;
}

static const struct handler {
	const char *name;
	int (*take)(struct symbols *symbols, const struct news *news, struct error *err);
} handlers[] = {
	{ "lttng_ust_statedump:bin_info", on_load },
	{ "lttng_ust_statedump:build_id", on_build_id },
	{ "lttng_ust_lib:load", on_load },
	{ "lttng_ust_lib:build_id", on_build_id },
	{ "lttng_ust_dl:dlopen", on_load },
	{ "lttng_ust_dl:build_id", on_build_id },
	{ "lttng_ust_lib:unload", on_unload },
};

static const struct handler *handler_of(const struct ctf_event_class *class)
{
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (!strcmp(handlers[i].name, class->name))
			return &handlers[i];
	return NULL;
}

static bool is_wanted(void *context UNUSED, const struct ctf_event_class *class)
{
	return handler_of(class);
}

bool symbols_are_in(const struct list *classes)
{
	const struct ctf_event_class *class;

	list_for_each(class, classes)
		if (handler_of(class))
			return true;
	return false;
}

static int take(struct symbols *symbols, const struct ctf_event *event, struct error *err)
{
	const struct ctf_value *base = field(event, "baddr", CTF_UNSIGNED);
	struct process_source source;
	struct process *process;
	uint64_t key;

	if (symbols_find_source(symbols, event, &source, err))
		return -1;
	/* The objects of different processes must not be taken for one another's. */
	if (!base || !source.is_known)
		return 0;
	key = process_of(&source, event);
	process = entry_for(symbols, &symbols->processes, table_key(key), sizeof(*process), err);
	if (!process)
		return -1;
	return handler_of(event->class)
		->take(symbols, &(struct news){ event, process, base->u }, err);
}

static void ignore_loss(void *context UNUSED, const struct ctf_loss *loss UNUSED)
{
}

static void ignore_damage(void *context UNUSED, const struct error *damage UNUSED)
{
}

int symbols_read(struct symbols *symbols, const struct ctf_source *source, struct error *err)
{
	const struct ctf_source quiet = { source->paths, source->path_count, source->follow,
					  ignore_loss, ignore_damage };
	const struct ctf_event *event;
	int result;

	if (symbols->reader) {
		if (ctf_reader_refresh(symbols->reader, err))
			return -1;
	} else {
		symbols->reader = ctf_reader_open(&quiet, err);
		if (!symbols->reader)
			return -1;
		ctf_reader_select(symbols->reader,
				  &(struct ctf_selection){ CTF_ALL_TIME, is_wanted });
	}
	while ((result = ctf_reader_next(symbols->reader, &event, err)) > 0)
		if (take(symbols, event, err))
			return -1;
	if (!source->follow) {
		ctf_reader_close(symbols->reader);
		symbols->reader = NULL;
	}
	return result;
}

bool symbols_are_empty(const struct symbols *symbols)
{
	return !symbols->processes.count;
}

/* The first that had not ended by then, or NULL. */
static struct stay *stay_after(const struct place *place, int64_t time)
{
	size_t low = 0, high = place->stays.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (((struct stay *)place->stays.items[middle])->until <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < place->stays.count ? place->stays.items[low] : NULL;
}

static struct symbol_file *binary_of(struct symbols *symbols, const struct stay *stay)
{
	struct buffer key = { 0 };
	struct symbol_file *binary;
	struct error err;

	buffer_printf(&key, "%d%s%c", stay->is_pic, stay->path, '\0');
	buffer_append(&key, stay->build_id.data, stay->build_id.size);
	binary = key.failed ? NULL : table_find(&symbols->binaries, buffer_bytes(&key));
	if (!binary && !key.failed &&
	    (binary = symbol_file_create(stay->path, stay->build_id, stay->is_pic)) &&
	    table_add(&symbols->binaries, buffer_bytes(&key), binary, &err)) {
		symbol_file_free(binary);
		binary = NULL;
	}
	buffer_release(&key);
	return binary;
}

const struct location *symbols_locate(struct symbols *symbols, uint64_t process_key, int64_t time,
				      uint64_t address, enum address_kind kind)
{
	const struct process *process = table_find(&symbols->processes, table_key(process_key));
	const struct location *location;
	struct stay *best = NULL, *stay;
	const struct place *place;
	struct error problem;
	uint64_t base = 0;

	if (!process)
		return NULL;
	/* It may begin later than `time`: other threads fire while a dump is being made. */
	list_for_each(place, &process->places) {
		if (address - place->base < place->size && (stay = stay_after(place, time)) &&
		    (!best || stay->from < best->from)) {
			best = stay;
			base = stay->is_pic ? place->base : 0;
		}
	}
	if (!best || (!best->binary && !(best->binary = binary_of(symbols, best))))
		return NULL;
	problem.code = 0;
	location = symbol_file_locate(best->binary, address - base, kind, &problem);
	if (problem.code)
		symbols->on_problem(symbols->context, &problem);
	return location;
}

void location_append_binary(struct buffer *out, const struct location *location)
{
	buffer_printf(out, "%s%c0x%" PRIx64, location->binary, location->is_pic ? '+' : '@',
		      location->offset);
}

bool symbols_append_variable(struct symbols *symbols, struct buffer *out, uint64_t process,
			     int64_t time, uint64_t address)
{
	const struct location *location =
		symbols_locate(symbols, process, time, address, ADDRESS_DATA);

	if (!location || !location->symbol)
		return false;
	buffer_puts(out, location->symbol);
	if (location->symbol_offset)
		buffer_printf(out, "+0x%" PRIx64, location->symbol_offset);
	return true;
}
