#include "cli/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool report_quiet;

static void print_labelled(const char *label, const char *text)
{
	int indent = (int)strlen(label);

	fflush(stdout);
	do {
		int length = (int)strcspn(text, "\n");

		fprintf(stderr, "%-*s %.*s\n", indent, label, length, text);
		label = "";
		text += length;
	} while (*text++);
}

void report_progress(const char *format, ...)
{
	va_list arguments;

	if (report_quiet)
		return;
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

void report_warning(const char *format, ...)
{
	char text[2048];
	va_list arguments;

	if (report_quiet)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	print_labelled("Warning:", text);
}

void report_error(const struct error *err)
{
	print_labelled("Error:", err->message);
}
