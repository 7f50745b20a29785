#include "base/list.h"

#include <stdlib.h>
#include <string.h>

int list_reserve(struct list *list, struct error *err)
{
	if (list->count == list->capacity) {
		size_t capacity = MAX(4, 2 * list->capacity);
		void **items = reallocarray(list->items, capacity, sizeof(*items));

		if (!items)
			return error_no_memory(err);
		list->items = items;
		list->capacity = capacity;
	}
	return 0;
}

int list_append(struct list *list, void *item, struct error *err)
{
	if (list_reserve(list, err))
		return -1;
	list->items[list->count++] = item;
	return 0;
}

void list_remove(struct list *list, const void *item)
{
	for (size_t i = list->count; i-- > 0;) {
		if (list->items[i] != item)
			continue;
		list->count--;
		memmove(&list->items[i], &list->items[i + 1], (list->count - i) * sizeof(void *));
		return;
	}
}

void list_subtract(struct list *list, const struct list *items)
{
	size_t kept = 0, next = 0;

	for (size_t i = 0; i < list->count; i++) {
		if (next < items->count && list->items[i] == items->items[next])
			next++;
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
}

void list_release(struct list *list, void (*free_item)(void *))
{
	for (size_t i = 0; free_item && i < list->count; i++)
		free_item(list->items[i]);
	free(list->items);
	*list = (struct list){ 0 };
}
