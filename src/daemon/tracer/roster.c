#include "daemon/tracer/roster.h"

#include <stdlib.h>

static void free_steps(void *steps)
{
	buffer_release(steps);
	free(steps);
}

void roster_view_release(struct roster_view *view)
{
	rule_index_release(&view->rules);
	table_release(&view->steps, free_steps);
	*view = (struct roster_view){ 0 };
}

int roster_view_refresh(struct roster_view *view, const struct roster *roster,
			const struct filters *filters, const struct view_maker *maker,
			struct error *err)
{
	struct trigger *trigger;

	if (view->version == roster->version && view->filters_era == filters->era)
		return 0;
	roster_view_release(view);
	list_for_each(trigger, &roster->triggers)
		if (trigger->condition.rule &&
		    maker->index(maker->context, trigger, &view->rules, err))
			return -1;
	view->version = roster->version;
	view->filters_era = filters->era;
	return 0;
}

const struct buffer *roster_view_steps(struct roster_view *view, const struct sillage_class *class,
				       struct filters *filters, const struct view_maker *maker,
				       struct error *err)
{
	uintptr_t address = (uintptr_t) class;
	struct buffer *steps = table_find(&view->steps, table_key(address));
	struct list matches = { 0 };

	if (steps)
		return steps;
	steps = calloc(1, sizeof(*steps));
	if (!steps) {
		error_no_memory(err);
		return NULL;
	}
	if (rule_index_find(&view->rules, class, &matches, err) ||
	    (matches.count && maker->plan(maker->context, class, &matches, filters, steps, err)) ||
	    buffer_check(steps, err) || table_add(&view->steps, table_key(address), steps, err)) {
		free_steps(steps);
		steps = NULL;
	}
	list_release(&matches, NULL);
	return steps;
}
