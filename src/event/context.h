/* What is known of the firing thread, beside the fields of its event. */
#pragma once

#include "event/class.h"

#define CONTEXT_NAMESPACES 8
#define CONTEXT_CREDENTIALS 6
#define CONTEXT_USAGES 5
/* In one channel. */
#define CONTEXT_MAX_HARDWARE 4
#define CONTEXT_MAX_FIELDS 32

/* The members of struct firing_context. Those before CONTEXT_USAGE have a name of their own. */
enum context_kind {
	CONTEXT_VPID,
	CONTEXT_VTID,
	CONTEXT_PROCNAME,
	CONTEXT_PTHREAD_ID,
	CONTEXT_IP,
	CONTEXT_CPU_ID,
	CONTEXT_NAMESPACE,
	CONTEXT_CREDENTIAL = CONTEXT_NAMESPACE + CONTEXT_NAMESPACES,
	/* The kernel's software counters, which it keeps for every thread anyway. */
	CONTEXT_USAGE = CONTEXT_CREDENTIAL + CONTEXT_CREDENTIALS,
	CONTEXT_CPU_TIME = CONTEXT_USAGE,
	CONTEXT_FAULTS,
	CONTEXT_MINOR_FAULTS,
	CONTEXT_MAJOR_FAULTS,
	CONTEXT_SWITCHES,
	CONTEXT_HARDWARE,
	CONTEXT_KIND_COUNT = CONTEXT_HARDWARE + CONTEXT_MAX_HARDWARE
};

struct firing_context {
	int32_t vpid;
	int32_t vtid;
	char procname[17];
	int32_t cpu_id;
	uint64_t pthread_id;
	uint64_t ip;
	uint32_t credentials[CONTEXT_CREDENTIALS]; /* real, effective, saved: user, then group */
	uint64_t namespaces[CONTEXT_NAMESPACES];
	uint64_t counters[CONTEXT_KIND_COUNT - CONTEXT_USAGE];
};

#define FIRING_BITS(first, count) (((1 << (count)) - 1) << (first))

/* The kinds as bits, so that only the members that are read need be filled. */
enum firing_member {
	FIRING_VPID = 1 << CONTEXT_VPID,
	FIRING_VTID = 1 << CONTEXT_VTID,
	FIRING_PROCNAME = 1 << CONTEXT_PROCNAME,
	FIRING_PTHREAD_ID = 1 << CONTEXT_PTHREAD_ID,
	FIRING_IP = 1 << CONTEXT_IP,
	FIRING_CPU_ID = 1 << CONTEXT_CPU_ID,
	FIRING_NAMESPACES = FIRING_BITS(CONTEXT_NAMESPACE, CONTEXT_NAMESPACES),
	FIRING_CREDENTIALS = FIRING_BITS(CONTEXT_CREDENTIAL, CONTEXT_CREDENTIALS),
	FIRING_USAGES = FIRING_BITS(CONTEXT_USAGE, CONTEXT_USAGES),
	FIRING_HARDWARE = FIRING_BITS(CONTEXT_HARDWARE, CONTEXT_MAX_HARDWARE)
};

/* A counter, as perf_event_open(2) names it. */
struct perf_counter {
	uint32_t type;
	uint64_t config;
};

struct context_member {
	struct sillage_field field; /* named as in a filter: "$ctx.vpid" */
	uint32_t offset, size;	    /* in struct firing_context */
};

#define CONTEXT_PREFIX "$ctx."

/* Of a counter, the field has no name. */
struct context_member context_member(enum context_kind kind);
/* For kinds before CONTEXT_USAGE: their members, and their names as in a trace. */
extern const struct context_member context_members[CONTEXT_USAGE];
const char *context_name(enum context_kind kind);
/* Returns -1 if no kind has that name. */
int context_find(const char *name);
