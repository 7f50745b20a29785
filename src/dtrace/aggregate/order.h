/* The orders in which entries are walked. */
#pragma once

#include "dtrace/aggregate/numbers.h"
#include "dtrace/aggregate/store.h"

struct order {
	bool by_key; /* or by value, and then by key */
	bool mixes;  /* variables come last, not first */
	bool is_reversed;
	uint64_t first_key; /* the keys are compared from this one on, in a circle */
};

/* An entry with what settles most comparisons, so that a sort seldom reads the entry itself. */
struct ranked {
	struct rank rank;
	uint64_t prefix; /* of its key */
	uint32_t shape;	 /* prefixes can be compared if this is the same */
	uint32_t variable;
	struct entry *entry;
};

struct selection {
	struct ranked *items; /* for free() */
	size_t count;
};

/* What the `aggsort` options ask for. */
struct order order_of_options(const struct options *options);
int keys_compare(const struct entry *one, const struct entry *other, uint64_t first_key);

/* The entries of the `struct aggregate`s in the list. They are in no order if `order` is NULL. */
int entries_select(dtrace_hdl_t *dtp, const struct list *aggregates, const struct order *order,
		   struct selection *selection);
