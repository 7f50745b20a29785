/*
 * What one user may take of the broker. A guest is a user whom root's daemon serves beside others;
 * its share is small enough for the rest to go on whatever it does.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/macros.h"

struct account {
	uid_t uid;
	bool is_guest;

	/* Of one request. */
	uint32_t most_classes, most_classes_size;
	/* Of its unfinished exchanges together. */
	size_t most_connections, most_descriptors, most_memory;
	/* The processes whose exit is watched. */
	size_t most_apps;

	size_t classes_room; /* what is left, in bytes, for classes that nobody has sent before */
	unsigned int warning_count;
};

struct account account_open(uid_t uid, bool is_guest);
/* Prints a warning, unless this guest has caused too many. */
void account_warn(struct account *account, const char *format, ...) PRINTF_LIKE(2, 3);
