#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

struct unit {
	const char *suffix;
	uint64_t factor;
};

static int parse_scaled(const char *text, const struct unit *units, const char *expected,
			uint64_t *value, struct error *err)
{
	char *suffix;
	uint64_t number;

	errno = 0;
	number = strtoull(text, &suffix, 0);
	for (; isdigit((unsigned char)text[0]) && units->suffix; units++) {
		if (strcasecmp(suffix, units->suffix) != 0)
			continue;
		if (errno || __builtin_mul_overflow(number, units->factor, value))
			return error_set(err, ERANGE, "`%s` is too large", text);
		return 0;
	}
	return error_set(err, EINVAL, "`%s` is not %s", text, expected);
}

int parse_count(const char *text, uint64_t *value, struct error *err)
{
	static const struct unit units[] = { { "", 1 }, { NULL } };

	return parse_scaled(text, units, "a whole number", value, err);
}

int parse_size(const char *text, uint64_t *value, struct error *err)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "k", 1 << 10 }, { "KiB", 1 << 10 }, { "M", 1 << 20 },
		{ "MiB", 1 << 20 }, { "G", 1 << 30 }, { "GiB", 1 << 30 }, { NULL },
	};

	return parse_scaled(text, units, "a size such as 4096, 64k, 2M or 1G", value, err);
}

int parse_duration(const char *text, uint64_t *value, struct error *err)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "us", 1 },		{ "ms", 1000 }, { "s", 1000000 },
		{ "m", 60000000 }, { "h", 3600000000 }, { NULL },
	};

	return parse_scaled(text, units, "a duration such as 500 (microseconds), 20ms or 1s", value,
			    err);
}

struct label format_count(uint64_t value)
{
	struct label label = { 0 };
	char digits[24], *out = label.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, value);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return label;
}

struct label format_size(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct label label;
	double scaled = (double)bytes;
	size_t unit = 0;

	for (; bytes >= 1024; bytes /= 1024, unit++)
		scaled /= 1024;
	snprintf(label.text, sizeof(label.text), "%.*f %s", unit ? 2 : 0, scaled, names[unit]);
	return label;
}
