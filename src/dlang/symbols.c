#include "dlang/symbols.h"

#include <string.h>

#include "base/text.h"
#include "dlang/kernel_types.h"
#include "dlang/parse/parser.h"
#include "dlang/predefined.h"

struct d_symbol *d_symbol_find(struct d_compiler *compiler, const char *name)
{
	return table_find(&compiler->symbols, text_bytes(name));
}

struct d_symbol *d_symbol_add(struct d_compiler *compiler, enum d_symbol_kind kind,
			      const char *name, const struct d_type *type)
{
	struct d_symbol *symbol = d_new(compiler, struct d_symbol);
	struct error ignored;

	*symbol = (struct d_symbol){ .kind = kind, .name = name, .type = type };
	if (!compiler->failed && table_add(&compiler->symbols, text_bytes(name), symbol, &ignored))
		d_fail_for_memory(compiler);
	return symbol;
}

const char *d_scoped_name(struct d_compiler *compiler, enum d_scope scope, const char *name)
{
	if (scope == D_SCOPE_GLOBAL)
		return name;
	return d_text(compiler, "%s->%s", scope == D_SCOPE_THREAD ? "self" : "this", name);
}

static void load_library(struct d_compiler *compiler, const char *name)
{
	const char *text =
		compiler->host->library ? compiler->host->library(compiler->host, name) : NULL;
	const char *loaded;

	if (!text)
		return;
	list_for_each(loaded, &compiler->libraries) {
		if (loaded == text)
			return;
	}
	d_append(compiler, &compiler->libraries, text);
	d_parse_library(compiler, text);
}

struct d_symbol *d_symbol_resolve(struct d_compiler *compiler, const char *name)
{
	struct d_symbol *symbol = d_symbol_find(compiler, name);
	const struct d_type *type;
	int64_t value;

	if (symbol)
		return symbol;
	type = d_predefined_type(compiler, name);
	if (type)
		return d_symbol_add(compiler, D_SYMBOL_TYPE, name, type);
	if (d_predefined_constant(name, &value)) {
		symbol = d_new(compiler, struct d_symbol);
		*symbol = (struct d_symbol){ .kind = D_SYMBOL_CONSTANT,
					     .name = name,
					     .type = &compiler->basic[D_TYPE_INT],
					     .value = value };
		return symbol;
	}
	load_library(compiler, name);
	return d_symbol_find(compiler, name);
}

const struct d_type *d_typedef_find(struct d_compiler *compiler, const char *name)
{
	const char *scoped = strrchr(name, '`');
	const struct d_symbol *symbol = d_symbol_find(compiler, name);
	size_t length = strlen(name);
	const struct d_type *type = symbol ? NULL : d_predefined_type(compiler, name);

	/* Any identifier may be asked about, and reading the kernel's types takes milliseconds. */
	if (!symbol && !type && length > 2 && !strcmp(name + length - 2, "_t")) {
		symbol = scoped ? NULL : d_symbol_resolve(compiler, name);
		type = symbol ? NULL : d_kernel_typedef(compiler, scoped ? scoped + 1 : name);
	}
	return symbol && symbol->kind == D_SYMBOL_TYPE ? symbol->type : type;
}
