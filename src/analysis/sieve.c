/*
 * With variants, optionals and sequences, the type of a filter's operand may change from one event
 * to the next. So the operands are fetched first, and the filter is compiled once for each
 * combination of their sorts, whatever the class.
 */
#include "analysis/sieve.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/operand.h"
#include "filter/matcher.h"

#define MOST_MATCHERS 256
/* Each operand is two fields of a made-up class: a length, then a number or a sequence. */
#define FIELDS_PER_OPERAND 2

struct sieve {
	struct filter *filter;
	const struct list *paths;
	struct list classes;   /* by index: a struct operand for each path, once it is needed */
	struct table matchers; /* by `sorts` */
	struct filter_matcher *matcher;
	uint8_t *sorts; /* of the last event's operands; `matcher` is for these */
	uint64_t *image;
	bool *is_known; /* some class has that path */
	bool was_asked, has_suited;
	struct error mismatch;
};

static const struct sillage_field described[] = {
	[OPERAND_MISSING] = { NULL, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8 },
	[OPERAND_INTEGER] = { NULL, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 8 },
	[OPERAND_REAL] = { NULL, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 8 },
	[OPERAND_TEXT] = { NULL, SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_TEXT, 1 },
	[OPERAND_ARRAY] = { NULL, SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_SIGNED, 8 },
	/* An empty sequence, so that the filter fails only if it gets to the element. */
	[OPERAND_PAST_END] = { NULL, SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_SIGNED, 8 },
};

/* Stands in `classes` for those that have had no event yet. */
static char unplanned;

struct sieve *sieve_create(const char *filter, struct error *err)
{
	struct sieve *sieve = calloc(1, sizeof(*sieve));

	if (!sieve) {
		(void)error_no_memory(err);
		return NULL;
	}
	sieve->filter = filter_parse(filter, FILTER_TRACE, err);
	if (sieve->filter) {
		const size_t room = filter_paths(sieve->filter)->count + 1;

		sieve->paths = filter_paths(sieve->filter);
		sieve->sorts = calloc(room, sizeof(*sieve->sorts));
		sieve->image = calloc(room * FIELDS_PER_OPERAND, sizeof(*sieve->image));
		sieve->is_known = calloc(room, sizeof(*sieve->is_known));
		if (sieve->sorts && sieve->image && sieve->is_known)
			return sieve;
		(void)error_no_memory(err);
	}
	sieve_free(sieve);
	return NULL;
}

static void free_matcher(void *matcher)
{
	filter_matcher_free(matcher);
}

static void free_operands(void *operands)
{
	if (operands != &unplanned)
		free(operands);
}

void sieve_free(struct sieve *sieve)
{
	if (!sieve)
		return;
	filter_free(sieve->filter);
	list_release(&sieve->classes, free_operands);
	table_release(&sieve->matchers, free_matcher);
	free(sieve->sorts);
	free(sieve->image);
	free(sieve->is_known);
	free(sieve);
}

bool sieve_wants(struct sieve *sieve, const struct ctf_event_class *class)
{
	bool has_all = true;

	for (size_t i = 0; i < sieve->paths->count; i++) {
		const struct field_path *path = sieve->paths->items[i];
		const bool has_it = operand_find(class, path->text).place.type;

		sieve->is_known[i] |= has_it;
		has_all &= has_it;
	}
	sieve->was_asked = true;
	return has_all;
}

static const struct operand *operands_of(struct sieve *sieve, const struct ctf_event_class *class,
					 struct error *err)
{
	struct operand *operands;

	while (sieve->classes.count <= class->index)
		if (list_append(&sieve->classes, &unplanned, err))
			return NULL;
	if (likely(sieve->classes.items[class->index] != &unplanned))
		return sieve->classes.items[class->index];
	operands = calloc(sieve->paths->count + 1, sizeof(*operands));
	if (!operands) {
		(void)error_no_memory(err);
		return NULL;
	}
	for (size_t i = 0; i < sieve->paths->count; i++) {
		const struct field_path *path = sieve->paths->items[i];

		operands[i] = operand_find(class, path->text);
	}
	return sieve->classes.items[class->index] = operands;
}

static void describe(const struct field_path *path, enum operand_sort sort,
		     struct sillage_field fields[FIELDS_PER_OPERAND])
{
	fields[0] = described[OPERAND_MISSING];
	fields[0].name = "";
	fields[1] = described[sort];
	fields[1].name = sort == OPERAND_PAST_END ? path->base : path->text;
	if (sort == OPERAND_MISSING)
		fields[1].name = "";
}

static struct filter_matcher *compile(struct sieve *sieve, struct error *err)
{
	const size_t count = sieve->paths->count;
	struct sillage_field *fields = calloc(count * FIELDS_PER_OPERAND + 1, sizeof(*fields));
	const struct sillage_class class = { "", fields };
	struct filter_matcher *matcher;

	if (!fields) {
		(void)error_no_memory(err);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		describe(sieve->paths->items[i], sieve->sorts[i], &fields[i * FIELDS_PER_OPERAND]);
	sieve->has_suited |= !filter_check(sieve->filter, &class, &sieve->mismatch);
	matcher = filter_matcher_create(sieve->filter, &class, err);
	free(fields);
	return matcher;
}

static int choose_matcher(struct sieve *sieve, struct error *err)
{
	const struct bytes key = { sieve->sorts, sieve->paths->count };

	sieve->matcher = table_find(&sieve->matchers, key);
	if (sieve->matcher)
		return 0;
	if (sieve->matchers.count == MOST_MATCHERS)
		table_release(&sieve->matchers, free_matcher);
	sieve->matcher = compile(sieve, err);
	if (sieve->matcher && !table_add(&sieve->matchers, key, sieve->matcher, err))
		return 0;
	filter_matcher_free(sieve->matcher);
	sieve->matcher = NULL;
	return -1;
}

int sieve_test(struct sieve *sieve, const struct ctf_event *event, struct error *err)
{
	const struct operand *operands = operands_of(sieve, event->class, err);
	bool has_changed = !sieve->matcher;
	char *image = (char *)sieve->image;

	if (!operands)
		return -1;
	for (size_t i = 0; i < sieve->paths->count; i++) {
		struct ctf_value value = { 0 };
		const enum operand_sort sort = operand_fetch(&operands[i], event, &value);
		const uint64_t length = sort == OPERAND_TEXT ? value.count : 0;

		has_changed |= sort != sieve->sorts[i];
		sieve->sorts[i] = sort;
		image = mempcpy(image, &length, sizeof(length));
		memcpy(image, &value.u, sizeof(value.u));
		image += field_image_size(&described[sort]);
	}
	if (unlikely(has_changed) && choose_matcher(sieve, err))
		return -1;
	return filter_matcher_accepts(sieve->matcher, sieve->image);
}

int sieve_check(const struct sieve *sieve, struct error *err)
{
	for (size_t i = 0; sieve->was_asked && i < sieve->paths->count; i++) {
		const struct field_path *path = sieve->paths->items[i];

		if (!sieve->is_known[i])
			return error_set(err, ENOENT, "none has the field `%s`", path->text);
	}
	if (sieve->has_suited || !sieve->mismatch.code)
		return 0;
	*err = sieve->mismatch;
	return -1;
}
