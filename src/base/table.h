#pragma once

#include "base/buffer.h"

/*
 * Non-null pointers found by a key of any bytes, which is copied; all zeros is an empty table.
 * It is libc's balanced tree, so no choice of keys can make it slow.
 */
struct table {
	void *root;
	size_t count;
};

/* A key that is the bytes of a variable. */
#define table_key(variable) ((struct bytes){ &(variable), sizeof(variable) })

void *table_find(const struct table *table, struct bytes key);
/* The key must be new. */
int table_add(struct table *table, struct bytes key, void *value, struct error *err);
void table_remove(struct table *table, struct bytes key);
/* Empties the table, passing each value to `free_value` unless that is NULL. */
void table_release(struct table *table, void (*free_value)(void *));
