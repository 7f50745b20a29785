#include "cli/session/losses.h"

#include "base/units.h"
#include "cli/report.h"

#define FULL "its buffers were full\nUse a larger `--subbuf-size` or `--num-subbuf`"
#define KERNEL_FULL                                           \
	"its buffers were full, or the kernel skipped them\n" \
	"Use a larger `--subbuf-size` or `--num-subbuf`, or take fewer events."

static void warn_of_skipped(const char *kind, const char *name, const struct session *session,
			    uint64_t count)
{
	if (count)
		report_warning("%schannel `%s` of session `%s` may have missed up to %s event%s\n"
			       "The kernel skips an event that interrupts its own probe, "
			       "before any filter or tracker has judged it.",
			       kind, name, session->name, format_count(count).text, plural(count));
}

static void warn_of_channel(const struct session *session, const struct channel *channel,
			    bool is_recorder)
{
	const struct losses *lost = &channel->stats.lost;
	const bool is_kernel = channel->domain == DOMAIN_KERNEL;
	const char *full = is_recorder ? FULL ", or leave out `--discard`."
				       : FULL ", or `--blocking-timeout`.";
	const struct {
		uint64_t count;
		const char *explanation;
	} causes[] = {
		{ lost->buffer_full, is_kernel ? KERNEL_FULL : full },
		{ lost->too_large,
		  is_kernel ? "larger than a sub-buffer, or than 16 KiB"
			    : "too large for a sub-buffer\nUse a larger `--subbuf-size`." },
		{ lost->overwritten, "overwritten by newer ones\n"
				     "Use a larger `--subbuf-size` or `--num-subbuf`." },
		{ lost->unwritable, "the trace could not be written" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (causes[i].count)
			report_warning("%schannel `%s` of session `%s` lost %s event%s: %s",
				       domain_adjective(channel->domain), channel->name,
				       session->name, format_count(causes[i].count).text,
				       plural(causes[i].count), causes[i].explanation);
	if (channel->stats.unconfirmed)
		report_warning(
			"the relay was sent %s of those and confirmed none, so it may have some",
			format_count(channel->stats.unconfirmed).text);
	warn_of_skipped(domain_adjective(channel->domain), channel->name, session,
			channel->stats.skipped);
}

void losses_warn_of_map(const struct session *session, const struct map_channel *map)
{
	if (map->stats.is_full)
		report_warning("map channel `%s` of session `%s` is full at %s key%s, and missed "
			       "%s increment%s of other keys\n"
			       "Count in one with a larger `--max-key-count`.",
			       map->name, session->name, format_count(map->stats.key_count).text,
			       plural(map->stats.key_count),
			       format_count(map->stats.uncounted).text,
			       plural(map->stats.uncounted));
	warn_of_skipped("map ", map->name, session, map->stats.skipped);
}

void losses_warn_of_unplanned(const struct session *session)
{
	if (session->unplanned)
		report_warning("session `%s` may have missed %s event%s, fired by programs "
			       "that could not reach the daemon in time",
			       session->name, format_count(session->unplanned).text,
			       plural(session->unplanned));
}

static void warn(const struct session *session, bool is_recorder)
{
	const struct map_channel *map;
	const struct channel *channel;

	if (session->output_error)
		report_warning("the trace of session `%s` is incomplete: %s", session->name,
			       session->output_error);
	if (session->rotation_error)
		report_warning("%s", session->rotation_error);
	list_for_each(channel, &session->channels)
		warn_of_channel(session, channel, is_recorder);
	list_for_each(map, &session->map_channels)
		losses_warn_of_map(session, map);
	losses_warn_of_unplanned(session);
}

void losses_warn(const struct session *session)
{
	warn(session, false);
}

void losses_warn_of_recorder(const struct session *session)
{
	warn(session, true);
}

void losses_conclude(const char *outcome, const struct session *session)
{
	const struct channel *channel;
	uint64_t events = 0, bytes = 0, removed = 0;

	list_for_each(channel, &session->channels) {
		events += channel->stats.recorded - channel->stats.removed_events -
			  channel->stats.in_transit;
		bytes += channel->stats.bytes_written - channel->stats.removed_bytes;
		removed += channel->stats.removed_events;
	}
	if (session->was_started && session->output_path)
		report_progress("%s session `%s`: %s event%s, %s, in %s", outcome, session->name,
				format_count(events).text, plural(events), format_size(bytes).text,
				session->output_path);
	else
		report_progress("%s session `%s`.", outcome, session->name);
	if (session_in_transit(session))
		report_warning(
			"the relay of session `%s` has yet to confirm %s more event%s\n"
			"The daemon goes on trying; if the relay does not come back, they are lost.",
			session->name, format_count(session_in_transit(session)).text,
			plural(session_in_transit(session)));
	if (removed)
		report_progress(LOSSES_REMOVED_FORMAT, format_count(removed).text,
				removed == 1 ? " was" : "s were");
	losses_warn(session);
}
