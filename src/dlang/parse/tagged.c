/* Structures, unions and enumerations. */
#include <string.h>

#include "dlang/kernel_types.h"
#include "dlang/parse/grammar.h"
#include "dlang/types.h"

#define MAX_MEMBERS 4096

struct layout {
	struct d_type *type;
	const struct d_member *first, **end;
	uint32_t count, alignment;
	uint64_t bits; /* taken so far */
};

static uint8_t parse_width(struct d_lexer *lexer, const struct d_type *type)
{
	int64_t width = 1;

	if (!d_parse_constant(lexer, &width) || width <= 0)
		d_fail(lexer->compiler, "D_DECL_BFCONST",
		       "the width of a bit-field must be a positive integer constant");
	if (!d_is_integer(type))
		d_fail(lexer->compiler, "D_DECL_BFTYPE", "a bit-field may not be of type %s",
		       type->name);
	if (width > 8 * (int64_t)type->size)
		d_fail(lexer->compiler, "D_DECL_BFSIZE", "the bit-field is too wide for %s",
		       type->name);
	return (uint8_t)width;
}

static void check_member(struct d_compiler *compiler, const struct layout *layout,
			 const struct d_declaration *declaration)
{
	const char *name = declaration->name ? declaration->name : "";

	if (declaration->storage || declaration->keys.is_known)
		d_fail(compiler, "D_DECL_DYNOBJ", "member %s may not be dynamic", name);
	if (declaration->type->kind == D_VOID || declaration->type->kind == D_FUNCTION)
		d_fail(compiler, "D_DECL_VOIDOBJ", "member %s may not be of type %s", name,
		       declaration->type->name);
	if (declaration->type->origin == layout->type || !d_complete(compiler, declaration->type))
		d_fail(compiler, "D_DECL_INCOMPLETE", "member %s has an incomplete type: %s", name,
		       declaration->type->name);
	if (layout->count == MAX_MEMBERS)
		d_fail(compiler, "D_ID_OFLOW", "%s has more than %d members", layout->type->name,
		       MAX_MEMBERS);
	for (const struct d_member *other = layout->first; other && name[0]; other = other->next) {
		if (!strcmp(other->name, name))
			d_fail(compiler, "D_UNKNOWN", "member %s is declared twice", name);
	}
}

/* As the C compilers of Linux lay it out. */
static void add_member(struct d_lexer *lexer, struct layout *layout,
		       const struct d_declaration *declaration)
{
	const struct d_type *type = declaration->type;
	uint8_t width = d_accept(lexer, ":") ? parse_width(lexer, type) : 0;
	uint64_t at = layout->type->kind == D_UNION ? 0 : layout->bits, unit;
	struct d_member *member = d_new(lexer->compiler, struct d_member);

	if (!declaration->name && !width && !d_is_record(type))
		d_fail(lexer->compiler, "D_DECL_MNAME", "the member has no name");
	check_member(lexer->compiler, layout, declaration);
	if (lexer->compiler->failed)
		return;
	unit = 8 * (uint64_t)type->origin->alignment;
	if (!width || at % unit + width > unit)
		at = ROUND_UP(at, unit);
	*member =
		(struct d_member){ declaration->name ? declaration->name : "", type,
				   (uint32_t)((at - at % unit) / 8), (uint8_t)(at % unit), width };
	*layout->end = member;
	layout->end = &member->next;
	layout->count++;
	layout->alignment = MAX(layout->alignment, type->origin->alignment);
	layout->bits = MAX(layout->bits, at + (width ? width : 8 * (uint64_t)d_type_size(type)));
	if (layout->bits / 8 > D_MAX_TYPE_SIZE)
		d_fail(lexer->compiler, "D_ID_OFLOW", "%s is larger than %u MiB",
		       layout->type->name, D_MAX_TYPE_SIZE >> 20);
}

static void parse_members(struct d_lexer *lexer, struct d_type *type)
{
	struct layout layout = { .type = type, .end = &layout.first, .alignment = 1 };
	struct d_declaration declaration;

	do {
		d_parse_specifiers(lexer, &declaration);
		do {
			d_parse_declarator(lexer, &declaration);
			add_member(lexer, &layout, &declaration);
		} while (d_accept(lexer, ","));
		d_expect(lexer, ";");
	} while (!lexer->compiler->failed && !d_is(lexer, "}"));
	if (type->is_complete && !type->kernel_id)
		d_fail(lexer->compiler, "D_DECL_TYPERED", "type redeclared: %s", type->name);
	if (lexer->compiler->failed)
		return;
	type->members = layout.first;
	type->alignment = layout.alignment;
	type->size = (uint32_t)ROUND_UP((layout.bits + 7) / 8, layout.alignment);
	type->is_complete = true;
	type->kernel_id = 0;
}

static void parse_enumerators(struct d_lexer *lexer, struct d_type *type)
{
	struct d_compiler *compiler = lexer->compiler;
	const struct d_enumerator **end = &type->enumerators;
	int64_t value = 0;

	do {
		struct d_enumerator *enumerator = d_new(compiler, struct d_enumerator);
		const char *name = d_expect_name(lexer, false);
		const struct d_symbol *twin = d_symbol_find(compiler, name);

		if (d_accept(lexer, "=") && !d_parse_constant(lexer, &value))
			d_fail(compiler, "D_DECL_ENCONST",
			       "enumerator %s must be an integer constant", name);
		if (value < INT32_MIN || value > INT32_MAX)
			d_fail(compiler, "D_DECL_ENOFLOW", "enumerator %s does not fit in an int",
			       name);
		if (twin && twin->type == type)
			d_fail(compiler, "D_UNKNOWN", "enumerator %s is declared twice", name);
		if (compiler->failed)
			return;
		d_declare(compiler, D_SYMBOL_CONSTANT, name, type)->value = value;
		*enumerator = (struct d_enumerator){ name, value++ };
		*end = enumerator;
		end = &enumerator->next;
	} while (d_accept(lexer, ",") && !d_is(lexer, "}"));
}

static struct d_type *find_tagged(struct d_lexer *lexer, enum d_kind kind, const char *keyword)
{
	struct d_compiler *compiler = lexer->compiler;
	const char *tag = d_expect_name(lexer, true), *scoped = strrchr(tag, '`');
	const char *name = d_text(compiler, "%s %s", keyword, scoped ? scoped + 1 : tag);
	bool is_defined_here = d_is(lexer, "{");
	struct d_symbol *symbol =
		is_defined_here ? d_symbol_find(compiler, name) : d_symbol_resolve(compiler, name);
	const struct d_type *kernel;
	struct d_type *type;

	if (symbol) {
		type = (struct d_type *)symbol->type;
		/* What has been laid out with it could not follow a change. */
		if (is_defined_here && (type->members || type->enumerators))
			d_fail(compiler, "D_DECL_TYPERED", "type redeclared: %s", name);
		return type;
	}
	kernel = kind == D_ENUM && !is_defined_here ? d_kernel_enum(compiler, strchr(name, ' ') + 1)
						    : NULL;
	type = kernel ? (struct d_type *)kernel : d_type_create(compiler, kind, name);
	d_symbol_add(compiler, D_SYMBOL_TYPE, name, type);
	return type;
}

const struct d_type *d_parse_tagged(struct d_lexer *lexer, enum d_kind kind)
{
	const char *keyword = kind == D_ENUM ? "enum" : kind == D_UNION ? "union" : "struct";
	struct d_type *type = d_is(lexer, "{") ? d_type_create(lexer->compiler, kind, keyword)
					       : find_tagged(lexer, kind, keyword);

	if (d_accept(lexer, "{") && d_enter(lexer->compiler)) {
		if (kind == D_ENUM)
			parse_enumerators(lexer, type);
		else
			parse_members(lexer, type);
		d_expect(lexer, "}");
		d_leave(lexer->compiler);
	}
	return lexer->compiler->failed ? d_basic(lexer->compiler, D_TYPE_INT) : type;
}
