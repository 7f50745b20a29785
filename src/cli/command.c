#include "cli/command.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/units.h"

static const struct command_option help_option = { 'h', "help", NULL, "Show this help" };
static const struct command_option man_option = { INT_MAX - 1, "man", NULL,
						  "Show the manual page" };
static const struct command_option list_option = { INT_MAX, "list-options", NULL,
						   "List the options, for shell completion" };

/* A command's options in the forms that getopt_long() takes. */
struct syntax {
	const struct command_option *known[COMMAND_MAX_OPTIONS + 3];
	struct option names[COMMAND_MAX_OPTIONS + 4];
	char letters[3 * COMMAND_MAX_OPTIONS + 4];
	size_t count;
};

static void syntax_add(struct syntax *syntax, const struct command_option *option)
{
	int colons = option_value_is_optional(option) ? optional_argument : option->value != NULL;

	syntax->known[syntax->count] = option;
	syntax->names[syntax->count++] = (struct option){ option->name, colons, NULL, option->id };
	if (option->id < OPTION_LONG_ONLY)
		sprintf(strchr(syntax->letters, '\0'), "%c%.*s", option->id, colons, "::");
}

static void syntax_init(struct syntax *syntax, const struct command *command)
{
	*syntax = (struct syntax){ .letters = { command->runs_program ? '+' : '-', ':' } };
	for (const struct command_option *option = command->options;
	     option && option->name && syntax->count < COMMAND_MAX_OPTIONS; option++)
		syntax_add(syntax, option);
	syntax_add(syntax, &list_option);
	syntax_add(syntax, &man_option);
	syntax_add(syntax, &help_option);
}

static const struct command_option *syntax_find(const struct syntax *syntax, int id)
{
	for (size_t i = 0; i < syntax->count; i++)
		if (syntax->known[i]->id == id)
			return syntax->known[i];
	return NULL;
}

/* The option that getopt_long() just read from `word`, if it is usable. */
static const struct command_option *recognize(const struct syntax *syntax, int id, int index,
					      const char *word, struct error *err)
{
	const struct command_option *option =
		index >= 0 ? syntax->known[index]
			   : syntax_find(syntax, id == ':' || id == '?' ? optopt : id);
	int length = (int)strcspn(word, "=");

	/* An abbreviation would stop working as soon as another option began like it. */
	if (!option || (index >= 0 && (size_t)length != 2 + strlen(option->name)))
		error_format(err, EINVAL, "unknown option `%.*s`", length, word);
	else if (!option->help)
		error_format(err, ENOTSUP, "the option `--%s` is not supported", option->name);
	else if (id == ':')
		error_format(err, EINVAL, "the option `--%s` needs a value", option->name);
	else if (id == '?')
		error_format(err, EINVAL, "the option `--%s` takes no value", option->name);
	else
		return option;
	return NULL;
}

int arguments_parse(const struct command *command, int argc, char **argv,
		    struct arguments *arguments, struct error *err)
{
	struct syntax syntax;
	size_t most = 1;

	for (int i = 1; i < argc; i++)
		most += argv[i][0] == '-' && argv[i][1] != '-' ? strlen(argv[i]) : 1;
	*arguments = (struct arguments){
		.options = calloc(most, sizeof(*arguments->options)),
		.operands = calloc(most, sizeof(*arguments->operands)),
	};
	if (!arguments->options || !arguments->operands)
		return error_no_memory(err);

	syntax_init(&syntax, command);
	for (optind = 0;;) {
		const char *word = argv[MAX(optind, 1)];
		const struct command_option *option;
		int index = -1;
		int id = getopt_long(argc, argv, syntax.letters, syntax.names, &index);

		if (id == -1)
			break;
		if (id == 1) {
			arguments->operands[arguments->operand_count++] = optarg;
			continue;
		}
		option = recognize(&syntax, id, index, word, err);
		if (!option)
			return -1;
		if (option_value_is_optional(option) && !optarg && optind < argc &&
		    *argv[optind] != '-')
			optarg = argv[optind++];
		arguments->wants_help |= option == &help_option;
		arguments->wants_manual |= option == &man_option;
		arguments->wants_option_list |= option == &list_option;
		arguments->options[arguments->option_count++] =
			(struct given_option){ id, option->name, optarg, index < 0,
					       arguments->operand_count };
	}
	if (!command->runs_program)
		arguments->operands_after_dashes = (size_t)(argc - optind);
	while (optind < argc)
		arguments->operands[arguments->operand_count++] = argv[optind++];
	return 0;
}

void arguments_release(struct arguments *arguments)
{
	free(arguments->options);
	free(arguments->operands);
}

const struct given_option *arguments_find(const struct arguments *arguments, int id)
{
	for (size_t i = arguments->option_count; i-- > 0;)
		if (arguments->options[i].id == id)
			return &arguments->options[i];
	return NULL;
}

const char *arguments_value(const struct arguments *arguments, int id)
{
	const struct given_option *option = arguments_find(arguments, id);

	return option ? option->value : NULL;
}

int arguments_limit(const struct arguments *arguments, size_t most, struct error *err)
{
	if (arguments->operand_count <= most)
		return 0;
	return error_set(err, EINVAL, "unexpected argument `%s`", arguments->operands[most]);
}

int arguments_exclude(const struct arguments *arguments, int id, int other_id, struct error *err)
{
	const struct given_option *one = arguments_find(arguments, id);
	const struct given_option *other = arguments_find(arguments, other_id);

	if (!one || !other)
		return 0;
	return error_set(err, EINVAL, "`--%s` and `--%s` cannot be used together", one->name,
			 other->name);
}

int option_choose(const struct given_option *option, const char *const *choices, struct error *err)
{
	struct buffer expected = { 0 };

	for (int i = 0; choices[i]; i++)
		if (!strcmp(choices[i], option->value))
			return i;
	for (int i = 0; choices[i]; i++)
		buffer_printf(&expected, "%s`%s`",
			      !i	       ? ""
			      : choices[i + 1] ? ", "
					       : " or ",
			      choices[i]);
	if (!buffer_check(&expected, err))
		error_format(err, EINVAL, "`--%s` cannot be `%s`: expecting %s", option->name,
			     option->value, expected.data);
	buffer_release(&expected);
	return -1;
}

int arguments_choose(const struct arguments *arguments, int id, const char *const *choices,
		     struct error *err)
{
	const struct given_option *option = arguments_find(arguments, id);

	return option ? option_choose(option, choices, err) : 0;
}

int option_number(const struct given_option *option, uint64_t least, uint64_t *value,
		  struct error *err)
{
	if (parse_count(option->value, value, err))
		return error_prefix(err, "wrong value for `--%s`", option->name);
	if (*value < least)
		return error_set(err, ERANGE, "`--%s` must be at least %s", option->name,
				 format_count(least).text);
	return 0;
}

static void print_option(const struct command_option *option, void *context UNUSED)
{
	const int column = 32;
	int width =
		option->id < OPTION_LONG_ONLY ? printf("  -%c, ", option->id) : printf("      ");

	width += printf("--%s", option->name);
	if (option_value_is_optional(option))
		width += printf("[=%s", option->value + 1);
	else if (option->value)
		width += printf("=%s", option->value);
	if (width > column - 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", column - width, "", option->help);
}

static void list_spellings(const struct command_option *option, void *context UNUSED)
{
	printf("--%s\n", option->name);
	if (option->id < OPTION_LONG_ONLY)
		printf("-%c\n", option->id);
}

void command_visit_options(const struct command *command,
			   void (*visit)(const struct command_option *option, void *context),
			   void *context)
{
	struct syntax syntax;

	syntax_init(&syntax, command);
	for (size_t i = 0; i < syntax.count; i++)
		if (syntax.known[i]->help)
			visit(syntax.known[i], context);
}

void command_print_options(const struct command *command)
{
	command_visit_options(command, print_option, NULL);
}

void command_list_options(const struct command *command)
{
	command_visit_options(command, list_spellings, NULL);
}

void command_print_help(const struct command *command)
{
	printf("Usage: sillage %s%s%s\n\n%s\n\nOptions:\n", command->name,
	       *command->usage ? " " : "", command->usage, command->description);
	command_print_options(command);
	printf("\nExample:\n  %s\n", command->example);
}
