#include "kernel/sources/objects.h"

#include <stdio.h>
#include <string.h>

#include "base/mapped.h"
#include "base/proc.h"

static struct object object_at(pid_t pid, const struct mapped *first)
{
	struct object object = { first->start, first->path };

	if (first->is_deleted)
		snprintf(object.way.text, sizeof(object.way), "/proc/%d/map_files/%lx-%lx", pid,
			 first->start, first->end);
	else
		snprintf(object.way.text, sizeof(object.way), "/proc/%d/root%s", pid, first->path);
	return object;
}

/* An object starts with the start of its file, and has code. No other file is ever opened. */
int objects_visit(pid_t pid, int (*visit)(const struct object *, void *context, struct error *),
		  void *context, struct error *err)
{
	struct mapped first = { 0 };
	struct buffer maps = { 0 };
	int result = proc_read(pid, "maps", &maps, err);

	for (char *rest = maps.data; !result && rest;) {
		const struct mapped mapped = mapped_parse(strsep(&rest, "\n"));
		struct object object;

		if (*mapped.path == '/' && !mapped.offset)
			first = mapped;
		if (!mapped.is_code || !first.path || strcmp(first.path, mapped.path) != 0 ||
		    first.is_deleted != mapped.is_deleted)
			continue;
		object = object_at(pid, &first);
		first.path = NULL;
		result = visit(&object, context, err);
	}
	buffer_release(&maps);
	return result;
}
