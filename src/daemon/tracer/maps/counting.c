#include "daemon/tracer/maps/counting.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/tracer/triggers.h"
#include "model/key_template.h"

struct count_step {
	uint32_t counter;
	struct bytes filter;
};

/* One action that a class sets off. */
struct increment {
	struct key key;
	const char *filter;
};

bool counting_aims_at(const struct trigger *trigger, const struct action *action,
		      const struct map *map)
{
	return action->kind == ACTION_INCREMENT && action->domain == map->channel->domain &&
	       !strcmp(action->channel, map->channel->name) &&
	       !strcmp(action->session, map->session->name) &&
	       trigger_may_reach(trigger, map->session);
}

static int index_trigger(void *context, struct trigger *trigger, struct rule_index *rules,
			 struct error *err)
{
	const struct map *map = context;
	struct action *action;

	list_for_each(action, &trigger->actions)
		if (counting_aims_at(trigger, action, map) &&
		    rule_index_add(rules, trigger->condition.rule, action->key, err))
			return -1;
	return 0;
}

static int find_keys(struct map *map, const struct sillage_class *class, const struct list *matches,
		     struct increment *increments, struct error *err)
{
	struct buffer text = { 0 };
	int result = 0;

	for (size_t i = 0; !result && i < matches->count; i++) {
		const struct indexed_rule *match = matches->items[i];

		increments[i].filter = match->rule->filter;
		buffer_truncate(&text, 0);
		key_template_expand(match->item, class->name, NULL, &text);
		result = keys_intern(&map->keys, &text, &increments[i].key, err);
	}
	buffer_release(&text);
	return result;
}

static int compare_keys(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	if (a->index != b->index)
		return a->index < b->index ? -1 : 1;
	return (a->hash > b->hash) - (a->hash < b->hash);
}

/* With `merges`, the increments of one key make one step, taken if any of their filters passes. */
static int make_steps(struct increment *increments, size_t count, bool merges,
		      const struct sillage_class *class, struct filters *filters,
		      struct buffer *steps, struct error *err)
{
	if (merges)
		qsort(increments, count, sizeof(*increments), compare_keys);
	for (size_t next = 0; next < count;) {
		const struct increment *first = &increments[next];
		struct filter_set set = { 0 };
		struct filter_verdict verdict;

		do
			filter_set_add(&set, increments[next++].filter);
		while (merges && next < count && !compare_keys(first, &increments[next]));
		if (filters_judge(filters, &set, class, &verdict, err))
			return -1;
		if (verdict.can_pass)
			buffer_append(
				steps,
				&(struct count_step){ key_counter(&first->key), verdict.code },
				sizeof(struct count_step));
	}
	return 0;
}

static int plan_class(void *context, const struct sillage_class *class, const struct list *matches,
		      struct filters *filters, struct buffer *steps, struct error *err)
{
	struct map *map = context;
	struct increment *increments = calloc(matches->count, sizeof(*increments));
	bool merges = map->channel->update_policy == MAP_UPDATE_PER_EVENT;
	int result;

	if (!increments)
		return error_no_memory(err);
	result = find_keys(map, class, matches, increments, err);
	if (!result)
		result = make_steps(increments, matches->count, merges, class, filters, steps, err);
	free(increments);
	return result;
}

static int offer(struct map *map, const struct app *app, struct draft *draft, uint32_t *number,
		 struct error *err)
{
	const struct store *store = map_store_for(map, app, err);

	if (!store)
		return error_prefix(err, "cannot make the counters of map channel `%s`",
				    map->channel->name);
	*number = draft_add_map(
		draft, &(struct plan_map){ draft_add_file(draft, &store->file), store->geometry });
	return 0;
}

static void add_targets(const struct buffer *steps, struct plan_target target, struct draft *draft)
{
	const struct count_step *step = (const void *)steps->data;

	for (size_t i = 0; i < steps->size / sizeof(*step); i++) {
		target.id = step[i].counter;
		target.filter = draft_add_code(draft, step[i].filter);
		draft_add_target(draft, &target);
	}
}

int counting_draft(struct map *map, const struct roster *roster,
		   const struct plan_question *question, struct draft *draft, struct error *err)
{
	const struct view_maker maker = { map, index_trigger, plan_class };
	struct plan_target target = { .action = PLAN_COUNT, .destination = PLAN_NONE };

	if (roster_view_refresh(&map->view, roster, question->filters, &maker, err))
		return -1;
	if (rule_index_is_empty(&map->view.rules))
		return 0;
	for (; target.class_index < question->class_count; target.class_index++) {
		const struct sillage_class *class = question->classes[target.class_index];
		const struct buffer *steps;

		if (!class)
			continue;
		steps = roster_view_steps(&map->view, class, question->filters, &maker, err);
		if (!steps || (steps->size && target.destination == PLAN_NONE &&
			       offer(map, question->app, draft, &target.destination, err)))
			return -1;
		add_targets(steps, target, draft);
	}
	return 0;
}
