#pragma once

#include "base/error.h"

/* A growing array of non-null pointers; all zeros is an empty list. */
struct list {
	void **items;
	size_t count;
	size_t capacity;
};

/* Makes sure that the next append cannot fail. */
int list_reserve(struct list *list, struct error *err);
int list_append(struct list *list, void *item, struct error *err);
/* Removes `item` if it is there, keeping the order of the rest. */
void list_remove(struct list *list, const void *item);
/* Removes many in one pass: they are in the order of the list, and any that it lacks are last. */
void list_subtract(struct list *list, const struct list *items);
/* Empties the list, passing each item to `free_item` unless that is NULL. */
void list_release(struct list *list, void (*free_item)(void *));

/* Points `item`, a variable of the caller, at each item in turn. */
#define list_for_each(item, list)  \
	for (size_t item##_at = 0; \
	     item##_at < (list)->count && ((item) = (list)->items[item##_at], 1); item##_at++)
