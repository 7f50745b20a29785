#include "dtrace/providers/declared.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/table.h"
#include "event/encoding.h"
#include "kernel/sources/binary.h"
#include "protocol/plan.h"

/* Of <lttng/ust-passes.h>: pairs of a class's name and its fields, or an event. */
#define CLASS_PAIRS "sillage_classes"
#define INSTANCE_PAIRS "sillage_instances"

#define MOST_LISTED (1U << 20)
#define MOST_ENTRIES 65536

struct relocation {
	uint64_t address, value;
};

/* The file as the loader would leave it at address 0. What cannot be read is zeros. */
struct image {
	struct binary binary;
	struct buffer relocations; /* by address */
	struct arena arena;
	bool failed;
};

static int compare_relocations(const void *left, const void *right)
{
	const struct relocation *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void add_relocations(struct image *image, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(image->binary.elf, header->sh_link), NULL);
	Elf_Data *entries = elf_getdata(section, NULL);
	GElf_Rela entry;

	for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
		struct relocation relocation = { entry.r_offset, (uint64_t)entry.r_addend };
		GElf_Sym symbol;

		if (gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
			relocation.value += symbol.st_value;
		buffer_append(&image->relocations, &relocation, sizeof(relocation));
	}
}

static void load_relocations(struct image *image)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->binary.elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			add_relocations(image, section, &header);
	if (image->relocations.size)
		qsort(image->relocations.data, image->relocations.size / sizeof(struct relocation),
		      sizeof(struct relocation), compare_relocations);
}

static void read_at(const struct image *image, uint64_t address, void *out, size_t size)
{
	uint64_t offset = address ? binary_offset(&image->binary, address, PF_R) : 0;

	memset(out, 0, size);
	if (offset)
		(void)!pread(image->binary.fd, out, size, (off_t)offset);
}

static uint64_t pointer_at(const struct image *image, uint64_t address)
{
	const struct relocation *relocation =
		image->relocations.size
			? bsearch(&(struct relocation){ address }, image->relocations.data,
				  image->relocations.size / sizeof(*relocation),
				  sizeof(*relocation), compare_relocations)
			: NULL;
	uint64_t value;

	if (relocation)
		return relocation->value;
	read_at(image, address, &value, sizeof(value));
	return value;
}

/* The text that the pointer at an address leads to, or NULL. */
static const char *text_at(struct image *image, uint64_t address)
{
	uint64_t start = pointer_at(image, address);
	char text[CLASS_MAX_NAME + 1];
	const char *copy;

	if (!start)
		return NULL;
	read_at(image, start, text, sizeof(text));
	copy = arena_copy(&image->arena, text, strnlen(text, sizeof(text)));
	image->failed |= !copy;
	return copy;
}

/* Moves items to the arena, and ends them with one that is all zeros. */
static const void *settle(struct image *image, struct buffer *items, size_t item_size)
{
	void *all = arena_alloc(&image->arena, items->size + item_size);

	image->failed |= !all || items->failed;
	if (all && items->size)
		memcpy(all, items->data, items->size);
	buffer_release(items);
	return all;
}

static const struct sillage_enum_entry *entries_at(struct image *image, uint64_t address)
{
	struct buffer entries = { 0 };
	struct sillage_enum_entry entry;

	for (size_t i = 0; address && i < MOST_ENTRIES; i++, address += sizeof(entry)) {
		read_at(image, address, &entry, sizeof(entry));
		entry.label = text_at(image, address);
		if (!entry.label)
			break;
		buffer_append(&entries, &entry, sizeof(entry));
	}
	return entries.size ? settle(image, &entries, sizeof(entry)) : NULL;
}

static const struct sillage_field *fields_at(struct image *image, uint64_t address)
{
	struct buffer fields = { 0 };
	struct sillage_field field;

	for (size_t i = 0; i <= CLASS_MAX_FIELDS; i++, address += sizeof(field)) {
		read_at(image, address, &field, sizeof(field));
		field.name = text_at(image, address);
		if (!field.name)
			break;
		field.media_type = NULL;
		field.entries = entries_at(
			image,
			pointer_at(image, address + offsetof(struct sillage_field, entries)));
		buffer_append(&fields, &field, sizeof(field));
	}
	return settle(image, &fields, sizeof(field));
}

static void add_class(struct image *image, uint64_t event, uint64_t fields, struct buffer *out)
{
	struct sillage_class class = { 0 };
	size_t size;
	char *room;

	if (!event || !fields || out->size > PLAN_MAX_CLASSES_SIZE)
		return;
	class.name = text_at(image, event + offsetof(struct sillage_class, name));
	class.fields = fields_at(image, fields);
	size = class.name && class.fields ? class_encode(&class, NULL) : 0;
	room = size ? buffer_reserve(out, size) : NULL;
	if (room)
		out->size += class_encode(&class, room);
	arena_release(&image->arena);
}

struct range {
	uint64_t start, end;
};

static struct range section_range(const struct image *image, const char *name)
{
	GElf_Shdr header;

	if (!binary_section(&image->binary, name, &header))
		return (struct range){ 0 };
	return (struct range){ header.sh_addr,
			       header.sh_addr + MIN(header.sh_size, MOST_LISTED * sizeof(void *)) };
}

static void add_listed(struct image *image, struct range list, struct buffer *out)
{
	for (uint64_t at = list.start; at < list.end; at += sizeof(void *)) {
		uint64_t event = pointer_at(image, at);

		add_class(image, event,
			  pointer_at(image, event + offsetof(struct sillage_class, fields)), out);
	}
}

static struct bytes name_at(struct image *image, uint64_t address)
{
	const char *name = text_at(image, address);

	return (struct bytes){ name ? name : "", name ? strlen(name) : 0 };
}

static void add_instances(struct image *image, struct range instances, struct buffer *out)
{
	const struct range classes = section_range(image, CLASS_PAIRS);
	const size_t pair_size = 2 * sizeof(void *);
	struct table fields = { 0 }; /* their addresses, by the names of their classes */
	struct error ignored;

	for (uint64_t at = classes.start; at < classes.end; at += pair_size) {
		struct bytes name = name_at(image, at);
		uintptr_t address = pointer_at(image, at + sizeof(void *));

		if (address && !table_find(&fields, name))
			image->failed |= table_add(&fields, name, (void *)address, &ignored);
	}
	for (uint64_t at = instances.start; at < instances.end; at += pair_size)
		add_class(image, pointer_at(image, at + sizeof(void *)),
			  (uintptr_t)table_find(&fields, name_at(image, at)), out);
	table_release(&fields, NULL);
}

static bool imports(const struct binary *binary, const char *name)
{
	struct symbol_search search = { binary, { name, strlen(name) } };

	return symbol_search_next(&search) && search.symbol.st_shndx == SHN_UNDEF;
}

static void read_image(struct image *image, const char *list, struct declared *declared)
{
	const struct range listed = section_range(image, list);
	const struct range instances = section_range(image, INSTANCE_PAIRS);

	/* Every file that includes one of our headers has this section. */
	if (section_range(image, "sillage_sites").start) {
		declared->uses_tracef |= imports(&image->binary, "sillage_tracef_bind");
		declared->uses_tracelog |= imports(&image->binary, "sillage_tracelog_bind");
	}
	if (!listed.start && !instances.start)
		return;
	load_relocations(image);
	add_listed(image, listed, &declared->classes);
	add_instances(image, instances, &declared->classes);
}

bool library_predates_scripts(const char *path)
{
	struct binary binary;
	struct error ignored;
	bool predates =
		!binary_open(&binary, path, &ignored) &&
		!symbol_search_next(&(struct symbol_search){
			&binary, { SCRIPT_RELAY_FUNCTION, strlen(SCRIPT_RELAY_FUNCTION) } });

	binary_close(&binary);
	return predates;
}

int declared_read(const char *path, const char *list, struct declared *declared, struct error *err)
{
	struct image image = { 0 };
	struct error ignored;

	if (!binary_open(&image.binary, path, &ignored) && !binary_is_32_bit(&image.binary))
		read_image(&image, list, declared);
	declared->classes.failed |= image.failed || image.relocations.failed;
	binary_close(&image.binary);
	buffer_release(&image.relocations);
	arena_release(&image.arena);
	return buffer_check(&declared->classes, err);
}
