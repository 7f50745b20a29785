/* tracef() and tracelog(), in all their forms. Valid as C and as C++. */
#include <lttng/tracef.h>
#include <lttng/tracelog.h>

static __attribute__((format(printf, 1, 2))) void forward(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	lttng_ust_vtracef(format, arguments);
	va_end(arguments);
	va_start(arguments, format);
	lttng_ust_vtracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_EMERG, format, arguments);
	va_end(arguments);
}

int main(void)
{
	const int widths[] = { 511, 512, 20000 };

	errno = EDOM;
	tracef("plain");
	tracelog(TRACE_DEBUG_UNIT, "%s %d", "answer", 42);
	forward("%.1f", 0.5);
	for (int i = 0; i < 3; i++)
		lttng_ust_tracef("%*d", widths[i], i);
	lttng_ust_tracef("%ls", L"\xe9"); /* which the C locale cannot encode */
	return errno != EDOM;
}
