#include "filter/caret.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/buffer.h"

/* In bytes. With the cause and the callers' prefixes, all of it must fit in an error. */
#define SHOWN_EACH_SIDE 100
#define ELLIPSIS "..."

/* Shows the character at `at`, and returns its length. `blanks` gets as many columns. */
static size_t show_character(const char *at, struct buffer *line, struct buffer *blanks)
{
	wchar_t character;
	size_t length = mbrtowc(&character, at, strnlen(at, 4), &(mbstate_t){ 0 });
	int width = length <= 4 ? wcwidth(character) : -1;

	if (*at == '\t') {
		buffer_puts(line, "\t");
		buffer_puts(blanks, "\t");
	} else if (width < 0) {
		buffer_puts(line, *at == '\n' || *at == '\r' ? " " : "?");
		buffer_puts(blanks, " ");
	} else {
		buffer_append(line, at, length);
		buffer_printf(blanks, "%*s", width, "");
	}
	return length <= 4 ? length : 1;
}

static void draw(const char *text, const char *fault, struct buffer *line, struct buffer *blanks)
{
	const char *at = text;
	size_t column;

	if (fault - text > SHOWN_EACH_SIDE) {
		at = fault - SHOWN_EACH_SIDE;
		while (at < fault && (*at & 0xc0) == 0x80) /* the middle of a character */
			at++;
		buffer_puts(line, ELLIPSIS);
		buffer_printf(blanks, "%*s", (int)strlen(ELLIPSIS), "");
	}
	while (at < fault)
		at += show_character(at, line, blanks);
	column = blanks->size;
	while (*at && at - fault < SHOWN_EACH_SIDE)
		at += show_character(at, line, blanks);
	buffer_puts(line, *at ? ELLIPSIS : "");
	buffer_truncate(blanks, column);
	buffer_puts(blanks, "^");
}

void error_add_caret(struct error *err, const char *text, const char *fault)
{
	/* Expressions are UTF-8, whatever the locale of the program that reads them. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t previous = uselocale(utf8);
	struct buffer line = { 0 }, caret = { 0 };

	draw(text, fault, &line, &caret);
	uselocale(previous);
	if (utf8)
		freelocale(utf8);
	if (!line.failed && !caret.failed)
		error_format(err, err->code, "%s\n%s\n%s", err->message, line.size ? line.data : "",
			     caret.data);
	buffer_release(&line);
	buffer_release(&caret);
}
