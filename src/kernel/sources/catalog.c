#include "kernel/catalog.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/text.h"
#include "kernel/sources/check.h"
#include "kernel/sources/dump.h"
#include "kernel/sources/syscalls.h"
#include "kernel/sources/tracepoint.h"

#define MOST_LIST_SIZE (16 << 20)

struct kernel_catalog {
	struct arena arena;
	struct list syscalls;
	int tracefs;
	struct type_index index;
	struct table tracepoints; /* struct listed by "SYSTEM:NAME" */
	struct table names;	  /* the same, by their events' names */
};

/* Its format is read only once it is wanted. */
struct listed {
	const char *system, *name, *event_name;
	struct kernel_event event;
};

struct kernel_catalog *kernel_catalog_create(struct error *err)
{
	struct kernel_catalog *catalog = calloc(1, sizeof(*catalog));

	if (!catalog) {
		error_no_memory(err);
		return NULL;
	}
	catalog->tracefs = -1;
	return catalog;
}

void kernel_catalog_destroy(struct kernel_catalog *catalog)
{
	if (!catalog)
		return;
	if (catalog->tracefs >= 0)
		close(catalog->tracefs);
	table_release(&catalog->tracepoints, NULL);
	table_release(&catalog->names, NULL);
	type_index_release(&catalog->index);
	list_release(&catalog->syscalls, NULL);
	arena_release(&catalog->arena);
	free(catalog);
}

int kernel_catalog_syscalls(struct kernel_catalog *catalog, const char *pattern,
			    enum kernel_syscall_side sides, struct list *events, struct error *err)
{
	const char *translation = syscall_translate(pattern);
	struct kernel_event *event;

	if (!catalog->syscalls.count &&
	    syscalls_describe(&catalog->arena, &catalog->syscalls, err)) {
		list_release(&catalog->syscalls, NULL);
		return -1;
	}
	list_for_each(event, &catalog->syscalls) {
		const char *name = kernel_syscall_name(event);

		if (sides & (event->sites->kind == KERNEL_SYSCALL_ENTRY ? KERNEL_AT_ENTRY
									: KERNEL_AT_EXIT) &&
		    (glob_match(pattern, name) || glob_match(translation, name)) &&
		    list_append(events, event, err))
			return -1;
	}
	return 0;
}

static struct listed *add_listed(struct kernel_catalog *catalog, const char *line,
				 struct error *err)
{
	struct draft draft = { &catalog->arena };
	struct listed *listed = draft_alloc(&draft, sizeof(*listed));
	int length = (int)strcspn(line, ":");
	const char *system = draft_text(&draft, "%.*s", length, line);
	const char *name = draft_text(&draft, "%s", line + length + 1), *event_name;
	char text[CLASS_MAX_NAME + 1];

	tracepoint_lttng_name(system, name, text, sizeof(text));
	event_name = table_find(&catalog->names, text_bytes(text))
			     ? draft_text(&draft, "%s_%s", system, text)
			     : draft_text(&draft, "%s", text);
	if (draft.failed) {
		error_no_memory(err);
		return NULL;
	}
	*listed = (struct listed){ system, name, event_name };
	if (!table_find(&catalog->names, text_bytes(event_name)) &&
	    table_add(&catalog->names, text_bytes(event_name), listed, err))
		return NULL;
	return table_add(&catalog->tracepoints, text_bytes(line), listed, err) ? NULL : listed;
}

static int describe(struct kernel_catalog *catalog, struct listed *listed, struct error *err)
{
	struct tracepoint tracepoint = {
		listed->system, listed->name, &catalog->index, { &catalog->arena }
	};

	if (!catalog->index.types && type_index_load(&catalog->index, err))
		return -1;
	if (tracepoint_read_format(&tracepoint, catalog->tracefs, err))
		return -1;
	tracepoint_make_raw(&tracepoint);
	tracepoint_follow_lttng(&tracepoint);
	if (draft_finish(&tracepoint.draft, listed->event_name, &tracepoint.site, 1, &listed->event,
			 err))
		return -1;
	listed->event.provider = listed->system;
	return 0;
}

/* Probes that other tools have defined are listed too, as "p:SYSTEM/NAME ...". */
static bool is_dynamic(const struct listed *listed, const struct buffer *definitions)
{
	char text[2 * CLASS_MAX_NAME];

	snprintf(text, sizeof(text), ":%s/%s ", listed->system, listed->name);
	return !strcmp(listed->system, "synthetic") ||
	       !strncmp(listed->system, "user_events", strlen("user_events")) ||
	       (definitions->size && strstr(definitions->data, text));
}

/* `line` is "SYSTEM:NAME". The kernel's own spellings find an event too. */
static int consider(struct kernel_catalog *catalog, const char *line, const char *pattern,
		    const struct buffer *definitions, struct list *events, struct error *err)
{
	struct listed *listed;

	if (!strchr(line, ':') || !strncmp(line, "syscalls:", strlen("syscalls:")))
		return 0;
	listed = table_find(&catalog->tracepoints, text_bytes(line));
	if (!listed)
		listed = add_listed(catalog, line, err);
	if (!listed)
		return -1;
	if (!glob_match(pattern, strchr(pattern, ':') ? line : listed->event_name) &&
	    strcmp(pattern, listed->name) != 0)
		return 0;
	if (is_dynamic(listed, definitions))
		return 0;
	if (!listed->event.sites && describe(catalog, listed, err))
		return -1;
	return list_append(events, &listed->event, err);
}

static int read_list(const struct kernel_catalog *catalog, const char *name, struct buffer *text,
		     struct error *err)
{
	int fd = openat(catalog->tracefs, name, O_RDONLY | O_CLOEXEC);
	int result = fd_read_all(fd, path_join("tracefs", name).text, MOST_LIST_SIZE, text, err);

	if (fd >= 0)
		close(fd);
	return result;
}

/* The list is read each time, since modules bring tracepoints. */
int kernel_catalog_tracepoints(struct kernel_catalog *catalog, const char *pattern,
			       struct list *events, struct error *err)
{
	struct buffer lines = { 0 }, definitions = { 0 };
	int result;

	if (catalog->tracefs < 0)
		catalog->tracefs = tracefs_open(err);
	if (catalog->tracefs < 0)
		return -1;
	result = read_list(catalog, "available_events", &lines, err);
	if (!result && read_list(catalog, "dynamic_events", &definitions, err) &&
	    err->code != ENOENT)
		result = -1;
	for (char *rest = lines.data; !result && rest;)
		result = consider(catalog, strsep(&rest, "\n"), pattern, &definitions, events, err);
	for (size_t i = 0; !result && i < DUMP_EVENT_COUNT; i++)
		if (glob_match(pattern, dump_events[i].class.name))
			result = list_append(events, (void *)&dump_events[i], err);
	buffer_release(&lines);
	buffer_release(&definitions);
	return result;
}
