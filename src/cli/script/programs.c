#include "cli/script/programs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/units.h"

static int no_memory(void)
{
	say("out of memory");
	return -1;
}

/* In place. Quotes and backslashes work as in a shell, and nothing is expanded. */
static int split_words(char *text, char **words)
{
	char *end = text, quote = 0;
	bool in_word = false;

	for (char c; (c = *text); text++) {
		if (!quote && isspace((unsigned char)c)) {
			if (in_word)
				*end++ = '\0';
			in_word = false;
			continue;
		}
		if (!in_word)
			*words++ = end;
		in_word = true;
		if (c == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1]))))
			*end++ = *++text;
		else if (quote ? c == quote : c == '"' || c == '\'')
			quote = quote ? '\0' : c;
		else
			*end++ = c;
	}
	*end = '\0';
	return quote ? -1 : 0;
}

static struct ps_prochandle *start_command(struct session *session, const char *command)
{
	char *text = strdup(command), **words = calloc(strlen(command) / 2 + 2, sizeof(*words));
	struct ps_prochandle *process = NULL;

	if (!text || !words)
		no_memory();
	else if (split_words(text, words))
		say("a quote is not closed in the command %s", command);
	else if (!words[0])
		say("the command is empty");
	else if (!(process = dtrace_proc_create(session->dtp, words[0], words)))
		session_fail(session, "%s", "");
	free(words);
	free(text);
	return process;
}

static struct ps_prochandle *grab(struct session *session, const char *text)
{
	struct ps_prochandle *process = NULL;
	struct error err;
	uint64_t pid;

	if (parse_count(text, &pid, &err) || !pid || pid > INT32_MAX)
		say("invalid pid: %s", text);
	else if (!(process = dtrace_proc_grab(session->dtp, (pid_t)pid, 0)))
		session_fail(session, "%s", "");
	return process;
}

int processes_take(struct session *session)
{
	arguments_for_each(option, session->arguments) {
		struct ps_prochandle *process;
		struct error err;

		if (option->id != 'c' && option->id != 'p')
			continue;
		process = (option->id == 'c' ? start_command : grab)(session, option->value);
		if (!process)
			return -1;
		if (list_append(&session->processes, process, &err))
			return no_memory();
	}
	return 0;
}

/* $0 is the script's name, or this program's. */
struct macros {
	char **values;
	int count;
};

static int compile_file(struct session *session, const char *path, struct macros macros,
			struct program *program)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;

	if (!file) {
		say("failed to open %s: %s", path, strerror(errno));
		return -1;
	}
	macros.values[0] = (char *)path;
	*program = (struct program){ dtrace_program_fcompile(session->dtp, file, 0, macros.count,
							     macros.values),
				     "script", path, (int)strlen(path) };
	if (file != stdin)
		fclose(file);
	return program->compiled ? 0 : session_fail(session, "failed to compile script %s", path);
}

/* Replaces the id that starts the text with its probe's name. */
static char *spell_id(struct session *session, const char *text)
{
	dtrace_probedesc_t probe;
	char name[DTRACE_DESC2STR_MAX], *rest;
	unsigned long id = strtoul(text, &rest, 10);

	if (dtrace_id2desc(session->dtp, MIN(id, UINT32_MAX), &probe))
		return NULL;
	probe.dtpd_id = DTRACE_IDNONE;
	return text_format("%s%s", dtrace_desc2str(&probe, name, sizeof(name)), rest);
}

static int compile_text(struct session *session, const struct given_option *option,
			struct macros macros, struct program *program)
{
	static const char by_last_part[] = "Pmfn";
	const char *text = option->value, *letter = strchr(by_last_part, option->id);
	char *spelled = letter ? NULL : spell_id(session, text);

	macros.values[0] = program_invocation_name;
	*program = (struct program){ NULL, "description", text, (int)strcspn(text, "{/;") };
	if (letter || spelled)
		program->compiled = dtrace_program_strcompile(
			session->dtp, spelled ? spelled : text,
			letter ? (dtrace_probespec_t)(letter - by_last_part)
			       : DTRACE_PROBESPEC_NAME,
			DTRACE_C_PSPEC, macros.count, macros.values);
	free(spelled);
	return program->compiled ? 0
				 : session_fail(session, "invalid probe specifier %.1000s", text);
}

int programs_compile(struct session *session)
{
	const struct arguments *arguments = session->arguments;
	struct macros macros = { calloc(arguments->operand_count + 2, sizeof(char *)),
				 (int)arguments->operand_count + 1 };
	int result = 0;

	session->programs = calloc(arguments->option_count + 1, sizeof(*session->programs));
	if (!macros.values || !session->programs)
		result = no_memory();
	else
		memcpy(macros.values + 1, arguments->operands,
		       arguments->operand_count * sizeof(char *));
	for (size_t i = 0; i < arguments->option_count && !result; i++) {
		const struct given_option *option = &arguments->options[i];
		struct program *program = &session->programs[session->program_count];

		if (option->id >= OPTION_LONG_ONLY || !strchr("sPmfni", option->id))
			continue;
		result = option->id == 's' ? compile_file(session, option->value, macros, program)
					   : compile_text(session, option, macros, program);
		session->program_count++;
	}
	free(macros.values);
	return result;
}
