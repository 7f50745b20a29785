#include <string.h>

#include "base/units.h"
#include "cli/trigger/clause.h"

const struct clause_syntax action_syntaxes[] = {
	[ACTION_NOTIFY] = { { CLAUSE_RATE } },
	[ACTION_INCREMENT] = { { OPTION_SESSION, OPTION_CHANNEL, CLAUSE_TYPE, CLAUSE_KEY } },
	[ACTION_START_SESSION] = { { CLAUSE_RATE }, true },
	[ACTION_STOP_SESSION] = { { CLAUSE_RATE }, true },
	[ACTION_ROTATE_SESSION] = { { CLAUSE_RATE }, true },
	[ACTION_SNAPSHOT_SESSION] = { { CLAUSE_RATE, CLAUSE_NAME, CLAUSE_MAX_SIZE, CLAUSE_PATH,
					CLAUSE_URL, OPTION_CTRL_URL, OPTION_DATA_URL },
				      true },
};

static int read_rate(const char *text, struct rate_policy *rate, struct error *err)
{
	for (enum rate_kind kind = 0; rate_names[kind]; kind++) {
		size_t length = strlen(rate_names[kind]);

		rate->kind = kind;
		if (!strncmp(text, rate_names[kind], length) && text[length] == ':' &&
		    !parse_count(text + length + 1, &rate->count, err) && rate->count)
			return 0;
	}
	return error_set(
		err, EINVAL,
		"`--rate-policy` cannot be `%.64s`: "
		"expecting `every:COUNT` or `once-after:COUNT`, with a COUNT of at least 1",
		text);
}

static int read_increment(const struct clause *clause, struct action *action, struct error *err)
{
	if (clause_copy(clause, OPTION_SESSION, "--session=SESSION", &action->session, err) ||
	    clause_copy(clause, OPTION_CHANNEL, "--channel=CHANNEL", &action->channel, err) ||
	    clause_domain(clause, CLAUSE_TYPE, "--type=user` or `--type=kernel", &action->domain,
			  err))
		return -1;
	return clause_copy(clause, CLAUSE_KEY, "--key=TEMPLATE", &action->key, err);
}

static int read_snapshot_output(const struct clause *clause, struct action *action,
				struct error *err)
{
	const char *url = arguments_value(&clause->arguments, CLAUSE_URL);
	const char *path = arguments_value(&clause->arguments, CLAUSE_PATH);

	if (arguments_exclude(&clause->arguments, CLAUSE_PATH, CLAUSE_URL, err) ||
	    clause_copy(clause, CLAUSE_NAME, NULL, &action->snapshot_name, err) ||
	    clause_size(clause, CLAUSE_MAX_SIZE, &action->snapshot_max_size, err))
		return -1;
	if (arguments_exclude(&clause->arguments, CLAUSE_PATH, OPTION_CTRL_URL, err) ||
	    options_output(&clause->arguments, url, &action->snapshot_path, err))
		return -1;
	return !path || (action->snapshot_path = path_resolve(path, err)) ? 0 : -1;
}

int action_read(const struct clause *clause, struct action *action, struct error *err)
{
	const char *rate = arguments_value(&clause->arguments, CLAUSE_RATE);

	if (rate && read_rate(rate, &action->rate, err))
		return -1;
	if (action->kind == ACTION_INCREMENT)
		return read_increment(clause, action, err);
	if (!action_syntaxes[action->kind].has_operand)
		return 0;
	if (!clause->arguments.operand_count)
		return error_set(err, EINVAL, "`%s` needs the name of a session after it",
				 clause->title);
	action->session = strdup(clause->arguments.operands[0]);
	if (!action->session)
		return error_no_memory(err);
	return action->kind == ACTION_SNAPSHOT_SESSION ? read_snapshot_output(clause, action, err)
						       : 0;
}
