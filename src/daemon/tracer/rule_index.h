/*
 * Finds, among the rules of many triggers, those that match a class. A rule that names one event
 * costs the other classes nothing.
 */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "model/session.h"

struct indexed_rule {
	const struct event_rule *rule;
	void *item;
	struct indexed_rule *next;
};

struct rule_chain {
	struct indexed_rule *first, *last;
};

/* All zeros is an empty index. */
struct rule_index {
	struct table by_name;
	struct rule_chain patterns;
	struct arena arena;
};

int rule_index_add(struct rule_index *index, const struct event_rule *rule, void *item,
		   struct error *err);
/* Appends each struct indexed_rule that matches. */
int rule_index_find(const struct rule_index *index, const struct sillage_class *class,
		    struct list *found, struct error *err);
void rule_index_release(struct rule_index *index);

static inline bool rule_index_is_empty(const struct rule_index *index)
{
	return !index->by_name.count && !index->patterns.first;
}
