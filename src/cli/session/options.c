#include "cli/session/options.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/session/current.h"
#include "event/level.h"

char *options_session_name(const struct arguments *arguments, struct error *err)
{
	if (arguments_exclude(arguments, OPTION_USERSPACE, OPTION_KERNEL, err))
		return NULL;
	if (arguments_find(arguments, OPTION_USERSPACE) || arguments_find(arguments, OPTION_KERNEL))
		return session_name_or_current(arguments_value(arguments, OPTION_SESSION), err);
	error_format(
		err, EINVAL,
		"the tracing domain is missing\nAdd `--userspace` (`-u`) or `--kernel` (`-k`).");
	return NULL;
}

enum trace_domain options_domain(const struct arguments *arguments)
{
	return arguments_find(arguments, OPTION_KERNEL) ? DOMAIN_KERNEL : DOMAIN_USER;
}

int options_output(const struct arguments *arguments, const char *url, char **output,
		   struct error *err)
{
	const char *control = arguments_value(arguments, OPTION_CTRL_URL);
	const char *data = arguments_value(arguments, OPTION_DATA_URL);

	if (!control != !data)
		return error_set(err, EINVAL, "`--ctrl-url` and `--data-url` go together");
	if (control && url)
		return error_set(err, EINVAL,
				 "`--ctrl-url` cannot go with another output, `%.255s`", url);
	if (!control && !url)
		return 0;
	*output = output_resolve(control ?: url, data, err);
	return *output ? 0 : -1;
}

int names_split(const char *text, struct list *names, struct error *err)
{
	for (const char *next = text;; next++) {
		const char *start = next + strspn(next, BLANKS);
		char *name;

		next = strchrnul(start, ',');
		if (next == start)
			return error_set(err, EINVAL, "`%.255s` has an empty name", text);
		name = strndup(start, (size_t)(next - start));
		if (!name || list_append(names, text_trim(name), err)) {
			free(name);
			return error_no_memory(err);
		}
		if (!*next)
			return 0;
	}
}

int options_names(const struct arguments *arguments, const char *what, struct list *names,
		  struct error *err)
{
	if (!arguments->operand_count)
		return error_set(err, EINVAL, "%s is missing", what);
	if (arguments->operand_count > 1)
		return error_set(err, EINVAL,
				 "unexpected argument `%.255s`\n"
				 "Join several names with commas, and quote any `*` for the shell.",
				 arguments->operands[1]);
	return names_split(arguments->operands[0], names, err);
}

int option_require(const struct given_option *option, const char *ours, const char *const *others,
		   struct error *err)
{
	const char *const choices[] = { ours, NULL };

	for (; *others; others++)
		if (glob_match(*others, option->value))
			return error_set(err, ENOTSUP, "`--%s=%s` is not supported; only `%s` is",
					 option->name, option->value, ours);
	return option_choose(option, choices, err);
}

int option_user(const struct given_option *option, uint32_t *user, struct error *err)
{
	const struct passwd *entry;
	uint64_t id;

	if (!parse_count(option->value, &id, err) && id < UINT32_MAX) {
		*user = (uint32_t)id;
		return 0;
	}
	entry = getpwnam(option->value);
	if (!entry)
		return error_set(err, EINVAL, "`--%s` cannot be `%.255s`: there is no such user",
				 option->name, option->value);
	*user = entry->pw_uid;
	return 0;
}

int parse_level(const char *name, int32_t *level, struct error *err)
{
	*level = level_from_name(name);
	if (*level >= 0)
		return 0;
	return error_set(err, EINVAL, "`%.64s` is not a log level; the levels are\n" LEVEL_NAMES,
			 name);
}
