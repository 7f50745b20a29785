#include "analysis/text/moment.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/text/digits.h"

static struct tm break_down(time_t second, bool gmt)
{
	struct tm parts = { 0 };

	if (gmt)
		gmtime_r(&second, &parts);
	else
		localtime_r(&second, &parts);
	return parts;
}

static NOINLINE void remember_second(struct moment_format *format, uint64_t time)
{
	const uint64_t second = time / NS_PER_S;
	const struct tm parts = break_down((time_t)second, format->gmt);

	format->second = second * NS_PER_S;
	format->size = format->seconds ? (size_t)sprintf(format->text, "%" PRIu64 ".", second)
				       : strftime(format->text, sizeof(format->text),
						  format->date ? "%F %T." : "%T.", &parts);
}

static NOINLINE char *put_before_origin(char *at, uint64_t magnitude)
{
	*at = '-';
	at = put_unsigned(at + 1, magnitude / NS_PER_S);
	*at = '.';
	return put_nanoseconds(at + 1, magnitude % NS_PER_S);
}

char *put_moment(char *at, struct moment_format *format, int64_t time)
{
	if (unlikely(time < 0))
		return put_before_origin(at, -(uint64_t)time);
	if (unlikely(time - format->second >= NS_PER_S || !format->size))
		remember_second(format, time);
	memcpy(at, format->text, sizeof(format->text));
	return put_nanoseconds(at + format->size, time - format->second);
}

/* A time that is pasted from an event's line comes in brackets. */
static const char *skip_opening(const char *text)
{
	return text + strspn(text, " [");
}

bool moment_needs_date(const char *text)
{
	text = skip_opening(text);
	return text[strspn(text, "0123456789")] == ':';
}

/* Reads what follows the whole seconds, to the end of the text. */
static bool parse_fraction(const char *text, int64_t *nanoseconds)
{
	int64_t unit = NS_PER_S;

	*nanoseconds = 0;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text) && unit > 1; text++) {
			unit /= 10;
			*nanoseconds += unit * (*text - '0');
		}
	return !text[strspn(text, " ]")];
}

static bool combine(int64_t seconds, int64_t nanoseconds, int64_t *time)
{
	return !__builtin_mul_overflow(seconds, NS_PER_S, time) &&
	       !__builtin_add_overflow(*time, nanoseconds, time);
}

static bool parse_seconds(const char *text, int64_t *time)
{
	char *rest;
	int64_t seconds = strtoll(text, &rest, 10), nanoseconds;

	return rest != text && parse_fraction(rest, &nanoseconds) &&
	       combine(seconds, *text == '-' ? -nanoseconds : nanoseconds, time);
}

static bool parse_calendar(const char *text, bool gmt, struct tm day, int64_t *time)
{
	static const char *const formats[] = {
		"%F %T", "%FT%T", "%F %R", "%FT%R", "%F", "%T", "%R"
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct tm parts = { .tm_year = day.tm_year,
				    .tm_mon = day.tm_mon,
				    .tm_mday = day.tm_mday,
				    .tm_isdst = -1 };
		const char *rest = strptime(text, formats[i], &parts);
		bool has_seconds = strchr(formats[i], '\0')[-1] == 'T';
		int64_t nanoseconds;

		if (rest && (has_seconds || *rest != '.') && parse_fraction(rest, &nanoseconds))
			return combine(gmt ? timegm(&parts) : mktime(&parts), nanoseconds, time);
	}
	return false;
}

int moment_parse(const char *text, bool gmt, struct ctf_span trace, int64_t *time,
		 struct error *err)
{
	struct tm day = break_down(trace.begin / (int64_t)NS_PER_S, gmt);
	const char *start = skip_opening(text);
	int64_t later;

	if (parse_seconds(start, time))
		return 0;
	if (!parse_calendar(start, gmt, day, time))
		return error_set(
			err, EINVAL,
			"`%s` is not a time\nWrite HH:MM[:SS[.NS]], with YYYY-MM-DD before it if need be, or SECONDS[.NS].",
			text);
	day.tm_mday++;
	if (*time < trace.begin && parse_calendar(start, gmt, day, &later) && later <= trace.end)
		*time = later;
	return 0;
}
