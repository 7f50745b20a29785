#include <stdio.h>

#include "cli/mi/reports.h"
#include "cli/session/commands.h"
#include "cli/session/listing.h"
#include "ctl/client.h"

enum {
	DOMAIN = 'd',
	FIELDS = 'f',
	SYSCALL = 'S',
};

static const struct command_option options[] = {
	{ OPTION_USERSPACE, "userspace", NULL, "Without SESSION, show running programs' events" },
	{ OPTION_KERNEL, "kernel", NULL, "Without SESSION, show the kernel's tracepoints" },
	{ SYSCALL, "syscall", NULL, "With --kernel, show its system calls instead" },
	{ FIELDS, "fields", NULL, "Show the fields of those events too" },
	{ DOMAIN, "domain", NULL, "Show the domains of sessions, without their channels" },
	LISTING_OPTIONS,
	{ 0 },
};

static int show_sessions(struct tree *tree, bool with_domains, struct error *err)
{
	struct list sessions = { 0 };
	struct session *session;

	if (ctl_list_sessions(&sessions, err))
		return -1;
	if (mi_output)
		mi_sessions(&sessions, with_domains ? VIEW_OUTLINE : VIEW_BRIEF);
	else if (!sessions.count)
		puts("There is no session; `sillage create` makes one.");
	else
		list_for_each(session, &sessions)
			list_session(tree, session,
				     with_domains ? LISTING_DOMAIN_TITLES : LISTING_SESSION,
				     (struct listing_choice){ 0 });
	schema_release_list(&session_schema, &sessions);
	return STATUS_OK;
}

static int show_events(struct tree *tree, bool with_fields, struct error *err)
{
	struct inventory inventory;
	int result = STATUS_OK;

	if (ctl_get_inventory(with_fields, &inventory, err))
		return -1;
	if (mi_output)
		result = list_events_for_programs(&inventory, err);
	else if (inventory.applications.count)
		result = list_events(tree, &inventory, err);
	else
		puts("No instrumented program is running.");
	schema_release(&inventory_schema, &inventory);
	return result;
}

static int show_kernel_events(struct tree *tree, bool are_calls, bool with_fields,
			      struct error *err)
{
	struct list events = { 0 };

	if (ctl_list_kernel_events(are_calls ? RULE_SYSCALL : RULE_KERNEL_TRACEPOINT, with_fields,
				   &events, err))
		return -1;
	if (mi_output)
		mi_kernel_events(&events, are_calls);
	else
		list_kernel_events(tree, &events, are_calls);
	schema_release_list(&event_info_schema, &events);
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *name = arguments->operands[0];
	bool of_apps = !name && arguments_find(arguments, OPTION_USERSPACE);
	bool of_kernel = !name && arguments_find(arguments, OPTION_KERNEL);
	bool of_calls = arguments_find(arguments, SYSCALL) != NULL;
	bool with_domains = arguments_find(arguments, DOMAIN) != NULL;
	bool with_fields = arguments_find(arguments, FIELDS) != NULL;
	struct tree tree;
	int result = STATUS_OK;

	if (arguments_limit(arguments, 1, err))
		return -1;
	if (with_fields && !of_apps && !of_kernel)
		return error_set(
			err, EINVAL,
			"`--fields` goes with `--userspace` or `--kernel`, and no session");
	if (of_calls && !of_kernel)
		return error_set(err, EINVAL, "`--syscall` goes with `--kernel` and no session");
	if (name)
		return listing_show_session(arguments, name,
					    with_domains ? LISTING_DOMAINS : LISTING_CHANNELS, err);
	arguments_for_each(option, arguments)
		if (option->id == OPTION_CHANNEL || option->id == LISTING_MAP_CHANNEL)
			return error_set(err, EINVAL, "`--%s` needs the name of a session",
					 option->name);
	if (listing_begin(arguments, &tree, err))
		return -1;
	if (of_kernel)
		result = show_kernel_events(&tree, of_calls, with_fields, err);
	if (of_apps && !result)
		result = show_events(&tree, with_fields, err);
	if (!of_kernel && !of_apps)
		result = show_sessions(&tree, with_domains, err);
	return tree_finish(&tree, err) ? -1 : result;
}

const struct command list_command = {
	.name = "list",
	.summary = "Show sessions, or the events that programs and the kernel offer",
	.usage = "[OPTIONS] [SESSION]",
	.description =
		"Shows every session in brief, or SESSION with its channels, rules and losses. With\n"
		"--userspace alone, shows the events of the instrumented programs that are running;\n"
		"with --kernel alone, those of the kernel. With SESSION, these choose its domains.",
	.example = "sillage list --userspace --fields",
	.options = options,
	.run = run,
	.wrong_option_status = STATUS_UNKNOWN_COMMAND,
};
