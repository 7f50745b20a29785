/* A daemon's file in this process, shared by the successive plans that use it. */
#pragma once

#include "protocol/plan.h"

struct mapping {
	struct plan_file file;
	void *address;
	uint32_t users;
	bool is_executable;
};

/* NULL on failure. The descriptor stays the caller's. */
struct mapping *mapping_create(const struct plan_file *file, int fd, bool is_code);
struct mapping *mapping_share(struct mapping *mapping);
void mapping_drop(struct mapping *mapping);
