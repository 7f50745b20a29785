#include "cli/manual.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/groups.h"

struct term {
	const char *name;
	const char *meaning;
};

static const struct term variables[] = {
	{ "SILLAGE_HOME", "A folder for a private instance, with its own daemon, saved sessions "
			  "and traces. Programs that have the same value join it." },
	{ "LTTNG_HOME", "The same, where `SILLAGE_HOME` is not set." },
	{ "LTTNG_UST_REGISTER_TIMEOUT",
	  "In a traced program: how many milliseconds it waits for a daemon, or -1 for no limit." },
	{ "PAGER", "The program that shows long output on a terminal." },
	{ "NO_COLOR", "Turns colours off." },
	{ "LTTNG_MAN_BIN_PATH", "The program that `--man` runs in place of `man`." },
	{ 0 },
};

static const struct term statuses[] = {
	{ "0", "Success." },
	{ "1", "The command failed." },
	{ "2", "There is no such command, or no such use of it." },
	{ "3", "A fatal error, as when `start` finds no daemon." },
	{ "4", "A warning, as when `enable-channel` finds the channel already there." },
	{ 0 },
};

/* Each of these is either roff's own, or set as a glyph that a shell would not take back. */
static const char *const escapes[UCHAR_MAX + 1] = {
	['\\'] = "\\e",	 ['-'] = "\\-",	  ['\''] = "\\(aq", ['"'] = "\\(dq",
	['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

/* With `has_markup`, what is between backquotes is bold. */
static void put_text(struct buffer *page, const char *text, size_t size, bool has_markup)
{
	bool is_bold = false;

	for (const char *at = text; at < text + size; at++) {
		const char *escape = escapes[(unsigned char)*at];

		if (*at == '.' && (at == text || at[-1] == '\n'))
			buffer_puts(page, "\\&");
		if (*at == '`' && has_markup) {
			is_bold = !is_bold;
			escape = is_bold ? "\\fB" : "\\fR";
		}
		buffer_append(page, escape ? escape : at, escape ? strlen(escape) : 1);
	}
}

static void put_literal(struct buffer *page, const char *text)
{
	put_text(page, text, strlen(text), false);
}

static void put_prose(struct buffer *page, const char *text)
{
	put_text(page, text, strlen(text), true);
	buffer_puts(page, "\n");
}

/* Indented lines keep their layout, and the others are filled. */
static void put_description(struct buffer *page, const char *text)
{
	bool is_verbatim = false;

	while (*text) {
		const char *end = strchrnul(text, '\n');

		/* Backquotes may span lines of prose. */
		while (*text != ' ' && end > text && *end && !strchr(" \n", end[1]))
			end = strchrnul(end + 1, '\n');
		if (is_verbatim != (*text == ' '))
			buffer_puts(page, is_verbatim ? ".fi\n" : ".nf\n");
		is_verbatim = *text == ' ';
		put_text(page, text, (size_t)(end - text), true);
		buffer_puts(page, end > text ? "\n" : ".PP\n");
		text = end + (*end != '\0');
	}
	if (is_verbatim)
		buffer_puts(page, ".fi\n");
}

static void put_name(struct buffer *page, const struct command *command, const char *joint)
{
	buffer_puts(page, "sillage");
	if (command->name) {
		put_literal(page, joint);
		put_literal(page, command->name);
	}
}

static void put_reference(struct buffer *page, const struct command *command)
{
	buffer_puts(page, "\\fB");
	put_name(page, command, "-");
	buffer_puts(page, "\\fR(1)");
}

static void put_option(const struct command_option *option, void *page)
{
	buffer_puts(page, ".TP\n");
	if (option->id < OPTION_LONG_ONLY)
		buffer_printf(page, "\\fB\\-%c\\fR, ", option->id);
	buffer_puts(page, "\\fB\\-\\-");
	put_literal(page, option->name);
	if (option->value) {
		buffer_puts(page, option_value_is_optional(option) ? "\\fR[=\\fI" : "\\fR=\\fI");
		put_literal(page, option->value + option_value_is_optional(option));
	}
	buffer_puts(page, "\\fR\n");
	put_prose(page, option->help);
}

static void put_terms(struct buffer *page, const char *title, const struct term *terms)
{
	buffer_printf(page, ".SH %s\n", title);
	for (const struct term *term = terms; term->name; term++) {
		buffer_printf(page, ".TP\n.B %s\n", term->name);
		put_prose(page, term->meaning);
	}
}

static void put_commands(struct buffer *page)
{
	buffer_puts(page, ".SH COMMANDS\n");
	groups_for_each(group) {
		buffer_printf(page, ".SS %s\n", group->title);
		commands_for_each(command, group) {
			buffer_puts(page, ".TP 30\n");
			put_reference(page, *command);
			buffer_puts(page, "\n");
			put_prose(page, (*command)->summary);
		}
	}
}

static void put_neighbours(struct buffer *page, const struct command *subject)
{
	put_reference(page, &general_command);
	groups_for_each(group) {
		bool is_its_group = false;

		commands_for_each(command, group)
			is_its_group |= *command == subject;
		commands_for_each(command, group) {
			if (!is_its_group || *command == subject)
				continue;
			buffer_puts(page, ",\n");
			put_reference(page, *command);
		}
	}
	buffer_puts(page, "\n");
}

static void put_page(struct buffer *page, const struct command *command)
{
	buffer_puts(page, ".TH ");
	put_name(page, command, "-");
	buffer_puts(page, " 1 \"\" \"Sillage " SILLAGE_VERSION "\" \"Sillage Manual\"\n"
			  ".nh\n.ad l\n.SH NAME\n");
	put_name(page, command, "-");
	buffer_puts(page, " \\- ");
	put_prose(page, command->summary);
	buffer_puts(page, ".SH SYNOPSIS\n\\fB");
	put_name(page, command, " ");
	buffer_puts(page, "\\fR ");
	put_prose(page, command->usage);
	buffer_puts(page, ".SH DESCRIPTION\n");
	put_description(page, command->description);
	if (command == &general_command)
		put_commands(page);
	buffer_puts(page, ".SH OPTIONS\n");
	command_visit_options(command, put_option, page);
	buffer_puts(page, ".SH EXAMPLE\n.EX\n");
	put_literal(page, command->example);
	buffer_puts(page, "\n.EE\n");
	if (command == &general_command) {
		put_terms(page, "ENVIRONMENT", variables);
		put_terms(page, "EXIT STATUS", statuses);
		buffer_puts(page, ".PP\n");
		put_prose(page, "`record` passes on the status of its command, and `script` has "
				"those of `dtrace`.");
	}
	buffer_puts(page, ".SH SEE ALSO\n");
	if (command == &general_command)
		put_prose(page, "The manual, in `share/doc/sillage` of the installation.");
	else
		put_neighbours(page, command);
}

static int write_page(const char *folder, const struct command *command, struct error *err)
{
	struct buffer page = { 0 }, path = { 0 };
	int result = -1;

	buffer_printf(&path, "%s/sillage%s%s.1", folder, command->name ? "-" : "",
		      command->name ? command->name : "");
	put_page(&page, command);
	if (!buffer_check(&page, err) && !buffer_check(&path, err))
		result = file_replace(path.data, buffer_bytes(&page), 0644, err);
	buffer_release(&page);
	buffer_release(&path);
	return result;
}

int manual_write_all(const char *folder, struct error *err)
{
	if (folder_create(folder, 0755, err))
		return -1;
	groups_for_each(group)
		commands_for_each(command, group)
			if (write_page(folder, *command, err))
				return -1;
	return write_page(folder, &general_command, err);
}

static int become_input(struct bytes content, struct error *err)
{
	int fd = memfd_create("manual", 0);

	if (fd < 0 || fd_write_all(fd, content) || lseek(fd, 0, SEEK_SET) ||
	    dup2(fd, STDIN_FILENO) < 0)
		return error_errno(err, "cannot prepare the manual page");
	return 0;
}

/* The page is made anew, so it is this program's whatever `man` would find on its path. */
int manual_show(const struct command *command, struct error *err)
{
	const char *chosen = getenv("LTTNG_MAN_BIN_PATH");
	const char *program = chosen && *chosen ? chosen : "man";
	struct buffer page = { 0 };

	put_page(&page, command);
	if (!buffer_check(&page, err) && !become_input(buffer_bytes(&page), err)) {
		execlp(program, "man", "-l", "-", NULL);
		error_format(err, errno, "cannot run `%s`: %s\n`--help` needs no other program.",
			     program, strerror(errno));
	}
	buffer_release(&page);
	return -1;
}
