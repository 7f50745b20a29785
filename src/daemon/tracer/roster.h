/* The triggers that are in effect, and what is worked out from them for each class. */
#pragma once

#include "broker/broker.h"
#include "daemon/tracer/rule_index.h"
#include "model/trigger.h"

struct roster {
	struct list triggers;
	uint64_t version; /* grows with every change */
};

/* Some of a roster's rules, and the steps that they give each class that has come so far. */
struct roster_view {
	uint64_t version, filters_era;
	struct rule_index rules;
	struct table steps; /* a struct buffer, by the address of the class */
};

/* How the owner of a view fills it. */
struct view_maker {
	void *context;
	int (*index)(void *context, struct trigger *trigger, struct rule_index *rules,
		     struct error *err);
	/* `matches` holds at least one struct indexed_rule. */
	int (*plan)(void *context, const struct sillage_class *class, const struct list *matches,
		    struct filters *filters, struct buffer *steps, struct error *err);
};

/* Starts the view afresh if the roster has changed, or the code that its steps refer to is gone. */
int roster_view_refresh(struct roster_view *view, const struct roster *roster,
			const struct filters *filters, const struct view_maker *maker,
			struct error *err);
/* The steps of a class, which are planned the first time; NULL on failure. */
const struct buffer *roster_view_steps(struct roster_view *view, const struct sillage_class *class,
				       struct filters *filters, const struct view_maker *maker,
				       struct error *err);
void roster_view_release(struct roster_view *view);
