/*
 * How an app asks a daemon what to do. It connects, sends one request, reads one reply and
 * closes. Both ends are on one machine, so the layouts are native.
 *
 *   request   plan_request, then the app's classes (event/encoding.h)
 *   reply     plan_header, the channels, the maps, the targets; then each plan_file on its own,
 *             with its descriptor
 */
#pragma once

#include "bpf/program.h"
#include "event/context.h"
#include "event/precheck.h"
#include "event/steps.h"
#include "ring/counters.h"
#include "ring/layout.h"

#define PLAN_MAGIC 0x6c6c6953 /* "Sill" */
/* Covers this file, those that it includes, eBPF helpers and the encoding of classes. */
#define PLAN_VERSION 1
/*
 * A D script has sockets of its own, which older programs do not know, so it speaks a version of
 * its own: that of daemons, with PLAN_RUN and PLAN_RELAY. It covers druntime/ too.
 */
#define PLAN_SCRIPT_VERSION (1 << 16 | PLAN_VERSION)

#define PLAN_MAX_CLASSES_SIZE (64U << 20)

/* The one value that is never written to a board. */
#define BOARD_NEVER UINT64_MAX

/* Names the folder of `sillage record`, after one of these. */
#define RECORDER_VARIABLE "SILLAGE_RECORDER"
#define RECORDER_WAIT "wait:"
#define RECORDER_DISCARD "discard:"
/* Made there by any program that has tracepoints, so that an empty trace can be explained. */
#define RECORDER_TRACEABLE_MARK "traceable"

/* Names the folder of the script that runs this command. */
#define SCRIPT_VARIABLE "SILLAGE_SCRIPT"
/* There, a link to the script's /proc/PID/stat: one that is only slow is worth waiting for. */
#define SCRIPT_STATUS "status"

/* The first files of a script's plan. */
enum script_file {
	SCRIPT_PULSE, /* a robust futex, which has a thread's id for as long as the script runs */
	SCRIPT_STATE, /* these two, of druntime/fire.h, are there for PLAN_RUN */
	SCRIPT_CODE
};

/* The function of the library that PLAN_RELAY calls, with the id, the image and the stack. */
#define SCRIPT_RELAY_FUNCTION "sillage_private_relay"
#define SCRIPT_RELAY_FRAMES 127

#define PLAN_NONE UINT32_MAX

/* A process as it sees itself. It may lie: this decides nothing of what it is allowed. */
struct plan_identity {
	uint32_t vpid, vuid, vgid;
	char name[20];
};

struct plan_request {
	uint32_t magic, version;
	uint64_t token; /* random, new after fork() and exec() */
	/* Firings for which no plan could be had: ever, and as of the last request answered. */
	uint64_t unplanned, unplanned_reported;
	uint32_t class_count;
	uint32_t classes_size;
	struct plan_identity identity;
};

struct plan_header {
	uint32_t magic, version;
	uint32_t app; /* never 0 */
	uint32_t file_count, channel_count, map_count, target_count;
	uint32_t code_file; /* the file of filters and captures, or PLAN_NONE */
};

/* An app that has mapped this id before keeps that mapping. */
struct plan_file {
	uint64_t id;
	uint64_t size;
	uint64_t is_stored; /* a file of `--shm-path`, which unlike a memfd cannot be sealed */
};

enum plan_channel_flag {
	PLAN_CHANNEL_SCALES_TICKS = 1,
	PLAN_CHANNEL_WAKES_CONSUMER = 2,
	PLAN_CHANNEL_ALWAYS_WAITS = 4, /* even if the app has not allowed blocking */
	PLAN_CHANNEL_IS_PRIVATE = 8,   /* it ends with the process that asked */
};

struct plan_channel {
	uint32_t rings_file, hub_file;
	uint32_t losses_file; /* for PLAN_NOTIFY: 64-bit counts of the notices that found no room */
	struct ring_geometry geometry;
	uint64_t patience_ns;
	uint64_t flags;
	uint64_t dump_id; /* each app dumps its state here once for each value but 0 */
	struct perf_counter hardware[CONTEXT_MAX_HARDWARE];
};

struct plan_map {
	uint32_t file;
	struct counter_geometry geometry;
};

enum plan_action {
	PLAN_RECORD, /* `id` is the event's, in a channel */
	PLAN_COUNT,  /* `id` is the counter's, in a map */
	PLAN_NOTIFY, /* a record in a channel too: a plan_notice, then the captured fields */
	PLAN_RUN,    /* D clauses: `captures` is a struct d_route, and `id` its size */
	PLAN_RELAY,  /* to D clauses in the kernel, which know the class by `id`; a `destination` of
			1 asks for the stack */
	PLAN_ACTION_COUNT
};

/* One thing to do when a class fires. Targets are in the order of their classes. */
struct plan_target {
	uint32_t class_index;
	uint32_t action;
	uint32_t destination; /* a channel or a map */
	uint32_t id;
	/* Offsets in the code file, or 0. PLAN_NOTIFY needs captures, if only empty ones. */
	uint32_t filter, captures;
	/* What PLAN_RECORD writes before the payload, as enum context_kind. */
	uint32_t context_count;
	uint8_t contexts[CONTEXT_MAX_FIELDS];
};

struct plan_filter {
	uint32_t members; /* of the firing context, that it reads */
	uint32_t native;  /* where its machine code is, from the start of this structure; or 0 */
	struct precheck precheck;
	/* A struct ebpf_program follows. */
};

struct plan_captures {
	uint32_t members;
	uint32_t loss_slot; /* in the channel's losses file */
	uint32_t step_count;
	struct step steps[];
};

struct plan_notice {
	uint32_t size; /* of the fields that follow */
};

static inline size_t plan_body_size(const struct plan_header *header)
{
	return header->channel_count * sizeof(struct plan_channel) +
	       header->map_count * sizeof(struct plan_map) +
	       header->target_count * sizeof(struct plan_target);
}
