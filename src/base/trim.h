#pragma once

#include <string.h>

#define BLANKS " \t\r\n"

/* Cuts the blanks off the end of `text`, and returns where it starts without those before it. */
static inline char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}
