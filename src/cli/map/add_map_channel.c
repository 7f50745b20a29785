#include <stdlib.h>
#include <string.h>

#include "cli/map/commands.h"
#include "cli/report.h"
#include "cli/session/current.h"
#include "cli/session/options.h"
#include "ctl/triggers.h"

enum {
	TYPE = 't',
	VALUE_TYPE = OPTION_FIRST_OWN,
	MAX_KEY_COUNT,
	OWNERSHIP,
	DEAD_POLICY,
	UPDATE_POLICY,
};

static const struct command_option options[] = {
	{ TYPE, "type", "TYPE", "Count `user` or `kernel` events (required)" },
	{ OPTION_SESSION, "session", "SESSION", "Add to SESSION, not to the current session" },
	{ MAX_KEY_COUNT, "max-key-count", "COUNT", "Make room for COUNT keys (default 4096)" },
	{ VALUE_TYPE, "value-type", "TYPE",
	  "`signed-int-32`, `signed-int-64` or `signed-int-max` (default)" },
	{ OWNERSHIP, "buffer-ownership", "OWNER",
	  "Counters for each `user` (default) or `process`" },
	{ DEAD_POLICY, "dead-process-policy", "POLICY",
	  "When a process ends: `sum-into-shared` (default) or `drop`" },
	{ UPDATE_POLICY, "update-policy", "POLICY",
	  "Add one `per-event` (default) or one `per-rule-match`" },
	{ 0 },
};

static int read_settings(const struct arguments *arguments, struct map_channel *channel,
			 struct error *err)
{
	const struct given_option *type = arguments_find(arguments, TYPE);
	const struct given_option *count = arguments_find(arguments, MAX_KEY_COUNT);
	int domain, value_type, ownership, dead_policy, update_policy;

	if (!type)
		return error_set(
			err, EINVAL,
			"the type of the map channel is missing\nAdd `--type=user` or `--type=kernel`.");
	if ((domain = option_choose(type, domain_names, err)) < 0 ||
	    (count && option_number(count, 0, &channel->max_key_count, err)) ||
	    (value_type = arguments_choose(arguments, VALUE_TYPE, map_value_type_names, err)) < 0 ||
	    (ownership = arguments_choose(arguments, OWNERSHIP, map_ownership_names, err)) < 0 ||
	    (dead_policy = arguments_choose(arguments, DEAD_POLICY, map_dead_policy_names, err)) <
		    0 ||
	    (update_policy =
		     arguments_choose(arguments, UPDATE_POLICY, map_update_policy_names, err)) < 0)
		return -1;
	if (domain == DOMAIN_KERNEL && arguments_find(arguments, OWNERSHIP))
		return error_set(err, EINVAL, "`--buffer-ownership` goes with `--type=user`");
	if (ownership != MAP_PER_PROCESS && arguments_find(arguments, DEAD_POLICY))
		return error_set(err, EINVAL,
				 "`--dead-process-policy` goes with `--buffer-ownership=process`");
	channel->domain = domain;
	channel->value_type = value_type;
	channel->ownership = ownership;
	channel->dead_policy = dead_policy;
	channel->update_policy = update_policy;
	return map_channel_validate(channel, err);
}

static int run(struct arguments *arguments, struct error *err)
{
	struct map_channel *channel = map_channel_create(arguments->operands[0]);
	char *session = NULL;
	int result = -1;

	if (!channel)
		return error_no_memory(err);
	if (!arguments_limit(arguments, 1, err) && !read_settings(arguments, channel, err))
		session = session_name_or_current(arguments_value(arguments, OPTION_SESSION), err);
	if (session && !ctl_add_map_channel(session, channel, err)) {
		report_progress("Added %smap channel `%s` to session `%s`.",
				domain_adjective(channel->domain), channel->name, session);
		result = STATUS_OK;
	}
	free(session);
	map_channel_free(channel);
	return result;
}

const struct command add_map_channel_command = {
	.name = "add-map-channel",
	.summary = "Add a set of counters to a session",
	.usage = "--type=(user | kernel) [OPTIONS] [CHANNEL]",
	.description =
		"Adds a map channel to a session, even one that is started. It holds a counter for\n"
		"each key on each CPU, and records nothing. Triggers with the action\n"
		"`incr-map-value` choose what is counted (see `sillage help add-trigger`). Without\n"
		"CHANNEL, a name is chosen. The settings cannot change later.",
	.example = "sillage add-map-channel --type=user --buffer-ownership=process counters",
	.options = options,
	.run = run,
};
