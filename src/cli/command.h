/* A command is one description: its parser, help, manual page and completion are made from it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* LTTng's exit statuses. */
enum status {
	STATUS_OK,
	STATUS_ERROR,
	STATUS_UNKNOWN_COMMAND,
	STATUS_FATAL,
	STATUS_WARNING,
};

struct command_option {
	int id; /* its letter, or from OPTION_LONG_ONLY up if it has none */
	const char *name;
	const char *value; /* what the help calls its value; NULL if none, in [] if optional */
	const char *help;  /* NULL for an option of the peer's that is refused by name */
};

static inline bool option_value_is_optional(const struct command_option *option)
{
	return option->value && option->value[0] == '[';
}

#define OPTION_LONG_ONLY 256
#define COMMAND_MAX_OPTIONS 64

struct arguments;

struct command {
	const char *name;
	const char *summary;
	const char *usage; /* what follows the name */
	const char *description;
	const char *example;
	const struct command_option *options; /* up to a NULL name; may be NULL */
	bool runs_program; /* options end at the first operand, which starts another command */
	/* Returns an exit status, or -1 to have `err` printed and exit with STATUS_ERROR. */
	int (*run)(struct arguments *arguments, struct error *err);
	enum status wrong_option_status; /* where LTTng's is not STATUS_ERROR */
};

/* A command line that fits its command's options, in the order it was typed. */
struct arguments {
	struct given_option {
		int id;
		const char *name;
		const char *value;
		bool is_letter; /* it was typed in its short form */
		size_t operands_before;
	} * options;
	size_t option_count;
	char **operands; /* ends in NULL */
	size_t operand_count;
	size_t operands_after_dashes;
	bool wants_help;
	bool wants_manual;
	bool wants_option_list;
};

#define arguments_for_each(option, arguments)                          \
	for (const struct given_option *option = (arguments)->options; \
	     (option) < (arguments)->options + (arguments)->option_count; (option)++)

/* Commands that the help lists together. */
struct command_group {
	const char *title;
	const struct command *const *commands; /* up to NULL */
};

#define commands_for_each(command, group) \
	for (const struct command *const *command = (group)->commands; *(command); (command)++)

/* `argv[0]` is the command's name. Release the arguments even after a failure. */
int arguments_parse(const struct command *command, int argc, char **argv,
		    struct arguments *arguments, struct error *err);
void arguments_release(struct arguments *arguments);
/* The last use of an option, or NULL. */
const struct given_option *arguments_find(const struct arguments *arguments, int id);
/* The value of the last use of an option, or NULL. */
const char *arguments_value(const struct arguments *arguments, int id);
/* Refuses the operands past the first `most`. */
int arguments_limit(const struct arguments *arguments, size_t most, struct error *err);
/* Refuses a command line that has both options. */
int arguments_exclude(const struct arguments *arguments, int id, int other_id, struct error *err);
/* The place of an option's value among `choices`, which end in NULL; or -1. */
int option_choose(const struct given_option *option, const char *const *choices, struct error *err);
/* The same for the last use of an option; without one, the first choice. */
int arguments_choose(const struct arguments *arguments, int id, const char *const *choices,
		     struct error *err);
/* Reads an option's value as a whole number of at least `least`. */
int option_number(const struct given_option *option, uint64_t least, uint64_t *value,
		  struct error *err);

/* Visits the options that are not refused, with those that every command has. */
void command_visit_options(const struct command *command,
			   void (*visit)(const struct command_option *option, void *context),
			   void *context);
void command_print_help(const struct command *command);
/* The part of the help that describes the options. */
void command_print_options(const struct command *command);
/* Each spelling of each option on a line of its own. */
void command_list_options(const struct command *command);
