#include "dlang/parse/macros.h"

#include <ctype.h>
#include <dtrace.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dlang/parse/literals.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static const char *named_value(struct d_compiler *compiler, const char *name)
{
	const struct {
		const char *name;
		long value;
	} macros[] = {
		{ "egid", getegid() }, { "euid", geteuid() }, { "gid", getgid() },
		{ "pgid", getpgrp() }, { "pid", getpid() },   { "ppid", getppid() },
		{ "sid", getsid(0) },  { "uid", getuid() },   { "target", compiler->host->target },
	};

	if (!strcmp(name, "target") && !compiler->host->target)
		d_fail(compiler, "D_MACRO_UNDEF",
		       "$target is not defined: name a process with -c or -p");
	for (size_t i = 0; i < ARRAY_SIZE(macros); i++) {
		if (!strcmp(macros[i].name, name))
			return d_text(compiler, "%ld", macros[i].value);
	}
	d_fail(compiler, name[0] ? "D_MACRO_UNDEF" : "D_SYNTAX", "$%s is not a macro variable",
	       name);
	return "0";
}

static const char *value_of(struct d_lexer *lexer, const char *name, bool is_string)
{
	unsigned long number;

	if (!name[0] || name[strspn(name, DIGITS)])
		return named_value(lexer->compiler, name);
	number = strtoul(name, NULL, 10);
	if (number < lexer->source->argument_count) {
		lexer->is_argument_used[number] = true;
		return lexer->source->arguments[number];
	}
	if (!(lexer->compiler->host->flags & DTRACE_C_DEFARG))
		d_fail(lexer->compiler, "D_MACRO_UNDEF", "macro argument $%s is not defined", name);
	return is_string ? "" : "0";
}

void d_macro_token(struct d_lexer *lexer, const char *name, bool is_string)
{
	const char *value = value_of(lexer, name, is_string);
	const char *digits = value + (value[0] == '-' || value[0] == '+');
	struct d_token *token = &lexer->token;
	const char *tag;

	token->text = d_text(lexer->compiler, "%s", value);
	token->kind = D_TOKEN_STRING;
	/* $0 is the name of the script. */
	if (is_string || !strcmp(name, "0"))
		return;
	tag = d_read_integer(lexer->compiler, digits, token);
	if (!tag) {
		token->number = value[0] == '-' ? -token->number : token->number;
	} else if (isdigit((unsigned char)digits[0]) && strcmp(tag, "D_SYNTAX") != 0) {
		d_fail(lexer->compiler, "D_MACRO_OFLOW",
		       "macro argument $%s is not a 64-bit integer: %s", name, value);
	} else if (value[0] && !isdigit((unsigned char)value[0]) &&
		   !value[strspn(value, NAME_CHARACTERS "`")]) {
		token->kind = D_TOKEN_WORD;
	}
}

const char *d_macros_replace(struct d_lexer *lexer, const char *text)
{
	const char *done = "", *dollar;

	while ((dollar = strchr(text, '$')) && !lexer->compiler->failed) {
		const char *name = dollar + 1 + (dollar[1] == '$');
		size_t length =
			strspn(name, isdigit((unsigned char)*name) ? DIGITS : NAME_CHARACTERS);

		done = d_text(lexer->compiler, "%s%.*s%s", done, (int)(dollar - text), text,
			      value_of(lexer, d_text(lexer->compiler, "%.*s", (int)length, name),
				       name > dollar + 1));
		text = name + length;
		if (strlen(done) > D_MAX_NAME)
			d_fail(lexer->compiler, "D_PDESC_INVAL",
			       "a probe description is longer than %d characters", D_MAX_NAME);
	}
	return d_text(lexer->compiler, "%s%s", done, text);
}

void d_macros_finish(struct d_lexer *lexer)
{
	if (lexer->compiler->failed || lexer->compiler->host->flags & DTRACE_C_ARGREF)
		return;
	for (uint32_t i = 1; i < lexer->source->argument_count; i++) {
		if (!lexer->is_argument_used[i])
			d_fail(lexer->compiler, "D_MACRO_UNUSED",
			       "extraneous argument '%s' ($%u is not referenced)",
			       lexer->source->arguments[i], i);
	}
}
