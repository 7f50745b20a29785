/* The kernel as the source of a filter's values. A field is fetched when the filter comes to it. */
#include <stdlib.h>

#include "kernel/engine/firing.h"

/* Farther than any array reaches, and near enough to add to an address. */
#define FARTHEST_ELEMENT (INT32_MAX / 8)

struct source {
	struct filter_source calls;
	const struct firing *firing;
};

static const struct firing *firing_of(struct filter_source *source)
{
	return container_of(source, struct source, calls)->firing;
}

static void extend(struct ebpf_emitter *out, const struct sillage_field *field)
{
	if (field->flags & SILLAGE_FIELD_BIG_ENDIAN)
		ebpf_big_endian(out, R0, field->size);
	if (field->type == SILLAGE_TYPE_SIGNED)
		ebpf_extend_sign(out, R0, field->size);
	else
		ebpf_extend_zero(out, R0, field->size);
}

static void load_element(const struct firing *firing, const struct part *part, uint64_t index,
			 struct ebpf_label absent)
{
	const struct sillage_field *field = part->field;
	struct ebpf_emitter *out = firing->out;

	if (index > FARTHEST_ELEMENT)
		ebpf_goto(out, absent);
	if (field->shape == SILLAGE_SHAPE_SEQUENCE) {
		emit_part(firing, &(struct part){ field - 1, part->fetch - 1 });
		extend(out, field - 1);
		ebpf_jump_imm(out, BPF_JLE, R0, (int32_t)index, absent);
	}
	emit_part(firing, part);
	emit_sum(out, R3, R0, (int32_t)(index * field->size));
	emit_peek(out, field->size, part_is_user(part), PEEK_SLOT);
}

static void load_number(struct filter_source *source, const struct field_location *location,
			int dst, int kept, struct ebpf_label absent)
{
	const struct firing *firing = firing_of(source);
	struct part part = part_find(firing, location->field->name);

	if (kept != NO_REGISTER)
		ebpf_store(firing->out, 8, FRAME, KEPT_SLOT, kept);
	if (location->is_element)
		load_element(firing, &part, location->index, absent);
	else
		emit_part(firing, &part);
	extend(firing->out, part.field);
	emit_sum(firing->out, dst, R0, 0);
	if (kept != NO_REGISTER)
		ebpf_load(firing->out, 8, kept, FRAME, KEPT_SLOT);
}

static void compare_numbers(struct filter_source *source, enum ebpf_number left,
			    enum ebpf_number right)
{
	emit_number_comparison(firing_of(source)->builder, left, right);
}

static void compare_texts(struct filter_source *source, const struct filter_text *left,
			  const struct filter_text *right)
{
	emit_text_comparison(firing_of(source), left, right);
}

static const struct filter *parse(struct table *parsed, const char *text, struct error *err)
{
	const struct bytes key = { text, strlen(text) };
	struct filter *filter = table_find(parsed, key);

	if (filter)
		return filter;
	filter = filter_parse(text, FILTER_TRACE, err);
	if (filter && table_add(parsed, key, filter, err)) {
		filter_free(filter);
		return NULL;
	}
	return filter;
}

static int emit_each(const struct firing *firing, const struct sillage_class *class,
		     struct table *parsed, struct ebpf_label accept, struct error *err)
{
	struct source source = { { firing->out, load_number, compare_numbers, compare_texts },
				 firing };

	for (struct bytes texts = firing->target->filters; texts.size;) {
		const char *text = bytes_take(&texts, strlen(texts.data) + 1);
		const struct filter *filter = parse(parsed, text, err);

		if (!filter || filter_emit(filter, class, &source.calls, accept, err))
			return -1;
	}
	return 0;
}

void emit_filters(const struct firing *firing, struct table *parsed, struct ebpf_label rejected)
{
	struct sillage_class *class;
	struct ebpf_label accept;
	struct error err;

	if (!firing->target->filters.size)
		return;
	accept = ebpf_label_create(firing->out);
	class = kernel_class_with_contexts(&firing->target->event->class, &err);
	if (!class || emit_each(firing, class, parsed, accept, &err))
		builder_fail(firing->builder, err.code, "%s", err.message);
	free(class);
	ebpf_goto(firing->out, rejected);
	ebpf_label_place(firing->out, accept);
}
