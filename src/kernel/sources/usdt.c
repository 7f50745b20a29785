#include "kernel/sources/usdt.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/table.h"
#include "base/text.h"
#include "kernel/sources/operand.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3
#define MOST_ARGUMENTS 64
#define MOST_SITES 4096
#define MOST_OPERAND_SIZE 1024

struct note {
	uint64_t address, semaphore;
	const char *provider, *name, *arguments;
};

struct note_reader {
	const struct binary *binary;
	Elf_Data *data;
	size_t offset;
	uint64_t base; /* where .stapsdt.base is now, or 0: a tool may have moved it all */
};

/* Inlining makes many notes of one name. A field is what all of them have, at its widest. */
struct gathering {
	struct draft draft;
	struct operand_place place;
	struct buffer sites; /* of struct gathered */
	size_t argument_count;
};

struct gathered {
	struct kernel_site site;
	struct operand operands[MOST_ARGUMENTS];
	const char *texts[MOST_ARGUMENTS];
};

static struct note_reader note_reader_start(const struct binary *binary)
{
	GElf_Shdr header;
	Elf_Scn *notes = binary_section(binary, ".note.stapsdt", &header);

	return (struct note_reader){ binary, notes ? elf_getdata(notes, NULL) : NULL, 0,
				     binary_section(binary, ".stapsdt.base", &header)
					     ? header.sh_addr
					     : 0 };
}

static const char *take_text(struct bytes *input)
{
	return bytes_take(input, strnlen(input->data, input->size) + 1);
}

static bool parse_note(const struct note_reader *reader, struct bytes content, struct note *note)
{
	size_t size = reader->binary->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	uint64_t words[3] = { 0 }, shift;

	if (content.size < sizeof(words) / 8 * size)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		memcpy(&words[i], bytes_take(&content, size), size);
	shift = reader->base && words[1] ? reader->base - words[1] : 0;
	note->address = words[0] + shift;
	note->semaphore = words[2] ? words[2] + shift : 0;
	note->provider = take_text(&content);
	note->name = take_text(&content);
	note->arguments = take_text(&content);
	/* A note outlives code that the linker has discarded. */
	return note->provider && note->name && note->arguments &&
	       binary_offset(reader->binary, note->address, PF_X);
}

static bool note_next(struct note_reader *reader, struct note *note)
{
	size_t owner, content, next;
	GElf_Nhdr header;

	while (reader->data &&
	       (next = gelf_getnote(reader->data, reader->offset, &header, &owner, &content))) {
		const char *bytes = reader->data->d_buf;

		reader->offset = next;
		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) &&
		    parse_note(reader, (struct bytes){ bytes + content, header.n_descsz }, note))
			return true;
	}
	return false;
}

static int list_note(const struct note *note, struct table *seen, struct list *names,
		     struct error *err)
{
	char *name = text_format("%s:%s", note->provider, note->name);
	int result = 0;

	if (!name)
		return error_no_memory(err);
	if (!table_find(seen, text_bytes(name))) {
		if (!list_reserve(names, err) && !table_add(seen, text_bytes(name), name, err))
			return list_append(names, name, err);
		result = -1;
	}
	free(name);
	return result;
}

int kernel_list_notes(const char *path, struct list *names, struct error *err)
{
	struct table seen = { 0 };
	struct binary binary;
	int result = binary_open(&binary, path, err);
	struct note_reader reader = result ? (struct note_reader){ 0 } : note_reader_start(&binary);

	for (struct note note; !result && note_next(&reader, &note);)
		result = list_note(&note, &seen, names, err);
	table_release(&seen, NULL);
	binary_close(&binary);
	return result;
}

/* Spaces part the arguments, but an assembler may also have some inside parentheses. */
static const char *take_operand(struct draft *draft, const char **rest)
{
	char text[MOST_OPERAND_SIZE];
	bool is_inside = false;
	size_t length = 0;

	for (*rest += strspn(*rest, " "); **rest && (is_inside || **rest != ' '); ++*rest) {
		is_inside = **rest == '(' || (is_inside && **rest != ')');
		if (**rest != ' ' && length < sizeof(text))
			text[length++] = **rest;
	}
	return length ? draft_text(draft, "%.*s", length < sizeof(text) ? (int)length : 0, text)
		      : NULL;
}

static int gather(struct gathering *all, const struct note *note, struct kernel_site model,
		  struct error *err)
{
	const struct binary *binary = all->place.binary;
	struct gathered one = { model };
	const char *rest = note->arguments, *text;
	size_t count = 0;

	one.site.offset = binary_offset(binary, note->address, PF_X);
	one.site.semaphore = note->semaphore ? binary_offset(binary, note->semaphore, PF_W) : 0;
	if (note->semaphore && !one.site.semaphore)
		return error_set(err, ENOEXEC, "its semaphore is not in the file's writable data");
	if (all->sites.size == MOST_SITES * sizeof(one))
		return error_set(err, E2BIG, "it is in more than %d places", MOST_SITES);
	all->place.address = note->address;
	for (; (text = take_operand(&all->draft, &rest)); count++) {
		if (count == MOST_ARGUMENTS)
			return error_set(err, E2BIG, "it has more than %d arguments",
					 MOST_ARGUMENTS);
		one.texts[count] = text;
		one.operands[count] = operand_parse(&all->place, text);
	}
	all->argument_count = MAX(all->argument_count, count);
	buffer_append(&all->sites, &one, sizeof(one));
	return buffer_check(&all->sites, err);
}

/* Returns the operand that stands in the way of the field, if any. */
static const char *find_type(const struct gathered *sites, size_t count, size_t argument,
			     struct sillage_field *field)
{
	const struct operand *first = &sites->operands[argument];

	for (const struct gathered *site = sites; site < sites + count; site++) {
		const struct operand *operand = &site->operands[argument];
		bool is_alike = operand->type == first->type && operand->size == first->size;

		if (!operand->value || (!is_alike && (operand->type == SILLAGE_TYPE_FLOAT ||
						      first->type == SILLAGE_TYPE_FLOAT)))
			return site->texts[argument] ? site->texts[argument] : "absent in places";
		field->size = operand->type == first->type ? MAX(field->size, operand->size) : 8;
		field->type = MAX(field->type, operand->type);
	}
	return NULL;
}

static int finish(struct gathering *all, struct kernel_probe *probe, const char *name,
		  struct error *err)
{
	const struct gathered *gathered = (const struct gathered *)all->sites.data;
	size_t count = all->sites.size / sizeof(*gathered), arguments[MOST_ARGUMENTS], kept = 0;
	struct draft *draft = &all->draft;
	struct kernel_site *sites = draft_alloc(draft, count * sizeof(*sites));
	struct kernel_fetch *fetches =
		draft_alloc(draft, count * (1 + all->argument_count) * sizeof(*fetches));

	draft_add(draft, field_address("ip"), value_register(draft, PT_IP));
	for (size_t i = 0; i < all->argument_count; i++) {
		struct sillage_field field = { draft_text(draft, "arg%zu", i) };
		const char *obstacle = find_type(gathered, count, i, &field);

		if (obstacle) {
			probe->warning = draft_text(
				draft, "%s%s %s (%s)",
				probe->warning ? probe->warning
					       : "these arguments cannot be read, and are left out",
				probe->warning ? "," : ":", field.name, obstacle);
			continue;
		}
		draft_add(draft, field, NULL);
		arguments[kept++] = i;
	}
	if (draft_finish(draft, name, &gathered->site, 1, probe->events, err))
		return -1;
	for (size_t i = 0; i < count; i++) {
		sites[i] = gathered[i].site;
		sites[i].fetches = fetches;
		*fetches++ = probe->events->sites->fetches[0];
		for (size_t field = 0; field < kept; field++)
			(fetches++)->value = gathered[i].operands[arguments[field]].value;
	}
	probe->events->sites = sites;
	probe->events->site_count = count;
	probe->event_count = 1;
	return 0;
}

int usdt_describe(struct kernel_probe *probe, const char *name,
		  const struct kernel_location *location, const struct binary *binary,
		  struct kernel_site model, struct error *err)
{
	struct gathering all = { { &probe->arena }, { &all.draft, binary } };
	struct note_reader reader = note_reader_start(binary);
	int result = 0;

	for (struct note note; !result && note_next(&reader, &note);)
		if (!strcmp(note.provider, location->provider) &&
		    !strcmp(note.name, location->symbol) && gather(&all, &note, model, err))
			result = error_prefix(err, "cannot probe %s:%s in %s", note.provider,
					      note.name, binary->path);
	if (!result && !all.sites.size)
		result = error_set(
			err, ENOENT,
			"%s has no USDT note %s:%s\n`readelf --notes` lists those that it has.",
			binary->path, location->provider, location->symbol);
	if (!result)
		result = finish(&all, probe, name, err);
	buffer_release(&all.sites);
	btf__free(all.place.types);
	return result;
}
