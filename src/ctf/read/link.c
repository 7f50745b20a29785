#include "ctf/read/link.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

struct linker {
	struct ctf_builder *builder;
	struct ctf_type *const *scopes;
	enum ctf_scope scope;
	int event_keys;
	struct ctf_type *parents[CTF_MAX_DEPTH]; /* the structures around the field at hand */
	size_t depth;
};

/* One try at following a location. */
struct search {
	const struct ctf_location *location;
	struct list found;
	bool failed;
	struct error *err;
};

static int compare_members(const void *a, const void *b)
{
	const struct ctf_member *const *left = a, *const *right = b;

	return strcmp((*left)->spelling, (*right)->spelling);
}

static struct ctf_member *find_member(const struct ctf_type *type, const char *spelling)
{
	const struct ctf_member wanted = { .spelling = spelling }, *key = &wanted;
	struct ctf_member **found;

	if (!type->sorted)
		return NULL;
	found = bsearch(&key, type->sorted, type->member_count, sizeof(key), compare_members);
	return found ? *found : NULL;
}

static int sort_members(struct ctf_builder *builder, struct ctf_type *type)
{
	type->sorted = build_alloc(builder, type->member_count * sizeof(*type->sorted));
	if (!type->sorted)
		return -1;
	for (size_t i = 0; i < type->member_count; i++)
		type->sorted[i] = &type->members[i];
	qsort(type->sorted, type->member_count, sizeof(*type->sorted), compare_members);
	for (size_t i = 1; i < type->member_count; i++)
		if (!compare_members(&type->sorted[i - 1], &type->sorted[i]))
			return build_fail(builder, "two fields are named `%s`",
					  type->sorted[i]->spelling);
	return 0;
}

static void gather(struct search *search, struct ctf_type *type, size_t step);

/* A path of CTF 2 passes through whichever option is selected, so it may lead to several types. */
static void gather_options(struct search *search, const struct ctf_type *variant, size_t step)
{
	for (size_t i = 0; i < variant->member_count; i++) {
		struct ctf_type *option = variant->members[i].type;

		if (variant->linked || !option->linked)
			gather(search, option, step);
		/* The path starts inside this option, so no other can be selected. */
		if (!option->linked)
			return;
	}
}

static void gather(struct search *search, struct ctf_type *type, size_t step)
{
	const struct ctf_location *location = search->location;

	if (type->kind == CTF_VARIANT && !location->tsdl) {
		gather_options(search, type, step);
	} else if (type->kind == CTF_OPTIONAL || (type->kind == CTF_ARRAY && !type->linked)) {
		gather(search, type->element, step);
	} else if (step == location->count) {
		if (type->linked)
			search->failed |= list_append(&search->found, type, search->err) != 0;
	} else if (location->names[step]) {
		const struct ctf_member *member = find_member(type, location->names[step]);

		if (member)
			gather(search, member->type, step + 1);
	}
}

static void search_scope(const struct linker *linker, struct search *search, enum ctf_scope scope)
{
	if (scope <= linker->scope && linker->scopes[scope])
		gather(search, linker->scopes[scope], 0);
}

/* A named type means the field that it could see where it was declared, wherever it is used. */
static size_t distance_home(const struct linker *linker, const struct ctf_location *location)
{
	for (size_t up = 0; location->home && up < linker->depth; up++)
		if (linker->parents[linker->depth - 1 - up]->serial == location->home)
			return up;
	return 0;
}

/* Returns the scope that the fields were found in. */
static enum ctf_scope search_location(const struct linker *linker, struct search *search)
{
	const struct ctf_location *location = search->location;
	enum ctf_scope scope = linker->scope;
	size_t up = 0;

	switch (location->start) {
	case CTF_FROM_SCOPE:
		search_scope(linker, search, location->scope);
		return location->scope;
	case CTF_FROM_PARENT:
		while (up < location->count && !location->names[up])
			up++;
		if (up < linker->depth)
			gather(search, linker->parents[linker->depth - 1 - up], up);
		break;
	case CTF_FROM_ANYWHERE:
		for (up = distance_home(linker, location);
		     up < linker->depth && !search->found.count; up++)
			gather(search, linker->parents[linker->depth - 1 - up], 0);
		while (scope > CTF_PACKET_HEADER && !search->found.count)
			search_scope(linker, search, --scope);
		break;
	}
	return scope;
}

static const char *last_name(const struct ctf_location *location)
{
	const char *name = location->count ? location->names[location->count - 1] : NULL;

	return name ? name : "";
}

/* What `source` must be for `type` to depend on it, or NULL if it is that. */
static const char *unmet_need(const struct ctf_type *type, const struct ctf_type *source)
{
	if (type->kind == CTF_OPTIONAL && !type->ranges.count)
		return source->kind == CTF_BOOL ? NULL : "a boolean";
	if (type->kind == CTF_VARIANT && type->location->tsdl)
		return ctf_is_integer(source) && source->mapping_count ? NULL : "an enumeration";
	return ctf_is_integer(source) ? NULL : "an integer";
}

static struct ctf_type *representative(struct ctf_type *type)
{
	while (type->source)
		type = type->source;
	return type;
}

/* Fields that one path may lead to share a key, since only one of them is ever present. */
static int share_key(struct linker *linker, struct ctf_type *type, const struct list *sources,
		     enum ctf_scope scope)
{
	struct ctf_metadata *metadata = linker->builder->metadata;
	struct ctf_type *source, *first;

	if (!sources->count)
		return build_fail(linker->builder, "there is no earlier field `%s`",
				  last_name(type->location));
	first = representative(sources->items[0]);
	list_for_each(source, sources) {
		const char *need = unmet_need(type, source);

		if (need)
			return build_fail(linker->builder, "the field `%s` must be %s",
					  last_name(type->location), need);
		source = representative(source);
		if (source != first)
			source->source = first;
	}
	if (!first->key)
		first->key =
			scope < CTF_EVENT_CONTEXT ? ++metadata->shared_keys : -++linker->event_keys;
	metadata->event_keys = MAX(metadata->event_keys, linker->event_keys);
	type->source = first;
	return 0;
}

static int select_by_labels(struct ctf_builder *builder, struct ctf_type *variant)
{
	for (size_t i = 0; i < variant->source->mapping_count; i++) {
		const struct ctf_mapping *mapping = &variant->source->mappings[i];
		struct ctf_member *option = find_member(variant, mapping->label);
		char *spelling;

		if (option) {
			option->ranges = mapping->ranges;
			continue;
		}
		/* Some tracers put TSDL's protective underscore on the option, but not on its
		 * label. */
		spelling = build_check(builder, text_format("_%s", mapping->label));
		if (!spelling)
			return -1;
		option = find_member(variant, spelling);
		free(spelling);
		if (option && !option->ranges.count)
			option->ranges = mapping->ranges;
	}
	return 0;
}

static int link_location(struct linker *linker, struct ctf_type *type)
{
	struct search search = { .location = type->location, .err = linker->builder->err };
	enum ctf_scope scope = search_location(linker, &search);
	int result = search.failed ? -1 : share_key(linker, type, &search.found, scope);

	list_release(&search.found, NULL);
	if (!result && type->kind == CTF_VARIANT && type->location->tsdl)
		return select_by_labels(linker->builder, type);
	return result;
}

static int link_type(struct linker *linker, struct ctf_type *type)
{
	bool is_struct = type->kind == CTF_STRUCT;

	linker->builder->line = type->line;
	if (type->kind == CTF_VARIANT && !type->location)
		return build_fail(linker->builder, "a variant has no tag");
	if ((is_struct || (type->kind == CTF_VARIANT && type->location->tsdl)) &&
	    sort_members(linker->builder, type))
		return -1;
	if (type->location && link_location(linker, type))
		return -1;
	if (type->element && link_type(linker, type->element))
		return -1;
	if (is_struct)
		linker->parents[linker->depth++] = type;
	for (size_t i = 0; i < type->member_count; i++)
		if (link_type(linker, type->members[i].type))
			return -1;
	linker->depth -= is_struct;
	type->linked = true;
	return 0;
}

static int link_scopes(struct ctf_builder *builder, struct ctf_type *const *scopes,
		       enum ctf_scope first, enum ctf_scope last)
{
	struct linker linker = { .builder = builder, .scopes = scopes };

	for (linker.scope = first; linker.scope <= last; linker.scope++)
		if (scopes[linker.scope] && link_type(&linker, scopes[linker.scope]))
			return -1;
	return 0;
}

int ctf_link(struct ctf_builder *builder)
{
	struct ctf_metadata *metadata = builder->metadata;
	struct ctf_stream_class *stream;
	struct ctf_event_class *class;

	if (link_scopes(builder, &metadata->packet_header, CTF_PACKET_HEADER, CTF_PACKET_HEADER))
		return -1;
	list_for_each(stream, &metadata->stream_classes) {
		stream->scopes[CTF_PACKET_HEADER] = metadata->packet_header;
		if (link_scopes(builder, stream->scopes, CTF_PACKET_CONTEXT,
				CTF_STREAM_EVENT_CONTEXT))
			return -1;
	}
	list_for_each(class, &metadata->event_classes) {
		memcpy(class->scopes, class->stream_class->scopes,
		       CTF_EVENT_CONTEXT * sizeof(class->scopes[0]));
		if (link_scopes(builder, class->scopes, CTF_EVENT_CONTEXT, CTF_PAYLOAD))
			return error_prefix(builder->err, "in the event `%s`", class->name);
	}
	return 0;
}
