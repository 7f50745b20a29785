#include "dtrace/process/names.h"

#include <inttypes.h>
#include <string.h>

#include "dtrace/process/control.h"
#include "symbols/symbol_file.h"

static const struct region *find_region(struct processes *processes, pid_t pid, uint64_t address)
{
	struct spaces *spaces = &processes->spaces;
	const struct region *region;

	pthread_mutex_lock(&processes->lock);
	processes_catch_up(processes);
	region = spaces_find(spaces, pid, address);
	if (!region && pid > 0 && spaces_may_read_again(spaces, pid)) {
		spaces_read(spaces, pid);
		region = spaces_find(spaces, pid, address);
	}
	pthread_mutex_unlock(&processes->lock);
	return region;
}

/* In the file of a region; or 0. */
static uint64_t place_of(pid_t pid, const struct region *region, uint64_t address)
{
	struct mapped_object *object = region->object;
	const struct mapped mapped = { region->start, region->end, region->offset,
				       object->inode, true,	   object->path };
	struct error ignored;

	if (!object->binary && object->inode)
		object->binary = symbol_file_create(mapped_file(pid, &mapped).text,
						    (struct bytes){ "" }, false);
	return object->binary ? symbol_file_place(object->binary, region->offset,
						  address - region->start, &ignored)
			      : 0;
}

/* Only code is noted. The rest of an object, its zeroed variables too, is at a known distance. */
static const struct region *find_owner(struct processes *processes, pid_t pid, uint64_t address)
{
	const struct region *around[2];

	pthread_mutex_lock(&processes->lock);
	spaces_find_around(&processes->spaces, pid, address, around);
	pthread_mutex_unlock(&processes->lock);
	for (size_t i = 0; i < ARRAY_SIZE(around); i++)
		if (around[i] && place_of(pid, around[i], address))
			return around[i];
	return NULL;
}

struct address_name name_user_address(struct processes *processes, pid_t pid, uint64_t address)
{
	const struct region *region = find_region(processes, pid, address);
	struct address_name name = { .object_start = address, .symbol_start = address };
	const struct location *location = NULL;
	struct error ignored;
	uint64_t place;

	if (!region && !(region = find_owner(processes, pid, address)))
		return name;
	name.object = basename(region->object->path);
	name.object_start = region->start;
	place = place_of(pid, region, address);
	if (place)
		location =
			symbol_file_locate(region->object->binary, place, ADDRESS_DATA, &ignored);
	if (location && location->symbol) {
		name.symbol = location->symbol;
		name.symbol_start = address - location->symbol_offset;
	}
	return name;
}

struct address_name name_kernel_address(struct processes *processes, uint64_t address)
{
	struct kernel_symbols *symbols = &processes->kernel_symbols;
	const struct kernel_symbol *symbol = NULL;
	struct error ignored;

	if ((int64_t)address < 0 && !kernel_symbols_load(symbols, &ignored))
		symbol = kernel_symbol_at(symbols, address);
	if (!symbol)
		return (struct address_name){ NULL, NULL, address, address };
	return (struct address_name){ symbol->object, symbol->name, symbol->object_start,
				      symbol->address };
}

void name_append(struct buffer *out, const struct address_name *name, uint64_t address)
{
	if (name->object)
		buffer_printf(out, "%s`", name->object);
	if (!name->symbol)
		buffer_printf(out, "0x%" PRIx64, address);
	else if (address == name->symbol_start)
		buffer_puts(out, name->symbol);
	else
		buffer_printf(out, "%s+0x%" PRIx64, name->symbol, address - name->symbol_start);
}
