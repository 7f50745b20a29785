#include "cli/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/report.h"

void finding(struct findings *findings, enum severity severity, const char *format, ...)
{
	static const char *const headings[] = { "OK:", "Note:", "Problem:" };
	const char *heading = headings[severity];
	struct buffer out = { 0 };
	va_list arguments;
	char *text;

	findings->problems += severity == FINDING_PROBLEM;
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")); heading = "") {
		buffer_printf(&out, "%-9s", heading);
		report_escape(&out, text_bytes(line));
		buffer_puts(&out, "\n");
	}
	if (text && !out.failed)
		fputs(out.data, stdout);
	else
		findings->is_incomplete = true;
	buffer_release(&out);
	free(text);
}

struct word shell_word(const char *text)
{
	static const char plain[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:";
	const bool needs_quotes = !*text || text[strspn(text, plain)];
	struct word word = { "'" };
	char *end = word.text + needs_quotes;

	for (; *text && end < word.text + sizeof(word.text) - sizeof("'\\'''"); text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
	stpcpy(end, needs_quotes ? "'" : "");
	return word;
}
