#include "cli/storage/limits.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "cli/report.h"
#include "cli/session/settings.h"
#include "daemon/tracer/channel_buffer.h"

/* A disk size holds at least this many of the sub-buffers that we choose. */
#define SUBBUFS_IN_DISK_SIZE 16

static int read_numbers(const struct arguments *arguments, struct disk_limits *limits,
			struct error *err)
{
	const struct {
		int id;
		uint64_t *value;
		int (*parse)(const char *text, uint64_t *value, struct error *err);
	} numbers[] = {
		{ OPTION_TRACEFILE_SIZE, &limits->file_size, parse_size },
		{ OPTION_CHUNKS_SIZE, &limits->file_size, parse_size },
		{ OPTION_TRACEFILE_COUNT, &limits->file_count, parse_count },
		{ OPTION_CHUNKS_NUM, &limits->file_count, parse_count },
		{ OPTION_MAX_DISK_SIZE, &limits->disk_size, parse_size },
	};

	if (arguments_exclude(arguments, OPTION_TRACEFILE_SIZE, OPTION_CHUNKS_SIZE, err) ||
	    arguments_exclude(arguments, OPTION_TRACEFILE_COUNT, OPTION_CHUNKS_NUM, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		const struct given_option *option = arguments_find(arguments, numbers[i].id);

		if (option && numbers[i].parse(option->value, numbers[i].value, err))
			return error_prefix(err, "wrong value for `--%s`", option->name);
	}
	return 0;
}

/* A packet is kept or removed whole. The buffers stay as large, unless their number was given. */
static void fit_subbuffers(const struct arguments *arguments, struct channel *channel)
{
	uint64_t most = MAX(channel->limits.disk_size / SUBBUFS_IN_DISK_SIZE, SUBBUF_MIN_SIZE);

	if (!channel->limits.disk_size || arguments_find(arguments, OPTION_SUBBUF_SIZE))
		return;
	for (; channel->subbuf_size > most; channel->subbuf_size /= 2)
		if (!arguments_find(arguments, OPTION_NUM_SUBBUF))
			channel->subbuf_count *= 2;
}

static int refuse_chunk_size(uint64_t size, uint64_t unit, struct error *err)
{
	uint64_t below = size - size % unit;
	char nearest[80];

	if (below && below + unit > below)
		snprintf(nearest, sizeof(nearest), "sizes are %" PRIu64 " and %" PRIu64, below,
			 below + unit);
	else
		snprintf(nearest, sizeof(nearest), "size is %" PRIu64, MAX(below, unit));
	return error_set(err, EINVAL,
			 "`--stream-chunks-size` must be a multiple of the size of a sub-buffer, "
			 "%" PRIu64 ", and %" PRIu64 " is not\nThe nearest valid %s.",
			 unit, size, nearest);
}

int limits_read(const struct arguments *arguments, struct channel *channel, struct error *err)
{
	const bool is_exact = arguments_find(arguments, OPTION_CHUNKS_SIZE);
	struct disk_limits *limits = &channel->limits;
	uint64_t size, unit;

	if (read_numbers(arguments, limits, err))
		return -1;
	fit_subbuffers(arguments, channel);
	size = limits->file_size;
	unit = channel->subbuf_size;
	if (!unit)
		return 0; /* for validation to refuse */
	if (is_exact && (!size || size % unit))
		return refuse_chunk_size(size, unit, err);
	if (!size && limits->file_count && arguments_find(arguments, OPTION_CHUNKS_NUM))
		limits->file_size = unit;
	if (size % unit) {
		/* Down if it can be, since the user has counted on the bound. */
		limits->file_size = MAX(size - size % unit, unit);
		report_warning("the size of a trace file is rounded %s from %s to %s, "
			       "to hold whole sub-buffers",
			       size < unit ? "up" : "down", format_count(size).text,
			       format_count(limits->file_size).text);
	}
	return 0;
}

void limits_describe(const struct channel *channel, struct buffer *out)
{
	const struct disk_limits *limits = &channel->limits;
	const uint64_t cpus = channel_geometry(channel).cpu_count;
	uint64_t total;

	if (limits->file_count) {
		if (__builtin_mul_overflow(limits->file_size, limits->file_count * cpus, &total))
			total = UINT64_MAX;
		buffer_printf(out, "%s (%s x %s file%s", format_size(total).text,
			      format_size(limits->file_size).text,
			      format_count(limits->file_count).text, plural(limits->file_count));
		if (channel->allocation == BUFFERS_PER_CPU)
			buffer_printf(out, " x %s CPU%s", format_count(cpus).text, plural(cpus));
		buffer_puts(out, ")");
		if (channel->domain == DOMAIN_USER)
			buffer_puts(out, channel->ownership == BUFFERS_PER_USER
						 ? " for each user"
						 : " for each process, living or dead");
	}
	if (limits->disk_size)
		buffer_printf(out, "%s%s in all", limits->file_count ? ", and " : "",
			      format_size(limits->disk_size).text);
}
