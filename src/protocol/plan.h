/*
 * How an app asks a daemon what to do. It connects, sends one request, reads one reply and
 * closes. Both ends are on one machine, so the layouts are native.
 *
 *   request   plan_request, then the app's classes (event/encoding.h)
 *   reply     plan_header, the channels, the targets; then each plan_file on its own,
 *             with its descriptor
 */
#pragma once

#include "ring/layout.h"

#define PLAN_MAGIC 0x6c6c6953 /* "Sill" */
/* Covers this file, ring/ layouts and the encoding of classes. */
#define PLAN_VERSION 1

#define PLAN_MAX_CLASSES_SIZE (64U << 20)

/* The one value that is never written to a board. */
#define BOARD_NEVER UINT64_MAX

/* Names the folder of `sillage record`, after one of these. */
#define RECORDER_VARIABLE "SILLAGE_RECORDER"
#define RECORDER_WAIT "wait:"
#define RECORDER_DISCARD "discard:"
/* Made there by any program that has tracepoints, so that an empty trace can be explained. */
#define RECORDER_TRACEABLE_MARK "traceable"

struct plan_request {
	uint32_t magic, version;
	uint64_t token; /* random, new after fork() and exec() */
	/* Firings for which no plan could be had: ever, and as of the last request answered. */
	uint64_t unplanned, unplanned_reported;
	uint32_t class_count;
	uint32_t classes_size;
};

struct plan_header {
	uint32_t magic, version;
	uint32_t app; /* never 0 */
	uint32_t file_count, channel_count, target_count;
};

/* A sealed memfd. An app that has mapped this id before keeps that mapping. */
struct plan_file {
	uint64_t id;
	uint64_t size;
};

enum plan_channel_flag {
	PLAN_CHANNEL_SCALES_TICKS = 1,
	PLAN_CHANNEL_WAKES_CONSUMER = 2,
	PLAN_CHANNEL_ALWAYS_WAITS = 4, /* even if the app has not allowed blocking */
	PLAN_CHANNEL_WITH_IDS = 8,
};

struct plan_channel {
	uint32_t rings_file, hub_file;
	struct ring_geometry geometry;
	uint64_t patience_ns;
	uint64_t flags;
};

/* One thing to do when a class fires. Targets are in the order of their classes. */
struct plan_target {
	uint32_t class_index;
	uint32_t channel;
	uint32_t event_id;
};

static inline size_t plan_body_size(const struct plan_header *header)
{
	return header->channel_count * sizeof(struct plan_channel) +
	       header->target_count * sizeof(struct plan_target);
}
