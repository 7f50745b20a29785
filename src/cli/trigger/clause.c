#include "cli/trigger/clause.h"

#include <string.h>

#include "base/glob.h"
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

int clause_refuse_agents(const struct given_option *option, struct error *err)
{
	static const char *const agents[] = { "jul",	       "jul:logging",	 "log4j",
					      "log4j2",	       "log4j*:logging", "python",
					      "python:logging" };

	for (size_t i = 0; i < ARRAY_SIZE(agents); i++)
		if (glob_match(agents[i], option->value))
			return error_set(err, ENOTSUP,
					 "`--%s=%s` is not supported; only `user` and `kernel` are",
					 option->name, option->value);
	return 0;
}

int clause_domain(const struct clause *clause, int id, const char *spelling,
		  enum trace_domain *domain, struct error *err)
{
	const struct given_option *option = clause_require(clause, id, spelling, err);
	int choice;

	if (!option || clause_refuse_agents(option, err) ||
	    (choice = option_choose(option, domain_names, err)) < 0)
		return -1;
	*domain = choice;
	return 0;
}

int clause_size(const struct clause *clause, int id, uint64_t *size, struct error *err)
{
	const struct given_option *option = arguments_find(&clause->arguments, id);

	if (option && parse_size(option->value, size, err))
		return error_prefix(err, "wrong value for `--%s`", option->name);
	return 0;
}
