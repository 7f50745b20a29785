#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "cli/session/settings.h"
#include "cli/storage/limits.h"
#include "ctl/client.h"
#include "model/validate.h"

enum {
	DISCARD = OPTION_FIRST_OWN,
	OVERWRITE,
	BLOCKING_TIMEOUT,
	SWITCH_TIMER,
	READ_TIMER,
	MONITOR_TIMER,
	WATCHDOG_TIMER,
	BUFFERS_UID,
	BUFFERS_PID,
	BUFFERS_GLOBAL,
	OWNERSHIP,
	ALLOCATION,
	PREALLOCATION,
	RECLAIM,
	OUTPUT,
};

static const struct command_option options[] = {
	DOMAIN_OPTIONS,
	{ DISCARD, "discard", NULL, "When buffers are full, drop new events (default)" },
	{ OVERWRITE, "overwrite", NULL, "When buffers are full, drop the oldest events" },
	{ BLOCKING_TIMEOUT, "blocking-timeout", "TIME", "Wait TIME, or `inf`, before discarding" },
	BUFFER_SIZE_OPTIONS("512k; per process, 16k; kernel, 1M"),
	FILE_RING_OPTIONS,
	DISK_SIZE_OPTION,
	{ SWITCH_TIMER, "switch-timer", "TIME", "Write part-filled sub-buffers every TIME" },
	{ READ_TIMER, "read-timer", "TIME", "Look for full sub-buffers every TIME" },
	{ MONITOR_TIMER, "monitor-timer", "TIME", "Kept and listed; statistics are always fresh" },
	{ WATCHDOG_TIMER, "watchdog-timer", "TIME",
	  "Kept and listed; no writer can stall a buffer" },
	{ OWNERSHIP, "buffer-ownership", "OWNER",
	  "For each `user` (default) or `process`; kernel, `system`" },
	{ BUFFERS_UID, "buffers-uid", NULL, "The same as --buffer-ownership=user" },
	{ BUFFERS_PID, "buffers-pid", NULL, "The same as --buffer-ownership=process" },
	{ BUFFERS_GLOBAL, "buffers-global", NULL, "The same as --buffer-ownership=system" },
	{ ALLOCATION, "buffer-allocation", "POLICY",
	  "`per-cpu` (default), or `per-channel` to share one" },
	{ PREALLOCATION, "buffer-preallocation", "POLICY",
	  "`preallocate` memory (default), or `on-demand`" },
	{ RECLAIM, "auto-reclaim-memory", "off", "Memory is kept (always)" },
	{ OUTPUT, "output", "mmap", "Buffers are shared memory (always)" },
	{ 0 },
};

static int parse_timeout(const char *text, uint64_t *value, struct error *err)
{
	if (!strcmp(text, "inf")) {
		*value = (uint64_t)BLOCK_FOREVER;
		return 0;
	}
	if (parse_duration(text, value, err))
		return -1;
	*value = MIN(*value, (uint64_t)INT64_MAX);
	return 0;
}

/* The options that set a 64-bit member of the channel. */
static const struct number_option {
	int id;
	size_t offset;
	int (*parse)(const char *text, uint64_t *value, struct error *err);
} number_options[] = {
	{ BLOCKING_TIMEOUT, offsetof(struct channel, blocking_timeout_us), parse_timeout },
	{ SWITCH_TIMER, offsetof(struct channel, switch_timer_us), parse_duration },
	{ READ_TIMER, offsetof(struct channel, read_timer_us), parse_duration },
	{ MONITOR_TIMER, offsetof(struct channel, monitor_timer_us), parse_duration },
	{ WATCHDOG_TIMER, offsetof(struct channel, watchdog_timer_us), parse_duration },
};

/* The options for which we have one of LTTng's values. */
static const struct fixed_option {
	int id;
	const char *ours, *others[3];
} fixed_options[] = {
	{ RECLAIM, "off", { "consumed", "older-than:*" } },
	{ OUTPUT, "mmap", { "splice" } },
};

struct settings {
	struct channel *channel;
	bool are_given;
};

static int read_option(const struct given_option *option, struct settings *settings,
		       struct error *err)
{
	/* LTTng's default for the kernel, which gives the same trace. */
	if (option->id == OUTPUT && settings->channel->domain == DOMAIN_KERNEL &&
	    !strcmp(option->value, "splice"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(fixed_options); i++)
		if (fixed_options[i].id == option->id)
			return option_require(option, fixed_options[i].ours,
					      fixed_options[i].others, err);
	for (size_t i = 0; i < ARRAY_SIZE(number_options); i++) {
		void *member = (char *)settings->channel + number_options[i].offset;

		if (number_options[i].id != option->id)
			continue;
		settings->are_given = true;
		if (number_options[i].parse(option->value, member, err))
			return error_prefix(err, "wrong value for `--%s`", option->name);
	}
	if (option->id == DISCARD || option->id == OVERWRITE) {
		settings->are_given = true;
		settings->channel->loss_mode =
			option->id == DISCARD ? LOSS_DISCARD : LOSS_OVERWRITE;
	}
	return 0;
}

/* Leaves the choice as it is if the option is not given. */
static int read_choice(const struct arguments *arguments, int id, const char *const *names,
		       int *choice, struct error *err)
{
	const struct given_option *option = arguments_find(arguments, id);

	return option && (*choice = option_choose(option, names, err)) < 0 ? -1 : 0;
}

/* The kernel has one set of buffers for the system, and only the kernel has. */
static int check_ownership(const struct arguments *arguments, struct error *err)
{
	const bool is_kernel = options_domain(arguments) == DOMAIN_KERNEL;

	arguments_for_each(option, arguments) {
		const bool has_value = option->id == OWNERSHIP;
		const bool is_system =
			has_value ? !strcmp(option->value, "system") : option->id == BUFFERS_GLOBAL;

		if (option->id >= BUFFERS_UID && option->id <= OWNERSHIP && is_system != is_kernel)
			return error_set(err, ENOTSUP, "`--%s%s%.64s` is not supported for %s",
					 option->name, has_value ? "=" : "",
					 has_value ? option->value : "",
					 is_kernel ? "the kernel" : "user space");
	}
	return 0;
}

static int read_policies(const struct arguments *arguments, struct settings *settings,
			 struct error *err)
{
	static const char *const preallocation_names[] = { "preallocate", "on-demand", NULL };
	int ownership =
		arguments_find(arguments, BUFFERS_PID) ? BUFFERS_PER_PROCESS : BUFFERS_PER_USER;
	int allocation = BUFFERS_PER_CPU, is_on_demand = false;
	struct channel *channel = settings->channel;

	if (check_ownership(arguments, err) ||
	    arguments_exclude(arguments, BUFFERS_UID, BUFFERS_PID, err) ||
	    (channel->domain == DOMAIN_USER &&
	     read_choice(arguments, OWNERSHIP, buffer_ownership_names, &ownership, err)) ||
	    read_choice(arguments, ALLOCATION, buffer_allocation_names, &allocation, err) ||
	    read_choice(arguments, PREALLOCATION, preallocation_names, &is_on_demand, err) ||
	    arguments_exclude(arguments, ownership == BUFFERS_PER_USER ? BUFFERS_PID : BUFFERS_UID,
			      OWNERSHIP, err))
		return -1;
	channel->ownership = ownership;
	channel->allocation = allocation;
	channel->is_on_demand = is_on_demand;
	if (ownership == BUFFERS_PER_PROCESS)
		channel->subbuf_size = SUBBUF_PROCESS_SIZE;
	arguments_for_each(option, arguments)
		settings->are_given |= option->id >= BUFFERS_UID && option->id <= PREALLOCATION;
	return 0;
}

static int read_settings(const struct arguments *arguments, struct settings *settings,
			 struct error *err)
{
	struct channel *channel = settings->channel;

	if (!channel)
		return error_no_memory(err);
	if (arguments_exclude(arguments, DISCARD, OVERWRITE, err) ||
	    read_policies(arguments, settings, err))
		return -1;
	arguments_for_each(option, arguments)
		if (read_option(option, settings, err))
			return -1;
	settings->are_given |= arguments_find(arguments, OPTION_SUBBUF_SIZE) ||
			       arguments_find(arguments, OPTION_NUM_SUBBUF);
	if (settings_read_buffer_size(arguments, channel, err) ||
	    limits_read(arguments, channel, err))
		return -1;
	settings->are_given |= channel->limits.file_size || channel->limits.disk_size;
	return 0;
}

/* In snapshot mode a channel overwrites, unless it is told otherwise. */
static int follow_mode(const struct arguments *arguments, const char *name, struct channel *channel,
		       struct error *err)
{
	struct session *session;

	if (arguments_find(arguments, DISCARD) || arguments_find(arguments, OVERWRITE) ||
	    channel->blocking_timeout_us)
		return 0;
	session = ctl_get_session(name, err);
	if (!session)
		return -1;
	if (session->is_snapshot)
		channel->loss_mode = LOSS_OVERWRITE;
	session_free(session);
	return 0;
}

static int make_channels(const struct list *names, const struct settings *settings,
			 struct list *channels, struct error *err)
{
	struct channel channel = *settings->channel;

	for (size_t i = 0; i < names->count; i++) {
		channel.name = names->items[i];
		if (channel_validate(&channel, err) ||
		    !schema_append(&channel_schema, channels, &channel, err))
			return -1;
	}
	return 0;
}

static void confirm(const char *session, const struct list *names, const struct settings *settings)
{
	const struct channel *channel = settings->channel;
	struct buffer bound = { 0 };
	const char *name;

	list_for_each(name, names)
		report_progress("Enabled %schannel `%s` in session `%s`.",
				domain_adjective(channel->domain), name, session);
	limits_describe(channel, &bound);
	if (bound.size)
		report_progress("On disk, %s takes at most %s.", names->count == 1 ? "it" : "each",
				bound.data);
	buffer_release(&bound);
	if (channel->blocking_timeout_us)
		report_progress("Only programs run with LTTNG_UST_ALLOW_BLOCKING set will wait.");
}

static int enable(const char *session, const struct list *names, const struct settings *settings,
		  struct error *err)
{
	struct list channels = { 0 };
	int result = make_channels(names, settings, &channels, err);

	if (!result)
		result = ctl_enable_channels(session, &channels, settings->are_given, err);
	schema_release_list(&channel_schema, &channels);
	if (!result) {
		mi_enabled_channels(session, settings->channel->domain, names);
		confirm(session, names, settings);
		return STATUS_OK;
	}
	return err->code == EEXIST ? report_failure(err, STATUS_WARNING) : -1;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct settings settings = { options_domain(arguments) == DOMAIN_KERNEL
					     ? kernel_channel_create(DEFAULT_CHANNEL_NAME)
					     : channel_create(DEFAULT_CHANNEL_NAME) };
	struct list names = { 0 };
	char *session = NULL;
	int result;

	if (!read_settings(arguments, &settings, err) &&
	    !options_names(arguments, "the name of the channel", &names, err))
		session = options_session_name(arguments, err);
	result = session && !follow_mode(arguments, session, settings.channel, err)
			 ? enable(session, &names, &settings, err)
			 : -1;
	free(session);
	list_release(&names, free);
	channel_free(settings.channel);
	return result;
}

const struct command enable_channel_command = {
	.name = "enable-channel",
	.summary = "Add a channel, or enable it again",
	.usage = "(--userspace | --kernel) [OPTIONS] CHANNEL[,CHANNEL]...",
	.description =
		"Adds channels to a session, even one that is started, or enables disabled ones.\n"
		"A channel is a ring of sub-buffers for each CPU; its settings cannot change later.\n"
		"SIZE and COUNT are rounded up to a power of two. TIME is in microseconds, or has\n"
		"a unit (20ms, 1s); 0 turns a timer off. A blocking timeout applies only to\n"
		"programs that have LTTNG_UST_ALLOW_BLOCKING set in their environment.",
	.example = "sillage enable-channel --userspace --subbuf-size=2M --switch-timer=1s big",
	.options = options,
	.run = run,
};
