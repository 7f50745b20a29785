#include "cli/trace/places.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/session/current.h"
#include "cli/trace/input.h"

static int add_path(struct list *paths, const char *path, struct error *err)
{
	char *copy = strdup(path);

	if (copy ? !list_append(paths, copy, err) : !error_no_memory(err))
		return 0;
	free(copy);
	return -1;
}

static int add_output(struct places *places, struct session *session, struct error *err)
{
	const struct list *outputs = &session->snapshot_outputs;
	const char *output = outputs->count ? ((struct snapshot_output *)outputs->items[0])->path
					    : session->output_path;
	int result;

	if (is_relay_url(output))
		result = error_set(err, ENOTSUP,
				   "session `%s` sends its trace to %s\n"
				   "Read it on that machine or, if it is live, with `babeltrace2`.",
				   session->name, output);
	else if (session->is_snapshot && (!outputs->count || !session->snapshot_count))
		result = error_set(err, ENOENT,
				   "session `%s` has no snapshot in its output\n"
				   "Take one with `sillage snapshot record`.",
				   session->name);
	else if (session->is_snapshot)
		result = add_path(&places->paths, output, err);
	else if (!session->output_path)
		result = error_set(err, ENOENT, "session `%s` writes no trace", session->name);
	else if (!session->was_started)
		result = error_set(err, ENOENT,
				   "session `%s` has no trace yet\nStart it with `sillage start`.",
				   session->name);
	else
		result = add_path(&places->paths, session->output_path, err);
	if (!result && session->active && !session->is_snapshot && !places->active_session) {
		places->active_session = session->name;
		session->name = NULL;
	}
	session_free(session);
	return result;
}

static int add_operand(struct places *places, const char *operand, struct error *err)
{
	struct session *session;
	struct stat status;

	if (strchr(operand, '/') || (!stat(operand, &status) && S_ISDIR(status.st_mode)))
		return add_path(&places->paths, operand, err);
	session = session_get_or_current(operand, err);
	if (session)
		return add_output(places, session, err);
	/* The reader says what is wrong with a file; and a program often has its session's name. */
	if (!lstat(operand, &status))
		return add_path(&places->paths, operand, err);
	if (err->code != ESRCH && err->code != ECONNREFUSED)
		return error_prefix(err, "`%s` is not a folder", operand);
	return error_set(err, ENOENT, "there is no folder or session named `%s`", operand);
}

static int add_current(struct places *places, struct error *err)
{
	struct session *session = session_get_or_current(NULL, err);
	struct error cause;

	if (session)
		return add_output(places, session, err);
	if (err->code != ESRCH && err->code != ECONNREFUSED)
		return -1;
	cause = *err;
	return error_set(err, cause.code, "%.*s\nGive the folder of a trace, or name a session.",
			 (int)strcspn(cause.message, "\n"), cause.message);
}

int places_find(const struct arguments *arguments, struct places *places, struct error *err)
{
	arguments_for_each(option, arguments)
		if (option->id == INPUT_TRACE_PATH && add_path(&places->paths, option->value, err))
			return -1;
	for (size_t i = 0; i < arguments->operand_count; i++)
		if (add_operand(places, arguments->operands[i], err))
			return -1;
	return places->paths.count ? 0 : add_current(places, err);
}

void places_release(struct places *places)
{
	list_release(&places->paths, free);
	free(places->active_session);
}
