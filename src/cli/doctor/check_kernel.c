/* What the kernel lacks, or does not allow. */
#include <unistd.h>

#include "cli/doctor/exam.h"
#include "ctl/client.h"
#include "kernel/catalog.h"

/* The first is what all need. */
static const struct source {
	const char *title;
	enum kernel_source source;
	enum rule_kind listing; /* that shows whether the daemon has it, if that is a kernel kind */
} sources[] = {
	{ "the kernel", KERNEL_SOURCE_SYSCALLS, RULE_SYSCALL },
	{ "the kernel's tracepoints", KERNEL_SOURCE_TRACEPOINTS, RULE_KERNEL_TRACEPOINT },
	{ "the kernel's functions", KERNEL_SOURCE_KERNEL_PROBES },
	{ "programs' functions and USDT notes", KERNEL_SOURCE_USER_PROBES },
};

static int try_source(const struct source *source, bool asks_daemon, struct error *cause)
{
	struct list events = { 0 };
	int result;

	if (!asks_daemon)
		return kernel_check(source->source, cause);
	/* The kernel's features are the daemon's too, but our privileges are not. */
	if (source->listing == RULE_USER_TRACEPOINT)
		return kernel_check(source->source, cause) && cause->code == ENOTSUP ? -1 : 0;
	result = ctl_list_kernel_events(source->listing, false, &events, cause);
	schema_release_list(&event_info_schema, &events);
	return result;
}

void check_kernel(struct exam *exam)
{
	/* To answer, the daemon loads the kernel's types and keeps them: that must be called for.
	 */
	const bool asks_daemon = exam->daemon_answers && exam->wants_kernel;
	struct error cause;

	if (exam->daemon_user != geteuid() && !asks_daemon)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (!try_source(&sources[i], asks_daemon, &cause)) {
			if (!i)
				finding(&exam->findings, FINDING_FINE, "%s can trace the kernel",
					asks_daemon ? "the daemon" : "you");
			continue;
		}
		finding(&exam->findings, exam->wants_kernel ? FINDING_PROBLEM : FINDING_NOTE,
			"%s cannot trace %s: %s", asks_daemon ? "the daemon" : "you",
			sources[i].title, cause.message);
		if (!i)
			return;
	}
}
