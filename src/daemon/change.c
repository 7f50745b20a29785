#include "daemon/change.h"

#include <stdlib.h>

struct step {
	bool is_taken;

	bool *flag; /* NULL for a step on a list */
	bool before, after;

	struct list *list;
	const struct schema *schema;
	void *item; /* NULL for a step that swaps `list` with `other` */
	struct list other;
};

static struct step *add_step(struct change *change, struct error *err)
{
	struct step *step = calloc(1, sizeof(*step));

	if (step && !list_append(&change->steps, step, err))
		return step;
	free(step);
	error_no_memory(err);
	return NULL;
}

int change_set(struct change *change, bool *flag, bool value, struct error *err)
{
	struct step *step;

	if (*flag == value)
		return 0;
	step = add_step(change, err);
	if (!step)
		return -1;
	*step = (struct step){ .flag = flag, .before = *flag, .after = value };
	return 0;
}

void *change_append(struct change *change, struct list *list, const struct schema *schema,
		    const void *object, struct error *err)
{
	struct step *step = add_step(change, err);

	if (!step)
		return NULL;
	*step = (struct step){ .list = list, .schema = schema };
	step->item = schema_copy(schema, object, err);
	return step->item;
}

struct list *change_edit(struct change *change, struct list *list, const struct schema *schema,
			 struct error *err)
{
	struct step *step = add_step(change, err);
	const void *item;

	if (!step)
		return NULL;
	*step = (struct step){ .list = list, .schema = schema };
	list_for_each(item, list)
		if (!schema_append(schema, &step->other, item, err))
			return NULL;
	return &step->other;
}

static void swap_lists(struct step *step)
{
	const struct list kept = *step->list;

	*step->list = step->other;
	step->other = kept;
}

static int take_steps(struct change *change, struct error *err)
{
	struct step *step;

	list_for_each(step, &change->steps) {
		if (step->flag)
			*step->flag = step->after;
		else if (!step->item)
			swap_lists(step);
		else if (list_append(step->list, step->item, err))
			return -1;
		step->is_taken = true;
	}
	return 0;
}

static void take_back_steps(struct change *change)
{
	for (size_t i = change->steps.count; i-- > 0;) {
		struct step *step = change->steps.items[i];

		if (step->flag)
			*step->flag = step->before;
		else if (step->is_taken && !step->item)
			swap_lists(step);
		else if (step->is_taken)
			list_remove(step->list, step->item);
		step->is_taken = false;
	}
}

int change_commit(struct change *change, struct tracer *tracer, struct session *session,
		  struct error *err)
{
	struct error ignored;
	int result;

	if (!change->steps.count)
		return 0;
	tracer_lock(tracer);
	result = take_steps(change, err);
	tracer_unlock(tracer);
	if (!result && !tracer_apply(tracer, session, err))
		return 0;

	tracer_lock(tracer);
	take_back_steps(change);
	tracer_unlock(tracer);
	tracer_apply(tracer, session, &ignored);
	return -1;
}

static void free_step(void *item)
{
	struct step *step = item;

	if (!step->is_taken)
		schema_free(step->schema, step->item);
	schema_release_list(step->schema, &step->other);
	free(step);
}

void change_release(struct change *change)
{
	list_release(&change->steps, free_step);
}
