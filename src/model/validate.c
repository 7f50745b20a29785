#include "model/validate.h"

#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "base/glob.h"
#include "base/units.h"
#include "event/class.h"
#include "event/level.h"

#define TEXT_MAX 255

_Static_assert(SESSION_MAX_NAME <= TEXT_MAX && CLASS_MAX_NAME <= TEXT_MAX, "names must fit");

int text_validate(const char *what, const char *text, size_t most, struct error *err)
{
	wchar_t wide[TEXT_MAX];
	char *in = (char *)text, *out = (char *)wide;
	size_t in_size = strlen(text), out_size = sizeof(wide), converted;
	iconv_t decoder;

	if (!in_size)
		return error_set(err, EINVAL, "%s cannot be empty", what);
	if (in_size > most)
		return error_set(err, ENAMETOOLONG,
				 "%s has at most %zu bytes, and this one has %zu", what, most,
				 in_size);
	decoder = iconv_open("WCHAR_T", "UTF-8");
	if ((intptr_t)decoder == -1)
		return error_errno(err, "cannot check %s", what);
	converted = iconv(decoder, &in, &in_size, &out, &out_size);
	iconv_close(decoder);
	if (converted == (size_t)-1)
		return error_set(err, EILSEQ, "%s must be UTF-8 text", what);
	for (const wchar_t *at = wide; at < (wchar_t *)out; at++)
		if (*at < ' ' || (*at >= 0x7f && *at < 0xa0))
			return error_set(err, EINVAL, "%s cannot hold control characters", what);
	return 0;
}

int file_name_validate(const char *what, const char *name, size_t most, struct error *err)
{
	if (text_validate(what, name, most, err))
		return -1;
	if (strchr(name, '/'))
		return error_set(err, EINVAL,
				 "`%s` cannot be %s: it names files, so it cannot hold `/`", name,
				 what);
	if (name[0] == ' ' || name[strlen(name) - 1] == ' ')
		return error_set(err, EINVAL, "`%s` cannot be %s: it begins or ends with a space",
				 name, what);
	return 0;
}

int folder_path_validate(const char *what, const char *path, struct error *err)
{
	if (path && path[0] != '/')
		return error_set(err, EINVAL, "%s must be absolute", what);
	/* The trace's own folders and file names go after it. */
	if (path && strlen(path) > PATH_MAX - 3 * NAME_MAX)
		return error_set(err, ENAMETOOLONG, "%s has at most %d bytes", what,
				 PATH_MAX - 3 * NAME_MAX);
	return 0;
}

static int check_exclusions(const struct event_rule *rule, struct error *err)
{
	const char *exclusion;

	if (rule->exclusions.count > RULE_MAX_EXCLUSIONS)
		return error_set(err, E2BIG, "a rule has at most %d exclusions",
				 RULE_MAX_EXCLUSIONS);
	if (rule->exclusions.count && !glob_has_wildcard(rule->pattern))
		return error_set(err, EINVAL,
				 "nothing can be excluded from `%s`, which names a single event\n"
				 "Exclusions go with a pattern that has a `*`.",
				 rule->pattern);
	list_for_each(exclusion, &rule->exclusions)
		if (text_validate("an exclusion", exclusion, CLASS_MAX_NAME, err))
			return -1;
	return 0;
}

static int check_location(const struct event_rule *rule, struct error *err)
{
	const struct probe_location *location = &rule->location;
	const bool is_in_file = rule->kind >= RULE_USER_PROBE;

	if (strpbrk(rule->pattern, "*\\"))
		return error_set(err, EINVAL,
				 "`%s` cannot name the event of a probe: it is a pattern",
				 rule->pattern);
	if (strlen(rule->pattern) > CLASS_MAX_NAME - strlen("_entry"))
		return error_set(err, ENAMETOOLONG, "the name of a probe has at most %zu bytes",
				 CLASS_MAX_NAME - strlen("_entry"));
	if (is_in_file ? !location->binary || !location->symbol || location->offset
		       : location->binary || (!location->symbol && !location->offset))
		return error_set(err, EINVAL, "a `%s` rule needs %s", rule_kind_names[rule->kind],
				 is_in_file ? "a file and a symbol" : "a symbol or an address");
	if (location->provider && rule->kind != RULE_USER_PROBE)
		return error_set(err, EINVAL, "a `%s` rule cannot be on a USDT note",
				 rule_kind_names[rule->kind]);
	if (is_in_file && (location->binary[0] != '/' || strlen(location->binary) >= PATH_MAX))
		return error_set(err, EINVAL,
				 "the path of a probed file must be absolute, and under %d bytes",
				 PATH_MAX);
	return 0;
}

static int check_kind(const struct event_rule *rule, struct error *err)
{
	const char *kind = rule_kind_names[rule->kind];

	if (event_rule_domain(rule) == DOMAIN_KERNEL &&
	    (rule->exclusions.count || rule->level_match))
		return error_set(err, EINVAL, "a `%s` rule cannot have %s", kind,
				 rule->level_match ? "a log level" : "exclusions");
	if (rule->side && rule->kind != RULE_SYSCALL)
		return error_set(err, EINVAL, "a `%s` rule has no entry and exit to choose from",
				 kind);
	if (event_rule_is_probe(rule))
		return check_location(rule, err);
	if (!schema_equal(&probe_location_schema, &rule->location, &(struct probe_location){ 0 }))
		return error_set(err, EINVAL, "a `%s` rule cannot have a location", kind);
	return 0;
}

int event_rule_validate(const struct event_rule *rule, struct error *err)
{
	if (text_validate("an event pattern", rule->pattern, CLASS_MAX_NAME, err))
		return -1;
	if (rule->level < 0 || rule->level >= LEVEL_COUNT)
		return error_set(err, EINVAL, "there is no log level %d", rule->level);
	return check_kind(rule, err) ? -1 : check_exclusions(rule, err);
}

static int check_channel_name(const char *name, struct error *err)
{
	if (file_name_validate("a channel name", name, CHANNEL_MAX_NAME, err))
		return -1;
	if (name[0] == '.')
		return error_set(err, EINVAL,
				 "`%s` cannot be a channel name: "
				 "trace readers skip files that begin with a dot",
				 name);
	/* To LTTng, this name means the buffer that metadata goes through; we have none. */
	if (!strcmp(name, "metadata"))
		return error_set(
			err, EINVAL,
			"`metadata` cannot be a channel name: it names the trace's metadata");
	return 0;
}

static int check_buffers(const struct channel *channel, struct error *err)
{
	uint64_t size = channel->subbuf_size, count = channel->subbuf_count;

	if (size < SUBBUF_MIN_SIZE || __builtin_popcountll(size) != 1)
		return error_set(
			err, EINVAL,
			"the size of a sub-buffer is a power of two from %llu, not %" PRIu64,
			SUBBUF_MIN_SIZE, size);
	if (__builtin_popcountll(count) != 1)
		return error_set(err, EINVAL,
				 "the number of sub-buffers is a power of two, not %" PRIu64,
				 count);
	if (count > CHANNEL_MAX_RING_SIZE / size)
		return error_set(err, ERANGE,
				 "%s sub-buffer%s of %s would pass the limit of %s per CPU",
				 format_count(count).text, plural(count), format_size(size).text,
				 format_size(CHANNEL_MAX_RING_SIZE).text);
	if (channel->loss_mode == LOSS_OVERWRITE && count < 2)
		return error_set(err, EINVAL, "overwrite mode needs at least 2 sub-buffers");
	if (channel->loss_mode == LOSS_OVERWRITE && channel->blocking_timeout_us)
		return error_set(err, EINVAL,
				 "a channel in overwrite mode never waits, "
				 "so it cannot have a blocking timeout");
	return 0;
}

static int check_periods(const struct channel *channel, struct error *err)
{
	const int64_t timeout = channel->blocking_timeout_us;
	const struct {
		const char *name;
		uint64_t us;
	} periods[] = {
		{ "blocking timeout", timeout == BLOCK_FOREVER ? 0 : (uint64_t)timeout },
		{ "switch timer", channel->switch_timer_us },
		{ "read timer", channel->read_timer_us },
		{ "monitor timer", channel->monitor_timer_us },
		{ "watchdog timer", channel->watchdog_timer_us },
	};

	for (size_t i = 0; i < ARRAY_SIZE(periods); i++)
		if (periods[i].us > CHANNEL_MAX_PERIOD_US)
			return error_set(err, ERANGE, "the %s is at most %s microseconds (24 days)",
					 periods[i].name, format_count(CHANNEL_MAX_PERIOD_US).text);
	return 0;
}

static int check_kernel_channel(const struct channel *channel, struct error *err)
{
	const struct {
		bool is_asked;
		const char *what;
	} absent[] = {
		{ channel->blocking_timeout_us, "a blocking timeout: the kernel cannot wait" },
		{ channel->ownership != BUFFERS_PER_USER, "buffers for each process" },
		{ channel->allocation != BUFFERS_PER_CPU, "one buffer for all CPUs" },
		{ channel->is_on_demand, "pages on demand" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		if (absent[i].is_asked)
			return error_set(err, EINVAL, "a kernel channel cannot have %s",
					 absent[i].what);
	return 0;
}

int channel_validate(const struct channel *channel, struct error *err)
{
	const struct event_rule *rule;

	if (check_channel_name(channel->name, err) || check_buffers(channel, err) ||
	    check_periods(channel, err) ||
	    disk_limits_validate(&channel->limits, channel->subbuf_size, err) ||
	    (channel->domain == DOMAIN_KERNEL ? check_kernel_channel(channel, err)
					      : channel_contexts_validate(&channel->contexts, err)))
		return -1;
	list_for_each(rule, &channel->rules) {
		if (event_rule_validate(rule, err))
			return -1;
		if (event_rule_domain(rule) != channel->domain)
			return error_set(err, EINVAL, "the %s channel `%s` cannot have a `%s` rule",
					 domain_names[channel->domain], channel->name,
					 rule_kind_names[rule->kind]);
	}
	return 0;
}

int channel_validate_mode(const struct channel *channel, const struct session *session,
			  struct error *err)
{
	if (session->is_snapshot && channel->blocking_timeout_us)
		return error_set(err, EINVAL,
				 "nothing drains the buffers of a session in snapshot mode, "
				 "so a channel cannot wait for room");
	if (session->is_snapshot && (channel->limits.file_size || channel->limits.disk_size))
		return error_set(err, EINVAL,
				 "a session in snapshot mode has no trace files to limit\n"
				 "Limit each snapshot with `sillage snapshot --max-size`.");
	if (is_relay_url(session->output_path) && channel->limits.disk_size)
		return error_set(err, ENOTSUP,
				 "a relay cannot keep a trace within `--max-disk-size`\n"
				 "Use `--tracefile-size` and `--tracefile-count`.");
	return 0;
}

int session_name_validate(const char *name, struct error *err)
{
	return file_name_validate("a session name", name, SESSION_MAX_NAME, err);
}

static int check_live(const struct session *session, struct error *err)
{
	if (!session->live_timer_us)
		return 0;
	if (session->is_snapshot || !is_relay_url(session->output_path))
		return error_set(err, EINVAL,
				 "a live session sends its trace to a relay, so it cannot %s",
				 session->is_snapshot	? "be in snapshot mode"
				 : session->output_path ? "write to a folder"
							: "be without an output");
	if (session->live_timer_us > UINT32_MAX)
		return error_set(err, ERANGE, "the live timer is at most %s microseconds",
				 format_count(UINT32_MAX).text);
	return 0;
}

int session_validate(const struct session *session, struct error *err)
{
	const struct channel *channel;

	if (session_name_validate(session->name, err) ||
	    output_validate("the output path", session->output_path, err) ||
	    check_live(session, err) ||
	    folder_path_validate("the path of shared memory", session->shm_path, err) ||
	    trackers_validate(&session->trackers, DOMAIN_USER, err) ||
	    trackers_validate(&session->kernel_trackers, DOMAIN_KERNEL, err))
		return -1;
	list_for_each(channel, &session->channels)
		if (channel_validate(channel, err) || channel_validate_mode(channel, session, err))
			return -1;
	return 0;
}
