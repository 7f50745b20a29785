#include <string.h>

#include "ctl/forms/form.h"

static uint64_t load_unsigned(const void *member, size_t size)
{
	if (size == sizeof(bool))
		return *(const bool *)member;
	return size == sizeof(uint32_t) ? *(const uint32_t *)member : *(const uint64_t *)member;
}

static bool is_zero(const struct form_row *row, const void *member)
{
	if (row->kind == FORM_LIST)
		return !((const struct list *)member)->count;
	for (size_t i = 0; i < row->size; i++)
		if (((const char *)member)[i])
			return false;
	return true;
}

static void write_list(struct form_writer *writer, const struct form_row *row,
		       const struct list *list)
{
	const void *item;

	markup_open(writer->out, row->name, MARKUP_LIST);
	list_for_each(item, list) {
		if (row->form)
			form_write(writer, row->item, row->form, item);
		else
			markup_text(writer->out, row->item, item);
	}
	markup_close(writer->out);
}

static void write_row(struct form_writer *writer, const struct form_row *row, const void *object)
{
	const void *member = (const char *)object + row->offset;
	struct markup *out = writer->out;
	uint64_t choice;

	if (row->omits_zero && is_zero(row, member))
		return;
	switch (row->kind) {
	case FORM_BOOL:
		return markup_bool(out, row->name, *(const bool *)member);
	case FORM_UNSIGNED:
		return markup_unsigned(out, row->name, load_unsigned(member, row->size));
	case FORM_SIGNED:
		return markup_signed(out, row->name,
				     row->size == sizeof(int32_t) ? *(const int32_t *)member
								  : *(const int64_t *)member);
	case FORM_CHOICE:
		return markup_text(out, row->name, row->words[load_unsigned(member, row->size)]);
	case FORM_TEXT:
	case FORM_PATH:
		return markup_text(out, row->name, *(char *const *)member);
	case FORM_FIXED:
		/* No fixed word is a boolean but `true`, and no number but 0. */
		return markup_leaf(out, &(struct markup_leaf){ row->name, row->fixed,
							       !strcmp(row->fixed, "true") ||
								       !strcmp(row->fixed, "0") });
	case FORM_GROUP:
		return form_write(writer, row->name, row->form, member);
	case FORM_OBJECT:
		if (*(void *const *)member)
			form_write(writer, row->name, row->form, *(void *const *)member);
		return;
	case FORM_LIST:
		return write_list(writer, row, member);
	case FORM_VARIANT:
		choice = load_unsigned(member, row->size);
		return form_write(writer, row->words[choice], row->forms[choice], object);
	case FORM_CUSTOM:
		if (row->write)
			row->write(writer, row->name, member);
		return;
	default:
		return;
	}
}

void form_write_rows(struct form_writer *writer, const struct form *form, const void *object)
{
	for (const struct form_row *row = form->rows; row->kind; row++)
		if ((!row->views || (row->views & writer->view)) &&
		    (!row->applies || row->applies(object)))
			write_row(writer, row, object);
}

void form_write(struct form_writer *writer, const char *name, const struct form *form,
		const void *object)
{
	if (name)
		markup_open(writer->out, name, MARKUP_RECORD);
	form_write_rows(writer, form, object);
	if (name)
		markup_close(writer->out);
}
