#include "daemon/tracer/rule_index.h"

#include <string.h>

static struct rule_chain *chain_for(struct rule_index *index, const char *pattern,
				    struct error *err)
{
	const struct bytes name = { pattern, strlen(pattern) };
	struct rule_chain *chain;

	if (strpbrk(pattern, "*\\"))
		return &index->patterns;
	chain = table_find(&index->by_name, name);
	if (chain)
		return chain;
	chain = arena_alloc(&index->arena, sizeof(*chain));
	return chain && !table_add(&index->by_name, name, chain, err) ? chain : NULL;
}

int rule_index_add(struct rule_index *index, const struct event_rule *rule, void *item,
		   struct error *err)
{
	struct rule_chain *chain = chain_for(index, rule->pattern, err);
	struct indexed_rule *entry = arena_alloc(&index->arena, sizeof(*entry));

	if (!chain || !entry)
		return error_no_memory(err);
	*entry = (struct indexed_rule){ rule, item };
	*(chain->last ? &chain->last->next : &chain->first) = entry;
	chain->last = entry;
	return 0;
}

static int search(const struct rule_chain *chain, const struct sillage_class *class,
		  struct list *found, struct error *err)
{
	for (struct indexed_rule *entry = chain ? chain->first : NULL; entry; entry = entry->next)
		if (event_rule_matches(entry->rule, class) && list_append(found, entry, err))
			return -1;
	return 0;
}

int rule_index_find(const struct rule_index *index, const struct sillage_class *class,
		    struct list *found, struct error *err)
{
	const struct bytes name = { class->name, strlen(class->name) };

	if (search(table_find(&index->by_name, name), class, found, err))
		return -1;
	return search(&index->patterns, class, found, err);
}

void rule_index_release(struct rule_index *index)
{
	table_release(&index->by_name, NULL);
	arena_release(&index->arena);
	*index = (struct rule_index){ 0 };
}
