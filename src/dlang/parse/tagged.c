/* Structures, unions and enumerations. */
#include <string.h>

#include "dlang/kernel_types.h"
#include "dlang/parse/grammar.h"
#include "dlang/types.h"

#define MAX_MEMBERS 4096

/* A member, until the attributes after the closing brace are known. */
struct entry {
	struct d_member member;
	struct d_attributes attributes;
	bool ends_unit; /* a bit-field of no width */
};

struct layout {
	struct d_type *type;
	struct d_member *first, *last; /* each is an entry's */
	uint32_t count;
};

static uint8_t parse_width(struct d_lexer *lexer, const struct d_type *type)
{
	int64_t width = 1;

	if (!d_parse_constant(lexer, &width) || width < !d_is_in_header(lexer))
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

static struct d_attributes take_attributes(struct d_lexer *lexer)
{
	struct d_attributes attributes = lexer->attributes;

	lexer->attributes = (struct d_attributes){ 0 };
	return attributes;
}

static void add_member(struct d_lexer *lexer, struct layout *layout,
		       const struct d_declaration *declaration)
{
	bool is_bit_field = d_accept(lexer, ":");
	uint8_t width = is_bit_field ? parse_width(lexer, declaration->type) : 0;
	struct entry *entry = d_new(lexer->compiler, struct entry);

	if (!declaration->name && !is_bit_field && !d_is_record(declaration->type))
		d_fail(lexer->compiler, "D_DECL_MNAME", "the member has no name");
	check_member(lexer->compiler, layout, declaration);
	if (lexer->compiler->failed)
		return;
	*entry = (struct entry){ { declaration->name ?: "", declaration->type, .bits = width },
				 take_attributes(lexer),
				 is_bit_field && !width };
	if (layout->last)
		layout->last->next = &entry->member;
	else
		layout->first = &entry->member;
	layout->last = &entry->member;
	layout->count++;
}

/* Puts the member at or after the bit `at`, as the C compilers of Linux do. Returns its end. */
static uint64_t place(struct entry *entry, uint64_t at, uint32_t alignment)
{
	struct d_member *member = &entry->member;
	uint64_t unit = 8 * (uint64_t)alignment, size = 8 * (uint64_t)d_type_size(member->type);

	if (!member->bits || at % unit + member->bits > size)
		at = ROUND_UP(at, unit);
	member->offset = (uint32_t)((at - at % unit) / 8);
	member->bit_shift = (uint8_t)(at % unit);
	return at + (member->bits || entry->ends_unit ? member->bits : size);
}

static void lay_out(struct d_compiler *compiler, const struct layout *layout,
		    struct d_attributes attributes)
{
	struct d_type *type = layout->type;
	uint32_t most_aligned = MAX(attributes.alignment, 1);
	uint64_t bits = 0;

	for (const struct d_member *member = layout->first; member; member = member->next) {
		struct entry *entry = container_of(member, struct entry, member);
		bool is_packed = attributes.is_packed || entry->attributes.is_packed;
		uint32_t alignment = MAX(is_packed ? 1 : member->type->origin->alignment,
					 entry->attributes.alignment);
		uint64_t end = place(entry, type->kind == D_UNION ? 0 : bits, alignment);

		bits = MAX(bits, end);
		most_aligned = MAX(most_aligned, alignment);
	}
	if (bits / 8 > D_MAX_TYPE_SIZE)
		d_fail(compiler, "D_ID_OFLOW", "%s is larger than %u MiB", type->name,
		       D_MAX_TYPE_SIZE >> 20);
	if (type->is_complete && !type->kernel_id)
		d_fail(compiler, "D_DECL_TYPERED", "type redeclared: %s", type->name);
	if (compiler->failed)
		return;
	type->members = layout->first;
	type->alignment = most_aligned;
	type->size = (uint32_t)ROUND_UP((bits + 7) / 8, most_aligned);
	type->is_complete = true;
	type->kernel_id = 0;
}

/* Up to and with the closing brace. */
static void parse_members(struct d_lexer *lexer, struct d_type *type)
{
	struct d_attributes before = take_attributes(lexer), after;
	struct layout layout = { .type = type };
	struct d_declaration declaration;

	do {
		d_parse_specifiers(lexer, &declaration);
		do {
			d_parse_declarator(lexer, &declaration);
			add_member(lexer, &layout, &declaration);
		} while (d_accept(lexer, ","));
		d_expect(lexer, ";");
	} while (!lexer->compiler->failed && !d_accept(lexer, "}"));
	after = take_attributes(lexer);
	after.is_packed |= before.is_packed;
	after.alignment = MAX(before.alignment, after.alignment);
	if (!lexer->compiler->failed)
		lay_out(lexer->compiler, &layout, after);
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
		if (value < INT32_MIN || value > UINT32_MAX)
			type->size = type->alignment = sizeof(int64_t);
		if (value != (int32_t)value && !d_is_in_header(lexer))
			d_fail(compiler, "D_DECL_ENOFLOW", "enumerator %s does not fit in an int",
			       name);
		if (twin && twin->type == type)
			d_fail(compiler, "D_UNKNOWN", "enumerator %s is declared twice", name);
		if (compiler->failed)
			return;
		d_declare(compiler, D_SYMBOL_CONSTANT, name, type)->value = value;
		*enumerator = (struct d_enumerator){ name, value };
		value = (int64_t)((uint64_t)value + 1);
		*end = enumerator;
		end = &enumerator->next;
	} while (d_accept(lexer, ",") && !d_is(lexer, "}"));
	d_expect(lexer, "}");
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
		d_leave(lexer->compiler);
	}
	return lexer->compiler->failed ? d_basic(lexer->compiler, D_TYPE_INT) : type;
}
