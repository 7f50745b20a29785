#include <stdlib.h>
#include <string.h>

#include "cli/script/commands.h"
#include "cli/script/listing.h"
#include "cli/script/programs.h"
#include "cli/script/tracing.h"

/* DTrace's own default is once a second, which feels slow and fills buffers. */
#define SWITCH_RATE "10hz"

static const struct command_option options[] = {
	{ 'h', "header" }, /* only as `dtrace` */
	{ 'n', "name", "CLAUSES",
	  "Trace [[[provider:]module:]function:]name, with any D after it" },
	{ 's', "source", "FILE", "Run a D script; `-` is standard input" },
	{ 'P', "provider", "CLAUSES", "As --name, for a description that ends with the provider" },
	{ 'm', "module", "CLAUSES", "The same, ending with the module" },
	{ 'f', "function", "CLAUSES", "The same, ending with the function" },
	{ 'i', "id", "CLAUSES", "The same, for a probe's number in --list" },
	{ 'c', "command", "COMMAND", "Run COMMAND as $target, and stop when it ends" },
	{ 'p', "pid", "PID", "Take a running process as $target, and stop when it ends" },
	{ 'l', "list", NULL, "List the probes that match, or all of them" },
	{ 'e', "compile-only", NULL, "Exit after compiling" },
	{ 'q', "quiet", NULL, "Print only what the program prints" },
	{ 'F', "flow-indent", NULL, "Indent from each entry to its return" },
	{ 'o', "output", "FILE", "Append the output to FILE" },
	{ 'w', "destructive", NULL, "Allow actions that change things, such as system()" },
	{ 'Z', "allow-unmatched", NULL, "Allow descriptions that match no probe yet" },
	{ 'x', "option", "NAME[=VALUE]", "Set a D option, such as aggsize=64m or engine=kernel" },
	{ 'b', "buffer-size", "SIZE", "The same as -x bufsize=SIZE" },
	{ 'C', "preprocess", NULL, "Run cpp over the programs" },
	{ 'D', "define", "NAME[=VALUE]", "Define a macro for cpp" },
	{ 'U', "undefine", "NAME", "Undefine one" },
	{ 'I', "include", "DIR", "Have cpp look for headers there" },
	{ 'H', "show-headers", NULL, "Have cpp name the headers that it reads" },
	{ 'X', "dialect", "a|c|s|t", "Give cpp the rules of ISO C (c) or of K&R C (s)" },
	{ 'v', "verbose", NULL, "Show arguments in lists, stability, and what processes load" },
	{ 'V', "version", NULL, "Show the version" },
	{ 'a', "claim-anonymous" },
	{ 'A', "anonymous" },
	{ 'G', "link" },
	{ 'L', "library-path", "DIR" },
	{ 'S', "disassemble" },
	{ 0 },
};

/* The letters that stand for a D option. */
static const struct {
	char letter;
	const char *option;
} shorthands[] = {
	{ 'b', "bufsize" }, { 'C', "cpp" },	    { 'D', "define" }, { 'F', "flowindent" },
	{ 'H', "cpphdrs" }, { 'I', "incdir" },	    { 'l', "zdefs" },  { 'q', "quiet" },
	{ 'U', "undef" },   { 'w', "destructive" }, { 'X', "stdc" },   { 'Z', "zdefs" },
};

static int set_option(struct session *session, const struct given_option *given)
{
	if (given->id == 'x') {
		const char *equals = strchrnul(given->value, '=');
		char name[64];

		snprintf(name, sizeof(name), "%.*s", (int)(equals - given->value), given->value);
		if (dtrace_setopt(session->dtp, name, *equals ? equals + 1 : NULL))
			return session_fail(session, "failed to set -x %s", name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(shorthands); i++)
		if (given->id == shorthands[i].letter &&
		    dtrace_setopt(session->dtp, shorthands[i].option, given->value))
			return session_fail(session, "failed to set -%c %s", given->id,
					    given->value ? given->value : "");
	return 0;
}

static int open_output(struct session *session)
{
	const char *path = arguments_value(session->arguments, 'o');

	session->out = path ? fopen(path, "ae") : stdout;
	if (!session->out)
		say("failed to open output file '%s': %s", path, strerror(errno));
	return session->out ? 0 : -1;
}

static int enable(struct session *session, const struct program *program)
{
	dtrace_proginfo_t info;

	if (session_has(session, 'e'))
		dtrace_program_info(session->dtp, program->compiled, &info);
	else if (dtrace_program_exec(session->dtp, program->compiled, &info))
		return session_fail(session, "failed to enable '%.*s'", program->name_length,
				    program->name);
	else
		session_notice(session, "%s '%.*s' matched %u probe%s", program->kind,
			       program->name_length, program->name, info.dpi_matches,
			       info.dpi_matches == 1 ? "" : "s");
	if (session_has(session, 'v'))
		listing_print_stability(session, program, &info);
	return 0;
}

static int count_statements(dtrace_hdl_t *dtp UNUSED, dtrace_prog_t *program UNUSED,
			    dtrace_stmtdesc_t *statement UNUSED, void *count)
{
	++*(size_t *)count;
	return 0;
}

static int run_session(struct session *session)
{
	size_t statements = 0;

	dtrace_setopt(session->dtp, "switchrate", SWITCH_RATE);
	arguments_for_each(option, session->arguments)
		if (set_option(session, option))
			return -1;
	if (processes_take(session) || programs_compile(session) || open_output(session))
		return -1;
	if (session_has(session, 'l'))
		return listing_print_probes(session);
	for (size_t i = 0; i < session->program_count; i++) {
		if (enable(session, &session->programs[i]))
			return -1;
		dtrace_stmt_iter(session->dtp, session->programs[i].compiled, count_statements,
				 &statements);
	}
	if (session_has(session, 'e'))
		return 0;
	if (!statements) {
		say("no probes %s", session->program_count ? "matched" : "specified");
		return -1;
	}
	return tracing_run(session);
}

static int run(struct arguments *arguments, struct error *err UNUSED)
{
	struct session session = { .arguments = arguments };
	int status;

	if (!arguments->option_count) {
		say("nothing to do: give a program with -n or -s, or list probes with -l\n"
		    "`sillage script --help` describes the options.");
		return STATUS_USAGE;
	}
	if (session_has(&session, 'V')) {
		printf("%s: %s (Sillage %s)\n", program_invocation_short_name, _dtrace_version,
		       SILLAGE_VERSION);
		return STATUS_OK;
	}
	session.dtp = dtrace_open(DTRACE_VERSION, 0, &status);
	if (!session.dtp) {
		say("failed to initialize dtrace: %s", dtrace_errmsg(NULL, status));
		return STATUS_ERROR;
	}
	status = run_session(&session);
	session_say_warnings(&session);
	dtrace_close(session.dtp);
	if (session.out && session.out != stdout && fclose(session.out) && status >= 0) {
		say("failed to write output file '%s': %s", arguments_value(arguments, 'o'),
		    strerror(errno));
		status = -1;
	}
	list_release(&session.processes, NULL);
	free(session.programs);
	return status < 0 ? STATUS_ERROR : status;
}

#define DESCRIBE_COMMAND(first_option)                                                              \
	{                                                                                           \
		.name = "script", .summary = "Run a D program, as dtrace does",                     \
		.usage = "[OPTIONS] (-n CLAUSES | -s FILE)... [ARGUMENT]...",                       \
		.description =                                                                      \
			"Compiles D and runs it on probes: tracepoints without root, and the\n"     \
			"kernel's probes with it. It ends at exit(), at Ctrl-C or with its\n"       \
			"target, and prints the aggregations. The arguments are $1, $2 and so on.", \
		.example = "sillage script -n 'shop::: { @[probename] = count(); }' -c ./shop",     \
		.options = (first_option), .run = run, .wrong_option_status = STATUS_USAGE,         \
	}

const struct command script_command = DESCRIBE_COMMAND(options + 1);
const struct command dtrace_command = DESCRIBE_COMMAND(options);
