#include "cli/session/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "cli/report.h"
#include "cli/session/options.h"

static void warn_of_plugins(void)
{
	static const char *const variables[] = { "LTTNG_UST_CLOCK_PLUGIN",
						 "LTTNG_UST_GETCPU_PLUGIN" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (getenv(variables[i]))
			report_warning("%s is not supported: events get the real time and CPU",
				       variables[i]);
}

int settings_read_trace(const struct arguments *arguments, struct session *session,
			struct error *err)
{
	const struct given_option *format = arguments_find(arguments, OPTION_TRACE_FORMAT);
	const struct given_option *clock = arguments_find(arguments, OPTION_CLOCK);
	int choice;

	if (format && strcmp(format->value, "default") != 0) {
		if ((choice = option_choose(format, trace_format_names, err)) < 0)
			return -1;
		session->trace_format = choice;
	}
	if (clock) {
		if ((choice = option_choose(clock, session_clock_names, err)) < 0)
			return -1;
		session->clock = choice;
	}
	warn_of_plugins();
	return 0;
}

/* Zero and what is out of reach stay as they are, for validation to refuse. */
static void round_to_power_of_two(uint64_t *value, uint64_t least, const char *what)
{
	if (!*value || *value > CHANNEL_MAX_RING_SIZE)
		return;
	while (least < *value)
		least *= 2;
	if (least != *value)
		report_warning("the %s is rounded up from %s to %s", what,
			       format_count(*value).text, format_count(least).text);
	*value = least;
}

int settings_read_buffer_size(const struct arguments *arguments, struct channel *channel,
			      struct error *err)
{
	arguments_for_each(option, arguments)
		if ((option->id == OPTION_SUBBUF_SIZE &&
		     parse_size(option->value, &channel->subbuf_size, err)) ||
		    (option->id == OPTION_NUM_SUBBUF &&
		     parse_count(option->value, &channel->subbuf_count, err)))
			return error_prefix(err, "wrong value for `--%s`", option->name);
	round_to_power_of_two(&channel->subbuf_size, SUBBUF_MIN_SIZE, "size of a sub-buffer");
	round_to_power_of_two(&channel->subbuf_count, 1, "number of sub-buffers");
	return 0;
}

static int add_context(enum trace_domain domain, struct list *contexts, const char *type,
		       const char *events, struct error *err)
{
	struct channel_context context;
	int result = channel_context_parse(domain, type, &context, err);

	context.events = (char *)events;
	if (!result && !channel_contexts_cover(contexts, &context) &&
	    !schema_append(&channel_context_schema, contexts, &context, err))
		result = -1;
	free(context.name);
	return result;
}

int settings_add_contexts(enum trace_domain domain, struct list *contexts, const char *types,
			  const char *events, struct error *err)
{
	struct list names = { 0 };
	int result = names_split(types, &names, err);

	for (size_t i = 0; !result && i < names.count; i++)
		result = add_context(domain, contexts, names.items[i], events, err);
	list_release(&names, free);
	return result;
}
