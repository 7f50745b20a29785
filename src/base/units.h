/* Numbers as people type and read them. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* A whole number in C's notation, without a sign. */
int parse_count(const char *text, uint64_t *value, struct error *err);
/* Bytes, with an optional k, M or G (powers of 1024; KiB, MiB and GiB too). */
int parse_size(const char *text, uint64_t *value, struct error *err);
/* Microseconds, with an optional us, ms, s, m or h. */
int parse_duration(const char *text, uint64_t *value, struct error *err);

/* Short text returned by value: printf("%s", format_size(n).text). */
struct label {
	char text[32];
};

/* "12,043" */
struct label format_count(uint64_t value);
/* "512 B", "64.00 KiB" */
struct label format_size(uint64_t bytes);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
