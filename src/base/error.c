#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct error *err, const char *cause, const char *format, va_list arguments)
{
	char text[sizeof(err->message)]; /* the arguments may point into the old message */
	size_t used;

	vsnprintf(text, sizeof(text), format, arguments);
	used = strlen(text);
	if (*cause && used + 3 < sizeof(text))
		snprintf(text + used, sizeof(text) - used, ": %.*s", (int)(sizeof(text) - used - 3),
			 cause);
	memcpy(err->message, text, sizeof(text));
}

void error_format(struct error *err, int code, const char *format, ...)
{
	va_list arguments;

	err->code = code;
	va_start(arguments, format);
	compose(err, "", format, arguments);
	va_end(arguments);
}

void error_format_errno(struct error *err, const char *format, ...)
{
	va_list arguments;
	char scratch[128];

	err->code = errno;
	va_start(arguments, format);
	compose(err, strerror_r(err->code, scratch, sizeof(scratch)), format, arguments);
	va_end(arguments);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	compose(err, err->message, format, arguments);
	va_end(arguments);
}
