/* LTTng's patterns: `*` stands for any text, and a backslash makes the next character plain. */
#pragma once

#include <stdbool.h>

bool glob_match(const char *pattern, const char *text);
bool glob_has_wildcard(const char *pattern);
