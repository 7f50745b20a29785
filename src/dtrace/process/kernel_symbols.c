#include "dtrace/process/kernel_symbols.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define LARGEST_LIST (256 << 20)
/* An address that is further than this from a symbol is in no object. */
#define LARGEST_SYMBOL (1 << 20)

static int compare(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	/* Of several names for an address, the kernel lists the best first, and we take the last.
	 */
	return (a->name < b->name) - (a->name > b->name);
}

/* "ADDRESS KIND NAME", then perhaps a tab and "[MODULE]". */
static bool parse(char *line, struct kernel_symbol *symbol)
{
	symbol->address = strtoull(line, &line, 16);
	if (strlen(line) < strlen(" T x"))
		return false;
	symbol->kind = line[1];
	line += strlen(" T ");
	symbol->name = strsep(&line, "\t");
	symbol->object = line ? strsep(&line, "]") + 1 : KERNEL_OBJECT;
	return true;
}

static void find_object_starts(struct kernel_symbols *symbols)
{
	for (struct kernel_symbol *at = symbols->all; at < symbols->all + symbols->count; at++)
		at->object_start = at > symbols->all && (int64_t)at[-1].address < 0 &&
						   !strcmp(at[-1].object, at->object)
					   ? at[-1].object_start
					   : at->address;
}

int kernel_symbols_load(struct kernel_symbols *symbols, struct error *err)
{
	size_t lines = 1;

	if (symbols->all)
		return 0;
	buffer_truncate(&symbols->text, 0);
	if (file_read("/proc/kallsyms", LARGEST_LIST, &symbols->text, err))
		return -1;
	for (size_t i = 0; i < symbols->text.size; i++)
		lines += symbols->text.data[i] == '\n';
	symbols->all = calloc(lines, sizeof(*symbols->all));
	if (!symbols->all)
		return error_no_memory(err);
	for (char *rest = symbols->text.data; rest;)
		symbols->count += parse(strsep(&rest, "\n"), &symbols->all[symbols->count]);
	qsort(symbols->all, symbols->count, sizeof(*symbols->all), compare);
	find_object_starts(symbols);
	return 0;
}

void kernel_symbols_release(struct kernel_symbols *symbols)
{
	buffer_release(&symbols->text);
	free(symbols->all);
}

const struct kernel_symbol *kernel_symbol_named(const struct kernel_symbols *symbols,
						const char *object, const char *name)
{
	for (size_t i = 0; i < symbols->count; i++)
		if (!strcmp(symbols->all[i].name, name) &&
		    (!object || !strcmp(symbols->all[i].object, object)))
			return &symbols->all[i];
	return NULL;
}

/* The index of the first symbol above an address. */
static size_t first_above(const struct kernel_symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t kernel_symbol_size(const struct kernel_symbols *symbols,
			    const struct kernel_symbol *symbol)
{
	size_t next = first_above(symbols, symbol->address);

	return next < symbols->count
		       ? MIN(symbols->all[next].address - symbol->address, LARGEST_SYMBOL)
		       : LARGEST_SYMBOL;
}

const struct kernel_symbol *kernel_symbol_at(const struct kernel_symbols *symbols, uint64_t address)
{
	size_t next = first_above(symbols, address);
	const struct kernel_symbol *symbol = next ? &symbols->all[next - 1] : NULL;

	/* Those of per-CPU variables may be offsets from 0. */
	return symbol && (int64_t)symbol->address < 0 && address - symbol->address < LARGEST_SYMBOL
		       ? symbol
		       : NULL;
}
