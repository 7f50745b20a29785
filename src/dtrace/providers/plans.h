/* What a script tells a program to do. See protocol/plan.h. */
#pragma once

#include "broker/broker.h"
#include "dtrace/providers/server.h"

struct plans {
	struct providers *providers;
	struct server_options options;
	uid_t user; /* the only one whose programs may have our own engine's state */
	struct shared_file pulse, state, code;
};

int plans_open(struct plans *plans, struct error *err);
/* Clauses stop running in programs, and drafts are empty from then on. */
void plans_close(struct plans *plans);
int plans_draft(struct plans *plans, const struct plan_question *question, struct draft *draft,
		struct error *err);
