#include "base/table.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct pair {
	struct bytes key;
	void *value;
	char key_copy[];
};

static int compare(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	if (a->key.size != b->key.size)
		return a->key.size < b->key.size ? -1 : 1;
	return a->key.size ? memcmp(a->key.data, b->key.data, a->key.size) : 0;
}

static struct pair *find(const struct table *table, struct bytes key)
{
	struct pair wanted = { .key = key };
	struct pair **node = tfind(&wanted, &table->root, compare);

	return node ? *node : NULL;
}

void *table_find(const struct table *table, struct bytes key)
{
	struct pair *pair = find(table, key);

	return pair ? pair->value : NULL;
}

int table_add(struct table *table, struct bytes key, void *value, struct error *err)
{
	struct pair *pair = malloc(sizeof(*pair) + key.size);

	if (!pair)
		return error_no_memory(err);
	if (key.size)
		memcpy(pair->key_copy, key.data, key.size);
	pair->key = (struct bytes){ pair->key_copy, key.size };
	pair->value = value;
	if (!tsearch(pair, &table->root, compare)) {
		free(pair);
		return error_no_memory(err);
	}
	table->count++;
	return 0; /* NOLINT(clang-analyzer-unix.Malloc): the tree holds the pair */
}

void table_remove(struct table *table, struct bytes key)
{
	struct pair *pair = find(table, key);

	if (!pair)
		return;
	tdelete(pair, &table->root, compare);
	free(pair);
	table->count--;
}

static void visit(const void *node, VISIT order, void *context)
{
	void (**free_value)(void *) = context;

	if (order == postorder || order == leaf)
		(*free_value)((*(struct pair *const *)node)->value);
}

void table_release(struct table *table, void (*free_value)(void *))
{
	if (free_value)
		twalk_r(table->root, visit, &free_value);
	tdestroy(table->root, free);
	*table = (struct table){ 0 };
}
