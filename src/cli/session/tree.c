#include "cli/session/tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli/report.h"
#include "cli/terminal.h"

static const struct {
	const char *utf8, *ascii;
} glyphs[] = {
	[GLYPH_ITEM] = { "🞂", ">" },	       [GLYPH_ENABLED] = { "✔", "+" },
	[GLYPH_DISABLED] = { "✗", "x" },       [GLYPH_ACTIVE] = { "●", "o" },
	[GLYPH_INACTIVE] = { "◼", "#" },       [GLYPH_LINE] = { "┆", ":" },
	[GLYPH_TAG_OPEN] = { "❬", "<" },       [GLYPH_TAG_CLOSE] = { "❭", ">" },
	[GLYPH_DASH] = { "—", "-" },	       [GLYPH_CUT] = { "…", "/" },
	[GLYPH_MICROSECONDS] = { "µs", "us" }, [GLYPH_BAR_OPEN] = { "❲", "[" },
	[GLYPH_BAR_FULL] = { "●", "#" },       [GLYPH_BAR_EMPTY] = { "┄", "-" },
	[GLYPH_BAR_CLOSE] = { "❳", "]" },
};

void tree_init(struct tree *tree, bool is_compact, bool truncates)
{
	*tree = (struct tree){ is_compact, truncates, terminal_has_symbols(),
			       terminal_columns(stdout) };
}

int tree_finish(struct tree *tree, struct error *err)
{
	int result = buffer_check(&tree->text, err) ? -1 : buffer_check(&tree->line, err);

	buffer_release(&tree->text);
	buffer_release(&tree->line);
	return result;
}

const char *tree_glyph(const struct tree *tree, enum glyph glyph)
{
	return tree->is_utf8 ? glyphs[glyph].utf8 : glyphs[glyph].ascii;
}

void tree_tag(struct tree *tree, const char *format, ...)
{
	va_list arguments;
	char tag[80];

	va_start(arguments, format);
	vsnprintf(tag, sizeof(tag), format, arguments);
	va_end(arguments);
	buffer_printf(&tree->text, " %s%s%s", tree_glyph(tree, GLYPH_TAG_OPEN), tag,
		      tree_glyph(tree, GLYPH_TAG_CLOSE));
}

/* How many bytes of the line fit in `columns`. */
static size_t fitting_size(const struct buffer *line, size_t columns)
{
	return terminal_fit(buffer_bytes(line), &columns);
}

static void print_item(struct tree *tree, enum glyph bullet, bool is_set_apart)
{
	struct buffer *line = &tree->line;

	buffer_truncate(line, 0);
	buffer_printf(line, "%*s%s ", 2 * tree->depth, "", tree_glyph(tree, bullet));
	report_escape(line, buffer_bytes(&tree->text));
	buffer_truncate(&tree->text, 0);
	if (tree->truncates && line->size > tree->columns &&
	    fitting_size(line, tree->columns) < line->size) {
		buffer_truncate(line, fitting_size(line, tree->columns - 1));
		buffer_puts(line, tree_glyph(tree, GLYPH_CUT));
	}
	if ((is_set_apart || tree->follows_branch) && !tree->is_compact)
		putchar('\n');
	if (!line->failed)
		puts(line->data);
	tree->follows_branch = false;
}

void tree_leaf(struct tree *tree, enum glyph bullet)
{
	print_item(tree, bullet, false);
	tree->follows_sibling = true;
}

void tree_open(struct tree *tree, enum glyph bullet)
{
	print_item(tree, bullet, tree->follows_sibling);
	tree->follows_sibling = false;
	tree->depth++;
}

void tree_close(struct tree *tree)
{
	tree->follows_sibling = tree->follows_branch = true;
	tree->depth--;
}

void tree_properties(struct tree *tree, const struct property *properties, size_t count)
{
	size_t widest = 0;

	for (size_t i = 0; i < count; i++)
		if (properties[i].value)
			widest = MAX(widest, strlen(properties[i].key));
	for (size_t i = 0; i < count; i++) {
		if (!properties[i].value)
			continue;
		buffer_printf(&tree->text, "%s:%*s %s", properties[i].key,
			      (int)(widest - strlen(properties[i].key)), "", properties[i].value);
		tree_leaf(tree, GLYPH_ITEM);
	}
}
