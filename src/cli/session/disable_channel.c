#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "ctl/client.h"

static const struct command_option options[] = { DOMAIN_OPTIONS, { 0 } };

static int disable(const char *session, enum trace_domain domain, const struct list *names,
		   struct error *err)
{
	const char *name;

	if (ctl_disable_channels(session, domain, names, err))
		return report_failure(err, STATUS_WARNING);
	mi_disabled_channels(names);
	list_for_each(name, names)
		report_progress("Disabled %schannel `%s` in session `%s`.",
				domain_adjective(domain), name, session);
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct list names = { 0 };
	char *session = NULL;
	int result;

	if (!options_names(arguments, "the name of the channel", &names, err))
		session = options_session_name(arguments, err);
	result = session ? disable(session, options_domain(arguments), &names, err) : -1;
	free(session);
	list_release(&names, free);
	return result;
}

const struct command disable_channel_command = {
	.name = "disable-channel",
	.summary = "Stop recording to a channel",
	.usage = "(--userspace | --kernel) [OPTIONS] CHANNEL[,CHANNEL]...",
	.description =
		"Stops recording to channels. They keep their rules and what they recorded, and\n"
		"`sillage enable-channel` resumes.",
	.example = "sillage disable-channel --userspace big",
	.options = options,
	.run = run,
};
