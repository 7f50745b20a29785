#include <event-parse.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/engine/member.h"
#include "kernel/sources/check.h"
#include "kernel/sources/tracepoint.h"

#define MOST_FORMAT_SIZE (1 << 20)
#define PRINT_FORMAT "\nprint fmt: "

int type_index_load(struct type_index *index, struct error *err)
{
	index->types = kernel_types_load(err);
	for (uint32_t id = 1; index->types && id < btf__type_cnt(index->types); id++) {
		const struct btf_type *type = btf__type_by_id(index->types, id);
		char name[CLASS_MAX_NAME];

		if (!type->name_off ||
		    !(btf_is_enum(type) || btf_is_typedef(type) || btf_is_int(type)))
			continue;
		snprintf(name, sizeof(name), "%s%s", btf_is_enum(type) ? "enum " : "",
			 btf__name_by_offset(index->types, type->name_off));
		if (!table_find(&index->by_name, text_bytes(name)) &&
		    table_add(&index->by_name, text_bytes(name), (void *)type, err))
			type_index_release(index);
	}
	return index->types ? 0 : -1;
}

void type_index_release(struct type_index *index)
{
	table_release(&index->by_name, NULL);
	table_release(&index->entries, NULL);
	btf__free(index->types);
	index->types = NULL;
}

/* "u64" of "__data_loc const u64[]". */
static struct bytes element_name(const char *type)
{
	static const char *const prefixes[] = { "__data_loc ", "__rel_loc ", "const " };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(type, prefixes[i], strlen(prefixes[i])))
			type += strlen(prefixes[i]);
	return (struct bytes){ type, strcspn(type, "[") };
}

static size_t element_size(const struct type_index *index, const struct tep_format_field *from)
{
	const struct btf_type *type = table_find(&index->by_name, element_name(from->type));
	int64_t size = from->elementsize;

	if (type)
		size = btf_is_typedef(type) ? btf__resolve_size(index->types, type->type)
					    : type->size;
	return is_integer_size(size) ? size : 1;
}

static const struct sillage_enum_entry *find_entries(struct tracepoint *tracepoint,
						     const struct tep_format_field *from)
{
	struct type_index *index = tracepoint->index;
	struct bytes name = element_name(from->type);
	const struct btf_type *type = table_find(&index->by_name, name);
	struct sillage_enum_entry *entries = table_find(&index->entries, name);
	struct error err;

	/* Each value must fit the field, however the kernel has packed or signed that. */
	if (!type || !btf_is_enum(type) || !btf_vlen(type) || from->size < (int)type->size)
		return NULL;
	for (int i = 0; i < btf_vlen(type); i++)
		if (btf_enum(type)[i].val < 0)
			return NULL;
	if (entries)
		return entries;
	entries = draft_alloc(&tracepoint->draft, (btf_vlen(type) + 1) * sizeof(*entries));
	for (int i = 0; entries && i < btf_vlen(type); i++) {
		const struct btf_enum *entry = &btf_enum(type)[i];

		entries[i] = (struct sillage_enum_entry){
			btf__name_by_offset(index->types, entry->name_off), entry->val, entry->val
		};
	}
	tracepoint->draft.failed |= entries && table_add(&index->entries, name, entries, &err);
	return entries;
}

static void add_scalar(struct tracepoint *tracepoint, const char *name,
		       const struct tep_format_field *from)
{
	bool is_signed = from->flags & TEP_FIELD_IS_SIGNED;
	struct sillage_field field = field_integer(name, from->size, is_signed);

	if (from->flags & TEP_FIELD_IS_POINTER)
		field.flags = SILLAGE_FIELD_HEX;
	else if (!strncmp(from->type, "__be", strlen("__be")))
		field.flags = SILLAGE_FIELD_BIG_ENDIAN;
	else
		field.entries = find_entries(tracepoint, from);
	draft_add(&tracepoint->draft, field,
		  value_of(&tracepoint->draft, KERNEL_RECORD, from->size, is_signed, from->offset));
}

/* The record has a 16-bit offset, then a 16-bit size. */
static void add_dynamic(struct draft *draft, struct sillage_field field,
			const struct tep_format_field *from)
{
	int base = from->flags & TEP_FIELD_IS_RELATIVE ? from->offset + from->size : 0;

	if (field.type == SILLAGE_TYPE_TEXT) {
		field.shape = SILLAGE_SHAPE_STRING;
	} else {
		field.shape = SILLAGE_SHAPE_SEQUENCE;
		draft_add(draft,
			  field_integer(draft_text(draft, "_%s_length", field.name), 4, false),
			  value_with(draft, KERNEL_DIVIDE,
				     value_of(draft, KERNEL_RECORD, 2, false, from->offset + 2),
				     field.size));
	}
	draft_add(draft, field,
		  value_pair(draft, KERNEL_ADD,
			     value_of(draft, KERNEL_RECORD_ADDRESS, .number = base),
			     value_of(draft, KERNEL_RECORD, 2, false, from->offset)));
}

/* Arrays, and structures as their bytes. */
static void add_data(struct tracepoint *tracepoint, const char *name,
		     const struct tep_format_field *from)
{
	struct draft *draft = &tracepoint->draft;
	struct bytes element = element_name(from->type);
	struct sillage_field field = field_integer(name, element_size(tracepoint->index, from),
						   from->flags & TEP_FIELD_IS_SIGNED);

	if (element.size == strlen("char") && !memcmp(element.data, "char", element.size))
		field = field_string(name);
	if (from->flags & TEP_FIELD_IS_DYNAMIC) {
		add_dynamic(draft, field, from);
		return;
	}
	if (from->size) {
		field.shape = SILLAGE_SHAPE_ARRAY;
		field.length = from->size / field.size;
	}
	/* Nothing tells the length of an open array that is not text. */
	if (field.shape != SILLAGE_SHAPE_SCALAR)
		draft_add(draft, field,
			  value_of(draft, KERNEL_RECORD_ADDRESS, .number = from->offset));
}

static void add_fields(struct tracepoint *tracepoint, const struct tep_event *format)
{
	struct draft *draft = &tracepoint->draft;

	tracepoint->site = (struct kernel_site){ KERNEL_TRACEPOINT, .id = format->id };
	for (const struct tep_format_field *from = format->format.fields; from; from = from->next) {
		const char *name = draft_find(draft, from->name)
					   ? draft_text(draft, "%s_%d", from->name, from->offset)
					   : draft_text(draft, "%s", from->name);

		if (from->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC) ||
		    !is_integer_size(from->size))
			add_data(tracepoint, name, from);
		else
			add_scalar(tracepoint, name, from);
	}
}

static int parse(struct tracepoint *tracepoint, struct buffer *text, struct error *err)
{
	const char *print = text->size ? strstr(text->data, PRINT_FORMAT) : NULL;
	struct tep_event *format;
	struct tep_handle *parser;
	int result = 0;

	/* How the kernel prints a record is C, of which the library understands only some. */
	if (print)
		buffer_truncate(text, print - text->data);
	buffer_puts(text, PRINT_FORMAT "\"\"\n");
	if (buffer_check(text, err))
		return -1;
	parser = tep_alloc();
	if (!parser)
		return error_no_memory(err);
	tep_set_long_size(parser, sizeof(long));
	if (tep_parse_format(parser, &format, text->data, text->size, tracepoint->system))
		result = error_set(err, EBADMSG,
				   "cannot understand the format of the tracepoint %s:%s",
				   tracepoint->system, tracepoint->name);
	else
		add_fields(tracepoint, format);
	tep_free(parser);
	return result;
}

int tracepoint_read_format(struct tracepoint *tracepoint, int tracefs, struct error *err)
{
	struct buffer text = { 0 };
	char path[PATH_MAX];
	int fd, result;

	snprintf(path, sizeof(path), "events/%s/%s/format", tracepoint->system, tracepoint->name);
	fd = openat(tracefs, path, O_RDONLY | O_CLOEXEC);
	result = fd_read_all(fd, path, MOST_FORMAT_SIZE, &text, err)
			 ? -1
			 : parse(tracepoint, &text, err);
	if (fd >= 0)
		close(fd);
	buffer_release(&text);
	return result;
}
