#include "cli/script/session.h"

#include <string.h>

#include "base/text.h"
#include "cli/report.h"

bool session_option(const struct session *session, const char *name)
{
	dtrace_optval_t value;

	return !dtrace_getopt(session->dtp, name, &value) && value != DTRACEOPT_UNSET;
}

/* Messages quote what traced programs chose, so control characters are shown, not obeyed. */
static void say_with_cause(const char *cause, const char *format, va_list arguments)
{
	struct buffer out = { 0 };
	char text[4096];
	size_t length;

	vsnprintf(text, sizeof(text), format, arguments);
	length = strlen(text);
	if (cause)
		snprintf(text + length, sizeof(text) - length, "%s%s", length ? ": " : "", cause);
	buffer_printf(&out, "%s: ", program_invocation_short_name);
	for (char *rest = text, *line; rest && *rest && (line = strsep(&rest, "\n"));) {
		report_escape(&out, text_bytes(line));
		buffer_puts(&out, "\n");
	}
	fflush(stdout);
	fputs(out.failed ? text : out.data, stderr);
	buffer_release(&out);
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_with_cause(NULL, format, arguments);
	va_end(arguments);
}

int session_fail(const struct session *session, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_with_cause(dtrace_errmsg(session->dtp, dtrace_errno(session->dtp)), format, arguments);
	va_end(arguments);
	return -1;
}

void session_say_warnings(const struct session *session)
{
	for (const char *warning; (warning = dtrace_take_warning(session->dtp));)
		say("%s", warning);
}
