#include "ctf/read/code.h"

#include "ctf/read/link.h"

/* An event header as it is laid out for one choice of its variant. */
struct layout {
	struct quick_header *header;
	const struct ctf_type *tag;
	struct header_form form;
};

static bool lay_out_number(struct layout *layout, const struct ctf_type *type)
{
	struct header_form *form = &layout->form;
	const struct fixed_field field = { UINT64_MAX >> (64 - type->bits), form->bits / 8,
					   form->bits % 8 };

	form->bits += type->bits;
	if (type != layout->tag && ctf_source_key(type))
		return false;
	if (type != layout->tag && !type->roles)
		return true;
	if (type->kind != CTF_UNSIGNED || type->byte_order != CTF_LITTLE || type->reversed ||
	    field.shift + type->bits > 64 || (type->roles & CTF_ROLE_TIME && form->time.mask))
		return false;
	if (type == layout->tag)
		layout->header->tag = field;
	if (type->roles & CTF_ROLE_EVENT_CLASS)
		form->id = field;
	if (type->roles & CTF_ROLE_TIME)
		form->time = field;
	return true;
}

static bool lay_out(struct layout *layout, const struct ctf_type *type)
{
	if (type->alignment > layout->header->mask + 1 || type->extent != CTF_FIXED ||
	    type->boundary)
		return false;
	layout->form.bits = ROUND_UP(layout->form.bits, type->alignment);
	if (ctf_is_number(type))
		return layout->form.bits < UINT32_MAX && lay_out_number(layout, type);
	for (size_t i = 0; type->kind == CTF_STRUCT && i < type->member_count; i++)
		if (!lay_out(layout, type->members[i].type))
			return false;
	return type->kind == CTF_STRUCT;
}

static void add_form(struct quick_header *header, struct header_form form, struct ctf_range tags)
{
	form.tags = tags;
	header->forms[header->form_count++] = form;
	header->most_bits = MAX(header->most_bits, form.bits);
}

/* Takes numbers, followed by at most one variant of numbers. Other options go to the program. */
static void plan_quick_header(struct quick_header *header, const struct ctf_type *type)
{
	const struct ctf_type *last = type->members[type->member_count - 1].type;
	const struct ctf_type *variant = last->kind == CTF_VARIANT ? last : NULL;
	struct layout prefix = { header, variant ? variant->source : NULL };

	header->mask = type->alignment - 1;
	for (size_t i = 0; i < type->member_count - (variant != NULL); i++)
		if (!lay_out(&prefix, type->members[i].type))
			return;
	if (!variant) {
		add_form(header, prefix.form, (struct ctf_range){ 0, 0 });
		return;
	}
	header->tag_key = ctf_source_key(variant);
	for (size_t i = 0; header->tag.mask && i < MIN(variant->member_count, MAX_HEADER_FORMS);
	     i++) {
		const struct ctf_member *option = &variant->members[i];
		struct layout layout = prefix;

		if (option->ranges.count != 1 || !lay_out(&layout, option->type))
			return;
		add_form(header, layout.form, option->ranges.items[0]);
	}
}

const struct ctf_stream_code *code_for_stream(struct ctf_metadata *metadata,
					      struct ctf_stream_class *class, struct error *err)
{
	const struct ctf_type *header = class->scopes[CTF_EVENT_HEADER];
	const size_t id_count = 2 * class->event_classes.count + 64;
	struct arena *arena = &metadata->arena;
	struct ctf_stream_code *code;

	if (class->code)
		return class->code;
	code = arena_alloc(arena, sizeof(*code) + id_count * sizeof(code->by_id[0]));
	if (!code) {
		(void)error_no_memory(err);
		return NULL;
	}
	code->id_count = id_count;
	code->context = program_compile(arena, class->scopes, CTF_PACKET_CONTEXT,
					CTF_PACKET_CONTEXT, TO_STEP_OVER, err);
	code->head = program_compile(arena, class->scopes, CTF_PACKET_HEADER, CTF_PACKET_CONTEXT,
				     TO_DECODE, err);
	code->event_header = program_compile(arena, class->scopes, CTF_EVENT_HEADER,
					     CTF_EVENT_HEADER, TO_STEP_OVER, err);
	if (!code->context || !code->head || !code->event_header)
		return NULL;
	if (header && header->member_count && header->alignment >= 8)
		plan_quick_header(&code->quick, header);
	class->code = code;
	return code;
}

/* The bytes in a record whose body is nothing but one block that needs no padding; or 0. */
static uint16_t fixed_size(const struct quick_header *header, const struct ctf_op *body)
{
	const uint64_t bits = header->forms[0].bits + body->amount;

	if (body->code != OP_END && (body->code != OP_BLOCK || body[1].code != OP_END))
		return 0;
	return body->mask < 8 && bits % 8 == 0 && bits / 8 <= UINT16_MAX ? bits / 8 : 0;
}

struct ctf_event_code *code_for_event(struct ctf_metadata *metadata, struct ctf_event_class *class,
				      struct error *err)
{
	struct ctf_stream_code *stream = class->stream_class->code;
	struct ctf_event_code *code;

	if (class->code)
		return class->code;
	code = arena_alloc(&metadata->arena, sizeof(*code));
	if (!code) {
		(void)error_no_memory(err);
		return NULL;
	}
	code->class = class;
	code->step_over = program_compile(&metadata->arena, class->scopes, CTF_STREAM_EVENT_CONTEXT,
					  CTF_PAYLOAD, TO_STEP_OVER, err);
	if (!code->step_over)
		return NULL;
	if (class->id < stream->id_count)
		stream->by_id[class->id] =
			(struct id_entry){ code, fixed_size(&stream->quick, code->step_over->ops),
					   class->wanted, class->index };
	class->code = code;
	return code;
}
