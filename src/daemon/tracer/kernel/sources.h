/*
 * The tracer's way into the kernel, which is opened when first needed. Like all of this folder, it
 * is for commands alone, and is called without the tracer's lock. Whatever the rights of the
 * calling thread, the kernel is asked with the process's own; only a probed file is opened with
 * the thread's.
 */
#pragma once

#include "kernel/catalog.h"
#include "model/application.h"
#include "model/session.h"

/* All zeros but for the first two is closed. */
struct kernel_sources {
	bool is_forbidden;
	bool is_daemons;
	struct kernel_engine *engine;
	struct kernel_catalog *catalog;
	struct list offered;  /* see tracer_offer_events() */
	struct list warnings; /* texts */
};

/* The events that a rule means. All zeros is none. */
struct selection {
	struct list events; /* of const struct kernel_event */
	struct kernel_probe *probe;
};

/* If the kernel cannot be traced, the error says what is missing. */
int sources_open(struct kernel_sources *sources, struct error *err);
void sources_release(struct kernel_sources *sources);

/* Leaves a warning if the rule can match nothing. Returns NULL on failure. */
struct selection *selection_create(struct kernel_sources *sources, const struct event_rule *rule,
				   struct error *err);
/* Looks again for tracepoints, which modules bring, and warns if a probed file was replaced. */
int selection_renew(struct selection *selection, struct kernel_sources *sources,
		    const struct event_rule *rule, struct error *err);
void selection_free(void *selection);

/* Appends a struct event_info for each tracepoint, or for each system call. */
int sources_describe(struct kernel_sources *sources, enum rule_kind kind, bool with_fields,
		     struct list *infos, struct error *err);
