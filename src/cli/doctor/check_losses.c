/* Events that a session took and could not keep, with settings that would have kept them. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/doctor/exam.h"

/* For a channel that has written nothing to go by. */
#define GUESSED_EVENT_SIZE 64

/* As `--subbuf-size` takes it; the size is a power of two, of 4 KiB or more. */
static struct label size_option(uint64_t size)
{
	const bool is_large = size >= 1 << 20;
	struct label label;

	snprintf(label.text, sizeof(label.text), "%" PRIu64 "%c", size >> (is_large ? 20 : 10),
		 is_large ? 'M' : 'k');
	return label;
}

/* Of one CPU's, if those of all are to fit in a quarter of the memory. */
static double largest_ring(void)
{
	const double memory = (double)get_phys_pages() * getpagesize();

	return MIN(memory / 4 / get_nprocs_conf(), (double)CHANNEL_MAX_RING_SIZE);
}

/*
 * When the events were lost is unknown, so this plans for the worst: all of them in one burst, on
 * one CPU, with the ring full and nothing being written. Returns 0 if that takes too much memory.
 */
static uint64_t subbuf_size_for(const struct channel *channel, uint64_t lost, uint64_t count)
{
	const struct channel_stats *stats = &channel->stats;
	const double event_size = stats->recorded && stats->bytes_written
					  ? (double)stats->bytes_written / (double)stats->recorded
					  : GUESSED_EVENT_SIZE;
	const double needed =
		(double)(channel->subbuf_size * channel->subbuf_count) + (double)lost * event_size;

	/* One sub-buffer is spare, or has just been left part-filled. */
	for (uint64_t size = channel->subbuf_size; (double)(size * count) <= largest_ring();
	     size *= 2)
		if ((double)(size * (count - 1)) >= needed)
			return size;
	return 0;
}

static void check_room(struct exam *exam, const struct session *session,
		       const struct channel *channel)
{
	const struct losses *losses = &channel->stats.lost;
	/* Overwriting is what a flight recorder is for. */
	const uint64_t lost =
		losses->buffer_full + (session->is_snapshot ? 0 : losses->overwritten);
	const uint64_t count = MAX(channel->subbuf_count, 4U);
	const uint64_t size = subbuf_size_for(channel, lost, count);
	const bool is_kernel = channel->domain == DOMAIN_KERNEL;
	char remedy[256] = "No buffer that fits in memory would have held them: take fewer events, "
			   "or write to a faster disk.";

	/* With no output nothing drains the buffers, which has been said. */
	if (!lost || (!session->output_path && !session->is_snapshot))
		return;
	if (size)
		snprintf(remedy, sizeof(remedy),
			 "Create the channel again with `--subbuf-size=%s --num-subbuf=%" PRIu64
			 "`, which would have held them all.",
			 size_option(size).text, count);
	finding(&exam->findings, FINDING_PROBLEM,
		"%schannel `%s` of session `%s` lost %s event%s: its buffers, of %s for each CPU, "
		"are too small%s\n%s",
		domain_adjective(channel->domain), channel->name, session->name,
		format_count(lost).text, plural(lost),
		format_size(channel->subbuf_size * channel->subbuf_count).text,
		is_kernel ? ", or the kernel skipped them" : "", remedy);
}

static void check_event_size(struct exam *exam, const struct session *session,
			     const struct channel *channel)
{
	const uint64_t lost = channel->stats.lost.too_large;

	if (lost)
		finding(&exam->findings, FINDING_PROBLEM,
			"%schannel `%s` of session `%s` lost %s event%s too large for a sub-buffer "
			"of %s%s\n"
			"Create the channel again with a `--subbuf-size` above your largest event: "
			"%s at least.",
			domain_adjective(channel->domain), channel->name, session->name,
			format_count(lost).text, plural(lost),
			format_size(channel->subbuf_size).text,
			channel->domain == DOMAIN_KERNEL ? ", or over the kernel's 16 KiB" : "",
			size_option(channel->subbuf_size * 2).text);
}

void check_losses(struct exam *exam, const struct session *session)
{
	struct findings *findings = &exam->findings;
	const struct map_channel *map;
	const struct channel *channel;

	list_for_each(channel, &session->channels) {
		check_room(exam, session, channel);
		check_event_size(exam, session, channel);
	}
	list_for_each(map, &session->map_channels)
		if (map->stats.is_full)
			finding(findings, FINDING_PROBLEM,
				"map channel `%s` of session `%s` is full, and missed %s "
				"increment%s\n"
				"Count in one with a `--max-key-count` above %" PRIu64 ".",
				map->name, session->name, format_count(map->stats.uncounted).text,
				plural(map->stats.uncounted), map->max_key_count);
	if (session->output_error)
		finding(findings, FINDING_PROBLEM,
			"the trace of session `%s` is incomplete: %s\n"
			"Mend that, or create the session again with another output.",
			session->name, session->output_error);
	if (session->unplanned)
		finding(findings, FINDING_PROBLEM,
			"session `%s` may have missed %s event%s of programs that could not reach "
			"the daemon in time\n"
			"If it is only slow, let them wait: LTTNG_UST_REGISTER_TIMEOUT=1000, in ms.",
			session->name, format_count(session->unplanned).text,
			plural(session->unplanned));
}
