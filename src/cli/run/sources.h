/* What `record` takes from the kernel: --syscall, --kernel, --usdt, --function, and any of -p. */
#pragma once

#include "cli/command.h"
#include "cli/run/recorder.h"

/* Reads `-p`, if it is there, into the recorder. */
int sources_read_process(const struct arguments *arguments, struct recorder *recorder,
			 struct error *err);
/*
 * Appends a struct event_rule for each source, once it is known that this process may use it.
 * `filter` may be NULL.
 */
int sources_read_rules(const struct arguments *arguments, struct recorder *recorder,
		       const char *filter, struct list *rules, struct error *err);
