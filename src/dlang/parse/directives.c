#include "dlang/parse/directives.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dlang/parse/macros.h"

#define SPACES " \t\f\v"

/* Takes a word, or a quoted text without its quotes, off the front. NULL at the end. */
static char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, SPACES), *end;

	if (!word[0] || !strncmp(word, "/*", 2) || !strncmp(word, "//", 2))
		return NULL;
	end = word[0] == '"' ? strchrnul(++word, '"') : word + strcspn(word, SPACES);
	*rest = end + !!end[0];
	*end = '\0';
	return word;
}

static void malformed(struct d_lexer *lexer, const char *form)
{
	d_fail(lexer->compiler, "D_PRAGMA_MALFORM", "malformed directive: write #%s", form);
}

static void set_line(struct d_lexer *lexer, const char *number, char *rest)
{
	const char *file = next_word(&rest);
	unsigned long line = number ? strtoul(number, NULL, 10) : 0;

	if (!number || !isdigit((unsigned char)number[0]) || line > INT32_MAX) {
		malformed(lexer, "line NUMBER [\"FILE\"]");
		return;
	}
	/* The end of this line is still to be counted, and no line is numbered 0. */
	lexer->position.line = (uint32_t)MAX(line, 1);
	lexer->at += lexer->at < lexer->end;
	if (file)
		lexer->position.file = file[0] == '<' || !strncmp(file, "/dev/", 5) ? NULL : file;
}

static void do_line(struct d_lexer *lexer, char *rest)
{
	const char *number = next_word(&rest);

	set_line(lexer, number, rest);
}

static void do_error(struct d_lexer *lexer, char *rest)
{
	d_fail(lexer->compiler, "D_PRAGERR", "#error: %s", rest + strspn(rest, SPACES));
}

static void do_nothing(struct d_lexer *lexer UNUSED, char *rest UNUSED)
{
}

static void do_option(struct d_lexer *lexer, char *rest)
{
	struct d_compiler *compiler = lexer->compiler;
	uint32_t string_size = compiler->host->string_size;
	char *name = rest + strspn(rest, SPACES), *after = name + strcspn(name, "=" SPACES);
	const char *value = NULL;
	struct error err;

	rest = after + strspn(after, SPACES);
	if (*rest == '=') {
		rest++;
		value = next_word(&rest);
		value = d_macros_replace(lexer, value ? value : "");
	}
	if (name == after || next_word(&rest)) {
		malformed(lexer, "pragma D option NAME[=VALUE]");
		return;
	}
	*after = '\0';
	if (!compiler->failed && compiler->host->set_option(compiler->host, name, value, &err))
		d_fail(compiler, "D_PRAGMA_OPTSET", "failed to set option '%s'%s%s%s: %s", name,
		       value ? " to '" : "", value ? value : "", value ? "'" : "", err.message);
	if (compiler->needs.string_size && compiler->host->string_size != string_size &&
	    compiler->host->string_size != compiler->needs.string_size)
		d_fail(compiler, "D_PRAGMA_OPTSET",
		       "strsize must be set before any structure or earlier program holds a string");
}

static bool is_one_of(const char *word, const char *const *words)
{
	while (word && *words && strcasecmp(*words, word) != 0)
		words++;
	return word && *words;
}

/* Stability and versions are notes for DTrace's reports. They change nothing that a script does. */
static void do_attributes(struct d_lexer *lexer, char *rest)
{
	static const char *const levels[] = { "Internal", "Private",  "Obsolete",
					      "External", "Unstable", "Evolving",
					      "Stable",	  "Standard", NULL };
	char *attributes = next_word(&rest);

	if (!attributes || !next_word(&rest))
		malformed(lexer, "pragma D attributes NAME/DATA/CLASS IDENTIFIER");
	else if (!is_one_of(strsep(&attributes, "/"), levels))
		d_fail(lexer->compiler, "D_PRAGMA_INVAL", "the attributes are not valid");
}

static void do_binding(struct d_lexer *lexer, char *rest)
{
	const char *version = next_word(&rest);

	if (!version || !next_word(&rest))
		malformed(lexer, "pragma D binding \"VERSION\" IDENTIFIER");
	else if (version[strspn(version, "0123456789.")])
		d_fail(lexer->compiler, "D_PRAGMA_INVAL", "%s is not a version", version);
}

static bool has_provider(struct d_compiler *compiler, const char *name)
{
	struct list probes = { 0 };
	struct error ignored;
	bool has =
		!compiler->host->match(compiler->host, &(struct d_description){ name, "", "", "" },
				       &probes, &ignored) &&
		probes.count;

	list_release(&probes, NULL);
	return has;
}

static void do_dependency(struct d_lexer *lexer, char *rest)
{
	/* What these define is always there. */
	static const char *const libraries[] = { "errno.d", "io.d",	"procfs.d", "psinfo.d",
						 "sched.d", "signal.d", "unistd.d", NULL };
	static const char *const modules[] = { "vmlinux", "kernel", "genunix", NULL };
	const char *kind = next_word(&rest), *name = next_word(&rest);
	bool is_met;

	if (!kind || !name) {
		malformed(lexer, "pragma D depends_on provider|module|library NAME");
		return;
	}
	if (!strcmp(kind, "provider"))
		is_met = has_provider(lexer->compiler, name);
	else
		is_met = is_one_of(name, strcmp(kind, "library") ? modules : libraries);
	if (!is_met)
		d_fail(lexer->compiler, "D_PRAGMA_DEPEND", "the program requires %s %s", kind,
		       name);
}

struct directive {
	const char *name;
	void (*carry_out)(struct d_lexer *lexer, char *rest);
};

static bool dispatch(struct d_lexer *lexer, const struct directive *table, const char *name,
		     char *rest)
{
	for (; name && table->name; table++) {
		if (!strcmp(table->name, name)) {
			table->carry_out(lexer, rest);
			return true;
		}
	}
	return false;
}

static void do_pragma(struct d_lexer *lexer, char *rest)
{
	static const struct directive pragmas[] = {
		{ "attributes", do_attributes }, { "binding", do_binding },
		{ "depends_on", do_dependency }, { "error", do_error },
		{ "ident", do_nothing },	 { "line", do_line },
		{ "option", do_option },	 { NULL },
	};
	const char *name = next_word(&rest);

	/* As in C, the pragmas of others are ignored. */
	if (!name || strcmp(name, "D") != 0)
		return;
	name = next_word(&rest);
	if (!dispatch(lexer, pragmas, name, rest))
		d_fail(lexer->compiler, "D_PRAGCTL_INVAL", "there is no #pragma D %s",
		       name ? name : "without a name");
}

void d_directive(struct d_lexer *lexer, struct bytes line)
{
	static const struct directive directives[] = {
		{ "error", do_error },
		{ "ident", do_nothing },
		{ "line", do_line },
		{ "pragma", do_pragma },
		{ NULL },
	};
	char *rest = d_allocate(lexer->compiler, line.size + 1);
	const char *name;

	if (!rest)
		return;
	memcpy(rest, line.data, line.size);
	name = next_word(&rest);
	if (name && isdigit((unsigned char)name[0]))
		set_line(lexer, name, rest);
	else if (name && !dispatch(lexer, directives, name, rest))
		d_fail(lexer->compiler, "D_PRAGCTL_INVAL",
		       "invalid control directive #%s: run the preprocessor, with -C", name);
}
