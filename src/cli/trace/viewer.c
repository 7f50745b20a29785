#include "cli/trace/viewer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/trace/places.h"

static int execute(char *command, const struct list *paths, struct error *err)
{
	char **words = calloc(strlen(command) + paths->count + 1, sizeof(*words));
	size_t count = 0;

	if (!words)
		return error_no_memory(err);
	while ((words[count] = strsep(&command, " \t")))
		count += *words[count] != '\0';
	if (count) {
		memcpy(words + count, paths->items, paths->count * sizeof(*words));
		execvp(words[0], words);
		error_format_errno(err, "cannot run `%s`", words[0]);
	} else {
		error_format(err, EINVAL, "`--viewer` names no program");
	}
	free(words);
	return -1;
}

int viewer_run(const char *command, const struct arguments *arguments, struct error *err)
{
	struct places places = { 0 };
	char *copy = strdup(command);

	if (!copy)
		return error_no_memory(err);
	if (!places_find(arguments, &places, err))
		execute(copy, &places.paths, err);
	places_release(&places);
	free(copy);
	return -1;
}
