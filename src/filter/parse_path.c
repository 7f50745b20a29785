#include "filter/parse_path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/context.h"

#define PERF_PREFIX CONTEXT_PREFIX "perf:"

struct draft {
	struct lexer *lexer;
	struct buffer text;
	size_t base_length; /* 0 unless the text ends with an index */
	uint64_t index;
};

static bool token_is(const struct token *token, const char *text)
{
	return (size_t)token->length == strlen(text) && !memcmp(token->start, text, token->length);
}

static int take_name(struct draft *draft)
{
	buffer_append(&draft->text, draft->lexer->token.start, draft->lexer->token.length);
	draft->base_length = 0;
	if (buffer_check(&draft->text, draft->lexer->err))
		return -1;
	return lexer_advance(draft->lexer);
}

/* .NAME */
static int take_member(struct draft *draft)
{
	struct lexer *lexer = draft->lexer;

	if (lexer->token.kind != TOKEN_DOT)
		return lexer_expected(lexer, "a dot and the name of a context field");
	if (lexer_advance(lexer))
		return -1;
	if (lexer->token.kind != TOKEN_NAME || *lexer->token.start == '$')
		return lexer_expected(lexer, "a name after the dot");
	buffer_puts(&draft->text, ".");
	return take_name(draft);
}

/* [INDEX] */
static int take_index(struct draft *draft)
{
	struct lexer *lexer = draft->lexer;

	if (lexer_advance(lexer))
		return -1;
	if (lexer->token.kind != TOKEN_INTEGER)
		return lexer_expected(lexer, "a constant index of 0 or more");
	draft->base_length = draft->text.size;
	draft->index = lexer->token.value;
	buffer_printf(&draft->text, "[%" PRIu64 "]", draft->index);
	if (lexer_advance(lexer))
		return -1;
	if (lexer->token.kind != TOKEN_CLOSE_INDEX)
		return lexer_expected(lexer, "`]`");
	return lexer_advance(lexer);
}

/* NAME, $ctx.NAME or $app.NAME */
static int take_root(struct draft *draft, enum filter_subject subject)
{
	struct lexer *lexer = draft->lexer;
	const struct token first = lexer->token;
	bool is_context = token_is(&first, "$ctx");

	if (first.kind != TOKEN_NAME)
		return lexer_expected(lexer, "the name of a field");
	if (*first.start != '$')
		return take_name(draft);
	if (!is_context && !token_is(&first, "$app"))
		return lexer_expected(lexer, "`$ctx` or `$app`");
	if (take_name(draft) || take_member(draft))
		return -1;
	if (is_context && subject == FILTER_APP &&
	    !strncmp(draft->text.data, PERF_PREFIX, strlen(PERF_PREFIX)))
		return lexer_fail(lexer, first.start, "the context field `%.80s` is not supported",
				  draft->text.data);
	return 0;
}

static int take_path(struct draft *draft, enum filter_subject subject, enum path_depth depth)
{
	const struct token *token = &draft->lexer->token;
	bool may_nest = depth == PATH_NESTED || token_is(token, "$app");

	if (take_root(draft, subject))
		return -1;
	while (token->kind == TOKEN_DOT || token->kind == TOKEN_OPEN_INDEX) {
		if (token->kind == TOKEN_DOT && !may_nest)
			return lexer_fail(draft->lexer, token->start,
					  "a member of a structure cannot be captured");
		if (token->kind == TOKEN_DOT ? take_member(draft) : take_index(draft))
			return -1;
	}
	return buffer_check(&draft->text, draft->lexer->err);
}

struct field_path *parse_path(struct lexer *lexer, enum filter_subject subject,
			      enum path_depth depth)
{
	struct draft draft = { .lexer = lexer };
	struct field_path *path;
	char *base;

	if (take_path(&draft, subject, depth)) {
		buffer_release(&draft.text);
		return NULL;
	}
	path = malloc(sizeof(*path));
	base = draft.base_length ? strndup(draft.text.data, draft.base_length) : NULL;
	if (!path || (draft.base_length && !base)) {
		free(path);
		free(base);
		buffer_release(&draft.text);
		(void)error_no_memory(lexer->err);
		return NULL;
	}
	*path = (struct field_path){ draft.text.data, base, draft.index, subject == FILTER_APP };
	return path;
}
