#include "model/location.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static const struct schema_field probe_location_fields[] = {
	SCHEMA_FIELD(probe_location, binary, SCHEMA_TEXT),
	SCHEMA_FIELD(probe_location, provider, SCHEMA_TEXT),
	SCHEMA_FIELD(probe_location, symbol, SCHEMA_TEXT),
	SCHEMA_FIELD(probe_location, offset, SCHEMA_NUMBER),
};
const struct schema probe_location_schema = SCHEMA(probe_location);

static bool parse_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 0);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

int probe_location_parse_kernel(const char *text, struct probe_location *location,
				struct error *err)
{
	const char *plus = strchrnul(text, '+');
	const bool is_address = isdigit((unsigned char)*text);

	if (is_address ? !parse_number(text, &location->offset)
		       : plus == text || (*plus && !parse_number(plus + 1, &location->offset)))
		return error_set(err, EINVAL,
				 "`%.255s` is not a place in the kernel\n"
				 "Write SYMBOL, SYMBOL+OFFSET or ADDRESS.",
				 text);
	if (!is_address && !(location->symbol = strndup(text, (size_t)(plus - text))))
		return error_no_memory(err);
	return 0;
}

/* Splits in place. Returns the number of parts, or 0 if one is empty or there are too many. */
static size_t split(char *text, char **parts, size_t most)
{
	size_t count = 0;

	for (char *from = text, *to = text, *start = text;; from++) {
		const bool is_last = !*from;

		if (!is_last && *from != ':') {
			from += from[0] == '\\' && from[1] == ':';
			*to++ = *from;
			continue;
		}
		if (to == start || count == most)
			return 0;
		parts[count++] = start;
		*to++ = '\0';
		start = to;
		if (is_last)
			return count;
	}
}

int probe_location_parse_user(const char *text, struct probe_location *location, struct error *err)
{
	char *copy = strdup(text), *parts[4];
	size_t count = copy ? split(copy, parts, ARRAY_SIZE(parts)) : 0;
	const bool is_note = count == 4 && !strcmp(parts[0], "sdt");

	if (copy && !is_note && count != 2 && !(count == 3 && !strcmp(parts[0], "elf"))) {
		free(copy);
		return error_set(err, EINVAL,
				 "`%.255s` is not a place in a program\n"
				 "Write PATH:SYMBOL, or sdt:PATH:PROVIDER:NAME.",
				 text);
	}
	if (copy) {
		location->binary = strdup(parts[count > 2]);
		location->provider = is_note ? strdup(parts[2]) : NULL;
		location->symbol = strdup(parts[count - 1]);
	}
	free(copy);
	if (!location->binary || !location->symbol || (is_note && !location->provider))
		return error_no_memory(err);
	return 0;
}

static void put_part(struct buffer *text, const char *part)
{
	buffer_puts(text, ":");
	for (; *part; part++)
		buffer_printf(text, "%s%c", *part == ':' ? "\\" : "", *part);
}

char *probe_location_text(const struct probe_location *location)
{
	struct buffer text = { 0 };

	if (location->binary) {
		buffer_puts(&text, location->provider ? "sdt" : "elf");
		put_part(&text, location->binary);
		if (location->provider)
			put_part(&text, location->provider);
		put_part(&text, location->symbol);
	} else {
		buffer_puts(&text, location->symbol ?: "");
		if (location->offset || !location->symbol)
			buffer_printf(&text, "%s0x%" PRIx64, location->symbol ? "+" : "",
				      location->offset);
	}
	if (text.failed)
		buffer_release(&text);
	return text.data;
}
