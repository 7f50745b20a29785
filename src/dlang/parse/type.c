/* Specifiers and declarators. */
#include <string.h>

#include "dlang/parse/grammar.h"
#include "dlang/types.h"

static const char *const storage_words[] = {
	[D_STORAGE_SELF] = "self",	 [D_STORAGE_THIS] = "this",
	[D_STORAGE_TYPEDEF] = "typedef", [D_STORAGE_EXTERN] = "extern",
	[D_STORAGE_STATIC] = "static",	 [D_STORAGE_REGISTER] = "register",
	[D_STORAGE_AUTO] = "auto",
};

/* Any address can be read through any pointer, so even `userland` changes nothing. */
static const char *const qualifiers[] = { "const",	  "volatile", "restrict",   "userland",
					  "inline",	  "__inline", "__inline__", "__restrict",
					  "__restrict__", "_Noreturn" };

enum modifier {
	SHORT,
	LONG,
	SIGNED,
	UNSIGNED,
	MODIFIER_COUNT
};

static const char *const modifiers[MODIFIER_COUNT] = { "short", "long", "signed", "unsigned" };

static const char *const basic_words[D_TYPE_COUNT] = {
	[D_TYPE_VOID] = "void",	  [D_TYPE_CHAR] = "char",     [D_TYPE_INT] = "int",
	[D_TYPE_FLOAT] = "float", [D_TYPE_DOUBLE] = "double", [D_TYPE_STRING] = "string",
};

static const char *const tag_words[] = {
	[D_ENUM] = "enum", [D_STRUCT] = "struct", [D_UNION] = "union"
};

static int find(const char *const *words, size_t count, const char *word)
{
	for (size_t i = 0; i < count; i++) {
		if (words[i] && !strcmp(words[i], word))
			return (int)i;
	}
	return -1;
}

#define FIND(words, word) find(words, ARRAY_SIZE(words), word)

bool d_starts_type(struct d_compiler *compiler, const char *word, bool or_storage)
{
	return FIND(qualifiers, word) >= 0 || FIND(modifiers, word) >= 0 ||
	       FIND(basic_words, word) >= 0 || FIND(tag_words, word) >= 0 ||
	       (or_storage && FIND(storage_words, word) >= 0) || d_typedef_find(compiler, word);
}

bool d_is_at_type(struct d_lexer *lexer)
{
	return lexer->token.kind == D_TOKEN_WORD &&
	       d_starts_type(lexer->compiler, lexer->token.text, false);
}

static const struct d_type *modify(struct d_compiler *compiler, const struct d_type *base,
				   const unsigned counts[MODIFIER_COUNT])
{
	bool has_size = counts[SHORT] || counts[LONG],
	     has_sign = counts[SIGNED] || counts[UNSIGNED];

	if (counts[SHORT] + !!counts[LONG] > 1 || counts[LONG] > 2 ||
	    counts[SIGNED] + counts[UNSIGNED] > 1) {
		d_fail(compiler, "D_UNKNOWN", "the type's attributes contradict each other");
	} else if (!base || base == d_basic(compiler, D_TYPE_INT)) {
		return d_basic(compiler,
			       (counts[SHORT] ? D_TYPE_SHORT : D_TYPE_INT + 2 * counts[LONG]) +
				       counts[UNSIGNED]);
	} else if (!has_size && !has_sign) {
		return base;
	} else if (base == d_basic(compiler, D_TYPE_CHAR)) {
		if (!has_size)
			return d_basic(compiler, D_TYPE_SCHAR + counts[UNSIGNED]);
		d_fail(compiler, "D_DECL_CHARATTR", "short and long may not be used with char");
	} else if (base == d_basic(compiler, D_TYPE_DOUBLE) && counts[LONG] == 1 && !has_sign) {
		return d_basic(compiler, D_TYPE_LDOUBLE);
	} else {
		d_fail(compiler,
		       base->kind == D_VOID ? "D_DECL_VOIDATTR"
		       : has_sign	    ? "D_DECL_SIGNINT"
					    : "D_DECL_LONGINT",
		       "short, long, signed and unsigned may not be used with %s", base->name);
	}
	return d_basic(compiler, D_TYPE_INT);
}

/* Takes a word that names a type; or returns NULL. */
static const struct d_type *parse_base(struct d_lexer *lexer, bool takes_typedef)
{
	const char *word = lexer->token.text;
	int basic = FIND(basic_words, word), tag = FIND(tag_words, word);
	const struct d_type *type = NULL;

	if (basic >= 0)
		type = d_basic(lexer->compiler, basic);
	else if (tag < 0 && takes_typedef)
		type = d_typedef_find(lexer->compiler, word);
	if (type || tag >= 0)
		d_advance(lexer);
	return tag >= 0 ? d_parse_tagged(lexer, tag) : type;
}

void d_parse_specifiers(struct d_lexer *lexer, struct d_declaration *declaration)
{
	struct d_compiler *compiler = lexer->compiler;
	unsigned counts[MODIFIER_COUNT] = { 0 };
	const struct d_type *base = NULL;
	bool has_any = false, is_modified = false;

	*declaration = (struct d_declaration){ 0 };
	for (; lexer->token.kind == D_TOKEN_WORD && !compiler->failed; has_any = true) {
		int storage = FIND(storage_words, lexer->token.text);
		int modifier =
			d_is(lexer, "__signed__") ? SIGNED : FIND(modifiers, lexer->token.text);

		if (storage >= 0) {
			if (declaration->storage)
				d_fail(compiler, "D_DECL_CLASS",
				       "there is more than one storage class");
			declaration->storage = storage;
		} else if (modifier >= 0) {
			counts[modifier]++;
			is_modified = true;
		} else if (FIND(qualifiers, lexer->token.text) < 0) {
			const struct d_type *found = parse_base(lexer, !base && !is_modified);

			if (!found)
				break;
			if (base)
				d_fail(compiler, "D_DECL_COMBO",
				       "invalid type combination: %s, then %s", base->name,
				       found->name);
			base = found;
			continue;
		}
		d_advance(lexer);
	}
	if (!has_any)
		d_unexpected(lexer, "a type");
	declaration->type = declaration->base = modify(compiler, base, counts);
}

static void check_parameter(struct d_lexer *lexer, const struct d_declaration *parameter,
			    bool is_key, bool is_alone)
{
	struct d_compiler *compiler = lexer->compiler;

	if (parameter->storage && parameter->storage != D_STORAGE_REGISTER)
		d_fail(compiler, "D_DECL_PARMCLASS", "a parameter may not have a storage class");
	if (parameter->keys.is_known || (is_key && parameter->type->kind == D_VOID))
		d_fail(compiler, "D_DECL_PROTO_TYPE", "a parameter may not be %s",
		       parameter->keys.is_known ? "an associative array" : "void");
	if (parameter->type->kind == D_VOID && parameter->name)
		d_fail(compiler, "D_DECL_PROTO_NAME", "a void parameter may not have a name");
	if (parameter->type->kind == D_VOID && !is_alone)
		d_fail(compiler, "D_DECL_PROTO_VOID", "void must be the only parameter");
}

/* Of a function, or between the brackets of an associative array. */
static struct d_signature parse_parameters(struct d_lexer *lexer, bool are_keys)
{
	struct buffer keys = { 0 }, names = { 0 };
	struct d_signature signature = { .is_known = true };
	struct d_declaration parameter;

	do {
		if (d_accept(lexer, "...")) {
			if (are_keys)
				d_fail(lexer->compiler, "D_DECL_PROTO_VARARGS",
				       "an array may not have a variable number of keys");
			break;
		}
		d_parse_specifiers(lexer, &parameter);
		d_parse_declarator(lexer, &parameter);
		check_parameter(lexer, &parameter, are_keys, !signature.count && !d_is(lexer, ","));
		buffer_append(&keys, &(struct d_datum){ .type = parameter.type },
			      sizeof(struct d_datum));
		buffer_append(&names, &parameter.name, sizeof(parameter.name));
		if (++signature.count > D_MAX_ARGUMENTS)
			d_fail(lexer->compiler, "D_PROTO_LEN", "there are more than %d parameters",
			       D_MAX_ARGUMENTS);
	} while (d_accept(lexer, ","));
	signature.keys = d_copy_buffer(lexer->compiler, &keys);
	signature.names = d_copy_buffer(lexer->compiler, &names);
	return signature;
}

static uint64_t parse_length(struct d_lexer *lexer)
{
	int64_t length = 1;

	if (!d_parse_constant(lexer, &length) || length < !d_is_in_header(lexer))
		d_fail(lexer->compiler, "D_DECL_ARRSUB",
		       "the length of an array must be a positive integer constant");
	return (uint64_t)length;
}

/* Applies the brackets and parentheses that follow a name to `declaration->type`. */
static void parse_suffixes(struct d_lexer *lexer, struct d_declaration *declaration)
{
	struct d_compiler *compiler = lexer->compiler;

	if (!d_enter(compiler))
		return;
	if (d_accept(lexer, "(")) {
		if (!d_is(lexer, ")"))
			parse_parameters(lexer, false);
		d_expect(lexer, ")");
		parse_suffixes(lexer, declaration);
		declaration->type = d_type_create(
			compiler, D_FUNCTION, d_text(compiler, "%s ()", declaration->type->name));
	} else if (d_accept(lexer, "[")) {
		bool has_keys = d_is_at_type(lexer) || d_is(lexer, "...");
		uint64_t length = 0;

		if (has_keys)
			declaration->keys = parse_parameters(lexer, true);
		else if (d_is(lexer, "]"))
			declaration->lacks_length = true;
		else
			length = parse_length(lexer);
		d_expect(lexer, "]");
		parse_suffixes(lexer, declaration);
		if (!has_keys && !d_complete(compiler, declaration->type))
			d_fail(compiler, "D_DECL_INCOMPLETE",
			       "an array's elements have no size: %s", declaration->type->name);
		if (!has_keys)
			declaration->type = d_array(compiler, declaration->type, length);
	}
	d_leave(compiler);
}

/* `derived` with `base` in the place of the char that it was made from. */
static const struct d_type *rebase(struct d_compiler *compiler, const struct d_type *derived,
				   const struct d_type *base)
{
	if (derived->kind == D_POINTER)
		return d_pointer(compiler, rebase(compiler, derived->target, base));
	if (derived->kind == D_ARRAY)
		return d_array(compiler, rebase(compiler, derived->target, base), derived->length);
	return derived->kind == D_FUNCTION ? derived : base;
}

void d_parse_declarator(struct d_lexer *lexer, struct d_declaration *declaration)
{
	struct d_compiler *compiler = lexer->compiler;
	struct d_declaration inner = { .base = d_basic(compiler, D_TYPE_CHAR) };

	*declaration = (struct d_declaration){ declaration->storage, declaration->base,
					       .type = declaration->base };
	if (!d_enter(compiler))
		return;
	while (d_accept(lexer, "*")) {
		declaration->type = d_pointer(compiler, declaration->type);
		while (lexer->token.kind == D_TOKEN_WORD &&
		       FIND(qualifiers, lexer->token.text) >= 0)
			d_advance(lexer);
	}
	/* What is in parentheses applies last, to a type that is not known yet. */
	if (d_accept(lexer, "(")) {
		d_parse_declarator(lexer, &inner);
		d_expect(lexer, ")");
		declaration->name = inner.name;
		declaration->keys = inner.keys;
	} else if (lexer->token.kind == D_TOKEN_WORD) {
		declaration->name = d_expect_name(lexer, false);
	}
	parse_suffixes(lexer, declaration);
	if (inner.type)
		declaration->type = rebase(compiler, inner.type, declaration->type);
	d_leave(compiler);
}

const struct d_type *d_parse_type(struct d_lexer *lexer)
{
	struct d_declaration declaration;

	d_parse_specifiers(lexer, &declaration);
	d_parse_declarator(lexer, &declaration);
	if (declaration.name || declaration.storage || declaration.keys.is_known)
		d_unexpected(lexer, "only a type before this");
	return declaration.type;
}
