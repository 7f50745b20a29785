/* What is known of the firing thread, beside the fields of its event. */
#pragma once

#include <stdint.h>

struct firing_context {
	int32_t vpid;
	int32_t vtid;
	char procname[17];
	uint64_t pthread_id;
	uint64_t ip;
	int32_t cpu_id;
};

/* Its members as bits, so that only those that a filter or a capture reads need be filled. */
enum firing_member {
	FIRING_VPID = 1 << 0,
	FIRING_VTID = 1 << 1,
	FIRING_PROCNAME = 1 << 2,
	FIRING_PTHREAD_ID = 1 << 3,
	FIRING_IP = 1 << 4,
	FIRING_CPU_ID = 1 << 5
};
