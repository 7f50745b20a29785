#include "cli/report.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool report_quiet, report_without_progress, report_silent, report_verbose;

void report_escape(struct buffer *out, struct bytes text)
{
	const unsigned char *at = text.data, *end = at + text.size;

	for (; at < end; at++) {
		/* The second set of controls, U+0080 to U+009F, takes two bytes in UTF-8. */
		bool is_wide_control = at[0] == 0xc2 && at + 1 < end && (at[1] & 0xe0) == 0x80;

		at += is_wide_control;
		if (is_wide_control || (*at < ' ' && *at != '\t') || *at == 0x7f)
			buffer_printf(out, "\\x%02x", *at);
		else
			buffer_append(out, at, 1);
	}
}

static void print_labelled(FILE *stream, const char *label, const char *text)
{
	int indent = (int)strlen(label);
	struct buffer lines = { 0 };

	for (const char *line = text;; label = "") {
		size_t length = strcspn(line, "\n");

		buffer_printf(&lines, "%-*s", indent, label);
		report_escape(&lines, (struct bytes){ line, length });
		buffer_puts(&lines, "\n");
		line += length;
		if (!*line++)
			break;
	}
	if (stream != stdout)
		fflush(stdout);
	fputs(lines.failed ? "Error: out of memory\n" : lines.data, stream);
	buffer_release(&lines);
}

static void print_formatted(FILE *stream, const char *label, const char *format, va_list arguments)
{
	char text[2 * PATH_MAX];

	vsnprintf(text, sizeof(text), format, arguments);
	print_labelled(stream, label, text);
}

void report_progress(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!report_quiet && !report_without_progress)
		print_formatted(stdout, "", format, arguments);
	va_end(arguments);
}

void report_warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!report_quiet)
		print_formatted(stderr, "Warning: ", format, arguments);
	va_end(arguments);
}

void report_warnings(const struct list *texts)
{
	const char *text;

	list_for_each(text, texts)
		report_warning("%s", text);
}

void report_detail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (report_verbose)
		print_formatted(stderr, "Detail: ", format, arguments);
	va_end(arguments);
}

void report_error(const struct error *err)
{
	if (!report_silent)
		print_labelled(stderr, "Error: ", err->message);
}

int report_failure(const struct error *err, int status)
{
	report_error(err);
	return status;
}
