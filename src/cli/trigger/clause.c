#include "cli/trigger/clause.h"

#include <string.h>

#include "base/units.h"

const struct given_option *clause_require(const struct clause *clause, int id, const char *spelling,
					  struct error *err)
{
	const struct given_option *option = arguments_find(&clause->arguments, id);

	if (!option)
		error_format(err, EINVAL, "`%s` needs `%s` after it", clause->title, spelling);
	return option;
}

int clause_copy(const struct clause *clause, int id, const char *spelling, char **text,
		struct error *err)
{
	const char *value = arguments_value(&clause->arguments, id);

	if (spelling && !clause_require(clause, id, spelling, err))
		return -1;
	return !value || (*text = strdup(value)) ? 0 : error_no_memory(err);
}

int clause_require_user(const struct clause *clause, int id, const char *spelling,
			struct error *err)
{
	static const char *const others[] = {
		"kernel", "kernel:*",	    "syscall", "syscall:*", "kprobe",
		"jul",	  "jul:logging",    "log4j",   "log4j2",    "log4j*:logging",
		"python", "python:logging", NULL,
	};
	const struct given_option *option = clause_require(clause, id, spelling, err);

	return option ? option_require(option, "user", others, err) : -1;
}

int clause_size(const struct clause *clause, int id, uint64_t *size, struct error *err)
{
	const struct given_option *option = arguments_find(&clause->arguments, id);

	if (option && parse_size(option->value, size, err))
		return error_prefix(err, "wrong value for `--%s`", option->name);
	return 0;
}
