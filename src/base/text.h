#pragma once

#include <string.h>

#include "base/buffer.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Without the NUL. */
static inline struct bytes text_bytes(const char *text)
{
	return (struct bytes){ text, strlen(text) };
}

static inline bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Cuts the blanks off the end of `text`, and returns where it starts without those before it. */
static inline char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}
