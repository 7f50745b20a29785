#include "base/glob.h"

#include <stddef.h>

bool glob_match(const char *pattern, const char *text)
{
	/* Only the latest star ever needs to take more text, so there is no recursion. */
	const char *after_star = NULL, *star_end = NULL;

	while (*text) {
		const char *plain = pattern + (pattern[0] == '\\' && pattern[1]);

		if (*pattern == '*') {
			after_star = ++pattern;
			star_end = text;
		} else if (*plain == *text) {
			pattern = plain + 1;
			text++;
		} else if (after_star) {
			pattern = after_star;
			text = ++star_end;
		} else {
			return false;
		}
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern;
}

bool glob_has_wildcard(const char *pattern)
{
	for (; *pattern; pattern++) {
		if (*pattern == '*')
			return true;
		if (pattern[0] == '\\' && pattern[1])
			pattern++;
	}
	return false;
}
