/* A daemon's file in this process, shared by the successive plans that use it. */
#pragma once

#include "protocol/plan.h"

struct mapping {
	struct plan_file file;
	void *address;
	uint32_t users;
	bool is_executable;
};

enum mapping_kind {
	MAPPING_DATA,
	MAPPING_CODE,
	MAPPING_HUB
};

/* NULL on failure. The descriptor stays the caller's. */
struct mapping *mapping_create(const struct plan_file *file, int fd, enum mapping_kind kind);
struct mapping *mapping_share(struct mapping *mapping);
void mapping_drop(struct mapping *mapping);
