#include "analysis/fields.h"

#include "analysis/render.h"

bool field_next(const struct ctf_event_class *class, struct field *field)
{
	struct ctf_place *place = &field->place;

	if (place->type)
		place->index++;
	else
		place->scope = CTF_PAYLOAD;
	for (; place->scope != CTF_PACKET_HEADER; place->scope--, place->index = 0) {
		const struct ctf_type *scope = class->scopes[place->scope];

		if (!scope || place->scope == CTF_EVENT_HEADER)
			continue;
		for (; place->index < scope->member_count; place->index++) {
			const struct ctf_member *member = &scope->members[place->index];

			if (place->scope == CTF_PACKET_CONTEXT && member->type->roles)
				continue;
			field->name = member->name;
			place->type = member->type;
			return true;
		}
	}
	return false;
}

bool render_labels(struct buffer *out, const struct ctf_value *value)
{
	bool found = false;

	for (size_t i = 0; i < value->type->mapping_count; i++) {
		const struct ctf_mapping *mapping = &value->type->mappings[i];

		if (!ctf_mapping_matches(mapping, value))
			continue;
		buffer_puts(out, found ? "|" : "");
		render_utf8(out, text_bytes(mapping->label));
		found = true;
	}
	return found;
}
