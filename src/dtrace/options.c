#include "dtrace/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "dtrace/handle.h"

#define MAX_FRAMES 1024
#define MAX_INDENT 1024
#define MAX_SCRATCH_SIZE (16 << 20)

/* How late an option may be set. */
enum moment {
	BEFORE_COMPILING,
	BEFORE_RUNNING,
	AT_ANY_TIME
};

struct option {
	const char *name;
	/* `text` is NULL if no value was given. */
	int (*set)(dtrace_hdl_t *dtp, const struct option *option, const char *text);
	enum moment moment;
	int index;	      /* in the values; or what `set` makes of it */
	dtrace_optval_t most; /* or 0 */
	const char *choices;  /* the words that stand for 0, 1 and so on */
};

struct unit {
	const char *names;
	int64_t factor; /* 0 for a frequency */
};

static const struct unit no_units[] = { { "", 1 }, { 0 } };
static const struct unit size_units[] = {
	{ "", 1 },	    { "k", 1LL << 10 }, { "m", 1LL << 20 },
	{ "g", 1LL << 30 }, { "t", 1LL << 40 }, { 0 },
};
static const struct unit rate_units[] = {
	{ "", 0 },
	{ "hz", 0 },
	{ "ns nsec", 1 },
	{ "us usec", NS_PER_US },
	{ "ms msec", NS_PER_MS },
	{ "s sec", NS_PER_S },
	{ "m min", 60 * NS_PER_S },
	{ "h hour", 3600 * NS_PER_S },
	{ "d day", 86400 * NS_PER_S },
	{ 0 },
};

/* The place of `word` among `words`, whatever its case; or -1. */
static int find_word(const char *words, const char *word)
{
	for (int place = 0;; place++) {
		size_t length = strcspn(words, " ");

		if (length == strlen(word) && !strncasecmp(words, word, length))
			return place;
		if (!words[length])
			return -1;
		words += length + 1;
	}
}

/* Negative if the text is no such quantity. */
static dtrace_optval_t parse_quantity(const char *text, const struct unit *units)
{
	dtrace_optval_t value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, 0);
	if (!isdigit((unsigned char)*text) || errno)
		return -1;
	for (; units->names; units++) {
		if (find_word(units->names, end) < 0)
			continue;
		if (!units->factor)
			return value ? (dtrace_optval_t)NS_PER_S / value : 0;
		return __builtin_mul_overflow(value, units->factor, &value) ? -1 : value;
	}
	return -1;
}

static void tell_compiler(dtrace_hdl_t *dtp)
{
	const struct options *options = &dtp->options;
	dtrace_optval_t frames = option_or(options, OPTION_MAXFRAMES, 20);

	dtp->host.string_size = option_or(options, DTRACEOPT_STRSIZE, 256);
	dtp->host.stack_frames = option_or(options, DTRACEOPT_STACKFRAMES, frames);
	dtp->host.ustack_frames = option_or(options, DTRACEOPT_USTACKFRAMES, frames);
	dtp->host.jstack_frames = option_or(options, DTRACEOPT_JSTACKFRAMES, 50);
	dtp->host.jstack_string_size = option_or(options, DTRACEOPT_JSTACKSTRSIZE, 512);
	dtp->host.scratch_size = option_or(options, OPTION_SCRATCHSIZE, 32 << 10);
}

static int store(dtrace_hdl_t *dtp, const struct option *option, dtrace_optval_t value)
{
	if (value < 0 && value != DTRACEOPT_UNSET)
		return handle_fail(dtp, EDT_BADOPTVAL);
	if (option->most && value > option->most)
		return error_set(&dtp->error, EDT_BADOPTVAL, "%s: %s is at most %lld",
				 dtrace_errmsg(NULL, EDT_BADOPTVAL), option->name,
				 (long long)option->most);
	dtp->options.values[option->index] = value;
	tell_compiler(dtp);
	return 0;
}

/* An option is on when it has any value at all, as in DTrace, where the bare name gives 0. */
static int set_number(dtrace_hdl_t *dtp, const struct option *option, const char *text)
{
	if (!text)
		return store(dtp, option, 0);
	if (!*text || find_word("no disable disabled false off unset", text) >= 0)
		return store(dtp, option, DTRACEOPT_UNSET);
	if (find_word("yes enable enabled true on set", text) >= 0)
		return store(dtp, option, 1);
	return store(dtp, option, parse_quantity(text, no_units));
}

static int set_size(dtrace_hdl_t *dtp, const struct option *option, const char *text)
{
	dtrace_optval_t size = text ? parse_quantity(text, size_units) : -1;

	return store(dtp, option, !size && option->index == DTRACEOPT_STRSIZE ? -1 : size);
}

static int set_rate(dtrace_hdl_t *dtp, const struct option *option, const char *text)
{
	return store(dtp, option, text ? parse_quantity(text, rate_units) : -1);
}

static int set_choice(dtrace_hdl_t *dtp, const struct option *option, const char *text)
{
	int place = text ? find_word(option->choices, text) : -1;

	if (place < 0)
		return error_set(&dtp->error, EDT_BADOPTVAL, "%s: %s is one of: %s",
				 dtrace_errmsg(NULL, EDT_BADOPTVAL), option->name, option->choices);
	return store(dtp, option, place);
}

/* A pragma reaches no further than its own text. */
static int set_compile_flag(dtrace_hdl_t *dtp, const struct option *option, const char *text)
{
	if (text)
		return handle_fail(dtp, EDT_BADOPTVAL);
	*(dtp->is_compiling ? &dtp->host.flags : &dtp->options.compile_flags) |= option->index;
	return 0;
}

static int add_cpp_argument(dtrace_hdl_t *dtp, const struct option *option, const char *text)
{
	char *argument;

	if (option->index == 'H' ? text != NULL : !text || !*text)
		return handle_fail(dtp, EDT_BADOPTVAL);
	argument = text_format("-%c%s", option->index, text ? text : "");
	if (argument && !list_append(&dtp->options.cpp_arguments, argument, &dtp->error))
		return 0;
	free(argument);
	return handle_fail(dtp, EDT_NOMEM);
}

static int set_cpp_path(dtrace_hdl_t *dtp, const struct option *option UNUSED, const char *text)
{
	if (!text)
		return handle_fail(dtp, EDT_BADOPTVAL);
	free(dtp->options.cpp_path);
	dtp->options.cpp_path = strdup(text);
	return dtp->options.cpp_path ? 0 : handle_fail(dtp, EDT_NOMEM);
}

/* The environment is the process's, so the commands that it starts inherit the change. */
static int set_variable(dtrace_hdl_t *dtp, const struct option *option UNUSED, const char *text)
{
	const char *equals = text ? strchr(text, '=') : NULL;
	char *name = equals ? strndup(text, equals - text) : NULL;
	int result = name && !setenv(name, equals + 1, true) ? 0 : handle_fail(dtp, EDT_BADOPTVAL);

	free(name);
	return result;
}

static int unset_variable(dtrace_hdl_t *dtp, const struct option *option UNUSED, const char *text)
{
	return text && !unsetenv(text) ? 0 : handle_fail(dtp, EDT_BADOPTVAL);
}

static const struct option known[] = {
	{ "agghist", set_number, AT_ANY_TIME, DTRACEOPT_AGGHIST },
	{ "aggpack", set_number, AT_ANY_TIME, DTRACEOPT_AGGPACK },
	{ "aggpercpu", set_number, BEFORE_RUNNING, OPTION_AGGPERCPU },
	{ "aggrate", set_rate, AT_ANY_TIME, DTRACEOPT_AGGRATE },
	{ "aggsize", set_size, BEFORE_RUNNING, DTRACEOPT_AGGSIZE },
	{ "aggsortkey", set_number, AT_ANY_TIME, DTRACEOPT_AGGSORTKEY },
	{ "aggsortkeypos", set_number, AT_ANY_TIME, DTRACEOPT_AGGSORTKEYPOS },
	{ "aggsortpos", set_number, AT_ANY_TIME, DTRACEOPT_AGGSORTPOS },
	{ "aggsortrev", set_number, AT_ANY_TIME, DTRACEOPT_AGGSORTREV },
	{ "aggzoom", set_number, AT_ANY_TIME, DTRACEOPT_AGGZOOM },
	{ "argref", set_compile_flag, BEFORE_RUNNING, DTRACE_C_ARGREF },
	{ "bufpolicy", set_choice, BEFORE_RUNNING, DTRACEOPT_BUFPOLICY, 0, "ring fill switch" },
	{ "bufresize", set_choice, BEFORE_RUNNING, DTRACEOPT_BUFRESIZE, 0, "auto manual" },
	{ "bufsize", set_size, BEFORE_RUNNING, DTRACEOPT_BUFSIZE },
	{ "cleanrate", set_rate, BEFORE_RUNNING, DTRACEOPT_CLEANRATE },
	{ "cpp", set_compile_flag, BEFORE_COMPILING, DTRACE_C_CPP },
	{ "cpphdrs", add_cpp_argument, BEFORE_COMPILING, 'H' },
	{ "cpppath", set_cpp_path, BEFORE_COMPILING },
	{ "cpu", set_number, BEFORE_RUNNING, DTRACEOPT_CPU },
	{ "defaultargs", set_compile_flag, BEFORE_RUNNING, DTRACE_C_DEFARG },
	{ "define", add_cpp_argument, BEFORE_COMPILING, 'D' },
	{ "destructive", set_number, BEFORE_RUNNING, DTRACEOPT_DESTRUCTIVE },
	{ "droptags", set_number, AT_ANY_TIME, OPTION_DROPTAGS },
	{ "dynvarsize", set_size, BEFORE_RUNNING, DTRACEOPT_DYNVARSIZE },
	{ "empty", set_compile_flag, BEFORE_RUNNING, DTRACE_C_EMPTY },
	{ "encoding", set_choice, AT_ANY_TIME, OPTION_ENCODING, 0, "ascii utf8" },
	{ "engine", set_choice, BEFORE_RUNNING, OPTION_ENGINE, 0, "auto user kernel" },
	{ "errtags", set_compile_flag, BEFORE_RUNNING, DTRACE_C_ETAGS },
	{ "evaltime", set_choice, BEFORE_RUNNING, OPTION_EVALTIME, 0, "exec" },
	{ "flowindent", set_number, AT_ANY_TIME, DTRACEOPT_FLOWINDENT },
	{ "incdir", add_cpp_argument, BEFORE_COMPILING, 'I' },
	{ "jstackframes", set_number, BEFORE_RUNNING, DTRACEOPT_JSTACKFRAMES, MAX_FRAMES },
	{ "jstackstrsize", set_size, BEFORE_RUNNING, DTRACEOPT_JSTACKSTRSIZE, D_MAX_STRING_SIZE },
	{ "maxframes", set_number, BEFORE_RUNNING, OPTION_MAXFRAMES, MAX_FRAMES },
	{ "nolibs", set_compile_flag, BEFORE_RUNNING, DTRACE_C_NOLIBS },
	{ "nspec", set_number, BEFORE_RUNNING, DTRACEOPT_NSPEC },
	{ "pspec", set_compile_flag, BEFORE_RUNNING, DTRACE_C_PSPEC },
	{ "quiet", set_number, AT_ANY_TIME, DTRACEOPT_QUIET },
	{ "quietresize", set_number, BEFORE_RUNNING, OPTION_QUIETRESIZE },
	{ "rawbytes", set_number, AT_ANY_TIME, DTRACEOPT_RAWBYTES },
	{ "scratchsize", set_size, BEFORE_RUNNING, OPTION_SCRATCHSIZE, MAX_SCRATCH_SIZE },
	{ "setenv", set_variable, BEFORE_COMPILING },
	{ "specsize", set_size, BEFORE_RUNNING, DTRACEOPT_SPECSIZE },
	{ "stackframes", set_number, BEFORE_RUNNING, DTRACEOPT_STACKFRAMES, MAX_FRAMES },
	{ "stackindent", set_number, AT_ANY_TIME, DTRACEOPT_STACKINDENT, MAX_INDENT },
	{ "statusrate", set_rate, BEFORE_RUNNING, DTRACEOPT_STATUSRATE },
	{ "stdc", set_choice, BEFORE_COMPILING, OPTION_STDC, 0, "a c t s" },
	{ "strsize", set_size, BEFORE_RUNNING, DTRACEOPT_STRSIZE, D_MAX_STRING_SIZE },
	{ "switchrate", set_rate, AT_ANY_TIME, DTRACEOPT_SWITCHRATE },
	{ "temporal", set_number, BEFORE_RUNNING, DTRACEOPT_TEMPORAL },
	{ "undef", add_cpp_argument, BEFORE_COMPILING, 'U' },
	{ "unsetenv", unset_variable, BEFORE_COMPILING },
	{ "ustackframes", set_number, BEFORE_RUNNING, DTRACEOPT_USTACKFRAMES, MAX_FRAMES },
	{ "zdefs", set_compile_flag, BEFORE_RUNNING, DTRACE_C_ZDEFS },
};

/* Those of DTrace's own compiler, linker and driver. */
static const char unsupported[] =
	"amin core ctypes debug dtypes grabanon iregs kdefs knodefs late lazyload ldpath libdir "
	"linkmode linktype pgmax printsize strip syslibdir tree tregs udefs unodefs verbose version "
	"zone";

static const struct option *find_option(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].name, name))
			return &known[i];
	return NULL;
}

int dtrace_setopt(dtrace_hdl_t *dtp, const char *name, const char *value)
{
	const struct option *option;

	if (!dtp || !name)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	option = find_option(name);
	if (!option && find_word(unsupported, name) >= 0)
		return error_set(&dtp->error, ENOTSUP, "the option %s is not supported", name);
	if (!option)
		return handle_fail(dtp, EDT_BADOPTNAME);
	if (option->moment < AT_ANY_TIME && dtp->phase != PHASE_PREPARING)
		return handle_fail(dtp, EDT_ACTIVE);
	if (option->moment == BEFORE_COMPILING && dtp->is_compiling)
		return handle_fail(dtp, EDT_BADOPTCTX);
	return option->set(dtp, option, value);
}

static bool has_value(const struct option *option)
{
	return option->set == set_number || option->set == set_size || option->set == set_rate ||
	       option->set == set_choice;
}

int dtrace_getopt(dtrace_hdl_t *dtp, const char *name, dtrace_optval_t *value)
{
	const struct option *option;

	if (!dtp || !name || !value)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	option = find_option(name);
	if (option && has_value(option))
		*value = dtp->options.values[option->index];
	else if (find_word(unsupported, name) >= 0)
		*value = DTRACEOPT_UNSET;
	else
		return handle_fail(dtp, EDT_BADOPTNAME);
	return 0;
}

void options_init(dtrace_hdl_t *dtp)
{
	for (int i = 0; i < OPTION_COUNT; i++)
		dtp->options.values[i] = DTRACEOPT_UNSET;
	tell_compiler(dtp);
	dtp->options.values[DTRACEOPT_STRSIZE] = dtp->host.string_size;
}

void options_release(struct options *options)
{
	free(options->cpp_path);
	list_release(&options->cpp_arguments, free);
}

void options_settle(dtrace_hdl_t *dtp)
{
	const struct d_options *engine = d_engine_options(dtp->engine);
	struct options *options = &dtp->options;
	const struct {
		int option;
		dtrace_optval_t value;
	} in_effect[] = {
		{ DTRACEOPT_AGGRATE, option_or(options, DTRACEOPT_AGGRATE, NS_PER_S) },
		{ DTRACEOPT_AGGSIZE, engine->aggregation_size },
		{ DTRACEOPT_BUFPOLICY, engine->policy },
		{ DTRACEOPT_BUFRESIZE, engine->keeps_sizes },
		{ DTRACEOPT_BUFSIZE, engine->buffer_size },
		{ DTRACEOPT_CLEANRATE, option_or(options, DTRACEOPT_CLEANRATE, NS_PER_S / 101) },
		{ DTRACEOPT_CPU, option_or(options, DTRACEOPT_CPU, DTRACE_CPUALL) },
		{ DTRACEOPT_DYNVARSIZE, engine->variable_size },
		{ DTRACEOPT_JSTACKFRAMES, dtp->host.jstack_frames },
		{ DTRACEOPT_JSTACKSTRSIZE, dtp->host.jstack_string_size },
		{ DTRACEOPT_NSPEC, engine->speculation_count },
		{ DTRACEOPT_SPECSIZE, engine->speculation_size },
		{ DTRACEOPT_STACKFRAMES, dtp->host.stack_frames },
		{ DTRACEOPT_STATUSRATE, option_or(options, DTRACEOPT_STATUSRATE, NS_PER_S) },
		{ DTRACEOPT_STRSIZE, dtp->image->needs.string_size },
		{ DTRACEOPT_SWITCHRATE, option_or(options, DTRACEOPT_SWITCHRATE, NS_PER_S) },
		{ DTRACEOPT_USTACKFRAMES, dtp->host.ustack_frames },
		{ OPTION_ENGINE, engine->in_kernel ? ENGINE_KERNEL : ENGINE_USER },
		{ OPTION_SCRATCHSIZE, engine->scratch_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(in_effect); i++)
		options->values[in_effect[i].option] = in_effect[i].value;
}
