#include "cli/completion.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/groups.h"
#include "cli/session/commands.h"
#include "ctl/client.h"

#define DAEMON_PATIENCE_S 3

/* What the usages and the options call a file or a folder. */
static const char *const file_words[] = { "DIR", "FILE", "FOLDER", "PATH", "SHMDIR" };

static bool is_word(const char *text, size_t size, const char *word)
{
	return strlen(word) == size && !strncmp(text, word, size);
}

static void offer_sessions(void)
{
	const struct session *session;
	struct list sessions = { 0 };
	struct error err;

	/* A daemon that is stopped must not hold the shell. */
	fflush(stdout);
	signal(SIGALRM, _exit);
	alarm(DAEMON_PATIENCE_S);
	if (!ctl_list_sessions(&sessions, &err))
		list_for_each(session, &sessions)
			if (!strpbrk(session->name, "\t\n"))
				printf("%s\t\n", session->name);
	alarm(0);
	schema_release_list(&session_schema, &sessions);
}

static void offer_commands(void)
{
	groups_for_each(group)
		commands_for_each(command, group)
			printf("%s\t%s\n", (*command)->name, (*command)->summary);
}

static void offer_option(const struct command_option *option, void *context UNUSED)
{
	printf("--%s%s\t%s\n", option->name,
	       option->value && !option_value_is_optional(option) ? "=" : "", option->help);
}

/* A word of a usage stands for itself in lower case, and for a kind of thing in capitals. */
static void offer_word(const struct command *command, const char *word, size_t size,
		       bool is_first_operand)
{
	if (islower((unsigned char)*word) && is_first_operand)
		printf("%.*s\t\n", (int)size, word);
	if (is_word(word, size, "SESSION") && is_first_operand && command != &create_command)
		offer_sessions();
	if (is_word(word, size, "COMMAND") && is_first_operand && command == &help_command)
		offer_commands();
	for (size_t i = 0; i < ARRAY_SIZE(file_words); i++)
		if (is_word(word, size, file_words[i]))
			puts("\tfiles");
}

static void offer_syntax(const struct command *command, const char *syntax, bool is_first_operand)
{
	const char *const punctuation = " []()|.,";

	while (*(syntax += strspn(syntax, punctuation))) {
		size_t size = strcspn(syntax, punctuation);

		if (!memchr(syntax, ':', size))
			offer_word(command, syntax, size, is_first_operand);
		syntax += size;
	}
}

struct value_search {
	const char *option_name;
	const char *value;
};

static void find_value(const struct command_option *option, void *context)
{
	struct value_search *search = context;

	if (option->name == search->option_name)
		search->value = option->value;
}

static void offer_value(const struct command *command, const struct given_option *given)
{
	struct value_search search = { given->name, "" };

	command_visit_options(command, find_value, &search);
	offer_syntax(command, search.value, true);
}

/* Of the operands, how many of the last ones are another command's line. */
static size_t other_command_size(const struct command *command, const struct arguments *arguments)
{
	if (command->runs_program)
		return arguments->operand_count;
	return strstr(command->usage, "-- COMMAND") ? arguments->operands_after_dashes : 0;
}

/* `argv[0]` is the command's name, and `argv[argc - 1]` is being typed. */
static int parse_typed(const struct command *command, int argc, char **argv,
		       struct arguments *arguments)
{
	char *typed = argv[argc - 1];
	struct error err;
	int result;

	/* Half an option would be refused: an empty word shows what belongs in its place. */
	if (*typed == '-' && !strchr(typed, '='))
		argv[argc - 1] = strchr(typed, '\0');
	result = arguments_parse(command, argc, argv, arguments, &err);
	argv[argc - 1] = typed;
	for (size_t i = 0; i < arguments->operand_count; i++)
		if (arguments->operands[i] == strchr(typed, '\0'))
			arguments->operands[i] = typed;
	return result;
}

static void offer(const struct command *command, const struct arguments *arguments,
		  const char *typed)
{
	size_t count = arguments->operand_count, others = other_command_size(command, arguments);

	if (!count || arguments->operands[count - 1] != typed)
		offer_value(command, &arguments->options[arguments->option_count - 1]);
	else if (*typed == '-' && others <= 1)
		command_visit_options(command, offer_option, NULL);
	else if (command == &general_command)
		offer_commands();
	else if (others)
		printf("\tcommand %zu\n", others);
	else
		offer_syntax(command, command->usage, count == 1);
}

static void complete_command(int argc, char **argv)
{
	struct error err;
	const struct command *command = command_find(argv[0], &err);
	struct arguments arguments = { 0 };

	if (command && !parse_typed(command, argc, argv, &arguments))
		offer(command, &arguments, argv[argc - 1]);
	arguments_release(&arguments);
}

void completion_print(char **words, size_t count)
{
	char **argv = calloc(count + 2, sizeof(*argv));
	struct arguments general = { 0 };

	if (!argv)
		return;
	argv[0] = program_invocation_short_name;
	memcpy(argv + 1, words, count * sizeof(*words));
	if (count && !parse_typed(&general_command, (int)count + 1, argv, &general)) {
		if (general.operand_count > 1)
			complete_command((int)general.operand_count, general.operands);
		else
			offer(&general_command, &general, words[count - 1]);
	}
	arguments_release(&general);
	free(argv);
}
