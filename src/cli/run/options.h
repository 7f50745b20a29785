/* The options of `record`. */
#pragma once

#include "cli/session/options.h"

enum {
	RECORD_EVENT = 'e',
	RECORD_FILTER = 'f',
	RECORD_OUTPUT = 'o',
	RECORD_PID = 'p',
	RECORD_DISCARD = OPTION_FIRST_OWN,
	RECORD_CONTEXT,
	RECORD_SNAPSHOT,
	/* From here on, they go with `--count`. */
	RECORD_PTHREAD,
	RECORD_COUNT,
	RECORD_SYSCALL,
	RECORD_KERNEL,
	RECORD_USDT,
	RECORD_FUNCTION,
};
