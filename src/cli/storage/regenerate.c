#include <stdlib.h>
#include <string.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/current.h"
#include "cli/session/options.h"
#include "cli/storage/commands.h"
#include "ctl/storage.h"

static const struct command_option options[] = { SESSION_OPTION, { 0 } };

static const struct target {
	const char *name, *noun;
	int (*regenerate)(const char *session, struct error *err);
} targets[] = {
	{ "metadata", "metadata", ctl_regenerate_metadata },
	{ "statedump", "state dump", ctl_regenerate_statedump },
};

static int regenerate(const struct arguments *arguments, const struct target *target,
		      struct error *err)
{
	char *session = session_name_or_current(arguments_value(arguments, OPTION_SESSION), err);
	int result = session ? target->regenerate(session, err) : -1;

	mi_regenerate(target->name);
	if (!result)
		report_progress("Regenerated the %s of session `%s`.", target->noun, session);
	free(session);
	return result;
}

static int run(struct arguments *arguments, struct error *err)
{
	if (arguments_limit(arguments, 1, err))
		return -1;
	for (size_t i = 0; arguments->operand_count && i < ARRAY_SIZE(targets); i++)
		if (!strcmp(targets[i].name, arguments->operands[0]))
			return regenerate(arguments, &targets[i], err);
	return error_set(err, EINVAL, "say what to regenerate: `metadata` or `statedump`");
}

const struct command regenerate_command = {
	.name = "regenerate",
	.summary = "Renew a session's metadata or state dump",
	.usage = "[--session=SESSION] (metadata | statedump)",
	.description =
		"`metadata` measures the wall clock again, as is needed after it was set, and\n"
		"rewrites the metadata of the current chunk. `statedump` has each program record its\n"
		"state again at its next tracepoint, since a flight recorder loses the first dump.",
	.example = "sillage regenerate statedump",
	.options = options,
	.run = run,
};
