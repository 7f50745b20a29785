/* The `debug_info` field that Babeltrace adds after an `ip` context. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "analysis/text/value.h"

/* All zeros, with `symbols` set, is ready to use. */
struct debug_info {
	struct symbols *symbols;
	struct buffer sources; /* a struct process_source for each class */
	struct buffer text;
};

/* Where a class has an address that debug_info could explain. */
struct ctf_place debug_info_address(const struct ctf_event_class *class);
/* Before the first event of a class. Returns the address to explain, if there is to be one. */
struct ctf_place debug_info_prepare(struct debug_info *info, const struct ctf_event *event);
char *put_debug_info(struct debug_info *info, const struct style *style, char *at,
		     const struct ctf_event *event, uint64_t address);
void debug_info_release(struct debug_info *info);
