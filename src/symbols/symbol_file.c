#include "symbols/symbol_file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/table.h"

#define MOST_FRAMES 32
#define DEEPEST_SCOPE 256

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct symbol_file {
	const char *path;
	struct bytes build_id;
	bool is_pic, was_opened;
	Dwfl *session;
	Dwfl_Module *module; /* NULL if there is no file to read */
	Dwarf_Addr base;     /* of the offsets, in the module */
	struct table locations;
	struct arena arena;
};

struct symbol_file *symbol_file_create(const char *path, struct bytes build_id, bool is_pic)
{
	struct symbol_file *binary = calloc(1, sizeof(*binary));

	if (!binary)
		return NULL;
	binary->is_pic = is_pic;
	binary->path = arena_copy(&binary->arena, path, strlen(path));
	binary->build_id = (struct bytes){ arena_copy(&binary->arena, build_id.data, build_id.size),
					   build_id.size };
	if (binary->path && binary->build_id.data)
		return binary;
	symbol_file_free(binary);
	return NULL;
}

void symbol_file_free(void *item)
{
	struct symbol_file *binary = item;

	dwfl_end(binary->session);
	table_release(&binary->locations, NULL);
	arena_release(&binary->arena);
	free(binary);
}

static bool has_build_id(Dwfl_Module *module, struct bytes wanted)
{
	const unsigned char *found;
	GElf_Addr address;

	return !wanted.size ||
	       (dwfl_module_build_id(module, &found, &address) == (int)wanted.size &&
		!memcmp(found, wanted.data, wanted.size));
}

static int open_file(struct symbol_file *binary, const char *path, struct error *err)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	Dwfl_Module *module;
	struct stat status;
	Dwarf_Addr start;

	/* A trace may name anything, and opening a device or a pipe has effects. */
	if (stat(path, &status))
		return error_errno(err, "%s", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, EINVAL, "%s is not a file", path);
	dwfl_end(binary->session);
	binary->session = dwfl_begin(&callbacks);
	module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
	if (!module || dwfl_report_end(binary->session, NULL, NULL))
		return error_set(err, EINVAL, "%s: %s", path, dwfl_errmsg(-1));
	if (!has_build_id(module, binary->build_id))
		return error_set(err, ESTALE, "%s has changed since it was traced", path);
	dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
	binary->base = binary->is_pic ? start : 0;
	binary->module = module;
	return 0;
}

/* The debug file of a binary that has been replaced may still be installed. */
static void open_any_file(struct symbol_file *binary, struct error *problem)
{
	const uint8_t *id = binary->build_id.data;
	struct buffer path = { 0 };
	struct error cause, ignored;

	binary->was_opened = true;
	if (!open_file(binary, binary->path, &cause))
		return;
	buffer_puts(&path, "/usr/lib/debug/.build-id/");
	for (size_t i = 0; i < binary->build_id.size; i++)
		buffer_printf(&path, i ? "%02x" : "%02x/", id[i]);
	buffer_puts(&path, ".debug");
	if (path.failed || !binary->build_id.size || open_file(binary, path.data, &ignored))
		*problem = cause;
	buffer_release(&path);
}

/* Without the version that a symbol may have. */
static const char *demangle(struct symbol_file *binary, const char *name)
{
	const char *result = name ? arena_copy(&binary->arena, name, strcspn(name, "@")) : NULL;
	char *plain = NULL;

	if (result && !strncmp(result, "_Z", 2))
		plain = __cxa_demangle(result, NULL, NULL, NULL);
	if (plain)
		result = arena_copy(&binary->arena, plain, strlen(plain));
	free(plain);
	return result;
}

/* Clang writes no table of the units' addresses. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

	if (unit && dwarf_haspc(unit, address - *bias) > 0)
		return unit;
	for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
		if (dwarf_haspc(unit, address - *bias) > 0)
			break;
	return unit;
}

static const char *function_name(struct symbol_file *binary, Dwarf_Die *function)
{
	Dwarf_Attribute value;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &value));

	return name && !strncmp(name, "_Z", 2) ? demangle(binary, name) : dwarf_diename(function);
}

static struct frame caller_of(Dwarf_Die *inlined)
{
	Dwarf_Word file = 0, line = 0;
	Dwarf_Attribute value;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &value), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &value), &line) ||
	    dwarf_getsrcfiles(dwarf_diecu(inlined, &unit, NULL, NULL), &files, NULL))
		return (struct frame){ NULL };
	return (struct frame){ NULL, dwarf_filesrc(files, file, NULL, NULL), (int)line };
}

struct scopes {
	Dwarf_Addr address;
	size_t depth;
	Dwarf_Die chain[DEEPEST_SCOPE]; /* from the unit inwards */
};

/*
 * Extends the chain to the innermost scope that has the address. dwarf_getscopes() does not look
 * into namespaces, where Clang and Rust put their functions.
 */
static bool descend(struct scopes *scopes)
{
	Dwarf_Die *child = &scopes->chain[scopes->depth];

	if (scopes->depth == DEEPEST_SCOPE || dwarf_child(child - 1, child))
		return false;
	scopes->depth++;
	do {
		int tag = dwarf_tag(child);

		if (dwarf_haspc(child, scopes->address) > 0) {
			descend(scopes);
			return true;
		}
		/* A local class, such as a lambda's, has code outside that of its function. */
		if ((tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
		     tag == DW_TAG_structure_type || tag == DW_TAG_subprogram ||
		     tag == DW_TAG_lexical_block) &&
		    descend(scopes))
			return true;
	} while (!dwarf_siblingof(child, child));
	scopes->depth--;
	return false;
}

/* Fills in all but the name of the last frame, and returns how many there are. */
static size_t find_frames(struct symbol_file *binary, Dwarf_Addr address, struct frame *frames)
{
	Dwarf_Addr bias = 0;
	Dwarf_Die *unit = unit_at(binary->module, address, &bias);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
	struct scopes scopes = { address - bias, 1 };
	size_t count = 1;

	if (!line)
		return count;
	frames->file = dwarf_linesrc(line, NULL, NULL);
	dwarf_lineno(line, &frames->line);
	scopes.chain[0] = *unit;
	descend(&scopes);
	while (--scopes.depth && dwarf_tag(&scopes.chain[scopes.depth]) != DW_TAG_subprogram) {
		Dwarf_Die *scope = &scopes.chain[scopes.depth];

		if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
			continue;
		count -= count == MOST_FRAMES;
		frames[count - 1].function = function_name(binary, scope);
		frames[count++] = caller_of(scope);
	}
	return count;
}

static void find_symbol(struct symbol_file *binary, Dwarf_Addr address, struct location *location)
{
	GElf_Sym symbol;
	const char *name = dwfl_module_addrinfo(binary->module, address, &location->symbol_offset,
						&symbol, NULL, NULL, NULL);

	/* In a stripped file, the nearest symbol may be somebody else's. */
	if (name && location->symbol_offset < symbol.st_size)
		location->symbol = demangle(binary, name);
}

static struct location *look_up(struct symbol_file *binary, uint64_t offset, enum address_kind kind)
{
	struct location found = { basename(binary->path), binary->is_pic, offset }, *location;
	Dwarf_Addr address = binary->base + offset - (kind == ADDRESS_RETURN);
	struct frame frames[MOST_FRAMES] = { 0 };

	if (binary->module)
		find_symbol(binary, address, &found);
	if (kind == ADDRESS_RETURN) {
		found.symbol_offset++;
		found.frame_count = binary->module ? find_frames(binary, address, frames) : 1;
		frames[found.frame_count - 1].function = found.symbol;
	}
	location = arena_alloc(&binary->arena, sizeof(found) + found.frame_count * sizeof(*frames));
	if (location) {
		*location = found;
		memcpy(location->frames, frames, found.frame_count * sizeof(*frames));
	}
	return location;
}

const struct location *symbol_file_locate(struct symbol_file *binary, uint64_t offset,
					  enum address_kind kind, struct error *problem)
{
	const uint64_t key[] = { offset, kind };
	struct location *location = table_find(&binary->locations, table_key(key));
	struct error err;

	if (location)
		return location;
	if (!binary->was_opened)
		open_any_file(binary, problem);
	location = look_up(binary, offset, kind);
	if (!location || table_add(&binary->locations, table_key(key), location, &err))
		return NULL;
	return location;
}

/* A mapping starts at a page, which may be before its segment does. */
static bool find_code(Elf *elf, uint64_t file_offset, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(elf, i, segment); i++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    file_offset + (uint64_t)getpagesize() > segment->p_offset &&
		    file_offset < segment->p_offset + segment->p_filesz)
			return true;
	return false;
}

uint64_t symbol_file_place(struct symbol_file *binary, uint64_t code_offset, uint64_t distance,
			   struct error *problem)
{
	Dwarf_Addr bias = 0, address;
	GElf_Phdr segment;
	Elf *elf;

	if (!binary->was_opened)
		open_any_file(binary, problem);
	elf = dwfl_module_getelf(binary->module, &bias);
	if (!find_code(elf, code_offset, &segment))
		return 0;
	address = code_offset - segment.p_offset + segment.p_vaddr + distance;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
			return address + bias - binary->base;
	return 0;
}
