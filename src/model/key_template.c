#include "model/key_template.h"

#include <string.h>

enum piece_kind {
	PIECE_TEXT,
	PIECE_BRACE,
	PIECE_EVENT,
	PIECE_PROVIDER,
	PIECE_WRONG
};

struct piece {
	enum piece_kind kind;
	size_t length; /* in the template */
};

static struct piece first_piece(const char *text)
{
	static const struct {
		const char *spelling;
		enum piece_kind kind;
	} marks[] = {
		{ "{{", PIECE_BRACE },
		{ "}}", PIECE_BRACE },
		{ "{event_name}", PIECE_EVENT },
		{ "{provider_name}", PIECE_PROVIDER },
	};
	size_t length = strcspn(text, "{}");

	if (length)
		return (struct piece){ PIECE_TEXT, length };
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		length = strlen(marks[i].spelling);
		if (!strncmp(text, marks[i].spelling, length))
			return (struct piece){ marks[i].kind, length };
	}
	return (struct piece){ PIECE_WRONG, 1 };
}

static int refuse_brace(const char *brace, struct error *err)
{
	size_t name = strspn(brace + 1, "abcdefghijklmnopqrstuvwxyz"
					"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:$ ");

	if (brace[0] == '{' && brace[name + 1] == '}')
		return error_set(err, EINVAL,
				 "a key template has no placeholder `{%.*s}`\n"
				 "There are `{event_name}` and `{provider_name}`; "
				 "`{{` and `}}` stand for braces.",
				 (int)MIN(name, 64), brace + 1);
	return error_set(
		err, EINVAL,
		"the key template has an unmatched `%c`\nWrite `%c%c` for the brace itself.",
		*brace, *brace, *brace);
}

int key_template_validate(const char *text, bool has_event, struct error *err)
{
	if (!*text)
		return error_set(err, EINVAL, "a key template cannot be empty");
	if (strlen(text) > KEY_TEMPLATE_MAX_LENGTH)
		return error_set(err, ENAMETOOLONG, "a key template has at most %d bytes",
				 KEY_TEMPLATE_MAX_LENGTH);
	for (struct piece piece; *text; text += piece.length) {
		piece = first_piece(text);
		if (piece.kind == PIECE_WRONG)
			return refuse_brace(text, err);
		if (!has_event && (piece.kind == PIECE_EVENT || piece.kind == PIECE_PROVIDER))
			return error_set(err, EINVAL,
					 "`%.*s` needs an event, "
					 "which only the condition `event-rule-matches` has",
					 (int)piece.length, text);
	}
	return 0;
}

void key_template_expand(const char *text, const char *event_name, const char *provider,
			 struct buffer *key)
{
	for (struct piece piece; *text; text += piece.length) {
		piece = first_piece(text);
		if (piece.kind == PIECE_EVENT)
			buffer_puts(key, event_name);
		else if (piece.kind == PIECE_PROVIDER && provider)
			buffer_puts(key, provider);
		else if (piece.kind == PIECE_PROVIDER)
			buffer_append(key, event_name, strcspn(event_name, ":"));
		else
			buffer_append(key, text, piece.kind == PIECE_BRACE ? 1 : piece.length);
	}
}
