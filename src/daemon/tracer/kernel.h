/* The kernel domain in the tracer, beyond what sessions and triggers say, under tracer.h's rules.
 */
#pragma once

#include "daemon/tracer.h"
#include "kernel/event.h"

/* Appends a struct event_info for each RULE_KERNEL_TRACEPOINT, or for each RULE_SYSCALL. */
int tracer_list_kernel_events(struct tracer *tracer, enum rule_kind kind, bool with_fields,
			      struct list *events, struct error *err);
/* Moves to `texts` what rules have given to warn of, since the last call. NULL drops them. */
void tracer_take_warnings(struct tracer *tracer, struct list *texts);

struct confinement {
	pid_t pid;	      /* 0 for none yet */
	bool from_exec;	      /* it is traced once its next execve() has loaded a program */
	bool probes_it_alone; /* see `probed_process` in kernel/engine.h */
};

/*
 * Confines what a session records and counts in the kernel to a process and those that it starts;
 * each call adds one. The first, and any with `probes_it_alone`, come before the session starts.
 * Its rules must not change once it has.
 */
int tracer_confine(struct tracer *tracer, const struct session *session,
		   const struct confinement *confinement, struct error *err);
/* Whether a process of a confined session has loaded another program since it was added. */
bool tracer_saw_exec(struct tracer *tracer, const struct session *session, pid_t pid);
/*
 * Has rules that come later take these events for kernel tracepoints. They must stay as long as
 * the tracer. A pattern with a colon that matches one of them is not looked up in the kernel.
 */
int tracer_offer_events(struct tracer *tracer, const struct kernel_event *events, size_t count,
			struct error *err);
/* As kernel_probes_fire(), for a session that runs. */
int tracer_fire_event(struct tracer *tracer, const struct session *session,
		      const struct kernel_site *site, const void *data, struct error *err);
