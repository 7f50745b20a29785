#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "analysis/render.h"

bool terminal_has_symbols(void)
{
	const char *refusal = getenv("LTTNG_NO_UTF_8");

	return locale_is_utf8() && (!refusal || strcmp(refusal, "1") != 0);
}

size_t terminal_columns(FILE *stream)
{
	struct winsize window;

	return !ioctl(fileno(stream), TIOCGWINSZ, &window) && window.ws_col ? window.ws_col
									    : SIZE_MAX;
}

size_t terminal_fit(struct bytes text, size_t *columns)
{
	size_t size = 0;

	while (size < text.size) {
		wchar_t character;
		int length = mbtowc(&character, (const char *)text.data + size, text.size - size);
		int width = length > 0 ? wcwidth(character) : -1;
		size_t taken = width < 0 ? 1 : (size_t)width;

		if (taken > *columns)
			break;
		*columns -= taken;
		size += (size_t)MAX(length, 1);
	}
	return size;
}
