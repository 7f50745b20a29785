/*
 * A change to one session, made whole or not at all. A handler only reads the session and lists
 * the steps, so it may fail at any point; change_commit() takes them, and takes them back if the
 * tracer cannot follow.
 */
#pragma once

#include "base/list.h"
#include "daemon/tracer.h"

/* All zeros is a change with no steps. */
struct change {
	struct list steps;
};

int change_set(struct change *change, bool *flag, bool value, struct error *err);
/* Plans to append a copy of `object` to a list of the session. Returns the copy, or NULL. */
void *change_append(struct change *change, struct list *list, const struct schema *schema,
		    const void *object, struct error *err);
/* Plans to replace a list of the session by a copy, which is returned for editing; or NULL. */
struct list *change_edit(struct change *change, struct list *list, const struct schema *schema,
			 struct error *err);

int change_commit(struct change *change, struct tracer *tracer, struct session *session,
		  struct error *err);
/* Frees the steps, and the copies that did not join the session. */
void change_release(struct change *change);
