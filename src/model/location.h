/* Where a probe of the kernel domain goes. */
#pragma once

#include "model/schema.h"

/*
 * In the kernel: `symbol` plus `offset`, or with no symbol the address `offset`.
 * In a file: the function `symbol` of `binary`, or its USDT notes `provider`:`symbol`.
 */
struct probe_location {
	char *binary; /* absolute */
	char *provider, *symbol;
	uint64_t offset;
};

extern const struct schema probe_location_schema;

/* These fill a zeroed location, for schema_release() even on failure. */
/* From "SYMBOL", "SYMBOL+OFFSET" or "ADDRESS". */
int probe_location_parse_kernel(const char *text, struct probe_location *location,
				struct error *err);
/* From "[elf:]PATH:SYMBOL" or "sdt:PATH:PROVIDER:NAME"; `\:` is a colon. The path is as given. */
int probe_location_parse_user(const char *text, struct probe_location *location, struct error *err);
/* The text that one of these would take, for free(); NULL without memory. */
char *probe_location_text(const struct probe_location *location);
