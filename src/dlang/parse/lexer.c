#include "dlang/parse/lexer.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "dlang/parse/directives.h"
#include "dlang/parse/literals.h"
#include "dlang/parse/macros.h"

#define MOST_ALIGNED 4096

/* The longest first. */
static const char *const signs[] = {
	"<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
	"&&",  "||",  "^^",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "+",
	"-",   "*",   "/",   "%",  "&",	 "|",  "^",  "~",  "!",	 "<",  ">",  "=",
	"?",   ":",   ";",   ",",  ".",	 "(",  ")",  "[",  "]",	 "{",  "}",  "\\",
};

static const char *const keywords[] = {
	"auto",	    "break",	"case",	  "char",     "const",	    "continue", "do",
	"double",   "else",	"enum",	  "extern",   "float",	    "for",	"goto",
	"if",	    "inline",	"int",	  "long",     "offsetof",   "register", "restrict",
	"return",   "self",	"short",  "signed",   "sizeof",	    "static",	"string",
	"stringof", "struct",	"switch", "this",     "translator", "typedef",	"union",
	"unsigned", "userland", "void",	  "volatile", "while",	    "xlate",
};

bool d_is_keyword(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++) {
		if (keywords[i][0] == word[0] && !strcmp(keywords[i], word))
			return true;
	}
	return false;
}

static bool is_at(const struct d_lexer *lexer, const char *at, const char *text)
{
	size_t length = strlen(text);

	return (size_t)(lexer->end - at) >= length && !memcmp(at, text, length);
}

static const char *line_end(const struct d_lexer *lexer, const char *at)
{
	const char *newline = memchr(at, '\n', (size_t)(lexer->end - at));

	return newline ? newline : lexer->end;
}

/* Where the space or the comment at `at` ends; NULL if a comment never does. */
static const char *after_blank(const struct d_lexer *lexer, const char *at)
{
	if (is_at(lexer, at, "/*")) {
		at = memmem(at + 2, (size_t)(lexer->end - at - 2), "*/", 2);
		return at ? at + 2 : NULL;
	}
	if (is_at(lexer, at, "//"))
		return line_end(lexer, at);
	if (is_at(lexer, at, "\\\n"))
		return at + 2;
	return at + (at < lexer->end && isspace((unsigned char)*at));
}

static void move(struct d_lexer *lexer, const char *to)
{
	for (; lexer->at < to; lexer->at++) {
		if (*lexer->at == '\n') {
			lexer->position.line += !!lexer->position.line;
			lexer->is_line_start = true;
		}
	}
}

static void skip_blanks(struct d_lexer *lexer)
{
	while (lexer->at < lexer->end && !lexer->compiler->failed) {
		const char *next = after_blank(lexer, lexer->at);

		d_move_to(lexer->compiler, lexer->position);
		if (!next) {
			d_fail(lexer->compiler, "D_SYNTAX", "the comment has no end");
			return;
		}
		if (next > lexer->at) {
			move(lexer, next);
		} else if (*next == '#' && lexer->is_line_start) {
			lexer->at = line_end(lexer, next);
			d_directive(lexer,
				    (struct bytes){ next + 1, (size_t)(lexer->at - next - 1) });
		} else {
			return;
		}
	}
}

static const char *take_word(struct d_lexer *lexer)
{
	const char *start = lexer->at;

	while (lexer->at < lexer->end &&
	       (isalnum((unsigned char)*lexer->at) || *lexer->at == '_' || *lexer->at == '`'))
		lexer->at++;
	if (lexer->at - start > D_MAX_NAME)
		d_fail(lexer->compiler, "D_SYNTAX", "a name is longer than %d characters",
		       D_MAX_NAME);
	return d_text(lexer->compiler, "%.*s", (int)MIN(lexer->at - start, D_MAX_NAME), start);
}

static void read_number(struct d_lexer *lexer)
{
	const char *text = lexer->token.text = take_word(lexer);
	const char *tag = d_read_integer(lexer->compiler, text, &lexer->token);

	if (is_at(lexer, lexer->at, "."))
		d_fail(lexer->compiler, "D_SYNTAX", "D has no floating-point constants");
	else if (tag)
		d_fail(lexer->compiler, tag,
		       strcmp(tag, "D_INT_OFLOW") ? "%s is not a valid integer constant"
						  : "%s does not fit in 64 bits",
		       text);
}

static void read_sign(struct d_lexer *lexer)
{
	unsigned char byte = (unsigned char)*lexer->at;

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (signs[i][0] == *lexer->at && is_at(lexer, lexer->at, signs[i])) {
			lexer->token.kind = D_TOKEN_SIGN;
			lexer->token.text = signs[i];
			lexer->at += strlen(signs[i]);
			return;
		}
	}
	if (isprint(byte))
		d_fail(lexer->compiler, "D_SYNTAX", "syntax error near \"%c\"", byte);
	else
		d_fail(lexer->compiler, "D_SYNTAX",
		       "syntax error: byte 0x%02x is only allowed in a string or a comment", byte);
}

static void read_token(struct d_lexer *lexer)
{
	struct d_token *token = &lexer->token;
	unsigned char first = (unsigned char)*lexer->at;

	if (isdigit(first)) {
		read_number(lexer);
	} else if (isalpha(first) || first == '_' || first == '`') {
		token->kind = D_TOKEN_WORD;
		token->text = take_word(lexer);
	} else if (first == '"' || first == '\'') {
		d_read_quoted(lexer);
	} else if (first == '@') {
		lexer->at++;
		token->kind = D_TOKEN_AGGREGATION;
		token->text = d_text(lexer->compiler, "@%s", take_word(lexer));
	} else if (first == '$') {
		bool is_string = is_at(lexer, lexer->at, "$$");

		lexer->at += 1 + is_string;
		d_macro_token(lexer, take_word(lexer), is_string);
	} else {
		read_sign(lexer);
	}
}

static void next_token(struct d_lexer *lexer)
{
	skip_blanks(lexer);
	lexer->token = (struct d_token){ .start = lexer->at, .text = "" };
	lexer->is_line_start = false;
	if (lexer->at < lexer->end && !lexer->compiler->failed)
		read_token(lexer);
	if (lexer->compiler->failed)
		lexer->token.kind = D_TOKEN_END;
}

static bool is_gnu_word(const struct d_lexer *lexer, const char *word)
{
	const char *text = lexer->token.text;
	size_t length = strlen(word);

	return d_is(lexer, word) ||
	       (lexer->token.kind == D_TOKEN_WORD && !strncmp(text, "__", 2) &&
		!strncmp(text + 2, word, length) && !strcmp(text + 2 + length, "__"));
}

static void pass_group(struct d_lexer *lexer, const char *opening, const char *closing)
{
	bool follows_aligned = false;
	size_t depth = 0;

	do {
		depth += d_is(lexer, opening);
		depth -= d_is(lexer, closing);
		lexer->attributes.is_packed |= is_gnu_word(lexer, "packed");
		if (follows_aligned && !d_is(lexer, "("))
			lexer->attributes.alignment =
				lexer->token.kind == D_TOKEN_NUMBER
					? (uint32_t)MIN(lexer->token.number, MOST_ALIGNED)
					: sizeof(uint64_t);
		follows_aligned =
			is_gnu_word(lexer, "aligned") || (follows_aligned && d_is(lexer, "("));
		if (lexer->token.kind == D_TOKEN_END)
			d_unexpected(lexer, d_text(lexer->compiler, "\"%s\"", closing));
		next_token(lexer);
	} while (depth && !lexer->compiler->failed);
}

/* GNU C's attributes and assembler names may stand almost anywhere in a declaration. */
static void pass_extensions(struct d_lexer *lexer)
{
	while (d_is(lexer, "__attribute__") || d_is(lexer, "__asm__") ||
	       d_is(lexer, "__extension__")) {
		bool has_group = !d_is(lexer, "__extension__");

		next_token(lexer);
		if (has_group && d_is(lexer, "("))
			pass_group(lexer, "(", ")");
	}
}

void d_advance(struct d_lexer *lexer)
{
	next_token(lexer);
	pass_extensions(lexer);
}

void d_skip_group(struct d_lexer *lexer, const char *opening, const char *closing)
{
	pass_group(lexer, opening, closing);
	pass_extensions(lexer);
}

/* A copy in which each line ends with LF, not with CR LF or CR. */
static struct bytes with_newlines(struct d_compiler *compiler, struct bytes text)
{
	char *copy = compiler->failed ? NULL : d_allocate(compiler, text.size);
	const char *in = text.data;
	size_t size = 0;

	for (size_t i = 0; copy && i < text.size; i++) {
		if (in[i] != '\r')
			copy[size++] = in[i];
		else if (i + 1 == text.size || in[i + 1] != '\n')
			copy[size++] = '\n';
	}
	return (struct bytes){ copy ? copy : "", size };
}

void d_lexer_init(struct d_lexer *lexer, struct d_compiler *compiler, const struct d_source *source,
		  uint32_t first_line)
{
	struct bytes text = with_newlines(compiler, source->text);

	*lexer = (struct d_lexer){
		.compiler = compiler,
		.source = source,
		.at = text.data,
		.end = (const char *)text.data + text.size,
		.position.line = first_line,
		.is_line_start = true,
		.is_argument_used = d_allocate(compiler, source->argument_count),
	};
	if (is_at(lexer, lexer->at, BYTE_ORDER_MARK))
		lexer->at += strlen(BYTE_ORDER_MARK);
	if (is_at(lexer, lexer->at, "#!"))
		lexer->at = line_end(lexer, lexer->at);
	d_advance(lexer);
}

bool d_is(const struct d_lexer *lexer, const char *text)
{
	return (lexer->token.kind == D_TOKEN_WORD || lexer->token.kind == D_TOKEN_SIGN) &&
	       !lexer->compiler->failed && lexer->token.text[0] == text[0] &&
	       !strcmp(lexer->token.text, text);
}

bool d_accept(struct d_lexer *lexer, const char *text)
{
	if (!d_is(lexer, text))
		return false;
	d_advance(lexer);
	return true;
}

void d_unexpected(struct d_lexer *lexer, const char *wanted)
{
	struct d_compiler *compiler = lexer->compiler;
	const char *hint = wanted ? d_text(compiler, ": expected %s", wanted) : "";

	if (lexer->token.kind == D_TOKEN_END)
		d_fail(compiler, "D_SYNTAX", "syntax error near end of input%s", hint);
	else
		d_fail(compiler, "D_SYNTAX", "syntax error near \"%.*s\"%s",
		       (int)MIN(lexer->at - lexer->token.start, 80), lexer->token.start, hint);
	lexer->token.kind = D_TOKEN_END;
}

void d_expect(struct d_lexer *lexer, const char *text)
{
	if (!d_accept(lexer, text))
		d_unexpected(lexer, d_text(lexer->compiler, "\"%s\"", text));
}

const char *d_expect_name(struct d_lexer *lexer, bool is_member)
{
	const char *name = lexer->token.text;

	if (lexer->token.kind != D_TOKEN_WORD || (!is_member && d_is_keyword(name)))
		d_unexpected(lexer, "a name");
	d_advance(lexer);
	return name;
}

bool d_ends_predicate(const struct d_lexer *lexer)
{
	const char *at = lexer->at, *next;

	while ((next = after_blank(lexer, at)) && next > at)
		at = next;
	return at == lexer->end || *at == '{' || *at == ';' || *at == '#';
}

struct bytes d_peek_description(const struct d_lexer *lexer)
{
	const char *start = lexer->token.start, *at = start;

	while (lexer->token.kind != D_TOKEN_END && at < lexer->end &&
	       (isalnum((unsigned char)*at) || (*at && strchr("-+$:_.`?*\\[]!", *at))))
		at++;
	return (struct bytes){ start, (size_t)(at - start) };
}

const char *d_take_description(struct d_lexer *lexer)
{
	struct bytes written = d_peek_description(lexer);
	const char *text;

	if (!written.size)
		d_unexpected(lexer, "a probe description");
	if (written.size > D_MAX_NAME)
		d_fail(lexer->compiler, "D_PDESC_INVAL",
		       "a probe description is longer than %d characters", D_MAX_NAME);
	if (lexer->compiler->failed)
		return "";
	text = d_macros_replace(lexer, d_text(lexer->compiler, "%.*s", (int)written.size,
					      (const char *)written.data));
	lexer->at = lexer->token.start + written.size;
	d_advance(lexer);
	return text;
}
