#include "ctf/read/wide.h"

#include <iconv.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

size_t wide_length(const struct ctf_type *type, struct bytes text)
{
	static const char nul[4];
	size_t size = 0;

	while (size + type->unit <= text.size &&
	       memcmp((const char *)text.data + size, nul, type->unit) != 0)
		size += type->unit;
	return size;
}

ssize_t wide_to_utf8(const struct ctf_type *type, struct bytes text, char *out)
{
	static const char *const encodings[2][2] = { { "UTF-16LE", "UTF-16BE" },
						     { "UTF-32LE", "UTF-32BE" } };
	iconv_t converter =
		iconv_open("UTF-8", encodings[type->unit == 4][type->byte_order == CTF_BIG]);
	char *in = (char *)text.data, *end = out;
	size_t room = 2 * text.size;

	if (converter == (iconv_t)-1)
		return -1;
	while (iconv(converter, &in, &text.size, &end, &room) == (size_t)-1) {
		end = mempcpy(end, REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER));
		room -= strlen(REPLACEMENT_CHARACTER);
		in += type->unit;
		text.size -= type->unit;
	}
	iconv_close(converter);
	return end - out;
}
