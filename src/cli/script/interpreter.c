#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "cli/script/commands.h"

/* With the CR of a script that was saved with CRLF. */
#define BLANKS " \t\r"

int interpreter_split_line(int *argc, char ***argv, struct error *err)
{
	static char **words;
	const char *executed = (const char *)getauxval(AT_EXECFN);
	char **given = *argv, *line, *word;
	int count = 0;

	if (*argc < 3 || !executed || strcmp(executed, given[2]) != 0 || !strpbrk(given[1], BLANKS))
		return 0;
	words = calloc(*argc + strlen(given[1]), sizeof(*words));
	if (!words)
		return error_no_memory(err);
	words[count++] = given[0];
	for (line = given[1]; (word = strsep(&line, BLANKS));)
		if (*word)
			words[count++] = word;
	memcpy(words + count, given + 2, (*argc - 2) * sizeof(*words));
	*argc += count - 2;
	*argv = words;
	return 0;
}
