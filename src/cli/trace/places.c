#include "cli/trace/places.h"

#include <stdlib.h>
#include <string.h>

#include "cli/trace/input.h"

static int add_path(struct list *paths, const char *path, struct error *err)
{
	char *copy = strdup(path);

	if (copy ? !list_append(paths, copy, err) : !error_no_memory(err))
		return 0;
	free(copy);
	return -1;
}

int places_find(const struct arguments *arguments, struct list *paths, struct error *err)
{
	arguments_for_each(option, arguments)
		if (option->id == INPUT_TRACE_PATH && add_path(paths, option->value, err))
			return -1;
	for (size_t i = 0; i < arguments->operand_count; i++)
		if (add_path(paths, arguments->operands[i], err))
			return -1;
	return paths->count ? 0 : error_set(err, EINVAL, "give the folder of a trace");
}
