/* The state dump. Its events are fired by hand, so all that applies to others applies to them. */
#pragma once

#include "kernel/event.h"

enum {
	DUMP_START,
	DUMP_THREAD,
	DUMP_END,
	DUMP_EVENT_COUNT
};

extern const struct kernel_event dump_events[DUMP_EVENT_COUNT];
