/* Filters as apps run them. Each is compiled once for a class, however many apps have it. */
#pragma once

#include "base/table.h"
#include "model/session.h"

/* All zeros is an empty cache. */
struct filters {
	struct table parsed;   /* by text */
	struct table compiled; /* by the texts and the address of the class */
	size_t size;
	uint64_t era; /* changes when the code that was handed out is freed */
};

/* The filters of some rules that match one class; all zeros is none. */
struct filter_set {
	struct buffer texts;
	bool takes_all;
};

struct filter_verdict {
	bool can_pass;
	struct bytes code; /* a struct plan_filter and what follows; empty if every event passes */
};

/* NULL stands for a rule without a filter. */
void filter_set_add(struct filter_set *set, const char *text);
/* What lets an event pass if any filter of the set does. This empties the set. */
int filters_judge(struct filters *filters, struct filter_set *set,
		  const struct sillage_class *class, struct filter_verdict *verdict,
		  struct error *err);
/* The same for the rules of a list that are enabled and match the class. */
int filters_judge_rules(struct filters *filters, const struct list *rules,
			const struct sillage_class *class, struct filter_verdict *verdict,
			struct error *err);

/* Starts a new era if much has piled up. */
void filters_trim(struct filters *filters);
void filters_release(struct filters *filters);
