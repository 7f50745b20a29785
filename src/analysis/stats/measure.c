#include "analysis/stats/measure.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/fields.h"
#include "analysis/render.h"
#include "base/glob.h"

#define MAX_SUGGESTIONS_SIZE 600

/* The members to go through. Arrays and optionals on the way are entered without being named. */
struct field_path {
	struct ctf_place place;
	size_t members[];
};

/* What is learnt while looking for the field in every class. */
struct search {
	const char *name;
	struct buffer event; /* the part of the name that is being tried as the event's */
	size_t members[CTF_MAX_DEPTH], depth;
	struct list candidates; /* the classes that the name starts with */
	bool found, not_numeric;
};

static const struct ctf_type *innermost(const struct ctf_type *type)
{
	while (type->kind == CTF_ARRAY || type->kind == CTF_OPTIONAL)
		type = type->element;
	return type;
}

/* The type that `path` names, if it starts with the name of this field. Names may hold dots. */
static const struct ctf_type *follow(struct search *search, const char *path, const char *name,
				     const struct ctf_type *type, size_t depth)
{
	size_t length = strlen(name);

	if (strncmp(path, name, length) != 0)
		return NULL;
	type = innermost(type);
	search->depth = depth;
	if (!path[length])
		return type;
	for (size_t i = 0;
	     path[length] == '.' && type->kind == CTF_STRUCT && i < type->member_count; i++) {
		const struct ctf_member *member = &type->members[i];
		const struct ctf_type *found =
			follow(search, path + length + 1, member->name, member->type, depth + 1);

		search->members[depth] = i;
		if (found)
			return found;
	}
	return NULL;
}

static int find_field(struct measure *measure, struct search *search,
		      const struct ctf_event_class *class, const char *name, struct error *err)
{
	struct field_path **path = &measure->by_class[class->index];

	for (struct field field = { 0 }; !*path && field_next(class, &field);) {
		const struct ctf_type *type = follow(search, name, field.name, field.place.type, 0);

		search->not_numeric |= type && !ctf_is_number(type);
		if (!type || !ctf_is_number(type))
			continue;
		*path = malloc(sizeof(**path) + search->depth * sizeof(size_t));
		if (!*path)
			return error_no_memory(err);
		**path = (struct field_path){ field.place };
		memcpy((*path)->members, search->members, search->depth * sizeof(size_t));
		search->found = true;
		if (type->kind == CTF_REAL)
			measure->real_bits = MAX(measure->real_bits, type->bits);
		else
			measure->has_integers = true;
	}
	return 0;
}

static int search_class(struct measure *measure, struct search *search,
			const struct ctf_event_class *class, struct error *err)
{
	for (const char *dot = search->name; (dot = strchr(dot, '.')); dot++) {
		struct buffer *event = &search->event;

		buffer_truncate(event, 0);
		buffer_append(event, search->name, (size_t)(dot - search->name));
		if (buffer_check(event, err))
			return -1;
		if (strcmp(event->data, class->name) != 0 && !glob_match(event->data, class->name))
			continue;
		if (list_append(&search->candidates, (void *)class, err) ||
		    find_field(measure, search, class, dot + 1, err))
			return -1;
	}
	return 0;
}

/* A list of names for a message: each once, and no more than fit. */
struct suggestions {
	struct buffer text, path;
	struct table seen;
	bool full;
};

static void suggest(struct suggestions *list, struct bytes name)
{
	struct error ignored;

	if (list->full || table_find(&list->seen, name))
		return;
	list->text.failed |= table_add(&list->seen, name, list, &ignored) != 0;
	list->full = list->text.size + name.size > MAX_SUGGESTIONS_SIZE;
	buffer_puts(&list->text, list->text.size ? ", " : "");
	render_printable(&list->text, list->full ? text_bytes("...") : name, "");
}

static void suggest_numbers(struct suggestions *list, const char *name, const struct ctf_type *type)
{
	size_t outer = list->path.size;

	type = innermost(type);
	buffer_printf(&list->path, "%s%s", outer ? "." : "", name);
	if (ctf_is_number(type))
		suggest(list, buffer_bytes(&list->path));
	for (size_t i = 0; type->kind == CTF_STRUCT && i < type->member_count; i++)
		suggest_numbers(list, type->members[i].name, type->members[i].type);
	buffer_truncate(&list->path, outer);
}

static int explain(const struct search *search, const struct list *classes, struct error *err)
{
	const char *cause = "names no event of the trace", *known = "Events";
	struct suggestions list = { 0 };
	const struct ctf_event_class *class;

	if (search->candidates.count) {
		cause = search->not_numeric ? "is not a number" : "names no field of that event";
		known = "Numeric fields";
		list_for_each(class, &search->candidates)
			for (struct field field = { 0 }; field_next(class, &field);)
				suggest_numbers(&list, field.name, field.place.type);
	} else {
		cause = strchr(search->name, '.') ? cause : "is not of the form EVENT.FIELD";
		list_for_each(class, classes)
			suggest(&list, text_bytes(class->name));
	}
	if (!buffer_check(&list.text, err) && !buffer_check(&list.path, err))
		error_format(err, ENOENT, "`%s` %s\n%s: %s", search->name, cause, known,
			     list.text.size ? list.text.data : "none");
	buffer_release(&list.text);
	buffer_release(&list.path);
	table_release(&list.seen, NULL);
	return -1;
}

int measure_init(struct measure *measure, const char *name, const struct list *classes,
		 size_t exact_limit, struct error *err)
{
	struct search search = { name };
	const struct ctf_event_class *class;
	int result = 0;

	*measure = (struct measure){
		.name = name,
		.distribution.exact_limit = exact_limit,
		.by_class = calloc(classes->count + 1, sizeof(*measure->by_class)),
	};
	if (!measure->by_class)
		return error_no_memory(err);
	measure->class_count = classes->count;
	list_for_each(class, classes)
		result = result ? result : search_class(measure, &search, class, err);
	if (!result && !search.found)
		result = explain(&search, classes, err);
	buffer_release(&search.event);
	list_release(&search.candidates, NULL);
	return result;
}

static int add_values(struct distribution *distribution, const struct ctf_value *value,
		      const size_t *members, struct error *err)
{
	switch (value->type->kind) {
	case CTF_STRUCT:
		return add_values(distribution, &value->items[*members], members + 1, err);
	case CTF_OPTIONAL:
		return value->count ? add_values(distribution, value->items, members, err) : 0;
	case CTF_ARRAY:
		for (uint64_t i = 0; i < value->count; i++) {
			struct ctf_value element = ctf_element(value, i);

			if (add_values(distribution, &element, members, err))
				return -1;
		}
		return 0;
	case CTF_REAL:
		return distribution_add(distribution, value->real, err);
	case CTF_SIGNED:
		return distribution_add(distribution, value->s, err);
	default:
		return distribution_add(distribution, value->u, err);
	}
}

int measure_add(struct measure *measure, const struct ctf_event *event, struct error *err)
{
	const struct field_path *path = measure->by_class[event->class->index];

	if (!path)
		return 0;
	return add_values(&measure->distribution, ctf_event_field(event, path->place),
			  path->members, err);
}

void measure_release(struct measure *measure)
{
	for (size_t i = 0; i < measure->class_count; i++)
		free(measure->by_class[i]);
	free(measure->by_class);
	distribution_release(&measure->distribution);
}
