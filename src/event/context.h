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
