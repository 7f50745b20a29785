/* One run of the doctor. The checks follow an event's way from the program to the disk. */
#pragma once

#include "cli/doctor/findings.h"
#include "cli/doctor/patient.h"
#include "model/application.h"
#include "model/trigger.h"

struct exam {
	struct findings findings;
	const struct patient *patient; /* or NULL */
	bool wants_kernel;
	uint64_t patience_us; /* for the daemon's first answer */

	/* From check_daemon(). */
	bool daemon_answers;
	uid_t daemon_user; /* ours if there is none */
	struct list sessions, triggers;

	/* From rules_gather_events(). */
	struct list classes;	    /* struct sillage_class, of programs that have ever run */
	struct inventory inventory; /* of those that run now, some of which only the daemon sees */
	struct list events;	    /* struct event_info: what rules are compared with */
	struct list kernel_events[RULE_SYSCALL + 1]; /* the same, by kind, once a rule needs them */
};

int check_daemon(struct exam *exam, struct error *err);
/* Returns whether the daemon is one that could trace the patient. */
bool check_process(struct exam *exam);
int check_sessions(struct exam *exam, struct error *err);
void check_losses(struct exam *exam, const struct session *session);
void check_kernel(struct exam *exam);

int rules_gather_events(struct exam *exam, struct error *err);
/* Whether a rule of user space matches a known event. */
bool rule_takes_an_event(const struct exam *exam, const struct event_rule *rule);
/* `place` says whose rule it is. One of user space that matches nothing has that `severity`. */
int check_rule(struct exam *exam, const struct event_rule *rule, const char *place,
	       enum severity severity, struct error *err);
