#include "analysis/text/line.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const scope_labels[CTF_SCOPE_COUNT] = {
	"packet header",	"packet context", "event header",
	"stream event context", "event context",  "payload",
};

struct draft {
	const struct style *style;
	struct ctf_place address;
	struct buffer steps;
	struct buffer text; /* the pieces, one after the other */
	size_t piece_start;
};

static void end_piece(struct draft *draft, enum step_kind kind, enum ctf_scope scope, size_t index)
{
	const struct step step = { NULL, draft->text.size - draft->piece_start, kind, scope,
				   index };

	buffer_append(&draft->steps, &step, sizeof(step));
	draft->piece_start = draft->text.size;
}

static void add_name(struct draft *draft, const char *color, const char *name, const char *after)
{
	buffer_puts(&draft->text, color);
	append_name(draft->style, &draft->text, name);
	buffer_printf(&draft->text, "%s%s", draft->style->colors.plain, after);
}

/* "host:program:(pid) ", with whichever of them the trace has. */
static void add_origin(struct draft *draft, const struct ctf_metadata *metadata)
{
	static const char *const names[] = { "hostname", "procname", "vpid" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct ctf_setting *setting = ctf_environment_find(metadata, names[i]);

		if (!setting)
			continue;
		buffer_puts(&draft->text, draft->text.size ? ":" : "");
		if (setting->text)
			append_name(draft->style, &draft->text, setting->text);
		else
			buffer_printf(&draft->text, "(%" PRId64 ")", setting->number);
	}
	buffer_puts(&draft->text, draft->text.size ? " " : "");
}

static enum step_kind kind_for(const struct ctf_type *type)
{
	if (ctf_is_integer(type) && type->base == 10 && !type->mapping_count)
		return type->kind == CTF_SIGNED ? STEP_SIGNED : STEP_UNSIGNED;
	if (type->kind == CTF_REAL)
		return STEP_REAL;
	return type->kind == CTF_STRING ? STEP_STRING : STEP_VALUE;
}

static void add_field(struct draft *draft, const struct ctf_type *type, enum ctf_scope scope,
		      size_t index)
{
	const enum step_kind kind = kind_for(type);
	const char *quote = kind == STEP_STRING ? "\"" : "";
	const struct palette *colors = &draft->style->colors;

	if (kind != STEP_VALUE)
		buffer_printf(&draft->text, "%s%s", colors->value, quote);
	end_piece(draft, kind, scope, index);
	if (kind != STEP_VALUE)
		buffer_printf(&draft->text, "%s%s", quote, colors->plain);
}

static void add_fields(struct draft *draft, const struct ctf_type *type, enum ctf_scope scope)
{
	const char *separator = " ";

	buffer_puts(&draft->text, "{");
	for (size_t i = 0; i < type->member_count; i++) {
		if (!is_shown(draft->style, type->members[i].type))
			continue;
		buffer_puts(&draft->text, separator);
		add_name(draft, draft->style->colors.name, type->members[i].name, " = ");
		add_field(draft, type->members[i].type, scope, i);
		separator = ", ";
	}
	if (draft->address.type && draft->address.scope == scope) {
		buffer_puts(&draft->text, separator);
		add_name(draft, draft->style->colors.name, "debug_info", " = ");
		end_piece(draft, STEP_DEBUG_INFO, scope, draft->address.index);
	}
	buffer_puts(&draft->text, " }");
}

static bool shows_scope(const struct style *style, const struct ctf_type *type,
			enum ctf_scope scope)
{
	if (style->shows_roles)
		return true;
	if (!type || scope == CTF_PACKET_HEADER || scope == CTF_EVENT_HEADER)
		return false;
	for (size_t i = 0; i < type->member_count; i++)
		if (is_shown(style, type->members[i].type))
			return true;
	return scope != CTF_PACKET_CONTEXT;
}

static void add_scopes(struct draft *draft, const struct ctf_event_class *class)
{
	const char *separator = "";

	for (enum ctf_scope scope = 0; scope < CTF_SCOPE_COUNT; scope++) {
		const struct ctf_type *type = class->scopes[scope];

		if (!shows_scope(draft->style, type, scope))
			continue;
		buffer_puts(&draft->text, separator);
		separator = ", ";
		if (draft->style->shows_roles)
			add_name(draft, draft->style->colors.label, scope_labels[scope], " = ");
		if (!type)
			buffer_puts(&draft->text, "<none>");
		else if (scope < CTF_EVENT_HEADER)
			end_piece(draft, STEP_PACKET, scope, 0);
		else
			add_fields(draft, type, scope);
	}
}

/* The steps, then their text, in one allocation. */
static struct step *assemble(const struct draft *draft)
{
	struct step *steps = calloc(1, draft->steps.size + draft->text.size + PIECE_STRIDE);
	char *text;

	if (!steps)
		return NULL;
	text = mempcpy(steps, draft->steps.data, draft->steps.size);
	memcpy(text, draft->text.data, draft->text.size);
	for (size_t i = 0; i < draft->steps.size / sizeof(*steps); i++) {
		steps[i].text = text;
		text += steps[i].size;
	}
	return steps;
}

struct step *line_compile(const struct style *style, const struct ctf_metadata *metadata,
			  const struct ctf_event_class *class, struct ctf_place address)
{
	struct draft draft = { style, address };
	struct step *steps;

	add_origin(&draft, metadata);
	add_name(&draft, style->colors.event, class->name, ": ");
	add_scopes(&draft, class);
	buffer_puts(&draft.text, "\n");
	end_piece(&draft, STEP_END, 0, 0);
	steps = draft.steps.failed || draft.text.failed ? NULL : assemble(&draft);
	buffer_release(&draft.steps);
	buffer_release(&draft.text);
	return steps;
}
