#include "dtrace/providers/derive.h"

/* -1 if there is none. */
static ptrdiff_t find_field(const struct sillage_class *class, const char *name)
{
	class_for_each_field(field, class)
		if (name && !strcmp(field->name, name))
			return field - class->fields;
	return -1;
}

int event_derive(struct arena *arena, const struct kernel_event *source, const struct pick *picks,
		 size_t count, struct kernel_event *event, struct error *err)
{
	struct draft draft = { arena };
	struct sillage_field *fields = draft_alloc(&draft, (count + 1) * sizeof(*fields));
	struct kernel_site *sites = draft_alloc(&draft, source->site_count * sizeof(*sites));
	struct kernel_fetch *fetches =
		draft_alloc(&draft, (source->site_count * count + 1) * sizeof(*fetches));

	if (draft.failed)
		return error_no_memory(err);
	for (size_t site = 0; site < source->site_count; site++) {
		sites[site] = source->sites[site];
		if (sites[site].fetches)
			sites[site].fetches = &fetches[site * count];
	}
	for (size_t i = 0; i < count; i++) {
		ptrdiff_t from = find_field(&source->class, picks[i].source);
		const struct kernel_fetch constant = { value_constant(&draft, picks[i].constant) };

		fields[i] = from < 0 ? field_integer("", 4, true) : source->class.fields[from];
		fields[i].name = draft_text(&draft, "%s", picks[i].name);
		for (size_t site = 0; site < source->site_count; site++)
			if (sites[site].fetches)
				fetches[site * count + i] =
					from < 0 ? constant : source->sites[site].fetches[from];
	}
	*event = (struct kernel_event){ { source->class.name, fields }, sites, source->site_count };
	return draft.failed ? error_no_memory(err) : 0;
}
