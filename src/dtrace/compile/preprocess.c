#include "dtrace/compile/preprocess.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "dtrace/handle.h"

/* `linux` and `unix` are not for a preprocessor to take from a script. */
static const char *const first_arguments[] = {
	"-xc", "-Ulinux", "-Uunix", "-D__SUNW_D=1", "-D__SUNW_D_64", "-D__SILLAGE_D=1",
};

static const char **command_line(const struct options *options)
{
	const char **words = calloc(ARRAY_SIZE(first_arguments) + options->cpp_arguments.count + 3,
				    sizeof(*words));
	const char *argument;
	size_t count = 0;

	if (!words)
		return NULL;
	words[count++] = options->cpp_path ? options->cpp_path : "cpp";
	for (size_t i = 0; i < ARRAY_SIZE(first_arguments); i++)
		words[count++] = first_arguments[i];
	if (options->values[OPTION_STDC] == DIALECT_TRADITIONAL)
		words[count++] = "-traditional-cpp";
	else if (options->values[OPTION_STDC] == DIALECT_CONFORMING)
		words[count++] = "-std=c11";
	list_for_each(argument, &options->cpp_arguments)
		words[count++] = argument;
	return words;
}

static int run(dtrace_hdl_t *dtp, const char **words, int input, int output)
{
	posix_spawn_file_actions_t actions;
	int code, status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	code = posix_spawnp(&pid, words[0], &actions, NULL, (char **)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (code) {
		int kind = code == ENOENT ? EDT_CPPENT : EDT_CPPEXEC;

		return error_set(&dtp->error, kind, "%s: %s: %s", dtrace_errmsg(NULL, kind),
				 words[0], strerror(code));
	}
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return error_errno(&dtp->error, "cannot wait for %s", words[0]);
	return status ? handle_fail(dtp, EDT_CPPERR) : 0;
}

static int filter(dtrace_hdl_t *dtp, const char **words, int input, int output, struct buffer *text)
{
	if (input < 0 || output < 0 || fd_write_all(input, buffer_bytes(text)) ||
	    lseek(input, 0, SEEK_SET))
		return error_errno(&dtp->error, "cannot give the program to %s", words[0]);
	if (run(dtp, words, input, output))
		return -1;
	buffer_truncate(text, 0);
	lseek(output, 0, SEEK_SET);
	return fd_read_all(output, "the preprocessed program", D_MAX_SOURCE_SIZE, text,
			   &dtp->error);
}

int preprocess(dtrace_hdl_t *dtp, struct buffer *text)
{
	const char **words = command_line(&dtp->options);
	int input = memfd_create("source", MFD_CLOEXEC);
	int output = memfd_create("preprocessed", MFD_CLOEXEC);
	int result = words ? filter(dtp, words, input, output, text) : handle_fail(dtp, EDT_NOMEM);

	close(input);
	close(output);
	free(words);
	return result;
}
