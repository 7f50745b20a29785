/* Times as text, both ways. They are nanoseconds since the Unix epoch. */
#pragma once

#include "ctf/read/reader.h"

#define MOMENT_ROOM 128

/* Shows the time of day, unless it says otherwise. */
struct moment_format {
	bool seconds;
	bool date;
	bool gmt;
	/* When the second that was shown last begins, and its text with the point. */
	uint64_t second;
	size_t size;
	char text[32];
};

char *put_moment(char *at, struct moment_format *format, int64_t time);

/* Whether the text is a time of day, whose date has to come from the trace. */
bool moment_needs_date(const char *text);
/* A time of day is on the day that `trace` begins, or on the next if only that is within it. */
int moment_parse(const char *text, bool gmt, struct ctf_span trace, int64_t *time,
		 struct error *err);
