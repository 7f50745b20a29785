#pragma once

#include "filter/path.h"

/*
 * Parses a capture descriptor: `NAME`, `NAME[INDEX]`, `$ctx.NAME` or `$app.PROVIDER:NAME`. Errors
 * are as those of filter_parse(). The text of the result is the canonical form; the value is
 * unavailable in the classes for which field_locate() fails.
 */
struct field_path *capture_parse(const char *text, struct error *err);
