/* What a name stands for. */
#include <string.h>

#include "dlang/check/check.h"
#include "dlang/check/parts.h"
#include "dlang/kernel_types.h"

struct d_value d_dynamic(struct d_compiler *compiler, const struct d_type *type,
			 const struct d_step *key)
{
	const struct d_step *size = d_number(compiler, d_sizeof(compiler, type));
	struct d_value value = d_memory(type, d_call(compiler, D_VARIABLE_FIND, key, size));

	value.made = d_call(compiler, D_VARIABLE_MAKE, key, size);
	value.key = key;
	return value;
}

static struct d_value use_dynamic(struct d_compiler *compiler, struct d_symbol *symbol,
				  struct d_values keys)
{
	uint32_t size = ROUND_UP(d_sizeof(compiler, symbol->type), sizeof(uint64_t));
	struct d_needs *needs = &compiler->needs;

	if (size > D_MAX_KEY_SIZE)
		d_fail(compiler, "D_ID_OFLOW", "%s is dynamic, and larger than %u KiB",
		       symbol->name, D_MAX_KEY_SIZE >> 10);
	else
		needs->variable_value_size = MAX(needs->variable_value_size, size);
	if (!symbol->number)
		symbol->number = ++compiler->variable_count;
	d_match_keys(compiler, symbol->name, &symbol->signature, keys);
	return d_dynamic(compiler, symbol->type,
			 d_key(compiler, symbol->number, symbol->scope == D_SCOPE_THREAD,
			       &symbol->signature, keys, &needs->variable_key_size));
}

static struct d_value use_variable(struct d_compiler *compiler, struct d_symbol *symbol,
				   struct d_values keys)
{
	struct d_value value;

	if (symbol->is_associative && !keys.count)
		d_fail(compiler, "D_IDENT_BADREF", "%s is an associative array, and needs its keys",
		       symbol->name);
	if (symbol->is_associative || symbol->scope == D_SCOPE_THREAD) {
		value = use_dynamic(compiler, symbol, keys);
	} else {
		const struct d_step *address = symbol->address;

		if (!address)
			address = (symbol->scope == D_SCOPE_CLAUSE ? d_reserve_local
								   : d_reserve_global)(
				compiler, d_sizeof(compiler, symbol->type));
		if (!compiler->failed)
			symbol->address = address;
		value = d_memory(symbol->type, address);
	}
	value.is_variable = true;
	return value;
}

/* The kernel describes few of its variables: the others are words, unless declared `extern`. */
static struct d_value use_kernel_symbol(struct d_compiler *compiler, const char *name)
{
	const struct d_symbol *declared = d_symbol_find(compiler, name);
	const struct d_type *type =
		declared ? declared->type : d_kernel_symbol_type(compiler, name + 1);
	struct error err = { .message = "the kernel's symbols are not known" };
	struct d_host *host = compiler->host;
	struct d_value value;
	uint64_t address = 0;

	if (!host->kernel_symbol || host->kernel_symbol(host, name + 1, &address, &err))
		d_fail(compiler, "D_IDENT_UNDEF", "failed to resolve %s: %s", name, err.message);
	compiler->body->clause.needs_kernel = true;
	value = d_memory(type ? type : d_basic(compiler, D_TYPE_ULONG),
			 d_number(compiler, address));
	value.is_writable = false;
	return value;
}

static const struct d_binding *find_binding(struct d_compiler *compiler, const struct d_node *name)
{
	const struct d_binding *binding =
		name->number == D_SCOPE_GLOBAL ? compiler->bindings : NULL;

	while (binding && strcmp(binding->name, name->text) != 0)
		binding = binding->next;
	return binding;
}

static struct d_symbol *find_symbol(struct d_compiler *compiler, const struct d_node *name)
{
	if (name->number == D_SCOPE_GLOBAL)
		return d_symbol_resolve(compiler, name->text);
	return d_symbol_find(compiler, d_scoped_name(compiler, name->number, name->text));
}

bool d_takes_keys(struct d_compiler *compiler, const struct d_node *node)
{
	const struct d_symbol *symbol;
	struct d_value field;

	if (node->kind != D_NODE_NAME || find_binding(compiler, node) || strchr(node->text, '`'))
		return false;
	if (node->number == D_SCOPE_GLOBAL && d_is_builtin_variable(node->text))
		return !strcmp(node->text, "args");
	symbol = find_symbol(compiler, node);
	if (symbol)
		return symbol->is_associative || symbol->signature.count;
	return node->number != D_SCOPE_GLOBAL || !d_find_field(compiler, node->text, &field);
}

static struct d_symbol *create_variable(struct d_compiler *compiler, const struct d_node *name,
					bool is_associative, const struct d_type *type)
{
	const char *scoped = d_scoped_name(compiler, name->number, name->text);
	struct d_symbol *symbol;

	if (name->number == D_SCOPE_CLAUSE && is_associative)
		d_fail(compiler, "D_ARR_LOCAL", "an associative array may not be clause-local: %s",
		       scoped);
	else if (d_is_builtin(scoped))
		d_fail(compiler, "D_IDENT_BADREF", "%s is a function, and must be called", scoped);
	else if (!type && name->number == D_SCOPE_GLOBAL)
		d_fail(compiler, "D_IDENT_UNDEF", "failed to resolve %s: Unknown variable name",
		       scoped);
	else if (!type)
		d_fail(compiler, "D_VAR_UNDEF", "%s has not yet been declared or assigned", scoped);
	symbol = d_symbol_add(compiler, D_SYMBOL_VARIABLE, scoped, type);
	symbol->scope = name->number;
	symbol->is_associative = is_associative;
	return symbol;
}

static struct d_value use_symbol(struct d_compiler *compiler, struct d_symbol *symbol,
				 struct d_values keys)
{
	if (compiler->failed)
		return d_zero(compiler);
	if (symbol->kind == D_SYMBOL_VARIABLE)
		return use_variable(compiler, symbol, keys);
	if (symbol->kind == D_SYMBOL_INLINE)
		return d_expand_inline(compiler, symbol, keys);
	if (symbol->kind == D_SYMBOL_TYPE)
		d_fail(compiler, "D_SYNTAX", "syntax error near \"%s\": it is a type",
		       symbol->name);
	return d_plain(d_basic(compiler,
			       symbol->value == (int32_t)symbol->value ? D_TYPE_INT : D_TYPE_LONG),
		       d_number(compiler, (uint64_t)symbol->value));
}

struct d_value d_check_name(struct d_compiler *compiler, const struct d_node *name,
			    const struct d_node *keys, const struct d_type *new_type)
{
	const struct d_binding *binding = find_binding(compiler, name);
	struct d_values values = d_evaluate_all(compiler, keys);
	bool is_global = name->number == D_SCOPE_GLOBAL;
	struct d_symbol *symbol;
	struct d_value value;

	if (binding)
		return binding->value;
	if (is_global && strchr(name->text, '`'))
		return use_kernel_symbol(compiler, strrchr(name->text, '`'));
	if (is_global && keys && !strcmp(name->text, "args"))
		return d_typed_argument(compiler, values);
	/* Many events have an `id`, and the probe's own is rarely the one that is meant. */
	if (is_global && !strcmp(name->text, "id") && d_find_field(compiler, name->text, &value))
		return value;
	if (is_global && d_find_builtin_variable(compiler, name->text, &value))
		return value;
	symbol = find_symbol(compiler, name);
	if (!symbol && is_global && !keys && !new_type &&
	    d_find_field(compiler, name->text, &value))
		return value;
	return use_symbol(compiler,
			  symbol ? symbol : create_variable(compiler, name, keys, new_type),
			  values);
}
