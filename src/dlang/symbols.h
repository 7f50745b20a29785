/* All that has a name. Names are as they are written: "x", "self->x", "@a", "struct s". */
#pragma once

#include "dlang/state.h"

enum d_symbol_kind {
	D_SYMBOL_TYPE,
	D_SYMBOL_CONSTANT,
	D_SYMBOL_VARIABLE,
	D_SYMBOL_AGGREGATION,
	D_SYMBOL_INLINE,
	D_SYMBOL_EXTERNAL /* declared `extern`, or a function: it has a type and no value */
};

enum d_scope {
	D_SCOPE_GLOBAL,
	D_SCOPE_THREAD,
	D_SCOPE_CLAUSE
};

/* The keys of an associative array or an aggregation, or the parameters of an inline. */
struct d_signature {
	struct d_datum *keys;
	const char **names; /* of an inline's */
	uint32_t count;
	bool is_known; /* from a declaration, or from the first use */
};

struct d_symbol {
	enum d_symbol_kind kind;
	const char *name;
	const struct d_type *type; /* of a variable: NULL until it is declared or assigned */
	struct d_signature signature;

	int64_t value; /* of a constant */

	enum d_scope scope;
	bool is_associative;
	uint32_t number;	      /* of a dynamic variable, once it is used */
	const struct d_step *address; /* of any other, likewise */

	struct d_aggregation *aggregation;

	const struct d_node *expansion;
	bool is_expanding;
};

struct d_translator {
	const struct d_type *input, *output;
	const char *parameter;
	const struct d_node *members; /* each has the member's `text`, and its value as `left` */
};

/* Only what has been declared. */
struct d_symbol *d_symbol_find(struct d_compiler *compiler, const char *name);
/* The same, or what D or one of its libraries defines. */
struct d_symbol *d_symbol_resolve(struct d_compiler *compiler, const char *name);
/* The type that an identifier names, or NULL. */
const struct d_type *d_typedef_find(struct d_compiler *compiler, const char *name);
/* The name must be new. */
struct d_symbol *d_symbol_add(struct d_compiler *compiler, enum d_symbol_kind kind,
			      const char *name, const struct d_type *type);
const char *d_scoped_name(struct d_compiler *compiler, enum d_scope scope, const char *name);
