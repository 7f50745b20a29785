/* The options that bound a channel on disk, and what they add up to. */
#pragma once

#include "base/buffer.h"
#include "cli/command.h"
#include "model/session.h"

enum {
	OPTION_TRACEFILE_SIZE = 'C',
	OPTION_TRACEFILE_COUNT = 'W',
	OPTION_CHUNKS_SIZE = 5 * OPTION_LONG_ONLY, /* clear of any command's own */
	OPTION_CHUNKS_NUM,
	OPTION_MAX_DISK_SIZE,
};

/* Rows for a command's table of options. */
/* clang-format off */
#define DISK_SIZE_OPTION \
	{ OPTION_MAX_DISK_SIZE, "max-disk-size", "SIZE", "Keep only the newest SIZE of the whole trace" }

#define FILE_RING_OPTIONS \
	{ OPTION_TRACEFILE_SIZE, "tracefile-size", "SIZE", "Split each stream into files of SIZE" }, \
	{ OPTION_TRACEFILE_COUNT, "tracefile-count", "COUNT", "Keep only its newest COUNT files" }, \
	{ OPTION_CHUNKS_SIZE, "stream-chunks-size", "SIZE", "As --tracefile-size, but never rounded" }, \
	{ OPTION_CHUNKS_NUM, "stream-chunks-num", "COUNT", "As --tracefile-count; needs no size" }
/* clang-format on */

/*
 * Call it once the channel has its buffer sizes. Those that were left to us are changed if a disk
 * size needs smaller sub-buffers.
 */
int limits_read(const struct arguments *arguments, struct channel *channel, struct error *err);
/* Appends the most that the channel can take of the disk; nothing if it has no bound. */
void limits_describe(const struct channel *channel, struct buffer *out);
