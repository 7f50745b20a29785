#include "filter/access.h"

#define SCRATCH BPF_REG_5

struct address {
	int base;
	uint64_t offset;
};

static const struct sillage_field pointer = { .type = SILLAGE_TYPE_UNSIGNED,
					      .size = sizeof(void *) };

static struct address address_of(struct access *access, const struct field_location *location)
{
	if (!access->source.emitter->unreachable)
		access->members |= location->member;
	return (struct address){ location->member ? access->context : access->image,
				 location->offset };
}

/* One scalar, or one element, of the field's type. */
static void load(struct ebpf_emitter *emitter, const struct sillage_field *field, int dst,
		 struct address from)
{
	bool is_signed = field->type == SILLAGE_TYPE_SIGNED;
	bool is_swapped = (field->flags & SILLAGE_FIELD_BIG_ENDIAN) && field->size > 1;

	if (from.offset > INT16_MAX) {
		ebpf_set(emitter, SCRATCH, from.offset);
		ebpf_alu(emitter, BPF_ADD, SCRATCH, from.base);
		from = (struct address){ SCRATCH };
	}
	if (is_signed && !is_swapped)
		ebpf_load_signed(emitter, field->size, dst, from.base, from.offset);
	else
		ebpf_load(emitter, field->size, dst, from.base, from.offset);
	if (is_swapped)
		ebpf_big_endian(emitter, dst, field->size);
	if (is_swapped && is_signed)
		ebpf_extend_sign(emitter, dst, field->size);
}

static void load_length(struct ebpf_emitter *emitter, const struct sillage_field *sequence, int dst,
			struct address from)
{
	from.offset -= sequence[-1].size;
	load(emitter, &sequence[-1], dst, from);
}

static void load_element(struct ebpf_emitter *emitter, const struct field_location *location,
			 int dst, struct address from, struct ebpf_label absent)
{
	const struct sillage_field *field = location->field;
	struct ebpf_label done = ebpf_label_create(emitter);

	/* No memory holds such an element, whatever length the app gives. */
	if (location->index > (uint64_t)PTRDIFF_MAX / field->size)
		ebpf_goto(emitter, absent);
	if (field->shape == SILLAGE_SHAPE_SEQUENCE) {
		load_length(emitter, field, dst, from);
		ebpf_set(emitter, SCRATCH, location->index);
		ebpf_jump(emitter, BPF_JLE, dst, SCRATCH, absent);
	}
	load(emitter, &pointer, dst, from);
	ebpf_jump_imm(emitter, BPF_JEQ, dst, 0, done); /* as in the trace, NULL holds zeros */
	load(emitter, field, dst, (struct address){ dst, location->index * field->size });
	ebpf_label_place(emitter, done);
}

static void load_number(struct filter_source *source, const struct field_location *location,
			int dst, int kept UNUSED, struct ebpf_label absent)
{
	struct address from = address_of(container_of(source, struct access, source), location);

	if (location->is_element)
		load_element(source->emitter, location, dst, from, absent);
	else
		load(source->emitter, location->field, dst, from);
}

static void replace_null(struct ebpf_emitter *emitter, int dst)
{
	struct ebpf_label is_set = ebpf_label_create(emitter);

	ebpf_jump_imm(emitter, BPF_JNE, dst, 0, is_set);
	ebpf_set_data(emitter, dst, (struct bytes){ CLASS_NULL_STRING, sizeof(CLASS_NULL_STRING) });
	ebpf_label_place(emitter, is_set);
}

static void load_text_field(struct access *access, const struct field_location *location, int dst)
{
	struct ebpf_emitter *emitter = access->source.emitter;
	const struct sillage_field *field = location->field;
	struct address from = address_of(access, location);

	if (location->member) {
		ebpf_alu(emitter, BPF_MOV, dst, from.base);
		ebpf_alu_imm(emitter, BPF_ADD, dst, from.offset);
	} else {
		load(emitter, &pointer, dst, from);
	}
	if (field->shape == SILLAGE_SHAPE_STRING) {
		replace_null(emitter, dst);
		ebpf_set(emitter, dst + 1, EBPF_NO_LIMIT);
	} else if (field->shape == SILLAGE_SHAPE_SEQUENCE) {
		load_length(emitter, field, dst + 1, from);
	} else {
		ebpf_set(emitter, dst + 1, field->length);
	}
}

/* Fills two arguments of a helper. */
static void load_text(struct filter_source *source, const struct filter_text *text, int dst)
{
	if (text->location) {
		load_text_field(container_of(source, struct access, source), text->location, dst);
		return;
	}
	ebpf_set_data(source->emitter, dst, text->pieces);
	ebpf_set(source->emitter, dst + 1, text->stars ? text->stars : EBPF_NO_LIMIT);
}

static void compare_texts(struct filter_source *source, const struct filter_text *left,
			  const struct filter_text *right)
{
	load_text(source, left, BPF_REG_1);
	load_text(source, right, BPF_REG_3);
	ebpf_call(source->emitter, right->stars ? EBPF_MATCH_TEXT : EBPF_COMPARE_TEXTS);
}

static void compare_numbers(struct filter_source *source, enum ebpf_number left,
			    enum ebpf_number right)
{
	ebpf_set(source->emitter, BPF_REG_2, left);
	ebpf_set(source->emitter, BPF_REG_4, right);
	ebpf_call(source->emitter, EBPF_COMPARE_NUMBERS);
}

void access_begin(struct access *access, struct ebpf_emitter *emitter, bool calls_helpers)
{
	*access = (struct access){ { emitter, load_number, compare_numbers, compare_texts },
				   BPF_REG_1,
				   BPF_REG_2 };
	if (!calls_helpers)
		return;
	access->image = BPF_REG_6;
	access->context = BPF_REG_7;
	ebpf_alu(emitter, BPF_MOV, access->image, BPF_REG_1);
	ebpf_alu(emitter, BPF_MOV, access->context, BPF_REG_2);
}
