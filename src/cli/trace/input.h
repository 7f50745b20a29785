/* What the commands that read traces share: their operands, selection and reports. */
#pragma once

#include "analysis/sieve.h"
#include "analysis/symbols/symbols.h"
#include "cli/command.h"
#include "cli/trace/places.h"
#include "ctf/read/reader.h"

enum {
	INPUT_EVENT = 'e',
	INPUT_TRACE_PATH = 't',
	INPUT_BEGIN = OPTION_LONG_ONLY,
	INPUT_END,
	INPUT_FILTER,
	INPUT_LIMIT,
	INPUT_CLOCK_GMT,
	INPUT_OPTION_END, /* a command numbers its own long options from here */
};

#define INPUT_USAGE "[OPTIONS] [PATH... | SESSION]"

/* Rows for a command's table of options. */
/* clang-format off */
#define INPUT_OPTIONS \
	{ INPUT_TRACE_PATH, "trace-path", "PATH", "Read the traces under PATH" }, \
	{ INPUT_EVENT, "event", "PATTERN", "Keep the events that match; may be repeated" }, \
	{ INPUT_FILTER, "filter", "EXPRESSION", "Keep the events of which EXPRESSION is true" }, \
	{ INPUT_BEGIN, "begin", "TIME", "Start at [YYYY-MM-DD] HH:MM[:SS[.NS]], or SECONDS[.NS]" }, \
	{ INPUT_END, "end", "TIME", "Stop after TIME" }, \
	{ INPUT_LIMIT, "limit", "COUNT", "Stop after COUNT events" }, \
	{ INPUT_CLOCK_GMT, "clock-gmt", NULL, "Read and show times in UTC, not in local time" }
/* clang-format on */

struct input {
	/* A command may set these before input_open(), and leaves the rest zero. */
	bool follow;
	bool event_headers;
	bool quiet_losses; /* count losses, but do not print each on standard error */
	/* Called before anything is printed on standard error, to flush output or clear a line. */
	void (*before_report)(void *context);
	/* Called for each event that --filter rejects; returning false ends the reading there. */
	bool (*after_rejection)(void *context);
	void *context;
	/* Narrows the classes that are read, beyond what the options do. */
	bool (*wants)(const struct ctf_event_class *class);

	struct ctf_reader *reader;
	uint64_t lost_events;
	uint64_t lost_packets;
	/* Dropped before the oldest packet that is left, as after a rotation or in a file ring. */
	uint64_t lost_earlier;
	/* Events may be missing from the last one read until this time; INT64_MIN at first. */
	int64_t lost_until;
	struct symbols *symbols; /* after input_read_symbols() */

	const struct arguments *arguments;
	struct places places;
	struct list patterns;
	struct sieve *sieve;
	struct list damage;
	size_t damage_count;
	uint64_t remaining;
	bool limited;
	bool gmt;
};

/* The input must not move afterwards. Close it even after a failure. */
int input_open(struct input *input, const struct arguments *arguments, struct error *err);
/* Reads the state dumps, whatever is selected; when following, again after each refresh. */
int input_read_symbols(struct input *input, struct error *err);
/* Whether the trace has a class of pthread:* events that tell of locks. */
bool input_has_locks(const struct input *input);
/* ctf_reader_next(), within --filter and --limit. */
int input_next(struct input *input, const struct ctf_event **event, struct error *err);
/* ctf_reader_skim(); with --limit, the earliest events. */
ssize_t input_skim(struct input *input, struct ctf_record *records, size_t capacity,
		   struct error *err);
/*
 * Call it last, with the command's result so far. Says which files are damaged, and returns
 * `result`, or STATUS_ERROR in place of STATUS_OK if any is.
 */
int input_close(struct input *input, int result);
