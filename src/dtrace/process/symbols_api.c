/* The kernel's symbols and modules, as <dtrace.h> gives them. */
#include <dtrace.h>
#include <string.h>

#include "dtrace/handle.h"
#include "dtrace/process/control.h"

static const struct kernel_symbols *symbols_of(dtrace_hdl_t *dtp)
{
	struct kernel_symbols *symbols = &dtp->processes->kernel_symbols;

	return kernel_symbols_load(symbols, &dtp->error) ? NULL : symbols;
}

static int describe(const struct kernel_symbols *symbols, const struct kernel_symbol *found,
		    GElf_Sym *symbol, dtrace_syminfo_t *info)
{
	if (symbol)
		*symbol = (GElf_Sym){
			.st_info =
				ELF64_ST_INFO(found->kind & ' ' ? STB_LOCAL : STB_GLOBAL,
					      kernel_symbol_is_code(found) ? STT_FUNC : STT_OBJECT),
			.st_shndx = SHN_ABS,
			.st_value = found->address,
			.st_size = found->address ? kernel_symbol_size(symbols, found) : 0,
		};
	if (info)
		*info = (dtrace_syminfo_t){ found->object, found->name,
					    (ulong_t)(found - symbols->all) };
	return 0;
}

/* NULL stands for any object, and "" for none. */
static const char *object_name(const char *object)
{
	if (object == DTRACE_OBJ_EVERY || object == DTRACE_OBJ_KMODS)
		return NULL;
	if (object == DTRACE_OBJ_EXEC)
		return KERNEL_OBJECT;
	if (object == DTRACE_OBJ_RTLD || object == DTRACE_OBJ_CDEFS || object == DTRACE_OBJ_DDEFS ||
	    object == DTRACE_OBJ_UMODS)
		return "";
	return object;
}

static void widen(GElf_Addr *start, GElf_Xword *size, uint64_t address, uint64_t length)
{
	if (!*start)
		*start = address;
	*size = address + length - *start;
}

/* False if no symbol is in that object. */
static bool describe_object(const struct kernel_symbols *symbols, const char *name,
			    dtrace_objinfo_t *info)
{
	*info = (dtrace_objinfo_t){ .dto_file = "", .dto_flags = DTRACE_OBJ_F_KERNEL };
	for (const struct kernel_symbol *at = symbols->all; at < symbols->all + symbols->count;
	     at++) {
		uint64_t size;

		if (strcmp(at->object, name) != 0)
			continue;
		info->dto_name = at->object;
		if ((int64_t)at->address >= 0)
			continue;
		size = kernel_symbol_size(symbols, at);
		if (kernel_symbol_is_code(at))
			widen(&info->dto_text_va, &info->dto_text_size, at->address, size);
		else if ((at->kind | ' ') == 'b')
			widen(&info->dto_bss_va, &info->dto_bss_size, at->address, size);
		else if ((at->kind | ' ') == 'd')
			widen(&info->dto_data_va, &info->dto_data_size, at->address, size);
	}
	if (!strcmp(name, KERNEL_OBJECT))
		info->dto_flags |= DTRACE_OBJ_F_PRIMARY;
	return info->dto_name;
}

int dtrace_lookup_by_name(dtrace_hdl_t *dtp, const char *object, const char *name, GElf_Sym *symbol,
			  dtrace_syminfo_t *info)
{
	const struct kernel_symbols *symbols = symbols_of(dtp);
	const struct kernel_symbol *found;
	dtrace_objinfo_t unused;

	if (!symbols)
		return -1;
	object = object_name(object);
	found = kernel_symbol_named(symbols, object, name);
	if (found)
		return describe(symbols, found, symbol, info);
	return handle_fail(dtp, object && *object && !describe_object(symbols, object, &unused)
					? EDT_NOMOD
					: EDT_NOSYM);
}

int dtrace_lookup_by_addr(dtrace_hdl_t *dtp, GElf_Addr address, GElf_Sym *symbol,
			  dtrace_syminfo_t *info)
{
	const struct kernel_symbols *symbols = symbols_of(dtp);
	const struct kernel_symbol *found = symbols ? kernel_symbol_at(symbols, address) : NULL;

	if (!found)
		return symbols ? handle_fail(dtp, EDT_NOSYMADDR) : -1;
	return describe(symbols, found, symbol, info);
}

int dtrace_object_info(dtrace_hdl_t *dtp, const char *object, dtrace_objinfo_t *info)
{
	const struct kernel_symbols *symbols = symbols_of(dtp);

	if (!symbols)
		return -1;
	object = object_name(object);
	return object && describe_object(symbols, object, info) ? 0 : handle_fail(dtp, EDT_NOMOD);
}

int dtrace_object_iter(dtrace_hdl_t *dtp, dtrace_obj_f *visit, void *arg)
{
	const struct kernel_symbols *symbols = symbols_of(dtp);
	int result = symbols ? 0 : -1;
	struct table seen = { 0 };

	for (size_t i = 0; !result && i < symbols->count; i++) {
		const char *name = symbols->all[i].object;
		const struct bytes key = { name, strlen(name) };
		dtrace_objinfo_t info;

		if (table_find(&seen, key))
			continue;
		describe_object(symbols, name, &info);
		result = table_add(&seen, key, dtp, &dtp->error) ? -1 : visit(dtp, &info, arg);
	}
	table_release(&seen, NULL);
	return result;
}
