#include "kernel/sources/draft.h"

#include <stdarg.h>
#include <stdio.h>

void *draft_alloc(struct draft *draft, size_t size)
{
	void *memory = arena_alloc(draft->arena, size);

	draft->failed |= !memory;
	return memory;
}

const char *draft_text(struct draft *draft, const char *format, ...)
{
	char text[1024];
	const char *copy;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	copy = arena_copy(draft->arena, text, strlen(text));
	draft->failed |= !copy;
	return copy ? copy : "";
}

const struct kernel_value *draft_value(struct draft *draft, struct kernel_value value)
{
	static const struct kernel_value zero = { KERNEL_CONSTANT };
	struct kernel_value *copy = draft_alloc(draft, sizeof(*copy));

	if (!copy)
		return &zero;
	*copy = value;
	return copy;
}

struct draft_field *draft_find(const struct draft *draft, const char *name)
{
	for (size_t i = 0; i < draft_count(draft); i++)
		if (!strcmp(draft_at(draft, i)->field.name, name))
			return draft_at(draft, i);
	return NULL;
}

void draft_add(struct draft *draft, struct sillage_field field, const struct kernel_value *value)
{
	const struct draft_field added = { field, { value } };

	buffer_append(&draft->fields, &added, sizeof(added));
}

void draft_add_user(struct draft *draft, struct sillage_field field,
		    const struct kernel_value *address)
{
	const struct draft_field added = { field, { address, true } };

	buffer_append(&draft->fields, &added, sizeof(added));
}

void draft_insert(struct draft *draft, const char *before, struct sillage_field field,
		  const struct kernel_value *value)
{
	struct draft_field *place;

	draft_add(draft, field, value);
	if (draft->fields.failed)
		return;
	place = draft_find(draft, before);
	memmove(place + 1, place,
		(draft_at(draft, draft_count(draft) - 1) - place) * sizeof(*place));
	*place = (struct draft_field){ field, { value } };
}

int draft_finish(struct draft *draft, const char *name, const struct kernel_site *sites,
		 size_t site_count, struct kernel_event *event, struct error *err)
{
	size_t count = draft_count(draft);
	struct sillage_field *fields = draft_alloc(draft, (count + 1) * sizeof(*fields));
	struct kernel_fetch *fetches = draft_alloc(draft, (count + 1) * sizeof(*fetches));
	struct kernel_site *copies = draft_alloc(draft, site_count * sizeof(*copies));

	draft->failed |= draft->fields.failed;
	for (size_t i = 0; !draft->failed && i < count; i++) {
		fields[i] = draft_at(draft, i)->field;
		fetches[i] = draft_at(draft, i)->fetch;
	}
	buffer_release(&draft->fields);
	if (draft->failed)
		return error_no_memory(err);
	for (size_t i = 0; i < site_count; i++) {
		copies[i] = sites[i];
		copies[i].fetches = fetches;
	}
	*event = (struct kernel_event){ { name, fields }, copies, site_count };
	return 0;
}
